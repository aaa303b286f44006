"""Going on from the inbox. An exception stands for a crash here, and `kills.py` uses SIGKILL."""

import json
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from loops import POLICY, REFUND, RESTOCK, asking, deferred, turn
from model_server import in_turn

from askfirst import Inbox, InputError
from askfirst.adapters import AlreadyResumed, openai
from askfirst.adapters.anthropic import Conversation

VOUCHER = ("refund", {"method": "voucher"})


class Crash(Exception):
    pass


@pytest.fixture
def entry(loop, server, inbox):
    """Answered: the user wants a voucher."""
    server.script = in_turn(turn(REFUND, RESTOCK))
    chat = loop.work(loop.start("Take it back.", ask=inbox))
    assert (chat.state, chat.text, loop.ran) == ("deferred", None, [])
    return inbox.answer(chat.entry.id, "2")


def resume(loop, inbox, entry):
    with loop.Conversation.resume(POLICY, inbox, entry.id) as chat:
        return loop.work(chat)


def crash(loop, inbox, entry, *, finished, running):
    """Resume, and die in the first turn with that many calls finished and running."""
    with suppress(Crash), loop.Conversation.resume(POLICY, inbox, entry.id) as chat:
        for place, call in zip(
            range(finished + running), chat.tool_use(loop.create(chat)), strict=False
        ):
            result = loop.run(call)
            if place < finished:
                chat.tool_result(call, result)
        raise Crash


def test_the_answer_decides_the_write_and_a_second_resume_is_refused(loop, server, inbox, entry):
    server.script = in_turn(turn(REFUND), "Done.")
    assert (resume(loop, inbox, entry).text, loop.ran) == ("Done.", [VOUCHER])
    assert 'the user said: \\"voucher\\"' in json.dumps(server.requests[1])
    assert (inbox.get(entry.id).text, inbox.ready()) == ("Done.", [])
    with pytest.raises(AlreadyResumed, match="already been resumed"):
        resume(loop, inbox, entry)
    with pytest.raises(InputError, match="already answered"):
        inbox.answer(entry.id, "card")


def test_a_resume_that_stops_early_keeps_the_entry_and_loses_its_right(loop, inbox, entry):
    with loop.Conversation.resume(POLICY, inbox, entry.id) as chat:
        response = loop.create(chat)
        with pytest.raises(AlreadyResumed, match="being resumed elsewhere"):
            resume(loop, inbox, entry)
    with pytest.raises(InputError, match="no turn"):
        chat.tool_use(response)
    assert inbox.ready() == [entry]


def test_a_finished_write_is_not_run_again_however_often_it_is_issued(loop, server, inbox, entry):
    server.script = in_turn(turn(REFUND, RESTOCK), turn(REFUND, RESTOCK), turn(VOUCHER), "Done.")
    crash(loop, inbox, entry, finished=1, running=0)
    assert resume(loop, inbox, entry).text == "Done."
    assert loop.ran == [VOUCHER, RESTOCK]
    assert "Refunded by voucher." in json.dumps(server.requests[2])
    assert "has already run" in json.dumps(server.requests[-1]["messages"][-1])


def test_a_write_that_was_running_is_handed_over_as_unknown(loop, server, inbox, entry):
    crash(loop, inbox, entry, finished=1, running=1)
    chat = resume(loop, inbox, entry)
    assert (chat.state, loop.ran, len(server.requests)) == ("handed_over", [VOUCHER, RESTOCK], 2)
    assert "restock(item=lamp) was running, so its outcome is unknown" in chat.handoff
    assert "had finished: refund(method=voucher)" in chat.handoff
    assert 'Asked: "Take it back."' in chat.handoff
    assert (inbox.get(entry.id).handoff, inbox.ready()) == (chat.handoff, [])


def test_that_hand_off_holds_the_reply_even_if_no_write_had_finished(loop, server, inbox, entry):
    crash(loop, inbox, entry, finished=0, running=1)
    handoff = resume(loop, inbox, entry).handoff
    assert "Known: method: voucher" in handoff
    assert "no reply" not in handoff


def test_a_read_that_was_running_is_simply_made_again(loop, server, inbox):
    total = ("total", {"basis": "net"})
    server.script = in_turn(turn(total), turn(total), turn(total), "1200.")
    entry = inbox.answer(loop.work(loop.start("The total?", ask=inbox)).entry.id, "net")
    crash(loop, inbox, entry, finished=0, running=1)
    assert (resume(loop, inbox, entry).text, loop.ran) == ("1200.", [total, total])


def test_an_answer_that_was_never_delivered_is_given_again(loop, server, inbox, entry):
    server.script = in_turn("Done.", "Something else.")
    crash(loop, inbox, entry, finished=0, running=1)
    assert resume(loop, inbox, entry).text == "Done."


def test_a_resume_defers_again_under_the_same_label_and_cap(loop, server, tmp_path):
    inbox = Inbox(tmp_path / "a.db")
    first = Inbox(tmp_path / "a.db", label="ticket 7", expires_after=timedelta(days=1))
    server.script = in_turn("Which lamp is it?", turn(asking("Who?", "When?")), turn(REFUND), "Ok.")
    one = inbox.answer(loop.work(loop.start("Take it back.", ask=first)).entry.id, "The red one")
    two = resume(loop, inbox, one).entry
    assert (inbox.waiting(), inbox.ready(), inbox.get(one.id).next) == ([two], [], two.id)
    assert (two.label, two.questions[0].round, bool(two.expires)) == ("ticket 7", 2, True)
    with pytest.raises(AlreadyResumed, match=two.id):
        resume(loop, inbox, one)
    chat = resume(loop, inbox, inbox.answer(two.id, "Sam, on Monday \udcff"))
    assert "Assumptions" in chat.text
    assert all(part in json.dumps(server.requests[-1]) for part in ("The red one", "on Monday"))


def test_an_expired_question_counts_as_an_empty_reply(loop, server, tmp_path):
    inbox = Inbox(tmp_path / "a.db", expires_after=timedelta(0))
    server.script = in_turn(turn(REFUND))
    chat = resume(loop, inbox, loop.work(loop.start("Take it back.", ask=inbox)).entry)
    assert "the user gave no reply" in json.dumps(server.requests[-1])
    assert (chat.state, chat.entry.questions[0].round, loop.ran) == ("deferred", 2, [])


def test_a_deferred_conversation_goes_on_only_through_the_inbox(loop, server, inbox):
    server.script = in_turn(turn(REFUND))
    chat = loop.work(loop.start("Take it back.", ask=inbox))
    for misuse in (lambda: chat.hear("card"), chat.save, lambda: resume(loop, inbox, chat.entry)):
        with pytest.raises(InputError, match="inbox"):
            misuse()
    assert inbox.waiting() == [chat.entry]


def test_an_entry_is_resumed_by_the_adapter_that_deferred_it(inbox):
    entry = inbox.answer(deferred(inbox).id, "card")
    wrong = openai.Conversation.resume(POLICY, inbox, entry.id)
    with pytest.raises(InputError, match=r"with askfirst\.adapters\.anthropic"), wrong:
        pass


def test_a_live_process_keeps_its_entry_and_a_dead_one_frees_it(inbox, tmp_path):
    entry = inbox.answer(deferred(inbox).id, "card")
    program = (
        "import sys, askfirst.adapters.anthropic as a, askfirst\n"
        "with a.Conversation.resume(None, askfirst.Inbox(sys.argv[1]), sys.argv[2]):\n"
        "    input('in\\n')"
    )
    command = [sys.executable, "-c", program, tmp_path / "inbox.db", entry.id]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"in\n"
        with pytest.raises(AlreadyResumed), Conversation.resume(POLICY, inbox, entry.id):
            pass
        holder.kill()
    with Conversation.resume(POLICY, inbox, entry.id) as chat:
        assert chat.state == "working"


def test_a_few_random_kills_lose_nothing():
    script = Path(__file__).parents[2] / "benchmarks" / "kills.py"
    done = subprocess.run([sys.executable, script, "--kills", "3"], capture_output=True, text=True)
    assert "Lost answers: 0. Doubled writes: 0. Other faults: 0." in done.stdout, done.stderr
