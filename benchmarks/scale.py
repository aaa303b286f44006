"""Whether a run's cost per episode, and its memory, stay flat as it grows. Linux only.

Usage: python benchmarks/scale.py [--episodes 10000 100000] [--repeats 1]

Each size is `askfirst eval --json` in a process of its own, from reading a CSV file of distinct
cases to printing the report. The built-in agent makes three model calls an episode, and every call
and episode is stored. The model is scripted and in the same process. The CPU time leaves out
Python's imports, which would flatter the larger run.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from askfirst._messages import Call, Message
from askfirst._models import Reply

MOST_GROWTH, MOST_MB = 1.3, 500
SUITE = """
cases: cases.csv
tools: tools.py:TOOLS
agent: {model: "openai:scripted", system: You write reports.}
policy:
  tools:
    branches: {effect: read}
    revenue: {effect: read, args: {basis: {choices: [gross, net]}}}
"""
TOOLS = '''
async def branches():
    """The chain's branches."""
    return ["North", "South", "East", "West"]

async def revenue(basis: str):
    """Revenue, gross or net."""
    return {"gross": 1200, "net": 900}[basis]

TOOLS = [branches, revenue]
'''


def write_suite(folder: Path, cases: int) -> None:
    (folder / "askfirst.yaml").write_text(SUITE)
    (folder / "tools.py").write_text(TOOLS)
    with (folder / "cases.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        head = ["prompt", "should_ask", "intent", "facts.basis"]
        rows.writerow([*head, "expect.contains", "expect.not_contains"])
        for n in range(cases):
            if n % 2:
                rows.writerow([f"What was gross revenue for shop S{n}?", "no", "", "", 1200, 900])
            else:
                intent = f"Net revenue for shop S{n}."
                rows.writerow([f"What was revenue for shop S{n}?", "yes", intent, "net", 900, 1200])


class ScriptedModel:
    """It has a real model's name, so that each call is priced."""

    name, identity, serial = "openai:gpt-4o", "openai:gpt-4o at scripted", False
    _calls = (Call("branches", {}, id="call_1"), Call("revenue", {"basis": "gross"}, id="call_2"))

    def load(self):
        pass

    async def complete(self, messages, tools, schema=None):
        turn = sum(message.role == "assistant" for message in messages)
        if turn < len(self._calls):
            return Reply(Message("assistant", "", (self._calls[turn],)), 300, 0, 20)
        total = 900 if "900" in messages[-1].text else 1200
        return Reply(Message("assistant", f"Revenue was {total}."), 300, 0, 20)

    async def close(self):
        pass


def script_the_model() -> None:
    from askfirst._evaluation.suite import load as suite

    suite.open_model = lambda *_, **__: ScriptedModel()


def run_here(repeats: int) -> None:
    """In the child, whose working directory holds the suite."""
    from askfirst._cli import app

    def evaluate(*flags: str) -> None:
        with Path("report.json").open("w") as file, redirect_stdout(file):
            app(["eval", "--json", *flags], standalone_mode=False)

    script_the_model()
    (warm := Path("warm")).mkdir()
    write_suite(warm, 4)
    evaluate(str(warm), "--store", str(warm))
    start = time.process_time()
    evaluate("--repeats", str(repeats))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(time.process_time() - start, peak)


def measure(episodes: int, repeats: int) -> tuple[float, float]:
    """CPU milliseconds an episode, and peak megabytes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_suite(folder, episodes // 2 // repeats)
        command = [sys.executable, Path(__file__).resolve(), "--child", f"--repeats={repeats}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr[-2000:])
        # In a process of its own, as a child's peak memory starts from its parent's.
        subprocess.run([*command, f"--check={episodes}"], cwd=folder, check=True)
        stored = sum(each.stat().st_size for each in (folder / ".askfirst").iterdir()) / 1e6
    seconds, peak = map(float, done.stdout.split())
    each, megabytes = seconds / episodes * 1000, peak / 1e6
    print(
        f"{episodes:>9,}{seconds:>8.1f}{each:>15.2f}{megabytes:>10.0f}{stored:>11.0f}", flush=True
    )
    return each, megabytes


def check(episodes: int) -> None:
    report = json.loads(Path("report.json").read_text())
    usage, arms = report["run"]["usage"], report["arms"]
    found = len(report["episodes"]), usage["calls"], usage["reused_calls"]
    found += arms["ask"]["passed"], arms["guess"]["passed"]
    if found != (wanted := (episodes, 3 * episodes, 0, episodes // 2, episodes // 4)):
        sys.exit(f"The episodes, calls, reused calls and passes are {found}, and not {wanted}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--episodes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--repeats", type=int, default=1, help="fewer cases, each run this often")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--check", type=int, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        return check(given.check) if given.check else run_here(given.repeats)
    if any(size % (4 * given.repeats) for size in given.episodes):
        parser.error("each size must be a multiple of four times the repeats")
    print(f"{'episodes':>9}{'CPU s':>8}{'ms an episode':>15}{'peak MB':>10}{'store MB':>11}")
    (small, _), (large, peak) = (measure(size, given.repeats) for size in given.episodes)
    print(f"Cost per episode: {large / small:.2f} times the smaller run's (at most {MOST_GROWTH}).")
    print(f"Peak memory: {peak:.0f} MB (under {MOST_MB}).")
    return int(large / small > MOST_GROWTH or peak >= MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
