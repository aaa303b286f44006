"""The demo's tools, over a SQLite database of example sales that each episode gets afresh."""

import random
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from typing import Any, Literal

Month = Literal["January", "February", "March", "April", "May", "June"]
Basis = Literal["gross", "net"]
Branch = Literal["North", "South", "all"]
Zone = Literal["UTC", "Tokyo", "Honolulu"]

_MONTHS = ["January", "February", "March", "April", "May", "June"]
_OFFSETS = {"UTC": 0, "Tokyo": 9, "Honolulu": -10}  # None of them has summer time.
# Both arms get this. A small model follows the last sentence it read, and else repeats the call.
_NEXT = "Do not call a function. Tell the user this in one plain sentence."
_REVENUE = """
    SELECT SUM(amount - refunded * (:basis = 'net')) FROM sales
    WHERE strftime('%Y-%m', sold_at, :offset || ' hours') = :month AND :branch IN (branch, 'all')
"""


def _database() -> sqlite3.Connection:
    draw = random.Random(2026).random
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE sales (sold_at TEXT, branch TEXT, amount INT, refunded INT)")
    for hour in range(0, 183 * 24, 3):
        sold_at = datetime(2025, 12, 31) + timedelta(hours=hour)
        for branch in ("North", "South"):
            amount = 20 + int(draw() * 280)
            row = (sold_at.isoformat(), branch, amount, amount if draw() < 0.1 else 0)
            database.execute("INSERT INTO sales VALUES (?, ?, ?, ?)", row)
    database.execute("CREATE TABLE staff (name TEXT, timezone TEXT)")
    database.execute("INSERT INTO staff VALUES ('Mina', 'Tokyo')")
    return database


@contextmanager
def tools(context: dict[str, Any]) -> Iterator[list[Callable[..., Any]]]:
    with closing(_database()) as database:

        def revenue(month: Month, basis: Basis, branch: Branch, timezone: Zone) -> str:
            """Total sales for a month."""
            values = {
                "month": f"2026-{_MONTHS.index(month) + 1:02}",
                "basis": basis,
                "branch": branch,
                "offset": _OFFSETS[timezone],
            }
            [total] = database.execute(_REVENUE, values).fetchone()
            where = "all branches" if branch == "all" else branch
            return f"{month} {basis} revenue for {where}, {timezone} time: ${total:,}. {_NEXT}"

        def get_setting(name: Literal["timezone"]) -> dict[str, Any]:
            """Read a saved setting of the user's."""
            query = "SELECT timezone FROM staff WHERE name = ?"
            row = database.execute(query, [context.get("user")]).fetchone()
            return {name: row[0] if row else None}

        yield [revenue, get_setting]
