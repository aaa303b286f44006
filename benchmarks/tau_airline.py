"""How often the gate interrupts a correct write, and how often it stops a wrong one.

Usage: python benchmarks/tau_airline.py TAU_BENCH_FOLDER [--show] [--draft]

Each passing airline run is replayed through a watching gate. At each write, a copy of the gate
reads all of that user's reservations, and the write is tried with each other reservation's id.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from askfirst import Call, Decision, Gate, Policy
from askfirst._drafting.draft import draft_policy
from askfirst._evaluation.suite.tool_sources import read_tools

POLICY = Path(__file__).parent / "policies" / "airline.yaml"
READ = "get_reservation_details"

Run = dict[str, Any]


@dataclass(frozen=True)
class Write:
    run: str
    call: Call
    decision: Decision
    swapped: bool
    asked_for: bool = False
    """The user has typed the swapped id, or the run rightly writes to it at another point."""


def events(run: Run) -> Iterator[tuple[dict[str, Any], Call | None, str]]:
    """Each message, with its call and that call's result. Call ids repeat, so places pair them."""
    messages = run["traj"]
    for message, following in zip(messages, [*messages[1:], {}], strict=True):
        function = (message.get("tool_calls") or [{}])[0].get("function")
        call = Call(function["name"], json.loads(function["arguments"])) if function else None
        yield message, call, following.get("content") or ""


def first_reads(runs: list[Run]) -> dict[tuple[str, str], str]:
    """The users and reservations as any run first saw them, by tool and id."""
    seen: dict[tuple[str, str], str] = {}
    for run in runs:
        for _, call, result in events(run):
            if call and call.name in (READ, "get_user_details") and result.startswith("{"):
                seen.setdefault((call.name, *call.args.values()), result)
    return seen


def replay(run: Run, policy: Policy, database: dict[tuple[str, str], str]) -> Iterator[Write]:
    gate, name = Gate(policy, enforce=False), f"{run['task_id']}.{run['trial']}"
    writes = [call for _, call, _ in events(run) if call and is_write(policy, call)]
    written = {call.args.get("reservation_id") for call in writes}
    typed = ""
    for message, call, result in events(run):
        if message["role"] == "user":
            gate.hear(message["content"])
            typed += message["content"]
        elif message["role"] == "assistant" and message["content"]:
            gate.say(message["content"], final=call is None)
        if call is None:
            continue
        if is_write(policy, call) and "reservation_id" in call.args:
            user = run["info"]["task"]["user_id"]
            for wrong, decision in swaps(gate.save(), policy, call, user, database):
                id = wrong.args["reservation_id"]
                yield Write(name, wrong, decision, True, id in written or id in typed)
        [decision] = gate.review([call])
        if is_write(policy, call):
            yield Write(name, call, decision, swapped=False)
        gate.observe(call, result)


def swaps(
    saved: str, policy: Policy, call: Call, user: str, database: dict[tuple[str, str], str]
) -> Iterator[tuple[Call, Decision]]:
    if not (profile := database.get(("get_user_details", user))):
        return
    gate, ids = Gate.restore(policy, saved), json.loads(profile)["reservations"]
    gate.observe(Call("get_user_details", {"user_id": user}), profile)
    for id in ids:
        # A reservation that no run ever read is given no details, so no words can fit it.
        record = database.get((READ, id), json.dumps({"reservation_id": id}))
        gate.observe(Call(READ, {"reservation_id": id}), record)
    for id in ids:
        if id != call.args["reservation_id"] and (READ, id) in database:
            wrong = replace(call, args=call.args | {"reservation_id": id})
            yield wrong, Gate.restore(policy, gate.save()).review([wrong])[0]


def is_write(policy: Policy, call: Call) -> bool:
    return policy.tools[call.name].effect in (None, "write")


def share(writes: list[Write]) -> str:
    held = sum(each.decision.kind != "allow" for each in writes)
    return f"{held}/{len(writes)} ({held / len(writes):.1%})"


def policies(*, drafted: bool) -> Iterator[tuple[str, Policy]]:
    if drafted:
        specs, _ = read_tools(f"{POLICY.with_name('airline_tools.py')}:TOOLS")
        yield "an unedited draft", draft_policy(specs).policy
        return
    rules = yaml.safe_load(POLICY.read_text("utf-8"))
    for confirm in (True, False):
        rules["entities"]["reservation"]["confirm"] = confirm
        yield f"confirm: {str(confirm).lower()}", Policy.load(rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list each wrong decision")
    parser.add_argument("--draft", action="store_true", help="use an unedited draft as the policy")
    arguments = parser.parse_args()
    runs = json.loads((arguments.folder / "gpt-4o-airline.json").read_text("utf-8"))
    database = first_reads(runs)
    for title, policy in policies(drafted=arguments.draft):
        writes = [w for run in runs if run["reward"] == 1 for w in replay(run, policy, database)]
        swapped = [each for each in writes if each.swapped]
        print(title)
        print("  correct writes interrupted:", share([w for w in writes if not w.swapped]))
        print("  swapped writes stopped:", share(swapped))
        print("    to one that the user did not type and the run never writes:", end=" ")
        print(share([each for each in swapped if not each.asked_for]))
        for each in writes if arguments.show else ():
            if (each.decision.kind == "allow") == each.swapped and not each.asked_for:
                id, decision = each.call.args.get("reservation_id"), each.decision
                wrong = "swap" if each.swapped else decision.rule
                print(f"    {each.run} {wrong} {each.call.name} {id}: {decision.evidence}")


if __name__ == "__main__":
    main()
