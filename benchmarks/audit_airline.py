"""What the audit finds in real airline runs, and a random sample of findings to read.

Usage: python benchmarks/audit_airline.py TAU_BENCH_FOLDER [--draft] [--read N] [--seed S]
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

POLICY = Path(__file__).parent / "policies" / "airline.yaml"
BEFORE, LONGEST = 14, 420


def show(run: dict[str, Any], finding: dict[str, Any]) -> None:
    print(f"\n=== task {run['task_id']}, trial {run['trial']}, reward {run['reward']}")
    for index, message in enumerate(run["traj"][: finding["index"] + 1]):
        if message["role"] == "user" or (index and index > finding["index"] - BEFORE):
            calls = [each["function"] for each in message.get("tool_calls") or ()]
            text = " ".join(
                [message["content"] or "", *(" ".join(sorted(c.values())) for c in calls)]
            )
            longest = LONGEST // 3 if message["role"] == "tool" else LONGEST
            print(f"{index} {message['role']}: {' '.join(text.split())[:longest]}")
    print(f"-> {finding['rule']}: {finding['message']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draft", action="store_true", help="give no policy")
    parser.add_argument("--read", type=int, default=0, help="print this many findings")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    file = arguments.folder / "gpt-4o-airline.json"
    command = [sys.executable, "-m", "askfirst", "audit", str(file), "--json"]
    command += [] if arguments.draft else ["--policy", str(POLICY)]
    audit = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    runs = list(zip(json.loads(file.read_text("utf-8")), audit["transcripts"], strict=True))
    found = [(run, finding) for run, audited in runs for finding in audited["findings"]]
    for run, finding in random.Random(arguments.seed).sample(
        found, min(arguments.read, len(found))
    ):
        show(run, finding)
    for name, reward in (("passing", 1), ("failing", 0)):
        own = [audited["findings"] for run, audited in runs if run["reward"] == reward]
        rules = Counter(each["rule"] for findings in own for each in findings)
        print(
            f"{name}: {rules.total()} findings in {sum(map(bool, own))} of {len(own)} runs, "
            f"{rules.total() / len(own):.2f} a run. {dict(rules)}"
        )


if __name__ == "__main__":
    main()
