"""The audit's speed against a bare `json.loads` loop, and its memory, as the logs grow.

Usage: python benchmarks/audit_scale.py TAU_BENCH_FOLDER [--megabytes N]

The log is the 200 airline runs over and over. The ratio is of CPU time, so that a busy machine
bends it less, and the bare loop runs both before and after the audit. Memory is the largest
sum over all of the audit's processes, looked at five times a second.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

POLICY = Path(__file__).parent / "policies" / "airline.yaml"


def write_log(file: Path, runs: list[dict[str, object]], megabytes: int) -> None:
    with file.open("w", encoding="ascii") as log:
        for number, run in enumerate(cycle(runs)):
            log.write(json.dumps({"id": number, "messages": run["traj"]}) + "\n")
            if log.tell() >= megabytes * 10**6:
                return


def bare(file: Path) -> float:
    start = time.process_time()
    with file.open(encoding="ascii") as log:
        for line in log:
            json.loads(line)
    return time.process_time() - start


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def audit(file: Path, *flags: str) -> tuple[float, int]:
    command = [sys.executable, "-m", "askfirst", "audit", str(file), "--json", *flags]
    start, peak = children_cpu(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
    if process.returncode:
        sys.exit(process.returncode)
    return children_cpu() - start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    runs = json.loads((arguments.folder / "gpt-4o-airline.json").read_text("utf-8"))
    whole, policy = arguments.megabytes, ("--policy", str(POLICY))
    rows = [
        ("one core", whole // 10, (*policy, "--jobs", "1")),
        ("no policy", whole // 10, ()),
        ("all cores", whole // 10, policy),
        ("all cores", whole, policy),
    ]
    with TemporaryDirectory() as folder:
        file = Path(folder, "log.jsonl")
        for name, megabytes, flags in rows:
            write_log(file, runs, megabytes)
            before, (seconds, peak) = bare(file), audit(file, *flags)
            floor = (before + bare(file)) / 2
            print(
                f"{name}, {megabytes:,} MB: {seconds:.1f} s of CPU, "
                f"1/{seconds / floor:.0f} of the speed of json.loads ({floor:.2f} s), "
                f"{peak / 10**6:.0f} MB of memory",
                flush=True,
            )


if __name__ == "__main__":
    main()
