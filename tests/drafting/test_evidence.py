"""`init` with logs and with a model. The model is scripted."""

import json
from pathlib import Path

import pytest
from model_server import Fail, in_turn

from askfirst import Policy

TOOLS = """
from typing import Literal
def search_roll(query: str): ...
def open_locker(member_id: str): ...
def charge(member_id: str, amount: float, plan: Literal["m", "y"], till: str): ...
TOOLS = [search_roll, open_locker, charge]
"""
ROWS = [
    {"badge": "M-101", "name": "Sam Patel", "email": "sam@example.com"},
    {"badge": "M-102", "name": "Sam Patel", "email": "patel@example.org"},
]
INIT = ("init", "--tools", "tools.py:TOOLS")
LOGS, MODEL = ("--logs", "log.jsonl"), ("--model", "openai:scripted")


def exchange(tool, args, result):
    call = {
        "id": tool,
        "type": "function",
        "function": {"name": tool, "arguments": json.dumps(args)},
    }
    reply = {"role": "tool", "tool_call_id": tool, "content": json.dumps(result)}
    return [{"role": "assistant", "tool_calls": [call]}, reply]


@pytest.fixture(autouse=True)
def files(project):
    messages = [
        {"role": "user", "content": "Open the locker of Sam Patel."},
        *exchange("search_roll", {"query": "Sam Patel"}, {"people": ROWS}),
        *exchange("open_locker", {"member_id": "M-101"}, "Open."),
        {"role": "assistant", "content": "It is open."},
    ]
    project.write("log.jsonl", json.dumps({"id": "1", "messages": messages}))
    project.write("tools.py", TOOLS)


def test_logs_show_where_ids_come_from_and_what_the_draft_would_stop(project):
    done = project.cli(*INIT, *LOGS)
    [finds] = Policy.load("policy.yaml").tools["search_roll"].finds
    assert (finds.entity, finds.records, finds.id) == ("member", "people", "badge")
    assert "open_locker: 1 finding in 1 call" in done.out


def test_an_audit_with_no_policy_finds_the_guessed_namesake(project):
    summary = project.cli("audit", "log.jsonl", "--json").json["summary"]
    assert summary["by_rule"] == {"unresolved_target": 1}


def test_a_path_that_fits_no_logged_result_is_reported(project):
    project.write(
        "p.yaml",
        "entities: {member: }\ntools: {search_roll: {finds: {entity: member, id: 'a || b'}}}",
    )
    assert (
        "line 2: no logged result of search_roll fits"
        in project.cli(*INIT, *LOGS, "--check", "p.yaml").err
    )


def test_the_logs_of_another_agent_are_refused(project):
    project.write("tools.py", "def other(): ...\nTOOLS = [other]")
    done = project.cli(*INIT, *LOGS)
    assert (done.status, "shows no call to" in done.err) == (2, True)


def test_a_model_writes_rules_and_sees_no_logged_value(project, server):
    rules = "{plan: {choices: {m: [monthly], y: [yearly]}}, till: null}"
    server.script = in_turn(f"Here:\n```yaml\ntools:\n  charge:\n    args: {rules}\n```")
    done = project.cli(*INIT, *LOGS, *MODEL)
    assert "wrote or changed 2 rules" in done.out
    args = Policy.load("policy.yaml").tools["charge"].args
    assert list(args) == ["member_id", "amount", "plan"]
    assert args["plan"].choices == {"m": ("monthly",), "y": ("yearly",)}
    assert "written by openai:scripted" in Path("policy.yaml").read_text("utf-8")
    assert "people[].badge" in str(server.requests)
    assert not any(value in str(server.requests) for value in ROWS[0].values())


def test_the_model_is_told_a_fault_and_may_mend_it(project, server):
    wrong = "tools: {charge: {args: {tilt: {stated: true, question: Which till}}}}"
    server.script = in_turn("Hello!", wrong, wrong.replace("tilt", "till"))
    assert "not taken" not in project.cli(*INIT, *LOGS, *MODEL).err
    assert "Did you mean till?" in str(server.requests[-1])
    assert Policy.load("policy.yaml").tools["charge"].args["till"].question == "Which till"


@pytest.mark.parametrize(
    "written",
    [
        "tools: {fly: {effect: read}}",
        "tools: {charge: 7}",
        "tools: {charge: {colour: red}}",
        "tools: {charge: {args: [till]}}",
        "tools: {charge: {finds: [7]}}",
        "tools: {charge: {args: {member_id: null}}}",
        "tools: {charge: {args: {member_id: {entity: ghost}}}}",
        "tools: {charge: {args: {amount: {stated: true}}}}",
        "tools: {charge: {args: {plan: {choices: [monthly, yearly]}}}}",
        "tools: {charge: {after: {tool: open_locker}}}",
        "tools: {search_roll: {finds: {entity: member, records: 'a || b', id: badge}}}",
        "entities: {member: {confirm: true}}",
        "entities: {member: {match_on: [name]}}",
    ],
)
def test_a_rule_that_is_wrong_or_lifts_a_guard_is_not_taken(project, server, written):
    project.cli(*INIT, *LOGS, "plain")
    server.script = lambda body: written
    done = project.cli(*INIT, *LOGS, *MODEL)
    assert (done.status, "rule was not taken" in done.err) == (0, True)
    assert Policy.load("policy.yaml") == Policy.load("plain/policy.yaml")


@pytest.mark.parametrize("effect", ["read", "handoff", "ask"])
def test_a_model_alone_cannot_make_a_write_anything_else(project, server, effect):
    server.script = in_turn(f"tools: {{open_locker: {{effect: {effect}}}}}")
    project.cli(*INIT, *MODEL)
    assert Policy.load("policy.yaml").tools["open_locker"].effect == "write"
    assert f"`{effect}` was written by" in Path("policy.yaml").read_text("utf-8")


@pytest.mark.parametrize("reply", ["I cannot.", "tools: [", Fail(401)])
def test_nothing_is_written_when_the_model_fails(project, server, reply):
    server.script = lambda body: reply
    assert (project.cli(*INIT, *MODEL).status, Path("policy.yaml").exists()) == (2, False)
