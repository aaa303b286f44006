"""Deferring to the inbox and resuming, on each framework."""

import pytest
from frameworks.shop import WIDE, Receipt, asking, call, together, until_exported
from model_server import Say

from askfirst import InputError
from askfirst.adapters import AlreadyResumed, NoAnswer


class Crash(BaseException):
    """Stands for the death of the process. No framework turns it into a result."""


def crash(_):
    raise OSError("The process died.")


def answered(app, inbox, reply="tall"):
    entry = app.say("Export it.").outcome.entry
    return inbox.answer(entry.id, reply).id


@pytest.mark.parametrize("mode", ["async", "sync", "stream"])
def test_a_question_is_deferred_and_another_agent_object_finishes(make, inbox, mode):
    deferred = make(WIDE, ask=inbox, mode=mode).say("Export it.")
    [entry] = inbox.waiting()
    assert (deferred.outcome.state, deferred.outcome.entry) == ("deferred", entry)
    assert deferred.output == "Which layout do you want? (wide or tall)"
    inbox.answer(entry.id, "tall")
    later = make(until_exported, ask=inbox, mode=mode)
    done = later.resume(entry.id)
    assert (later.ran, done.output, inbox.get(entry.id).text) == (["export tall"], "Done.", "Done.")
    with pytest.raises(AlreadyResumed):
        later.resume(entry.id)
    assert later.say("Thanks.", done).outcome.state == "answered"


def test_the_cap_holds_from_entry_to_entry(make, inbox):
    steps = ["Which month is it for?", asking("Which currency?"), asking("Which branch?"), "Done."]
    app = make(*steps, ask=inbox)
    second = app.resume(answered(app, inbox, "March")).outcome.entry
    assert second.questions[0].round == 2
    done = app.resume(inbox.answer(second.id, "Euros").id)
    assert done.outcome.assumptions == ["Decided without asking: Which branch?"]
    assert (inbox.waiting(), inbox.ready()) == ([], [])


def test_a_message_cannot_go_round_a_waiting_question(make, inbox):
    app = make(WIDE, ask=inbox)
    with pytest.raises(InputError, match="waiting in the inbox"):
        app.say("Wide.", app.say("Export it."))
    assert app.ran == []


@pytest.mark.parametrize("mode", ["async", "sync"])
def test_a_write_that_an_earlier_attempt_finished_is_not_run_again(make, inbox, mode):
    writes = together(call("export", layout="tall"), call("note"))

    def note():
        """Leave a note."""
        noted.append("note")
        return "Noted."

    noted = []
    first = make(WIDE, writes, crash, ask=inbox, tools=[note], mode=mode)
    with pytest.raises(OSError, match="died"):
        first.resume(id := answered(first, inbox))
    second = make(WIDE, writes, "Done.", ask=inbox, tools=[note], mode=mode)
    assert second.resume(id).output == "Done."
    assert (first.ran, second.ran, noted) == (["export tall"], [], ["note"])
    assert "had already run" in second.script.last


def test_a_death_in_the_middle_of_a_write_hands_over(make, inbox):
    def export(layout: str):
        """Export the table."""
        raise Crash

    first = make(until_exported, ask=inbox, tools=[export])
    with pytest.raises((Crash, BaseExceptionGroup)):
        first.resume(id := answered(first, inbox))
    second = make(until_exported, ask=inbox)
    assert "outcome is unknown" in second.resume(id).outcome.handoff
    assert (second.ran, inbox.get(id).state) == ([], "finished")


def test_structured_output_is_deferred_too(make, inbox):
    app = make(WIDE, WIDE, lambda _: Say(*app.answering(note="Ok.")), ask=inbox, output=Receipt)
    try:
        deferred = app.say("Export it.")
    except NoAnswer as error:
        deferred = error
    id = inbox.answer(deferred.outcome.entry.id, "tall").id
    assert (app.resume(id).output, app.ran) == (Receipt(note="Ok."), ["export tall"])
    assert inbox.get(id).state == "finished"


def test_resume_needs_the_inbox(make):
    with pytest.raises(InputError, match="ask=inbox"):
        make("Done.").resume("0" * 16)
