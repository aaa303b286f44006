"""What the three frameworks' adapters do alike, beyond the conformance suite."""

import asyncio
import io
import json
from contextlib import suppress

import pytest
from frameworks.shop import (
    CAPPED,
    FIND,
    POLICY,
    RIGHT_SAM,
    SAM,
    WIDE,
    Receipt,
    asking,
    call,
    replying,
    together,
    until_exported,
)
from model_server import Say

from askfirst import InputError
from askfirst.adapters import NoAnswer, ask_in_terminal, hand_back

MODES = pytest.mark.parametrize("mode", ["async", "sync", "stream"])
CHECKED = {**POLICY, "before_answer": [{"tool": "check"}]}


def test_without_the_adapter_a_write_beside_a_question_runs(make):
    def ask_user(question: str):
        """Ask the user."""
        return "No."

    both = together(call("ask_user", question="Sure?"), call("refund", customer_id="C1"))
    app = make(both, "Done.", tools=[ask_user], gated=False)
    app.say(SAM)
    assert app.ran == ["refund C1"]


def test_the_model_gets_the_standing_prompt_the_context_and_one_ask_tool(make):
    def ask_user(question: str):
        """The application's own."""
        raise AssertionError

    user = replying("March")
    app = make(asking("Which month?"), "Done.", tools=[ask_user], ask=user, context={"shop": "N"})
    app.say("Report.")
    first = app.script.requests[0]
    assert first["tools"].count("ask_user") == 1
    assert first["system"].startswith("You help.")
    assert first["system"].count("never pick one") == 1
    assert first["system"].endswith("Known about this user: shop: N")
    assert 'the user said: "March"' in app.script.last


@MODES
def test_a_question_pauses_the_run_and_the_pick_replaces_the_guess(make, mode):
    app = make(until_exported, mode=mode)
    paused = app.say("Export it.")
    [question] = paused.outcome.questions
    assert (paused.outcome.state, question.options, app.ran) == ("paused", ["wide", "tall"], [])
    done = app.reply(paused, {"layout": "tall"})
    assert (done.outcome.state, done.output, app.ran) == ("answered", "Done.", ["export tall"])


@MODES
def test_namesakes_stay_apart_and_the_right_one_is_refunded(make, mode):
    app = make(FIND, call("refund", customer_id="C1"), *RIGHT_SAM, "Refunded.", mode=mode)
    paused = app.say(SAM)
    done = app.reply(paused, "sp@example.org")
    assert (app.ran, done.output) == (["refund C2"], "Refunded.")
    assert "Elm Road" not in app.script.seen + done.saved + str(getattr(app, "events", ""))


@MODES
def test_pauses_count_no_round_twice(make, mode):
    questions = [asking(f"Which {what}?") for what in ("month", "currency", "branch")]
    app = make(*questions, "Done.", mode=mode)
    first = app.say("Report.")
    second = app.reply(first, "March")
    done = app.reply(second, "Euros")
    assert [each.outcome.questions[0].round for each in (first, second)] == [1, 2]
    assert done.output == "Done.\n\nAssumptions:\n- Decided without asking: Which branch?"
    assert done.outcome.assumptions == ["Decided without asking: Which branch?"]


def test_a_reply_about_nothing_that_was_asked_is_refused_and_the_pause_stays(make, framework):
    app = make(until_exported)
    paused = app.say("Export it.")
    if framework == "langchain":
        [again] = app.reply(paused, {"colour": "red"}).result["__interrupt__"]
        assert "The facts are: layout" in again.value["error"]
    else:
        with pytest.raises(InputError, match="The facts are: layout"):
            app.reply(paused, {"colour": "red"})
    app.reply(paused, "tall")
    assert app.ran == ["export tall"]


def test_a_new_message_in_place_of_a_resume_is_the_reply(make):
    def tall(body):
        return "Done." if app.ran else call("export", layout="tall")

    app = make(lambda body: tall(body) if "please" in str(body["messages"]) else WIDE)
    done = app.say("Tall, please.", app.say("Export it."))
    assert (app.ran, done.outcome.state) == (["export tall"], "answered")


@MODES
def test_a_question_in_prose_ends_the_run_and_the_next_message_answers_it(make, mode):
    policy = {**POLICY, "max_rounds": 1}
    steps = ["Do you want it wide or tall?", "Which month is it for?", WIDE, "Done."]
    app = make(*steps, policy=policy, mode=mode)
    asked = app.say("Export it.")
    assert (asked.outcome.state, asked.output) == ("asked", steps[0])
    done = app.say("Wide.", asked)
    assert app.ran == ["export wide"]
    assert done.output.endswith("Decided without asking: Which month is it for?")


@MODES
def test_a_function_gets_questions_in_prose_and_requests_for_a_go_ahead(make, mode):
    user = replying("Wide.", "Yes.")
    steps = ["Do you want it wide or tall?", "Shall I go ahead and export it?", WIDE, "Done."]
    app = make(*steps, ask=user, mode=mode)
    assert (app.say("Export it.").output, app.ran) == ("Done.", ["export wide"])
    said = [each["content"] for each in app.script.requests[2]["messages"]]
    assert said == ["Export it.", steps[0], "Wide.", steps[1], "Yes."]


@pytest.mark.parametrize("mode", ["async", "sync"])
def test_an_async_function_reaches_the_user(make, mode):
    async def user(questions):
        await asyncio.sleep(0)
        return "tall"

    app = make(WIDE, "Done.", ask=user, mode=mode)
    app.say("Export it.")
    assert app.ran == ["export tall"]
    assert "tall" in app.script.last


def test_the_terminal_reaches_the_user(make, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("2\n"))
    app = make(WIDE, "Done.", ask=ask_in_terminal)
    app.say("Export it.")
    assert app.ran == ["export tall"]
    assert "Which layout do you want?" in capsys.readouterr().out


def test_a_function_that_raises_ends_the_run_and_nothing_runs(make):
    def user(questions):
        raise OSError("The line is down.")

    app = make(WIDE, ask=user)
    with pytest.raises(OSError, match="The line is down"):
        app.say("Export it.")
    assert app.ran == []


def test_a_question_in_prose_beside_a_write_holds_it(make):
    app = make(call("restart", "Which month is it for?"), "Done.", policy={})
    done = app.reply(app.say("Sort it out."), "March")
    assert (app.ran, done.output) == ([], "Done.")
    assert "March" in app.script.last


def test_each_conversation_keeps_its_gate_over_several_runs(make):
    def step(body):
        last = body["messages"][-1]
        if last["role"] == "tool":
            return "Done."
        return RIGHT_SAM[0] if "@" in last["content"] else RIGHT_SAM[1]

    app = make(step)
    known, stranger = app.say("I am sp@example.org."), app.say("Hello.")
    assert (stranger.outcome.state, app.ran) == ("paused", [])
    assert app.say("Refund me.", known).outcome.state == "answered"
    assert (app.say("Refund me.").outcome.state, app.ran) == ("paused", ["refund C2"])


def test_the_context_comes_from_each_runs_own(make, framework):
    key = "deps" if framework == "pydantic_ai" else "context"
    app = make(until_exported, context=lambda source: getattr(source, key))

    async def both():
        known = ({"layout": "wide"}, None)
        return await asyncio.gather(*(app.run("Export it.", **{key: each}) for each in known))

    assert [each.outcome.state for each in asyncio.run(both())] == ["answered", "paused"]


@MODES
def test_an_answer_that_skips_a_check_goes_back_to_the_model(make, mode):
    app = make("It is the disk.", call("check"), "All is well.", policy=CHECKED, mode=mode)
    assert app.say("Why is it down?").output == "All is well."
    notice = app.script.requests[1]["messages"][-1]["content"]
    assert notice.startswith("[Notice from the system.")


@pytest.mark.parametrize("calls", [[], [("check", {})]], ids=["answer", "remark"])
def test_text_that_leaks_a_candidate_never_enters_the_history(make, calls):
    app = make(FIND, Say("One Sam lives at 4 Elm Road.", calls), "I found two of you.")
    done = app.say(SAM)
    assert done.output == "I found two of you."
    assert "Elm Road" not in app.script.seen + done.saved + str(done.result)


def test_a_model_that_never_mends_its_answer_is_handed_over(make):
    done = make("It is the disk.", policy=CHECKED).say("Why is it down?")
    assert (done.outcome.state, done.output) == ("handed_over", done.outcome.text)
    assert "stuck" in done.outcome.handoff
    assert "disk" not in done.output


@MODES
def test_a_conversation_that_was_handed_over_runs_nothing_more(make, mode):
    app = make(WIDE, mode=mode)
    again = app.say("Export it wide.", app.say("Let me speak to a real person."))
    assert (again.outcome.state, app.ran) == ("handed_over", [])
    assert again.output == "This needs a person, so I am handing it over."


@MODES
def test_a_conversation_that_is_handed_back_goes_on_until_the_next_hand_off(make, mode):
    def model(body):
        return WIDE if body["messages"][-1]["role"] == "user" else "Done."

    app = make(model, mode=mode)
    over = app.say("Let me speak to a real person.")
    with hand_back():
        back = app.say("Export it wide.", over)
    assert (back.outcome.state, back.outcome.handoff, len(app.ran)) == ("answered", None, 1)
    assert app.say("Export it wide again.", back).outcome.state == "answered"
    with hand_back():
        assert app.say("Get me a human.", over).outcome.state == "handed_over"


def test_a_hand_off_tool_gives_the_summary_beside_the_models_last_words(make):
    outcome = make(call("transfer"), "A colleague will call.").say("This is hopeless.").outcome
    assert (outcome.state, outcome.text) == ("handed_over", "A colleague will call.")
    assert "This is hopeless." in outcome.handoff


def structured(app, note):
    return Say(*app.answering(note=note))


@MODES
def test_structured_output_keeps_its_type_with_the_assumptions_beside_it(make, mode):
    note = "Which way is up?"  # A field is data, and no question to the user.
    app = make(WIDE, lambda _: structured(app, note), policy=CAPPED, output=Receipt, mode=mode)
    done = app.say("Export it.")
    assert done.output == Receipt(note=note)
    assert (done.outcome.state, done.outcome.text) == ("answered", None)
    assert done.outcome.assumptions == ["layout: wide"]


def test_structured_output_is_checked_like_any_answer(make):
    def answer(note):
        return lambda _: structured(app, note)

    steps = [FIND, answer("Early."), call("check"), answer("4 Elm Road"), answer("Two found.")]
    app = make(*steps, policy=CHECKED, output=Receipt)
    done = app.say(SAM)
    assert (done.output, len(app.script.requests)) == (Receipt(note="Two found."), 5)
    assert "Elm Road" not in app.script.seen + done.saved + str(done.result)


@pytest.mark.parametrize("framework", ["pydantic_ai", "langchain"])
def test_a_structured_answer_beside_a_guess_does_not_stand(make):
    def both(_):
        return together(WIDE, structured(app, "Exported wide."))

    app = make(both, lambda _: structured(app, "Exported tall."), output=Receipt)
    done = app.reply(app.say("Export it."), "tall")
    assert (app.ran, done.output) == (["export tall"], Receipt(note="Exported tall."))


def test_a_hand_off_is_never_passed_off_as_structured_output(make, framework):
    app = make(lambda _: structured(app, "Sorted."), output=Receipt)
    if framework == "langchain":
        done = app.say("Let me speak to a real person.")
        assert done.result["structured_response"] is None
    else:
        with pytest.raises(NoAnswer, match="handed over") as raised:
            app.say("Let me speak to a real person.")
        done = raised.value
    assert done.outcome.state == "handed_over"


def test_a_slip_in_the_policy_is_an_error(make):
    app = make("Done.", policy={"tools": {"refunds": {}}})
    with pytest.raises(InputError, match="rules for refunds, and the tool is named refund"):
        app.say("Hello.")


@pytest.mark.parametrize(
    ("names", "tool"),
    [(["crm.refund"], "refund"), (["mcp__crm__refund"], "refund"), (["send"], "crm_send")],
)
def test_a_prefix_that_only_the_policy_or_only_the_tool_has_is_an_error(make, names, tool):
    def crm_send():
        """Send it."""

    app = make("Done.", policy={"tools": dict.fromkeys(names)}, tools=[crm_send])
    with pytest.raises(InputError, match=f"rules for {names[0]}, and the tool is named {tool}"):
        app.say("Hello.")


def test_a_tool_whose_name_merely_ends_in_an_absent_ones_is_no_slip(make):
    def check_send():
        """Say whether it was sent."""

    app = make("Done.", policy={"tools": {"send": {}, "refund": {}}}, tools=[check_send])
    assert app.say("Hello.").output == "Done."


def test_a_rule_for_an_argument_that_the_tool_lacks_is_an_error(make):
    def export(page_layout: str):
        """Export the table."""
        raise AssertionError

    app = make(call("export", page_layout="wide"), tools=[export], ask=replying("tall"))
    with pytest.raises(InputError, match=r"no argument layout\. Did you mean page_layout"):
        app.say("Export it.")


def test_an_argument_inside_a_model_is_governed_by_its_path(make):
    def export(receipt: Receipt, copies: int):
        """Export the table."""
        app.ran.append(receipt.note)
        return "Exported."

    def step(body):
        return "Done." if app.ran else call("export", receipt={"note": "wide"}, copies=1)

    def on(path):
        policy = {"tools": {"export": {"args": {path: {"choices": ["wide", "tall"]}}}}}
        return make(step, policy=policy, tools=[export], ask=replying("tall"))

    with pytest.raises(InputError, match="export has no argument note"):
        on("note").say("Export it.")
    (app := on("receipt.note")).say("Export it.")
    assert app.ran == ["tall"]


def test_a_history_from_before_the_adapter_is_heard(make, framework):
    own = {}
    plain = make("Noted.", gated=False)
    if framework == "langchain":
        own = {"checkpointer": plain.agent.checkpointer}
    app = make("Noted.", WIDE, "Done.", own=own)
    app.say("Now export it.", plain.say("I always want it wide."))
    assert app.ran == ["export wide"]


def test_a_watched_conversation_can_be_enforced_from_its_next_run(make, framework):
    watched = make(FIND, "Hello.", enforce=False)
    own = {"checkpointer": watched.agent.checkpointer} if framework == "langchain" else {}
    app = make(FIND, "Hello.", call("refund", customer_id="C1"), own=own)
    assert app.say("Refund me.", watched.say("Sam Patel here.")).outcome.state == "paused"


def test_a_tool_that_raises_meets_no_precondition(make):
    def check():
        """Check the service."""
        raise OSError("No route.")

    app = make(call("check"), call("restart"), "I cannot.", tools=[check])
    with suppress(OSError):
        app.say("Restart it.")
    assert app.ran == []


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"ask": "terminal"}, "Give a function"),
        ({"context": ["shop"]}, "Give a mapping"),
        ({"enforce": "false"}, "Give True or False"),
        ({"policy": "missing.yaml"}, "missing.yaml"),
    ],
)
def test_a_bad_argument_is_an_error_at_once(make, keys, cure):
    with pytest.raises(InputError, match=cure):
        make("Done.", **keys)


def test_a_policy_is_read_from_its_path(make, tmp_path):
    (path := tmp_path / "policy.yaml").write_text(json.dumps(POLICY))
    assert make(WIDE, policy=str(path)).say("Export it.").outcome.state == "paused"
