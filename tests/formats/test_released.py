"""What commit cf595ea stored opens today, and goes on. Its fixtures are never edited.

In each conversation, one of two namesakes has been identified, and their account flagged. The
refund needs both, and the scripted model repeats neither, so it runs only if the gate remembers.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from frameworks import NAMES
from frameworks.shop import replying
from released import ADAPTERS, DONE, GUESS, HELLO, LAMP, Shop, agent_on
from suites import lines

from askfirst import Call, Gate, Inbox, Policy
from askfirst.adapters import AlreadyResumed

FOLDER = Path(__file__).with_name("cf595ea")
POLICY = FOLDER / "policy.yaml"
REFUNDED = ["refund C2 voucher"]

pytestmark = pytest.mark.usefixtures("project")


def database(dump, name):
    with closing(sqlite3.connect(name)) as connection:
        connection.executescript((FOLDER / dump).read_text("utf-8"))


def conversation(name, state):
    if name == "langchain":
        database("langchain_threads.sql", "threads.db")
    return json.loads((FOLDER / f"{name}_{state}.json").read_bytes())


def passes(report):
    return {(each["case"], each["arm"]): each["passed"] for each in report["episodes"]}


PASSES = {
    (case, arm): case == "rug" or arm == "ask"
    for case in ("lamp", "rug", "vase")
    for arm in ("guess", "ask")
}


@pytest.fixture
def runs(project):
    """Run 1 is finished, and run 2 was interrupted before its last case."""
    shutil.copytree(FOLDER / "suite", ".", dirs_exist_ok=True)
    Path(".askfirst").mkdir()
    database("runs.sql", ".askfirst/runs.db")


@pytest.mark.usefixtures("runs")
def test_a_finished_run_is_reported_and_scored_again(project):
    report = project.cli("report", "1", "--json", "--html", "page.html").json
    assert (passes(report), report["question_quality"]["branching"]) == (PASSES, 2)
    assert "Refunded by voucher." in Path("page.html").read_text("utf-8")
    assert passes(project.cli("eval", "--rescore", "1", "--json").json) == PASSES
    assert lines("refunds.log") == []


@pytest.mark.usefixtures("runs")
def test_an_interrupted_run_plays_only_what_it_lacks(project):
    assert "4 of 6 episodes" in project.cli("report", "2").out
    report = project.cli("eval", "--json").json
    assert (report["run"]["id"], report["run"]["finished"], passes(report)) == (2, True, PASSES)
    assert lines("refunds.log") == ["vase card", "vase voucher"]
    assert project.cli("compare", "1", "2", "--json").json["moved"] == []


def test_a_gate_takes_the_reply_to_its_open_question():
    gate = Gate.restore(Policy.load(POLICY), (FOLDER / "gate.json").read_text("utf-8"))
    gate.answer({"method": "voucher"})
    [decision] = gate.review([Call(*GUESS)])
    assert (decision.questions, decision.call.args["method"]) == ([], "voucher")
    [namesake] = gate.review([Call("flag", {"customer_id": "C1"})])
    assert namesake.kind not in ("allow", "amend")


@pytest.mark.parametrize("name", [*ADAPTERS, "langchain_messages"])
def test_a_conversation_takes_the_next_request(name):
    saved, shop, user = conversation(name, "answered"), Shop(POLICY), replying("voucher")
    with agent_on(name, shop, user) as agent:
        outcome, _ = agent.say(LAMP, saved)
    assert (shop.ran, outcome.text) == (REFUNDED, DONE)
    assert [question.fact for question in user.asked] == ["method"]
    assert HELLO in shop.seen
    assert "Elm Road" not in shop.seen


@pytest.mark.parametrize("name", NAMES)
def test_a_pause_takes_its_reply(name):
    saved, shop = conversation(name, "paused"), Shop(POLICY)
    with agent_on(name, shop) as agent:
        outcome = agent.reply(saved, "voucher")
    assert (shop.ran, outcome.text) == (REFUNDED, DONE)
    assert HELLO in shop.seen


@pytest.fixture
def inbox(project):
    database("inbox.sql", "inbox.db")
    return Inbox("inbox.db")


def labelled(entries, label):
    [entry] = (each for each in entries if each.label == label)
    return entry


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_waiting_entry_is_answered_and_resumed_once(inbox, name):
    entry, shop = labelled(inbox.waiting(), f"{name} waiting"), Shop(POLICY)
    assert (entry.adapter, entry.questions[0].options) == (name, ["card", "voucher"])
    inbox.answer(entry.id, "voucher")
    with agent_on(name, shop, inbox) as agent:
        assert agent.resume(entry.id).text == DONE
        with pytest.raises(AlreadyResumed):
            agent.resume(entry.id)
    assert (shop.ran, inbox.get(entry.id).text) == (REFUNDED, DONE)
    assert HELLO in shop.seen


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_resume_that_died_after_its_write_does_not_repeat_it(inbox, name):
    entry, shop = labelled(inbox.ready(), f"{name} died after"), Shop(POLICY)
    with agent_on(name, shop, inbox) as agent:
        assert agent.resume(entry.id).text == DONE
    assert (shop.ran, inbox.get(entry.id).state) == ([], "finished")
    assert "Refunded by voucher." in shop.seen


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_resume_that_died_during_its_write_hands_over(inbox, name):
    entry, shop = labelled(inbox.ready(), f"{name} died during"), Shop(POLICY)
    with agent_on(name, shop, inbox) as agent:
        outcome = agent.resume(entry.id)
    assert (outcome.state, shop.ran, inbox.get(entry.id).state) == ("handed_over", [], "finished")
    assert "refund(customer_id=C2, method=voucher) was running" in outcome.handoff
