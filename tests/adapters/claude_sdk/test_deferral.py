"""Deferring and resuming on the real SDK. The model is scripted."""

import json
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from claude_cli import ask, call, together
from claude_shop import DELEGATE, EXPORT, POLICY, WITH_HELPER, Shop, with_helper
from model_server import Fail

from askfirst import Gate, Inbox, InputError, Policy, Question
from askfirst._inbox import Round, Saved, defer
from askfirst.adapters import AlreadyResumed
from askfirst.adapters._claude import files
from askfirst.adapters.claude_sdk import resume

EXAMPLES = Path(__file__).parents[3] / "examples"
SAVED = Path(__file__).with_name("deferred_1.json")
REQUEST = "Sam Patel here. The lamp has to go back."
REFUND = call("mcp__shop__refund", order_id="W200", method="card")
SUPPORT = [
    call("mcp__shop__find_customer", name_or_email="Sam Patel"),
    call("mcp__shop__list_orders", customer_id="C1"),
    call("mcp__shop__find_customer", name_or_email="sp@example.org"),
    call("mcp__shop__list_orders", customer_id="C2"),
    REFUND,
]
REFUNDED = "[shop] Refunded W200 by voucher.\nYour voucher is on its way.\n"


def example(name, *arguments, typed=""):
    command = [sys.executable, "-B", EXAMPLES / name, *arguments]
    return subprocess.check_output(command, input=typed, text=True)


def go_on(shop, entry):
    with resume(shop.options, entry.id) as (prompt, options):
        return shop.say(prompt, options)


@pytest.fixture
def answered(inbox):
    """An entry as the first release stored it: about the layout, and answered."""
    saved = json.loads(SAVED.read_text("utf-8"))
    gate = Gate.restore(Policy.load(POLICY), saved["gate"])
    questions = [Question(**each) for each in saved["payload"]["memory"]["waiting"]]
    entry = defer(inbox, "claude_sdk", Round(questions, "", ""), Saved(gate, saved["payload"]))
    return inbox.answer(entry.id, "tall")


def test_the_example_asks_in_the_terminal(claude):
    claude.play(*SUPPORT, "Your voucher is on its way.")
    assert example("claude_sdk_agent.py", REQUEST, typed="sp@example.org\n2\n").endswith(REFUNDED)
    assert "Elm Road" not in claude.wire


def test_a_process_defers_the_command_line_answers_and_another_finishes(claude, project):
    claude.play(*SUPPORT, REFUND, "Your voucher is on its way.")
    out = example("claude_sdk_tickets.py", REQUEST)
    for reply in ("sp@example.org", "2"):
        shutil.rmtree("home/claude")  # The CLI sweeps its transcripts.
        [entry] = project.cli("inbox", "--json").json["waiting"]
        assert out == f"[waiting as {entry['id']}] {entry['questions'][0]['text']}\n"
        assert project.cli("inbox", entry["id"], reply).status == 0
        out = example("claude_sdk_tickets.py")
    assert out == REFUNDED
    assert REQUEST in str(claude.requests[-1])
    assert project.cli("inbox", "--json").json == {"waiting": [], "ready": []}


def test_the_cap_holds_across_deferrals_by_tool_and_in_prose(claude, inbox):
    Path("secret.txt").write_text("Top secret")
    first = together(ask(("Which month?", "March", "April")), EXPORT)
    claude.play(first, "Which branch is it for?", ask(("Which day?", "Mon", "Tue")), "Done.")
    shop = Shop(ask=inbox, tools=["Read"])
    outcome = shop.say("Export it wide.")
    assert shop.say("Hello?", resume=shop.result.session_id) == outcome
    for text in ("Which month?", "Which branch is it for?"):
        assert [each.text for each in outcome.entry.questions] == [text]
        outcome = go_on(shop, inbox.answer(outcome.entry.id, "See @secret.txt please"))
    assert outcome.text == "Done.\n\nAssumptions:\n- Decided without asking: Which day?"
    assert (shop.ran, len(claude.requests)) == ([], 4)
    assert "Top secret" not in claude.wire


def test_a_subagents_question_is_deferred_by_the_main_agent_and_may_expire(claude, tmp_path):
    inbox = Inbox(tmp_path / "inbox.db", expires_after=timedelta(0))
    claude.script = with_helper([DELEGATE, "I could not export it."], [EXPORT, "I need a layout."])
    shop = Shop(ask=inbox, **WITH_HELPER)
    entry = shop.say("Export it.").entry
    assert [each.fact for each in entry.questions] == ["layout"]
    assert go_on(shop, entry).state == "answered"
    assert "the user gave no reply" in str(claude.requests[-1])


def test_one_resume_wins_and_the_conversation_then_goes_on_as_usual(claude, inbox, answered):
    claude.play(EXPORT, EXPORT, "Done.", "You are welcome.")
    shop = Shop(ask=inbox)
    with resume(shop.options, answered.id) as (prompt, options):
        with pytest.raises(AlreadyResumed, match="elsewhere"):
            go_on(Shop(ask=inbox), answered)
        shop.say(prompt, options)
    with pytest.raises(AlreadyResumed, match="already"):
        go_on(shop, answered)
    assert (shop.ran, inbox.get(answered.id).text) == (["tall"], "Done.")
    assert shop.say("Thanks.", resume=shop.result.session_id).text == "You are welcome."


def test_a_write_of_a_resume_that_failed_is_not_run_again(claude, inbox, answered):
    claude.play(EXPORT, EXPORT, Fail(400, "The provider is down."))
    shop = Shop(ask=inbox)
    with (
        resume(shop.options, answered.id) as (prompt, options),
        pytest.raises(Exception, match="down"),
    ):
        shop.say(prompt, options)
    claude.play(EXPORT, EXPORT, "Done.")
    assert shop.say("Go on.", resume=options.session_id).state == "unfinished"
    assert go_on(shop, answered).text == "Done."
    assert shop.ran == ["tall"]
    assert "had already run" in claude.results[-1]


DIES = """
import os, sys
from claude_cli import serve
from claude_shop import Shop
from askfirst import Inbox
from askfirst.adapters.claude_sdk import resume

shop = Shop(ask=Inbox(sys.argv[1]), **serve({"export": lambda layout: os._exit(9)}))
with resume(shop.options, sys.argv[2]) as (prompt, options):
    shop.say(prompt, options)
"""


def test_a_death_in_the_middle_of_a_write_hands_over(
    claude, inbox, answered, tmp_path, monkeypatch
):
    claude.play(EXPORT, EXPORT, "Done.")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    died = subprocess.run([sys.executable, "-B", "-c", DIES, tmp_path / "inbox.db", answered.id])
    assert died.returncode == 9
    shop = Shop(ask=inbox)
    assert "export(layout=tall) was running" in go_on(shop, answered).handoff
    assert (shop.ran, inbox.get(answered.id).state) == ([], "finished")


DIES_ASKING = """
import os
from claude_shop import Shop

policy = {"tools": {"Write": {"args": {"content": {"stated": True}}}}}
keys = {"tools": ["Write"], "permission_mode": "acceptEdits"}
Shop(policy=policy, ask=lambda questions: os._exit(9), **keys).say("Write it.")
"""


def test_the_cli_runs_no_tool_once_its_process_has_died(claude, monkeypatch):
    claude.play(*[call("Write", file_path="new.txt", content="x")] * 2, "Done.")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    # The CLI shares the pipe of standard error, so this waits for it too.
    died = subprocess.run([sys.executable, "-B", "-c", DIES_ASKING], capture_output=True)
    assert (died.returncode, len(claude.results)) == (9, 2)
    assert not Path("new.txt").exists()


def test_a_question_is_not_deferred_without_its_transcript(claude, inbox, monkeypatch):
    with pytest.raises(InputError, match="Remove `no-session-persistence`"):
        Shop(ask=inbox, extra_args={"no-session-persistence": None})
    monkeypatch.setattr(files, "_FLUSH_SECONDS", 0.3)
    claude.play(EXPORT, "Done.")
    with pytest.raises(InputError, match="cannot be deferred"):
        Shop(ask=inbox).say("Export it.", extra_args={"no-session-persistence": None})
    assert (inbox.waiting(), len(claude.requests)) == ([], 1)


def test_what_cannot_be_resumed_says_why(inbox, answered):
    with pytest.raises(InputError, match="ask=inbox"):
        go_on(Shop(), answered)
    newer = Saved(Gate(), {"format": "askfirst.claude_sdk", "version": 3})
    entry = defer(inbox, "claude_sdk", Round(answered.questions, "", ""), newer)
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        go_on(Shop(ask=inbox), inbox.answer(entry.id, "tall"))
