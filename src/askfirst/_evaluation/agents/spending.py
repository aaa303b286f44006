"""What an episode spends, collected from wherever its model calls are made."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from math import isfinite
from numbers import Real


@dataclass(slots=True)
class Spent:
    """US dollars, by role, such as `agent` or `judge`. `None` is an unknown price."""

    charges: list[tuple[str, float | None]] = field(default_factory=list)

    def by_role(self) -> dict[str, float | None]:
        totals: dict[str, float | None] = {}
        for role, dollars in self.charges:
            so_far = totals.get(role, 0.0)
            totals[role] = None if dollars is None or so_far is None else so_far + dollars
        return totals


_CURRENT = ContextVar[Spent]("spent")


@contextmanager
def collected() -> Iterator[Spent]:
    """Collect the charges of this task, and of those that it starts."""
    token = _CURRENT.set(spent := Spent())
    try:
        yield spent
    finally:
        _CURRENT.reset(token)


def charge(role: str, dollars: float | None) -> None:
    if spent := _CURRENT.get(None):
        spent.charges.append((role, dollars))


def report_own(dollars: object) -> None:
    """What a user's own agent says that it spent."""
    if dollars is None:
        charge("agent", None)
    elif isinstance(dollars, Real | Decimal) and isfinite(dollars) and float(dollars) >= 0:
        charge("agent", float(dollars))
    else:
        raise ValueError(f"The cost {dollars!r} is not a number of US dollars from 0 up, or None.")
