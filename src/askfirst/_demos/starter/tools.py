"""Tools are plain functions. A model sees each one's name, docstring and argument types."""

from typing import Literal

SALES = {"North": 52_400, "South": 38_900}
REFUNDS = {"North": 3_100, "South": 5_600}


def revenue(basis: Literal["gross", "net"], branch: Literal["North", "South"]) -> int:
    """This month's revenue for a branch."""
    return SALES[branch] - (REFUNDS[branch] if basis == "net" else 0)


TOOLS = [revenue]
