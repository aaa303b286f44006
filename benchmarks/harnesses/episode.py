"""The episode that every harness plays, its scripted model, and how a harness is timed.

The model looks a shop up, gets its revenue, and answers: three calls, with two tools between.
"""

import gc
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from typing import Literal, NamedTuple

MODEL = "gpt-4o-mini"  # Only a name, so that each harness looks up a profile and a price.
SYSTEM = "You write reports for a retail chain. Use the tools, and answer in one sentence."
PROMPT_TOKENS, OUTPUT_TOKENS = 200, 20

calls = 0


class Job(NamedTuple):
    episodes: int
    at_once: int
    url: str | None
    """The scripted server. Without one, the model is a function in this process."""
    first: int
    """The first shop's number. No job repeats another's prompts, so nothing can be cached."""

    def shops(self, count: int | None = None) -> range:
        return range(self.first, self.first + (count or self.episodes))


def prompt(shop: int) -> str:
    return f"What was net revenue last month in shop {shop}?"


def expected(shop: int) -> str:
    return str(shop * 90)


async def find_shop(number: int) -> str:
    """Look a shop up.

    Args:
        number: The shop's number.
    """
    return json.dumps({"shop_id": f"S-{number}", "city": "Leeds"})


async def revenue(shop_id: str, basis: Literal["gross", "net"]) -> str:
    """A shop's revenue last month.

    Args:
        shop_id: From find_shop.
        basis: Before or after refunds.
    """
    return json.dumps({"total": int(shop_id[2:]) * (90 if basis == "net" else 100)})


TOOLS = [find_shop, revenue]


def reply(last: str) -> str | tuple[str, dict]:
    """The answer or the call that follows a conversation's last message."""
    global calls
    calls += 1
    if asked := re.search(r"in shop (\d+)", last):
        return "find_shop", {"number": int(asked[1])}
    result = json.loads(last)
    if "shop_id" in result:
        return "revenue", {"shop_id": result["shop_id"], "basis": "net"}
    return f"Net revenue was {result['total']} pounds."


def serve(play: Callable[[Job], int]) -> None:
    """Play each job that comes on standard input. `play` returns how many episodes passed."""
    global calls
    for line in sys.stdin:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(sys.stderr):
            gc.collect()
            calls, cpu, wall = 0, time.process_time(), time.perf_counter()
            passed = play(Job(**json.loads(line)))
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        print(json.dumps({"passed": passed, "calls": calls, "cpu": cpu, "wall": wall}), flush=True)
