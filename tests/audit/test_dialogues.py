"""The audit finds what the gate would have stopped in a dialogue, and nothing else."""

import json
from pathlib import Path

import pytest
from dialogues import ARGUMENTS, DIALOGUES, POLICY
from logs import agent, findings, ran, user

FOUND = {"matches": [{"id": "C1", "address": "4 Elm Road"}, {"id": "C2", "address": "9 Mill Lane"}]}


def rules_broken(project, messages):
    Path("policy.json").write_text(json.dumps(POLICY))
    return [each["rule"] for each in findings(project, messages, "policy.json")]


@pytest.mark.parametrize("name", DIALOGUES)
def test_a_dialogue(project, name):
    dialogue = DIALOGUES[name]
    messages, replies = user(dialogue.request), iter(dialogue.replies)
    for step in dialogue.steps:
        if isinstance(step, str):
            messages += agent(step) + user(next(replies))
        else:
            tool, value = step
            messages += ran(tool, FOUND if tool == "find" else "ok", **{ARGUMENTS[tool]: value})
    assert rules_broken(project, messages) == [dialogue.stopped_by] * bool(dialogue.stopped_by)


def test_a_finished_requests_record_is_no_target_of_the_next(project):
    messages = user("Look up Sam Patel of 4 Elm Road.") + ran("find", FOUND, query="Sam Patel")
    messages += agent("That is C1.") + user("Please refund the one at 9 Mill Lane.")
    assert rules_broken(project, messages + ran("refund", "ok", customer_id="C2")) == []
    wrong = messages + ran("refund", "ok", customer_id="C1")
    assert rules_broken(project, wrong) == ["unresolved_target"]
