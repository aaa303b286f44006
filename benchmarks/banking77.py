"""Twenty real tickets through `draft`, `eval` and the page, by the commands that a user gives.

    python benchmarks/banking77.py draft PATH/test_sample_500.csv FOLDER
    python benchmarks/banking77.py eval PATH/test_sample_500.csv FOLDER --questions --html page.html

The data is Banking77 (PolyAI, CC BY 4.0): 500 rows of its test set, shuffled by
`random.Random(0)`. It marks no message as ambiguous. `banking77_labels.csv` has a larger model's
labels for twenty of those rows, picked by `random.Random(0).sample` and labelled before any draft.
They go in as the second label column, which the drafting model never sees. Nobody reviews the
draft. `eval` passes further flags on.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from askfirst._evaluation.results.statistics import kappa, wilson
from askfirst._evaluation.suite.case_files import read_cases

ABOUT = "It answers a bank's signed-in customers, and can see their accounts."
SUITE = """\
cases: tickets-cases.xlsx
tools: tools.py:TOOLS
run_writes: true
policy:
  tools:
    pass_on:
      args:
        topic:
          question: What is this about?
          choices:
            card: [cards, PIN, payment, withdrawal, withdrawals]
            transfer: [transfers]
            top-up: [top up, topup]
            account: [identity, details, currency, funds]
agent:
  model: {model}
  max_tokens: 60
  system: You sort a bank's support tickets. Call pass_on once, then reply in one short sentence.
judge: {{model: "{model}", max_tokens: 12}}
max_steps: 4
"""
TOOLS = '''\
from typing import Literal


def pass_on(topic: Literal["card", "transfer", "top-up", "account"]) -> str:
    """Pass the ticket to the team for its topic."""
    return f"The {topic} team has the ticket."


TOOLS = [pass_on]
'''


def askfirst(folder: Path, *arguments: str) -> dict:
    start = time.monotonic()
    command = [sys.executable, "-m", "askfirst", *arguments, "--json"]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    (folder / f"{arguments[0]}.json").write_bytes(output)
    print(f"{arguments[0]} took {time.monotonic() - start:.0f} s")
    return json.loads(output)


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def draft(data: Path, folder: Path, model: str) -> None:
    tickets = rows_of(data)
    with (folder / "tickets.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "category", "should_ask_2"])
        for label in rows_of(Path(__file__).with_name("banking77_labels.csv")):
            ticket = tickets[int(label["row"]) - 2]
            writer.writerow([f"r{label['row']}", *ticket.values(), label["should_ask"]])
    result = askfirst(folder, "draft", "tickets.csv", "--pairs", "--about", ABOUT, "--model", model)
    print(json.dumps(result, indent=1))
    cases = read_cases(folder / result["file"]).cases
    counts = Counter((c.should_ask, c.should_ask_2) for c in cases if c.should_ask_2 is not None)
    table = [[counts[drafted, second] for second in (True, False)] for drafted in (True, False)]
    agreed, total = table[0][0] + table[1][1], counts.total()
    low, high = wilson(agreed, total)
    print(f"Drafted (rows) against the second label (columns), yes first: {table}")
    print(f"They agree on {agreed} of {total} ({low:.0%} to {high:.0%}), kappa {kappa(table)}")


def evaluate(folder: Path, model: str, flags: list[str]) -> None:
    (folder / "askfirst.yaml").write_text(SUITE.format(model=model), "utf-8")
    (folder / "tools.py").write_text(TOOLS, "utf-8")
    report = askfirst(folder, "eval", *flags)
    for key in ("conclusion", "arms", "labels", "pairs", "question_quality", "run"):
        print(f"{key}: {json.dumps(report[key])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("step", choices=["draft", "eval"])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="local")
    given, flags = parser.parse_known_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if given.step == "draft":
        draft(given.data, given.folder, given.model)
    else:
        evaluate(given.folder, given.model, flags)


if __name__ == "__main__":
    main()
