"""Hand-written loops under a policy with entities. The model is scripted, and guesses."""

import json

import pytest
from loops import asking, last_sent, replying, turn
from suites import by_turn

from askfirst import lookup_failed

CUSTOMERS = [
    {"id": "C1", "name": "Sam Patel", "email": "sam@example.com", "phone": "555 010 1111"},
    {"id": "C2", "name": "Sam Patel", "email": "sp@example.org", "phone": "555 010 2222"},
]
POLICY = {
    "entities": {
        "customer": {"ask_for": ["email", "phone"], "private": ["email", "phone"]},
        "order": {"ask_for": ["order_id"], "confirm": True},
    },
    "tools": {
        "find": {"effect": "read", "finds": {"entity": "customer", "id": "id"}},
        "orders": {"effect": "read", "finds": {"entity": "order"}},
        "balance": {"effect": "read", "args": {"customer_id": {"entity": "customer"}}},
        "close": {"args": {"customer_id": {"entity": "customer"}}},
        "cancel": {"args": {"order_id": {"entity": "order"}}},
        "transfer": {"effect": "handoff"},
    },
}
SAM = "Sam Patel here."
BY_NAME, BY_EMAIL = ("find", {"query": "Sam Patel"}), ("find", {"query": "sp@example.org"})
GUESS, RIGHT = ("close", {"customer_id": "C1"}), ("close", {"customer_id": "C2"})
BALANCE, ORDERS = ("balance", {"customer_id": "C1"}), ("orders", {})
CANCEL = ("cancel", {"order_id": "W200"})


def find(query):
    return [each for each in CUSTOMERS if query in each.values()]


@pytest.fixture
def play(loop, server):
    def play(prompt, steps, ask):
        server.script = by_turn(*(s if not isinstance(s, tuple) else turn(s) for s in steps))
        return loop.work(loop.start(prompt, POLICY, ask=ask))

    loop.tools |= {
        "find": find,
        "orders": lambda: ["W200", "W201"],
        "balance": lambda customer_id: 12,
        "close": lambda customer_id: "Closed.",
        "cancel": lambda order_id: "Cancelled.",
    }
    return play


@pytest.mark.parametrize("guess", [GUESS, BALANCE, BY_NAME], ids=["write", "read", "repeat"])
def test_an_identifier_goes_to_the_model_for_a_fresh_lookup(loop, server, play, guess):
    play(SAM, [BY_NAME, guess, BY_EMAIL, RIGHT, "Done."], replying("sp@example.org"))
    assert loop.ran == [BY_NAME, BY_EMAIL, RIGHT]
    told = json.dumps(server.requests[2]["messages"][-1])
    assert "sp@example.org" in told
    assert f"call {GUESS[0]} again" not in told
    assert "sam@example.com" not in json.dumps(server.requests)


def test_a_reply_that_is_no_identifier_reaches_the_model_before_another_question(server, play):
    user = replying("Why do you need that?")
    chat = play(SAM, [BY_NAME, BALANCE, "Two customers have your name."], user)
    assert (len(user.asked), chat.text) == (1, "Two customers have your name.")
    assert "Why do you need that?" in last_sent(server)


def test_a_deferred_identifier_leads_to_a_lookup_and_the_namesake_stays_unseen(
    loop, server, play, inbox
):
    entry = play(SAM, [BY_NAME, GUESS, BY_EMAIL, RIGHT, "Done."], inbox).entry
    inbox.answer(entry.id, {"email": "It is sp@example.org"})
    with loop.Conversation.resume(POLICY, inbox, entry.id) as chat:
        loop.work(chat)
    assert loop.ran == [BY_NAME, BY_EMAIL, RIGHT]
    assert "Call find now" in json.dumps(server.requests[2]["messages"][-1])
    assert "sam@example.com" not in json.dumps(server.requests) + repr(inbox.get(entry.id))


def test_a_dead_end_hands_over_with_the_reason_and_no_private_field(loop, play):
    user = replying("I don't have it", "I don't know")
    chat = play(SAM, [BY_NAME, GUESS], user)
    assert (chat.state, chat.text, len(user.asked)) == ("handed_over", None, 2)
    assert chat.handoff.startswith("The customer cannot be identified")
    assert "which customer, of 2 (C1, C2)" in chat.handoff
    assert not any(part in chat.handoff for part in ("@", "555", "Hand over"))
    assert loop.ran == [BY_NAME, ("transfer", {})]


def test_a_handoff_tool_gives_the_summary_too(play):
    chat = play(SAM, [BY_NAME, ("transfer", {}), "A colleague will help."], replying())
    assert "which customer, of 2" in chat.handoff


@pytest.mark.parametrize("reply", ["yes", "1"])
def test_a_yes_runs_the_call_that_was_asked_about(loop, server, play, reply):
    user = replying(reply)
    play("Cancel my order.", [ORDERS, CANCEL, "Done."], user)
    assert (user.asked, loop.ran) == (["Do you mean order W200?"], [ORDERS, CANCEL])


def test_a_no_leads_to_the_identifier(loop, play):
    other, user = ("cancel", {"order_id": "W201"}), replying("no", "W201")
    play("Cancel my order.", [ORDERS, CANCEL, ORDERS, other, "Done."], user)
    assert "order ID" in user.asked[1]
    assert loop.ran == [ORDERS, ORDERS, other]


def test_a_yes_confirms_no_order_that_the_user_was_never_shown(loop, play):
    unseen = turn(("no_such_tool", {}), text="I will cancel W200.")
    user = replying("Yes", "no", "")
    play("Cancel my order.", [ORDERS, unseen, "Shall I proceed?", CANCEL, "Sorry."], user)
    assert user.asked[:2] == ["Shall I proceed?", "Do you mean order W200?"]
    assert (loop.ran, loop.shown) == ([ORDERS], ["Sorry."])


@pytest.mark.parametrize(
    "leak",
    [
        "Is your email sam@example.com?",
        turn(ORDERS, text="One of them is sam@example.com."),
        turn(asking("What is your email?"), text="One of them is sam@example.com."),
        turn(asking("Are you sam@example.com?")),
    ],
    ids=["prose", "remark", "lead-up", "tool"],
)
def test_a_namesakes_detail_never_reaches_the_user(loop, server, play, leak):
    user = replying("")
    play(SAM, [BY_NAME, leak, "Sorry."], user)
    assert "sam@example.com" not in str(user.asked + loop.shown)
    assert "This was not sent" in json.dumps(server.requests[-1])


@pytest.mark.parametrize(
    ("result", "error"),
    [
        (lookup_failed("Timed out at sam@example.com"), False),
        (RuntimeError("Bad row: sam@example.com"), False),
        ("Error: bad row sam@example.com", False),
        (CUSTOMERS[:1], True),
    ],
)
def test_a_failed_lookup_resolves_nothing_and_shows_nobody(loop, server, result, error):
    server.script = by_turn(turn(BY_NAME), turn(GUESS), "Sorry.")
    loop.tools |= {"find": find, "close": lambda customer_id: "Closed."}
    chat = loop.start(SAM, POLICY, ask=replying(""))
    for call in chat.tool_use(loop.create(chat)):
        chat.tool_result(call, result, error=error)
    loop.work(chat)
    assert loop.ran == []
    assert "find failed" in json.dumps(server.requests[1])
    assert "sam@example.com" not in json.dumps(server.requests)


def test_records_are_found_in_a_result_of_text_blocks(loop, play):
    loop.tools["find"] = lambda query: [{"type": "text", "text": json.dumps(find(query))}]
    play("This is sp@example.org.", [BY_EMAIL, RIGHT, "Done."], replying())
    assert loop.ran == [BY_EMAIL, RIGHT]
