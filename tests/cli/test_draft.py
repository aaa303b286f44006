"""`askfirst draft`, on a scripted model."""

import csv
from pathlib import Path

import pytest
from model_server import Fail
from openpyxl import load_workbook
from suites import ASKS

from askfirst._evaluation.suite.case_files import read_cases

TICKETS = "Ticket ID;Description;Tier\n7;Cancel it;gold\n8;Cancel my Oslo trip;\n9;=1+1;\n"
DRAFT = ("draft", "tickets.csv", "--model", "openai:scripted")


def script(body):
    ticket = body["messages"][-1]["content"]
    if "Make it unclear" in body["messages"][0]["content"]:
        return 'Detail: trip = Oslo\nWithout: "Cancel my trip"'
    if "Cancel it" in ticket:
        return "Reason: No object.\nAsk: yes\nDetail: trip = Rome\nIntent: Cancel the Rome trip."
    return "Reason: One reading.\nAsk: no"


@pytest.fixture(autouse=True)
def tickets(project, server):
    server.script = script
    project.write("tickets.csv", TICKETS)


@pytest.mark.parametrize("out", ["a.xlsx", "a.csv", "a.tsv"])
def test_the_draft_is_a_file_of_cases_in_which_text_stays_text(project, out):
    assert project.cli(*DRAFT, "--out", out, "--json").json["cases"] == 3
    vague, plain, formula = read_cases(Path(out)).cases
    assert (vague.id, vague.should_ask, vague.facts) == ("7", True, {"trip": "Rome"})
    assert (vague.intent, vague.metadata["reason"]) == ("Cancel the Rome trip.", "No object.")
    assert (plain.should_ask, plain.label_status, formula.prompt) == (
        False,
        "model-labelled",
        "=1+1",
    )
    if out == "a.xlsx":
        assert load_workbook(out).active["B4"].data_type == "s"
    else:
        assert '"\'=1+1"' in Path(out).read_text("utf-8")


def test_a_pair_differs_only_in_the_detail_or_is_not_made(project):
    result = project.cli(*DRAFT, "--pairs", "--json").json
    assert (result["pairs"], [each["id"] for each in result["unpaired"]]) == (1, ["9"])
    _, whole, twin, _ = read_cases(Path(result["file"])).cases
    assert (twin.prompt, twin.intent, twin.should_ask) == ("Cancel my trip", whole.prompt, True)
    assert (twin.group, twin.facts) == (whole.group, {"trip": "Oslo"})


def test_the_report_counts_the_rows_that_nobody_reviewed(project):
    project.cli(*DRAFT, "--out", "a.csv")
    text = Path("a.csv").read_text("utf-8")
    Path("a.csv").write_text(text.replace("model-labelled", "checked by Jo", 1), "utf-8")
    project.suite(ASKS, "a.csv")
    assert "2 of 3 cases are model-labelled and never reviewed" in project.cli("eval").out


def test_a_file_is_never_replaced(project, server):
    project.write("tickets-cases.xlsx", "reviewed")
    done = project.cli(*DRAFT)
    assert (done.status, server.requests) == (2, [])
    assert Path("tickets-cases.xlsx").read_text() == "reviewed"


def test_a_draft_that_was_stopped_asks_only_for_the_rest(project, server):
    project.cli(*DRAFT, "--sample", "2", "--out", "part.csv")
    server.script = lambda body: Fail(401)
    assert (project.cli(*DRAFT).status, Path("tickets-cases.xlsx").exists()) == (2, False)
    server.script = script
    server.requests.clear()
    assert (project.cli(*DRAFT, "--json").json["cases"], len(server.requests)) == (3, 1)


def test_a_reply_that_cannot_be_used_leaves_that_ticket_out_and_says_so(project, server):
    server.script = lambda body: "Hello!" if "Oslo" in str(body["messages"]) else script(body)
    done = project.cli(*DRAFT, "--out", "a.csv")
    assert "Left out 1 ticket" in done.out
    assert "row 3" in done.out
    with Path("a.csv").open(encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file)] == ["7", "9"]


def test_an_export_with_other_headers(project):
    project.write("tickets.csv", "Nr,Anliegen\n1,Cancel it\n")
    assert "--columns" in project.cli(*DRAFT).err
    assert project.cli(*DRAFT, "--columns", "prompt=Anliegen", "--json").json["ambiguous"] == 1


def test_a_help_desks_own_columns_are_carried_over_and_mean_nothing(project):
    head = "Issue key,Summary,Description,Group,Context,Comment,Comment\n"
    project.write("tickets.csv", head + "A-1,Lamp,See title,IT,busy,a,b\nA-2,Rug,,IT,,,\n")
    project.cli(*DRAFT, "--out", "a.csv")
    lamp, rug = read_cases(Path("a.csv")).cases
    assert (lamp.prompt, rug.prompt, lamp.group) == ("Lamp\n\nSee title", "Rug", None)
    assert {"IT", "busy", "a", "b"} <= set(lamp.metadata.values())
    project.cli(*DRAFT, "--out", "b.csv", "--columns", "group=Group")
    assert read_cases(Path("b.csv")).cases[0].group == "IT"


DESK = "Number,Short description,Close notes,Queue\nI-1,Renew my loan,Renewed L-204 for a week,A\n"
LENDING = """
from typing import Literal
def renew(loan_id: str, period: Literal["week", "month"], branch: str = "", note: str = ""): ...
TOOLS = [renew]
"""


def settling(*replies):
    waiting = list(replies)

    def script(body):
        if "Tool: none" in body["messages"][0]["content"]:
            return waiting.pop(0)
        return "Ask: yes\nDetail: loan = L-204\nIntent: Renew loan L-204 for a week."

    return script


@pytest.fixture
def desk(project):
    project.write("tickets.csv", DESK.replace("Short description", "Description"))
    project.write("tools.py", LENDING)
    return (*DRAFT, "--out", "a.csv", "--tools", "tools.py:TOOLS")


def test_it_says_which_columns_it_read_and_that_nothing_scores_the_cases(project, server, desk):
    said = " ".join(project.cli(*DRAFT).out.split())
    assert '"Close notes" as resolution' in said
    assert 'not shown to the model: "Queue"' in said
    assert '1 case will run as "not scored"' in said
    assert "Renewed L-204" in str(server.requests)


def test_a_column_that_may_be_the_resolution_is_named_with_the_cure(project):
    project.write("tickets.csv", "Description,What we did\nCancel it,Cancelled Rome\n")
    done = project.cli(*DRAFT, "--json")
    assert (done.json["columns"], done.json["unread_columns"]) == (
        {"prompt": "Description"},
        ["What we did"],
    )
    assert '"resolution=HEADER"' in done.err


def test_a_case_expects_the_call_without_what_the_model_made_up(project, server, desk):
    given = '{"loan_id": "L-204", "period": "week", "branch": "North", "note": "loan", "x": 1}'
    server.script = settling("Tool: extend", f"Tool: renew\nArguments: {given}")
    assert "not scored" not in project.cli(*desk).out
    [case] = read_cases(Path("a.csv")).cases
    assert (case.expect.call.tool, case.facts) == ("renew", {"loan_id": "L-204"})
    assert case.expect.call.args == {"loan_id": "L-204", "period": "week"}


@pytest.mark.parametrize("replies", [["Tool: none"], ["Tool: extend", "Tool: renew\nArguments: 7"]])
def test_a_ticket_with_no_call_stays_and_is_counted(project, server, desk, replies):
    server.script = settling(*replies)
    result = project.cli(*desk, "--json").json
    assert (result["with_call"], [each["id"] for each in result["without_call"]]) == (0, ["I-1"])
    assert read_cases(Path("a.csv")).cases[0].expect is None
