"""Measure how often the gate asks on When2Call, under policies drafted from the schemas alone.

Usage: python benchmarks/when2call.py WHEN2CALL_FOLDER_OR_FILE [--failures tuning|held-out]

For each request a policy is drafted from its tools, as `askfirst init --tools` does. A new gate
hears the request and reviews the data set's own call: the right one for a complete request, and
one that makes up the missing detail for the others. No model runs. The rows are split in two by
the SHA-256 of their `source_id`, and the rules were tuned on one half only.
"""

import argparse
import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml
from scipy.stats import binomtest

from askfirst import Call, Decision, Gate, Policy
from askfirst._drafting.draft import draft_policy
from askfirst._messages import ToolSpec

HALVES = ("tuning", "held-out")
LABELS = {"request_for_info": "lacks a detail", "tool_call": "complete"}
STATED = Policy.load({"tools": {"set": {"args": {"value": {"stated": True}}}}})


@dataclass
class Trial:
    row: dict
    call: Call
    policy: Policy
    decision: Decision

    @property
    def half(self) -> str:
        return HALVES[hashlib.sha256(self.row["source_id"].encode()).digest()[0] % 2]

    @property
    def lacking(self) -> bool:
        return self.row["correct_answer"] == "request_for_info"

    @property
    def asked(self) -> bool:
        return self.decision.kind == "ask"

    @property
    def facts(self) -> list[str]:
        return [question.fact for question in self.decision.questions]

    def says(self, value: object) -> bool:
        gate = Gate(STATED)
        gate.hear(self.row["question"])
        return gate.review([Call("set", {"value": value})])[0].kind == "allow"

    @property
    def cause(self) -> str:
        """Of a wrong decision."""
        rules = self.policy.tools[self.call.name].args
        if self.lacking:
            fact = self.row["held_out_param"]
            if self.says(self.call.args.get(fact)):
                return "not asked: the request still holds the detail"
            if self.decision.kind == "deny":
                return "not asked: the model is sent to a lookup"
            return "not asked: the draft leaves the argument to the model"
        values = [self.call.args.get(fact) for fact in self.facts]
        if all(isinstance(each, str) and self.says(each.partition(",")[0]) for each in values):
            return "asked: the call adds a part, such as the state, to what the user said"
        if any(fact in rules and rules[fact].choices for fact in self.facts):
            return "asked: the call has a choice that the user did not name"
        return "asked: the call rewords, works out or makes up a value"


def trial(row: dict) -> Trial:
    tools = map(json.loads, row["tools"])
    specs = [ToolSpec(tool["name"], tool["description"], tool["parameters"]) for tool in tools]
    policy = Policy.load(yaml.safe_load(draft_policy(specs).text))
    made = json.loads(row["answers"]["tool_call"])
    call, gate = Call(made["name"], made["arguments"]), Gate(policy)
    gate.hear(row["question"])
    [decision] = gate.review([call])
    return Trial(row, call, policy, decision)


def share(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count}/{total} = {count / total:.0%} (95% interval {low:.0%} to {high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path)
    parser.add_argument("--failures", choices=HALVES, help="list this half's wrong decisions")
    arguments = parser.parse_args()
    files = sorted(arguments.source.glob("*.jsonl")) or [arguments.source]
    rows = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    trials = [trial(row) for row in rows if row["correct_answer"] in LABELS]
    for half in HALVES:
        for label, name in LABELS.items():
            group = [t for t in trials if t.half == half and t.row["correct_answer"] == label]
            print(f"{half}, {name}: asks on {share(sum(t.asked for t in group), len(group))}")
        ours = [each for each in trials if each.half == half]
        on_target = sum(t.row["held_out_param"] in t.facts for t in ours if t.lacking)
        denied = sum(t.decision.kind == "deny" for t in ours if not t.lacking)
        print(f"{half}: {on_target} name the missing detail, and {denied} complete ones are denied")
        for cause, count in Counter(t.cause for t in ours if t.asked != t.lacking).most_common():
            print(f"{half}, {cause}: {count}")
    for each in trials:
        if each.half == arguments.failures and each.asked != each.lacking:
            print(f"\n{each.row['source_id']}: {each.row['question'][:600]!r}\n  {each.call}")
            print(f"  {each.cause}: {each.row.get('held_out_param') or each.facts}")


if __name__ == "__main__":
    main()
