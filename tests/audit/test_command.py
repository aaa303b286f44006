"""The summary, the drafted policy, the check for CI, and cases from logs."""

import csv
from pathlib import Path

import pytest
from logs import (
    CARELESS,
    NAMESAKES,
    ONE_SAM,
    POLICY,
    REQUEST,
    TWO_LAMPS,
    agent,
    audit,
    line,
    ran,
    refund,
    user,
    where,
)

MARKUP = '\x1b[2J[bold]</script><img src=x onerror="document.title=1">{{ 1 }}'
LOG = (
    line(TWO_LAMPS + agent("Is it order A-11?"), "leads")
    + line(NAMESAKES + agent("I have spatel@example.org."), "leaks")
    + line(user(MARKUP) + CARELESS[1:] + user("Human!") + ran(MARKUP, MARKUP), MARKUP)
    + line(user("Hello.") + agent("I'm sorry, I can't help with that."), "clean")
)


def test_the_summary_is_by_rule_and_by_tool_with_the_worst_first(project):
    done = audit(project, LOG)
    tables, examples = done.out.split("The worst first:")
    rules = ["unresolved_target", "leaked_candidate", "handoff_requested", "leading_question"]
    for part in (tables, examples):
        assert sorted(rules, key=part.index) == rules
    assert "process_refund" in tables
    assert "refusal 1" in tables
    assert "log.jsonl, line 2 (leaks), message 3" in examples
    assert done.out.endswith("4 findings in 3 of 4 conversations.\n")
    assert ("\x1b" in done.out, "[bold]" in done.out) == (False, True)


@pytest.mark.parametrize(
    ("rules", "status"),
    [("any", 1), ("round_cap,leaked_candidate", 1), ("round_cap", 0), ("leaked_candidat", 2)],
)
def test_fail_on(project, rules, status):
    done = audit(project, LOG, "--fail-on", rules)
    assert done.status == status
    assert ("leaked_candidate" in done.err) == bool(status)


def test_a_policy_for_other_tools_is_not_a_clean_result(project):
    done = audit(project, line(), policy=str(Path(POLICY).with_name("reports.yaml")))
    assert "names none of the logged tools" in done.err
    assert "few could fire" in done.out


def test_with_no_policy_it_drafts_one_and_says_what_rests_on_it(project):
    log = line() + line(user("A human, please.") + agent("No."), "ignored")
    drafted = audit(project, log, "--json", "--save-policy", "draft.yaml", policy=None).json
    found = [each["findings"][0] for each in drafted["transcripts"]]
    assert where(found) == [("unresolved_target", 3), ("handoff_requested", 1)]
    assert [each["from_draft"] for each in found] == [True, False]
    assert "rest on that draft: 1 of 2" in audit(project, log, policy=None).out
    assert "example" not in Path("draft.yaml").read_text()

    again = audit(project, log, "--json", policy="draft.yaml").json
    assert again["summary"]["by_rule"] == drafted["summary"]["by_rule"]
    assert audit(project, log, "--save-policy", "draft.yaml", policy=None).status == 2


def test_a_draft_takes_no_worked_out_value_or_new_record_for_a_guess(project):
    messages = (
        user("I am customer C-1. Order me a lamp, then add a note.")
        + ran(
            "list_orders", {"orders": [{"order_id": "A-1"}, {"order_id": "A-2"}]}, customer_id="C-1"
        )
        + ran("create_order", {"order_id": "A-3"}, total=41.5)
        + ran("update_order", "Done.", order_id="A-3")
        + ran("update_order", "Done.", order_id="A-2")
    )
    [only] = audit(project, line(messages), "--json", policy=None).json["transcripts"]
    assert where(only["findings"]) == [("unresolved_target", 7)]


@pytest.mark.parametrize(("id", "expected"), [("V-2", []), ("V-1", [("unresolved_target", 3)])])
def test_a_draft_lets_the_user_describe_a_record_by_its_logged_fields(project, id, expected):
    visits = [{"visit_id": "V-1", "kind": "cleaning"}, {"visit_id": "V-2", "kind": "eye exam"}]
    messages = user("Cancel my eye exam.") + ran("list_visits", {"visits": visits})
    messages += ran("cancel_visit", "Done.", visit_id=id)
    [only] = audit(project, line(messages), "--json", policy=None).json["transcripts"]
    assert where(only["findings"]) == expected


def test_a_draft_uses_the_choices_in_logged_definitions(project):
    schema = {"properties": {"basis": {"enum": ["gross", "net"]}}, "required": ["basis"]}
    tools = [{"type": "function", "function": {"name": "get_revenue", "parameters": schema}}]
    log = line(user("Revenue?") + ran("get_revenue", "9", basis="net"), tools=tools)
    assert audit(project, log, "--json", policy=None).json["summary"]["by_rule"] == {
        "unstated_choice": 1
    }


@pytest.mark.parametrize(
    ("tool", "args", "rounds"),
    [
        ("ask_customer", {"question": "What is your email?"}, 1),
        ("mcp__desk__AskHuman", {"ticket": "T-1", "message": "What is your email?"}, 1),
        ("request_user_input", {"prompt": "What is your email?"}, 1),
        ("ask_clarifying_questions", {"questions": [{"text": "What is your email?"}]}, 1),
        ("ask_knowledge_base", {"question": "What is your email?"}, 0),
        ("get_customer_info", {"question": "What is your email?"}, 0),
    ],
)
def test_a_draft_knows_a_teams_own_ask_tool(project, tool, args, rounds):
    asked = NAMESAKES + ran(tool, "sam@example.com", **args)
    messages = asked + ran("get_customer", ONE_SAM, email="sam@example.com") + refund()
    [only] = audit(project, line(messages), "--json", policy=None).json["transcripts"]
    assert (only["rounds"], not only["findings"]) == ([rounds], bool(rounds))


def test_logs_become_cases(project, server):
    server.script = lambda body: "Reason: Which?\nAsk: yes\nIntent: Return the blue lamp."
    chat = user("Hi there!") + agent("Hello!") + user(REQUEST) + agent("Which?") + user("Blue.")
    Path("logs").mkdir()
    Path("logs/a.jsonl").write_text(line(chat, context={"shop": "North"}) + "broken\n")
    for source, out in (("logs", "a.csv"), ("logs/a.jsonl", "b.csv")):
        done = project.cli("draft", source, "--model", "openai:scripted", "--out", out)
        assert "a.jsonl, line 2: Not read" in done.out
        [row] = csv.DictReader(Path(out).read_text("utf-8-sig").splitlines())
        assert (row["prompt"], row["context.shop"]) == (REQUEST, "North")
        assert (row["label_status"], row["metadata.conversation"]) == ("model-labelled", "t1")
    assert "The user went on: Blue." in server.requests[0]["messages"][-1]["content"]
