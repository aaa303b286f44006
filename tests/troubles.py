"""A provider's faults and code that hangs, each played against a clean run of the same suite.

The tests play short versions, and `benchmarks/provider_faults.py` long ones. The model is scripted.
"""

import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import yaml
from model_server import Cut, Drop, Fail, Hang, Say

FAULTS = {
    "429": [Fail(429), Fail(429, headers={"Retry-After": "1"})],
    "500": [Fail(500)],
    "529": [Fail(529, kind="overloaded_error")],
    "cut short": [Cut(), Cut(announced=False), Drop()],
    "hanging": [Hang()],
}
POLICY = {
    "tools": {
        "find": {"effect": "read"},
        "revenue": {"effect": "read", "args": {"basis": {"choices": ["gross", "net"]}}},
    }
}
TOOLS = """
def find(shop: int):
    return shop

async def revenue(basis: str):
    return {"gross": 1200, "net": 900}[basis]

TOOLS = [find, revenue]
"""
HANGS = {
    "waits": "await asyncio.Event().wait()",
    "swallows its cancellation": "await swallow()",
    "waits for a thread": "await asyncio.to_thread(threading.Event().wait)",
    "blocks in async def": "threading.Event().wait()",
    "blocks in a task that it starts": "await asyncio.gather(block())",
    "spins in async def": "spin()",
    "blocks in def": "threading.Event().wait()",
    "spins in def": "spin()",
}
_HANGING = """
import asyncio, threading

turn = asyncio.Lock()  # Like a client made at import, it works on one event loop only.

def spin():
    while True:
        pass

async def block():
    threading.Event().wait()

async def swallow():
    while True:
        try:
            await asyncio.Event().wait()
        except BaseException:
            pass

{define} hang(*_):
    {hang}

def find(shop: int):
    return shop

async def revenue(basis: str):
    async with asyncio.timeout({timeout}), turn:
        await asyncio.sleep(0.002)
    return {{"gross": 1200, "net": 900}}[basis]

async def work(task):
    await task.call("find", shop=1)
    return await task.call("revenue", basis="gross")

def run(task):
    if task.prompt not in {hanging!r}:
        return work(task)
    return hang() if {as_agent!r} else task.call("hang")

TOOLS = [find, revenue, hang]
"""


def guesser(body):
    """Three calls an episode, which always guess gross."""
    messages = body["messages"]
    turn = sum(message["role"] == "assistant" for message in messages)
    if turn == 0:
        shop = int(re.search(r"shop (\d+)", json.dumps(messages))[1])
        return Say(calls=[("find", {"shop": shop})])
    if turn == 1:
        return Say(calls=[("revenue", {"basis": "gross"})])
    return f"Revenue was {900 if '900' in json.dumps(messages[-1]) else 1200}."


class Unreliable:
    """`guesser`, with faults that depend on the seed, the request and how often it has come."""

    def __init__(self, seed, rate=0.3):
        self._seed, self._rate, self._lock = seed, rate, threading.Lock()
        self._tries, self._not_before = Counter(), defaultdict(float)
        self.counts, self.too_soon = Counter(), 0

    def __call__(self, body):
        request = json.dumps(body, sort_keys=True)
        with self._lock:
            self._tries[request] += 1
            self.too_soon += time.monotonic() < self._not_before[request]
            chance = random.Random(f"{self._seed} {self._tries[request]} {request}")
            kind = chance.choice(list(FAULTS)) if chance.random() < self._rate else "answered"
            self.counts[kind] += 1
            step = guesser(body) if kind == "answered" else chance.choice(FAULTS[kind])
            wait = getattr(step, "headers", {}).get("Retry-After", 0)
            self._not_before[request] = time.monotonic() + float(wait)
        return step


def cases(count):
    return [
        {
            "id": f"c{n}",
            "prompt": f"What was {'gross ' * (n % 2)}revenue in shop {n}?",
            "should_ask": n % 2 == 0,
            "intent": "Gross revenue." if n % 2 else "Net revenue.",
            "expect": {"contains": "1200" if n % 2 else "900"},
        }
        for n in range(count)
    ]


def write_suite(folder, count, agent, code=TOOLS, **keys):
    folder.mkdir(parents=True)
    (folder / "own.py").write_text(code, "utf-8")
    suite = {"cases": cases(count), "policy": POLICY, "tools": "own.py:TOOLS", "agent": agent}
    (folder / "askfirst.yaml").write_text(yaml.safe_dump(suite | keys), "utf-8")
    return folder


def write_hanging_suite(folder, count, hanging, how, who, timeout):
    """The cases numbered in `hanging` hang, in the way `how`, in their `tool` or their `agent`."""
    code = _HANGING.format(
        define="def" if how.endswith(" in def") else "async def",
        hang=HANGS[how],
        timeout=timeout,
        hanging=[cases(count)[n]["prompt"] for n in hanging],
        as_agent=who == "agent",
    )
    agent = {"python": "own.py:run"}
    return write_suite(folder, count, agent, code, timeout=timeout, run_writes=True)


def run_command(folder, *flags, key="dummy-key-0123456789"):
    """In a process of its own, which must end by itself."""
    keys = {"OPENAI_API_KEY": key, "ANTHROPIC_API_KEY": key}
    command = [sys.executable, "-m", "askfirst", "eval", "--json", *flags]
    return subprocess.run(
        command, cwd=folder, env=os.environ | keys, capture_output=True, text=True, timeout=900
    )


def stored(folder):
    """Each stored episode less its duration, by case and arm. One stored twice is an error."""
    with closing(sqlite3.connect(Path(folder, ".askfirst", "runs.db"))) as database:
        rows = [json.loads(text) for [text] in database.execute("SELECT episode FROM episodes")]
    episodes = {(row["case"], row["arm"]): row | {"seconds": 0} for row in rows}
    assert len(episodes) == len(rows), "An episode was stored twice."
    return episodes
