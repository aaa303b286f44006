"""The helpers for hand-written loops, beyond the conformance suite."""

import asyncio
import json
import logging
import subprocess
import sys

import pytest
from loops import POLICY, REFUND, RESTOCK, SHOP_TOOLS, asking, last_sent, replying, turn
from model_server import Say
from suites import by_turn

from askfirst import Call, InputError
from askfirst.adapters.anthropic import Conversation

VOUCHER = ("refund", {"method": "voucher"})
NOTICE = "The user did not write this."


def test_the_prompt_and_the_ask_tool_are_added_and_the_context_is_told(loop, server):
    loop.work(loop.start("Hello.", context={"method": "card"}))
    [request] = server.requests
    assert "Be brief.\\n\\nIf the request" in json.dumps(request)
    names = [tool.get("function", tool)["name"] for tool in request["tools"]]
    assert names == [*loop.tools, "ask_user"]
    assert "method: card" in last_sent(server)


def test_a_pick_runs_the_amended_call_and_the_held_write_with_no_model_call(loop, server):
    server.script = by_turn(turn(RESTOCK, REFUND), "Done.")
    loop.work(loop.start("Take it back.", ask=replying("2")))
    assert loop.ran == [RESTOCK, VOUCHER]
    assert len(server.requests) == 2
    assert "voucher" in last_sent(server)


@pytest.mark.parametrize("reply", ["Never mind, I will keep it.", "Not a voucher. Wait a day."])
def test_free_text_goes_to_the_model_before_any_write(loop, server, reply):
    server.script = by_turn(turn(RESTOCK, REFUND), "As you wish.")
    loop.work(loop.start("Take it back.", ask=replying(reply)))
    assert loop.ran == []
    assert reply in last_sent(server)


def test_a_read_runs_on_a_choice_made_in_free_text(loop, server):
    server.script = by_turn(turn(("total", {"basis": "gross"})), "1200.")
    loop.work(loop.start("The total?", ask=replying("Make it net, in euros")))
    assert loop.ran == [("total", {"basis": "net"})]
    assert "in euros" in last_sent(server)


@pytest.mark.parametrize("sync_loop", [True, False])
@pytest.mark.parametrize("sync_user", [True, False])
def test_either_kind_of_function_serves_either_kind_of_loop(loop, server, sync_loop, sync_user):
    async def later(questions):
        await asyncio.sleep(0)
        return {questions[0].fact: "voucher"}

    async def main():
        if sync_loop:  # Inside a running event loop, as in a notebook.
            return loop.work(chat).text
        async with other.client:
            return (await other.work_async(chat)).text

    server.script = by_turn(turn(REFUND), "Done.")
    other = type(loop)(server.url, SHOP_TOOLS, sync=False)
    chat = loop.start("Take it back.", ask=replying("voucher") if sync_user else later)
    assert asyncio.run(main()) == "Done."
    assert loop.ran + other.ran == [VOUCHER]


def test_a_question_in_prose_is_put_counted_and_capped(loop, server):
    server.script = by_turn("Which order is it?", "Which day?", "Which shop?", "It is booked.")
    user = replying("W1", "Monday")
    chat = loop.work(loop.start("Collect it.", ask=user))
    assert user.asked == ["Which order is it?", "Which day?"]
    assert loop.shown == [chat.text]
    assert chat.text.startswith("It is booked.")
    assert "Which shop?" in chat.text
    assert NOTICE in last_sent(server)


def test_a_notice_is_never_heard_as_the_users_word(loop, server):
    # The third denial would be a hand-off, but any word of the user's starts the count anew.
    server.script = by_turn("Which order is it?")
    chat = loop.work(loop.start("Collect it.", ask=replying("", "")))
    assert chat.state == "handed_over"
    assert len(server.requests) == 5
    assert NOTICE not in json.loads(chat.save())["gate"]


def test_a_question_in_the_text_holds_the_write_beside_it(loop, server):
    server.script = by_turn(turn(RESTOCK, text="Which lamp do you mean?"), "I see.")
    loop.work(loop.start("Take it back.", ask=replying("The red one")))
    assert (loop.ran, loop.shown) == ([], ["I see."])
    assert "The red one" in last_sent(server)


def test_text_beside_calls_is_shown_only_if_they_all_run_as_they_are(loop, server):
    server.script = by_turn(
        turn(REFUND, text="It is back on your card."), turn(RESTOCK, text="One moment."), "Done."
    )
    loop.work(loop.start("Take it back as a voucher."))
    assert (loop.ran, loop.shown) == ([RESTOCK], ["One moment.", "Done."])


def test_text_beside_a_call_that_fails_is_not_shown(loop, server):
    loop.tools["restock"] = lambda item: KeyError("shelf")
    server.script = by_turn(turn(RESTOCK, text="It is restocked."), "It did not work.")
    loop.work(loop.start("Take it back."))
    assert loop.shown == ["It did not work."]
    assert "Error: KeyError: 'shelf'" in last_sent(server)


def test_text_that_leads_up_to_a_question_is_part_of_it(loop, server):
    server.script = by_turn(turn(asking("Which day?"), text="We collect on weekdays."), "Booked.")
    user = replying("Monday")
    loop.work(loop.start("Collect it.", ask=user))
    assert (user.asked, loop.shown) == (["We collect on weekdays.\n\nWhich day?"], ["Booked."])


def test_silence_goes_to_the_model_even_with_no_cap(loop, server):
    server.script = by_turn(turn(REFUND), "I will leave it for now.")
    loop.work(loop.start("Take it back.", {**POLICY, "max_rounds": None}, ask=replying("")))
    assert loop.ran == []
    assert "gave no reply" in last_sent(server)


def test_an_ending_that_asks_for_a_yes_lists_the_assumptions_too(loop, server):
    server.script = by_turn(turn(REFUND), "It is refunded. Is that right?")
    chat = loop.work(loop.start("Take it back.", {**POLICY, "max_rounds": 0}))
    assert chat.text == "It is refunded. Is that right?\n\nAssumptions:\n- method: card"


@pytest.mark.parametrize("said", ["", " \n", None, [], ["Hello"], {"role": "user"}])
def test_what_is_no_message_is_refused(loop, said):
    with pytest.raises(InputError, match="takes what the user said"):
        loop.start(said)


def test_a_go_ahead_is_put_to_the_user_and_none_after_a_write(loop, server):
    server.script = by_turn("Shall I proceed?", turn(RESTOCK), "It is restocked. Is that right?")
    user = replying("Yes")
    chat = loop.work(loop.start("Take it back.", ask=user))
    assert (user.asked, loop.ran) == (["Shall I proceed?"], [RESTOCK])
    assert chat.text == "It is restocked. Is that right?"


@pytest.mark.parametrize("first", ["Shall I proceed?", turn(RESTOCK, text="Shall I proceed?")])
def test_silence_is_no_go_ahead(loop, server, first):
    server.script = by_turn(first, turn(RESTOCK))
    loop.work(loop.start("Take it back.", ask=replying("")))
    assert [name for name, _ in loop.ran if name != "transfer"] == []


def test_a_handoff_tool_runs_and_the_conversation_stays_handed_over(loop, server):
    server.script = by_turn(turn(("transfer", {})), "A colleague will help you.")
    chat = loop.work(loop.start("Get me a human."))
    assert (chat.state, chat.text) == ("handed_over", "A colleague will help you.")
    assert chat.handoff
    chat.hear("Hello?")
    assert (chat.state, chat.text) == ("handed_over", None)


def test_a_conversation_that_is_handed_back_runs_tools_again(loop, server):
    server.script = by_turn("I can sort this out.", turn(VOUCHER), "Done.")
    chat = loop.work(loop.start("Get me a human."))
    chat.hand_back()
    chat = type(chat).restore(chat._session.policy, chat.save())
    chat.hear("Take it back as a voucher.")
    loop.work(chat)
    assert (chat.state, chat.handoff, loop.ran[-1]) == ("answered", None, VOUCHER)


def test_calls_that_cannot_run_get_results_and_raise_no_question(loop, server):
    server.script = by_turn(turn(("refnd", {}), RESTOCK), Say(calls=[REFUND], cut_off=True), "Oh.")
    loop.work(loop.start("Take it back.", ask=replying()))
    assert loop.ran == [RESTOCK]
    assert "no such tool" in json.dumps(server.requests[1])
    assert "cut off" in last_sent(server)


def test_a_model_whose_calls_keep_failing_is_handed_over(loop, server):
    slip = turn(("refnd", {}))
    server.script = by_turn(*[slip] * 5, turn(RESTOCK), *[slip] * 4, turn(REFUND), slip)
    chat = loop.work(loop.start("Take it back.", ask=replying("Let me think")))
    assert chat.handoff.startswith("The agent is stuck")
    assert len(server.requests) == 5 + 1 + 4 + 6  # A success and a reply each start it anew.


def test_calls_may_run_together_and_end_in_any_order(loop, server):
    server.script = by_turn(turn(RESTOCK, VOUCHER), "Done.")
    chat = loop.start("Take it back as a voucher.")
    for call in [*chat.tool_use(loop.create(chat))][::-1]:
        chat.tool_result(call, f"{call.name} ended")
    loop.work(chat)
    sent = json.dumps(server.requests[-1])
    assert sent.index("restock ended") < sent.index("refund ended")


def test_a_loop_that_skips_a_step_is_told_so(loop, server):
    server.script = by_turn(turn(RESTOCK))
    chat = loop.start("Take it back.")
    with pytest.raises(InputError, match="whole response"):
        chat.tool_use("Hello")
    calls = chat.tool_use(loop.create(chat))
    with pytest.raises(InputError, match="last turn is not over"):
        loop.create(chat)
    with pytest.raises(InputError, match="not waiting for a result"):
        chat.tool_result(Call("refund"), "Done.")
    assert [call.name for call in calls] == ["restock"]


@pytest.mark.parametrize(
    ("reply", "error"), [(None, "of type NoneType"), ({"way": "card"}, "facts are: method")]
)
def test_bad_replies_run_nothing_and_the_user_can_go_on(loop, server, reply, error):
    server.script = by_turn(turn(REFUND), turn(VOUCHER), "Done.")
    chat = loop.start("Take it back.", ask=replying(reply))
    with pytest.raises(InputError, match=error):
        loop.work(chat)
    assert loop.ran == []
    chat.hear("As a voucher.")
    assert (loop.work(chat).text, loop.ran) == ("Done.", [VOUCHER])


def test_a_write_that_never_gave_a_result_ends_in_a_hand_off(loop, server):
    server.script = by_turn(turn(RESTOCK))
    chat = loop.start("Take it back.")
    next(iter(chat.tool_use(loop.create(chat))))
    chat.hear("Hello?")
    assert chat.state == "handed_over"
    assert "restock(item=lamp) was running, so its outcome is unknown" in chat.handoff


def test_a_saved_conversation_takes_the_next_message_and_keeps_its_choices(loop, server):
    server.script = by_turn("Noted.", turn(VOUCHER), "Done.")
    saved = loop.work(loop.start([{"type": "text", "text": "I like a voucher."}])).save()
    chat = loop.Conversation.restore(POLICY, saved, ask=replying())
    chat.hear("Take the lamp back.")
    assert (loop.work(chat).text, loop.ran) == ("Done.", [VOUCHER])
    newer = json.dumps(json.loads(saved) | {"version": 99})
    for bad, error in [(newer, "Upgrade askfirst"), (saved[:-9], "not a conv"), ("[]", "not a c")]:
        with pytest.raises(InputError, match=error):
            loop.Conversation.restore(POLICY, bad)


def test_each_question_is_logged_with_its_round_and_without_the_users_words(loop, server, caplog):
    server.script = by_turn(turn(asking("Who?")), turn(asking("Where?")), "Done.")
    with caplog.at_level(logging.INFO, "askfirst"):
        loop.work(loop.start("Collect it.", ask=replying("Sam", "")))
    assert [each.message for each in caplog.records if each.name == "askfirst"] == [
        "Round 1: the question about q1 was answered.",
        "Round 2: the question about q1 was not answered.",
    ]


def test_ask_must_be_a_way_to_ask(loop):
    with pytest.raises(InputError, match="Give a function"):
        loop.Conversation(ask="terminal")


def test_importing_the_helpers_loads_no_client_and_no_database():
    program = (
        "import sys, askfirst.adapters.anthropic, askfirst.adapters.openai; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = {"anthropic", "openai", "sqlalchemy", "questionary", "pydantic_ai", "numpy", "rich"}
    assert heavy & set(loaded) == set()


def test_a_misspelt_tool_in_the_policy_does_not_switch_its_rules_off():
    chat = Conversation({"tools": {"refnd": {"args": {"method": {"choices": ["card", "cash"]}}}}})
    with pytest.raises(InputError, match="rules for refnd, and the tool is named refund"):
        chat.tools([{"name": "refund"}])
    assert len(chat.tools([{"name": "restock"}])) == 2  # A turn may be offered only some tools.
