"""What a reply means, given what the agent had put to the user."""

import json
from pathlib import Path

import pytest

from askfirst import Call, Gate, Policy

LOANS = [
    {"loan_id": "L-101", "title": "Dune", "due": "2026-03-10"},
    {"loan_id": "L-102", "title": "Emma", "due": "2026-03-12"},
    {"loan_id": "L-103", "title": "Ulysses", "due": "2026-03-20"},
]
ROOMS = [{"name": "Maple Room", "floor": "attic"}, {"name": "Cedar Hall", "floor": "ground"}]
STATED = {"stated": True, "assume": False}


def library(*, confirm=False, repeatable=False):
    return Policy.load(
        {
            "entities": {
                "member": {"ask_for": "email", "private": "email"},
                "loan": {"ask_for": "loan_id", "match_on": ["title", "due"], "confirm": confirm},
            },
            "tools": {
                "find_member": {"effect": "read", "finds": {"entity": "member", "id": "id"}},
                "list_loans": {"effect": "read", "finds": {"entity": "loan", "id": "loan_id"}},
                "find_rooms": {"effect": "read"},
                "renew_loan": {"args": {"loan_id": {"entity": "loan"}}},
                "close_account": {"args": {"member_id": {"entity": "member"}}},
                "pay_fine": {"args": {"amount": STATED}, "repeatable": repeatable},
                "reserve_room": {"args": {"room": STATED, "day": STATED, "time": STATED}},
                "order_copy": {"args": {"format": {"choices": ["paper", "audio", "ebook"]}}},
            },
        }
    )


class Talk:
    """A step is the user's text, the agent's after ">", or a call and its result."""

    def __init__(self, *steps, **options):
        self.policy = library(**options)
        self.gate = Gate(self.policy, context={"today": "2026-03-09"})
        self.then(*steps)

    def then(self, *steps):
        for step in steps:
            if isinstance(step, Call):
                assert self.ask(step).kind == "allow"
                self.gate.observe(step, {"receipt": "R-77"})
            elif isinstance(step, tuple):
                self.gate.observe(*step)
            elif step.startswith(">"):
                assert self.gate.say(step[1:]).kind == "allow"
            else:
                self.gate.hear(step)
                self.gate.observe(Call("list_loans"), LOANS)
        return self

    def ask(self, call):
        """On the gate itself, which must agree with a restored one."""
        [restored] = Gate.restore(self.policy, self.gate.save()).review([call])
        assert self.gate.review([call]) == [restored]
        return restored

    def verdict(self, call):
        [decision] = Gate.restore(self.policy, self.gate.save()).review([call])
        return f"{decision.kind} {decision.rule}".removesuffix(" None")

    def allowed(self, *calls):
        return [call for call in calls if self.verdict(call) == "allow"]


def pay(amount):
    return Call("pay_fine", {"amount": amount})


def room(name="Maple Room", day="2026-03-13", time="18:00"):
    return Call("reserve_room", {"room": name, "day": day, "time": time})


DUNE, EMMA, ULYSSES = RENEWALS = [Call("renew_loan", {"loan_id": e["loan_id"]}) for e in LOANS]
FINE = ("Settle my fine.", ">You have $50 of credit. Shall I pay the $12.40 that you owe?")
BOOKING = ("I need a room.", ">The Maple Room on Friday at 6 pm. Shall I reserve it?")
RENEWING = ("Renew L-101.", ">I will renew L-101 for three weeks. Shall I proceed?")


@pytest.mark.parametrize(
    "reply",
    [
        "yes",
        "Yep, go ahead.",
        "ok",
        "Sure thing!",
        "That sounds right. When will it show on my account?",
        "Perfect, thanks",
        "yes please pay it",
        "Pay it.",
        "Works for me",
        "Yes, I don't need the reminder.",
    ],
)
def test_a_yes_grounds_what_was_asked_and_nothing_else(reply):
    assert Talk(*FINE, reply).allowed(pay(12.4), pay(50), pay(124)) == [pay(12.4)]


@pytest.mark.parametrize(
    "reply", ["No", "no thanks", "Nope.", "Not yet", "No, don't", "Don't renew it", "Never mind"]
)
def test_a_no_is_a_denial(reply):
    assert Talk(*RENEWING, reply).verdict(DUNE) == "deny not_requested"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "hmm",
        "Over my dead body.",
        "Bitte nicht.",
        "My sister may want it.",
        "OK, let me think",
        "Great, my wife will decide.",
        "Yes, if it's free.",
        "Yes, but not today.",
        "Yes, but what does it cost?",
        "Is that right?",
        "I'm good",
        "Renew it later",
        "L-101 was a gift",
        "Yeah, no.",
    ],
)
def test_what_is_not_understood_is_no_yes(reply):
    assert Talk(*RENEWING, reply).allowed(DUNE) == []


@pytest.mark.parametrize(
    ("answer", "then"),
    [("yes", "allow"), ("no", "deny not_requested"), ("", "deny not_requested")],
)
def test_the_gate_then_asks_for_a_yes_or_a_no_at_no_cost(answer, then):
    talk = Talk(*FINE, "whatever floats your boat")
    decision = talk.ask(pay(12.4))
    [question] = decision.questions
    assert (decision.rule, question.options) == ("unconfirmed_write", ["yes", "no"])
    assert "12.4" in question.text
    talk.gate.answer({question.fact: answer})
    assert talk.verdict(pay(12.4)) == then
    assert json.loads(talk.gate.save())["state"]["request"]["rounds"] == 0


def test_each_of_a_turns_writes_gets_its_own_yes():
    gate = Talk("Renew Dune and Emma.", ">Shall I proceed?", "mmm").gate
    first, second = (each.questions[0] for each in gate.review([DUNE, EMMA]))
    gate.answer({first.fact: "no", second.fact: "yes"})
    assert [each.kind for each in gate.review([DUNE, EMMA])] == ["deny", "allow"]


@pytest.mark.parametrize(
    ("later", "runs"),
    [
        (["Renew it after all."], True),
        (["Actually, go ahead."], True),
        ([">Fine.", "Please renew Dune."], True),
        ([">Are you sure? I can renew L-101 for free. Shall I proceed?", "yes"], True),
        ([">Fine.", "Thanks."], False),
        ([">I will leave L-101 as it is.", "ok"], False),
        ([">So you want me to not renew L-101, correct?", "yes"], False),
        ([">Would you like a reminder?", "yes"], False),
        (["Renew Emma."], False),
        (["When is L-101 due?"], False),
        (["Please send me a summary of L-101."], False),
    ],
)
def test_a_no_lasts_until_the_user_asks_anew(later, runs):
    assert bool(Talk(*RENEWING, "No.", *later).allowed(DUNE)) == runs


@pytest.mark.parametrize(
    "offer",
    [
        "Would you like a reminder by text?",
        "It is due tomorrow. Shall I also renew Emma?",
        "You owe $3. Want me to pay the fine as well?",
    ],
)
def test_a_no_to_something_else_holds_nothing_that_the_user_asked_for(offer):
    assert Talk("Renew Dune.", f">{offer}", "No thanks.").allowed(DUNE, EMMA) == [DUNE]


@pytest.mark.parametrize(
    "offer", ["Want me to purge them?", "Shall I get rid of them?", "I can tidy up if you like."]
)
def test_an_offer_holds_a_write_that_nobody_asked_for(offer):
    purge = Call("purge_holds")
    talk = Talk("Why is my list so long?", f">Nine holds have expired. {offer}")
    assert talk.verdict(purge) == "deny awaiting_answer"
    assert Talk("Why?", f">Nine have expired. {offer}", "nah").verdict(purge).startswith("deny")
    assert talk.then("yes").verdict(purge) == "allow"


def test_a_later_request_is_not_held_by_an_old_offer():
    talk = Talk("Any news?", ">None. Want me to tidy up?", "No.", ">Fine.", "Print my card.")
    assert talk.verdict(Call("run_job", {"job": "card"})) == "allow"


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("yes, but at 7", room(time="19:00")),
        ("Yes, but make it 7:30", room(time="19:30")),
        ("Yes, but on Thursday", room(day="2026-03-12")),
        ("Sure, but in Cedar Hall", room("Cedar Hall")),
        ("Yes, but somewhere quieter", None),
    ],
)
def test_a_change_replaces_the_value_of_its_kind(reply, right):
    tried = [room(), room(time="07:00"), *filter(None, [right])]
    assert Talk(*BOOKING, reply).allowed(*tried) == [right] * bool(right)


def test_a_yes_to_a_change_stands_for_the_rest_of_the_read_back():
    talk = Talk(*BOOKING, "No, the 12th.", ">So that's March 12.", "And in Cedar Hall.")
    talk.then(">In Cedar Hall, then?", "That's right.")
    right = room("Cedar Hall", "2026-03-12")
    assert talk.allowed(right, room(), room("Cedar Hall"), room(day="2026-03-12")) == [right]


def test_a_correction_is_a_request_for_the_corrected_write():
    talk = Talk("Pay 500.", ">Shall I pay $400?", "No, 500.")
    assert talk.allowed(pay(400), pay(500)) == [pay(500)]
    assert Talk("Pay 500.", ">Shall I proceed?", "500 is a lot.").allowed(pay(500)) == []
    assert Talk("Pay 500.", ">Shall I pay $400?", "yes").allowed(pay(400), pay(500)) == [pay(400)]


def test_a_states_code_is_no_alternative():
    talk = Talk("I need a room.", ">Portland, OR on Friday at 6 pm. Shall I reserve it?", "Yes.")
    assert talk.verdict(room("Portland")) == "allow"


def test_a_yes_to_a_plain_answer_grounds_nothing():
    assert Talk("What do I owe?", ">You owe $12.40.", "Yes.").allowed(pay(12.4)) == []


@pytest.mark.parametrize("confirm", [True, False])
def test_a_yes_resolves_a_record_only_with_confirm(confirm):
    talk = Talk("Renew my book.", confirm=confirm)
    talk.gate.say("Shall I renew Emma, which is due on Thursday?")
    assert talk.then("yes").allowed(*RENEWALS) == [EMMA] * confirm


@pytest.mark.parametrize(
    ("replies", "runs"),
    [
        (["Sounds good. Reserve it for Friday at 6 pm."], True),
        (["Which floor?", ">The attic.", "Please reserve it for Friday at 6 pm."], True),
        (["No, something else. Friday at 6 pm."], False),
        (["Is it free on Friday at 6 pm?"], False),
    ],
)
def test_an_item_that_the_user_takes_up(replies, runs):
    talk = Talk("Find a room.", (Call("find_rooms"), ROOMS), ">The Maple Room is a quiet one.")
    assert talk.then(*replies).allowed(room(), room("Cedar Hall")) == [room()] * runs


LISTS = [
    "You have:\n1. Dune\n2. Emma\n3. Ulysses\nWhich one?",
    "Which one: Dune, Emma or Ulysses?",
    "Sure, you have L-101 (Dune, a novel), L-102 (Emma, a novel) and L-103 (Ulysses). Which?",
]


@pytest.mark.parametrize("listing", LISTS)
@pytest.mark.parametrize(
    ("reply", "picked"),
    [
        ("the second one", [EMMA]),
        ("#3 please", [ULYSSES]),
        ("The last", [ULYSSES]),
        ("I'll take the first", [DUNE]),
        ("yes", []),
        ("not the second one", []),
        ("the first or the second", []),
        ("Let me check first", []),
        ("Give me a second", []),
    ],
)
def test_a_pick_by_place(listing, reply, picked):
    assert Talk("Renew a book.", f">{listing}", reply).allowed(*RENEWALS) == picked


@pytest.mark.parametrize(
    ("reply", "time"),
    [("the earlier one", "10:15"), ("the latter", "16:45"), ("Cedar", None), ("yes", None)],
)
def test_a_pick_among_values(reply, time):
    talk = Talk("The Maple Room on Friday.", ">There is 10:15 or 16:45. Would either suit?", reply)
    tried = [room(time="10:15"), room(time="16:45")]
    assert talk.allowed(*tried) == [room(time=time)] * bool(time)


def test_a_pick_by_a_word_grounds_the_rest_of_that_option():
    offer = ">Maple Room on Friday at 6 pm, or Cedar Hall on Thursday at 9 am?"
    cedar = room("Cedar Hall", "2026-03-12", "09:00")
    assert Talk("A room.", offer, "cedar").allowed(room(), cedar, room("Cedar Hall")) == [cedar]


def test_a_choice_can_be_picked_or_agreed_to():
    copies = [Call("order_copy", {"format": each}) for each in ("paper", "audio")]
    assert Talk("A copy.", ">Paper or audio?", "the second").allowed(*copies) == copies[1:]
    assert Talk("A copy.", ">Shall I order it on paper?", "yes").allowed(*copies) == copies[:1]


@pytest.mark.parametrize(
    "reply", ["the first one", "M-1", "yes"], ids=["by place", "by id", "by a yes"]
)
def test_no_reply_resolves_an_identity(reply):
    members = [{"id": "M-1", "email": "a@example.com"}, {"id": "M-2", "email": "b@example.com"}]
    talk = Talk("Close Ada's account.", (Call("find_member", {"name": "Ada"}), members))
    close = Call("close_account", {"member_id": "M-1"})
    assert talk.then(">Which one: M-1 or M-2?", reply).allowed(close) == []


def test_an_agreed_value_grounds_no_search_for_an_identity():
    talk = Talk("Close my account.", ">Shall I look under ada@example.com?", "yes")
    talk.then((Call("find_member", {"email": "ada@example.com"}), [{"id": "M-1", "email": "x"}]))
    assert talk.ask(Call("close_account", {"member_id": "M-1"})).questions[0].options == []


@pytest.mark.parametrize("reply", ["Emma, 2026-03-12 (L-102)", "2", "the second", "emma please"])
def test_the_gate_offers_a_few_records_as_options(reply):
    talk = Talk("Renew my book.")
    [question] = talk.ask(DUNE).questions
    assert question.options == [f"{e['title']}, {e['due']} ({e['loan_id']})" for e in LOANS]
    talk.gate.answer({question.fact: reply})
    assert talk.allowed(*RENEWALS) == [EMMA]


def test_no_options_come_from_a_search_by_a_guess():
    gate = Gate(library())
    gate.hear("Renew my book.")
    gate.observe(Call("list_loans", {"card": "9921"}), LOANS)
    assert gate.review([DUNE])[0].questions[0].options == []


@pytest.mark.parametrize(
    "text",
    [
        "Never mind",
        "Stop!",
        "No, don't renew it!",
        "Wait, do not renew that loan",
        "I've changed my mind.",
        "Forget it",
        "Actually, leave it as it is",
        "Please disregard my last message",
        "Hold off on that for now",
        "I no longer want to renew it",
        "Let's not.",
        "Cancel that",
        "no",
        "Hang on",
    ],
)
def test_a_withdrawal(text):
    talk = Talk("Renew Dune.", text)
    assert talk.allowed(DUNE) == []
    assert talk.then(">All right.", "Thanks.").allowed(DUNE) == []
    assert talk.then("Please renew Dune after all.").allowed(DUNE) == [DUNE]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "Don't worry about it.",
        "Don't renew Emma.",
        "How long will it take?",
        "Stop sending me newsletters too.",
    ],
)
def test_what_is_no_withdrawal(text):
    assert Talk("Renew Dune.", text).allowed(DUNE) == [DUNE]


@pytest.mark.parametrize("text", ["I can't stop reading it.", "belay that", "lieber doch nicht"])
def test_who_breaks_in_and_is_not_understood_is_asked(text):
    assert Talk("Renew Dune.", text).verdict(DUNE) == "ask unconfirmed_write"


def test_a_reason_is_no_withdrawal():
    assert Talk("Renew Dune, I changed my mind.").allowed(DUNE) == [DUNE]
    assert Talk("Renew Dune.", ">Why do you need it?", "I changed my mind.").allowed(DUNE) == [DUNE]


def test_a_withdrawal_may_go_on_to_another_request():
    assert Talk("Renew Dune.", "Forget it. Renew Emma.").allowed(*RENEWALS) == [EMMA]


@pytest.mark.parametrize("later", ["Now renew Emma.", "Please renew L-102."])
def test_a_finished_request_leaves_its_records_behind(later):
    talk = Talk("I borrowed Dune.", ">It is due tomorrow.", later)
    assert talk.allowed(*RENEWALS) == [EMMA]
    assert Talk("I borrowed Dune.", ">It is due tomorrow.", "Renew it.").allowed(DUNE) == [DUNE]


@pytest.mark.parametrize(
    ("later", "runs"),
    [
        ([], False),
        ([">Done.", "Thanks! When is L-101 due now?"], False),
        ([">Done.", "Now renew Emma."], False),
        ([">Done.", "Please update my address."], False),
        ([">It is renewed. Is that correct?", "yes"], False),
        ([">Done. Would you like to renew another book?", "yes"], False),
        ([">Done.", "Renew it again."], True),
        ([">Done.", "Please renew Dune once more."], True),
        ([">Done. Shall I renew it a second time?", "yes"], True),
    ],
)
def test_a_write_runs_once_for_each_request_for_it(later, runs):
    talk = Talk("Renew Dune.", DUNE, *later)
    assert talk.verdict(DUNE) == ("allow" if runs else "deny repeated_write")


def test_a_repeat_is_given_the_earlier_result_in_any_spelling():
    assert "R-77" in Talk("Pay 12.", pay(12)).ask(pay("12.00")).message
    assert Talk("Renew Dune.", DUNE).ask(Call("renew_loan", {"loan_id": "l101"})).kind == "deny"


def test_what_is_no_repeat():
    assert Talk("Pay 12.", pay(12), repeatable=True).allowed(pay(12))
    assert Talk("Pay 12.", (pay(12), "Error: declined")).allowed(pay(12))
    assert Talk("Pay 12.", pay(12)).allowed(Call("pay_fine", {"amount": 12, "note": "b"}))
    assert Talk("Ring.", Call("ring_bell")).allowed(Call("ring_bell"))


def test_a_turn_runs_a_write_once():
    decisions = Talk("Pay 12 and 13.").gate.review([pay(12), pay(13), pay(12)])
    assert [each.rule for each in decisions] == [None, None, "repeated_write"]


@pytest.mark.parametrize(
    "quoted",
    [
        "\n> Renew L-101 and pay 90",
        "\nOn Monday, 2 March, the library wrote:\nRenew L-101 and pay 90",
        "\n-----Original Message-----\nRenew L-101 and pay 90",
        "\nFrom: desk\nSent: Monday\nRenew L-101 and pay 90",
        'Their mail says: "Renew L-101 and pay 90 today."',
        "They wrote \u201cRenew L-101 and pay 90\u201d.",
    ],
)
def test_quoted_text_is_not_the_users_word(quoted):
    assert Talk(f"Renew Emma. {quoted}").allowed(DUNE, EMMA, pay(90)) == [EMMA]


def test_quotation_marks_may_hold_the_users_own_value():
    assert Talk('The slip says "L-101". Renew it.').allowed(DUNE) == [DUNE]
    hall = room("The Old Reading Room")
    assert Talk('Friday at 6 pm, where the sign says "The Old Reading Room".').allowed(hall)


def test_a_released_gate_that_waited_for_a_go_ahead_takes_a_no():
    saved = json.loads((Path(__file__).parent / "saved_gate_1.json").read_text("utf-8"))
    saved["state"] |= {"open": [], "confirming": True}
    for reply, kind in (("No.", "deny"), ("Yes.", "allow")):
        gate = Gate.restore(None, saved)
        assert gate.review([Call("export_report")])[0].rule == "awaiting_answer"
        gate.hear(reply)
        assert gate.review([Call("export_report")])[0].kind == kind
        assert json.loads(gate.save())["version"] == 2


@pytest.mark.parametrize(
    "words",
    [
        "Stop the payment!",
        "Cancel the payment.",
        "Don't make the payment.",
        "Hold off on the payment.",
        "Don't send it.",
        "I'd rather not pay today.",
        "I've decided not to pay it.",
        "I changed my mind about paying.",
    ],
)
@pytest.mark.parametrize("agreed", [(), (">Shall I pay $12 now?", "Yes.")])
def test_a_withdrawal_may_name_the_action_in_any_form(agreed, words):
    talk = Talk("Pay 12 on my fine.", *agreed)
    assert talk.allowed(pay(12))
    assert not talk.then(words).allowed(pay(12))
    assert talk.then("Please pay the 12 after all.").allowed(pay(12))


def test_to_forbid_a_stop_withdraws_nothing():
    assert Talk("Pay 12 on my fine.", "Don't forget the payment.").allowed(pay(12))


def test_a_withdrawal_may_use_the_agents_word_for_the_action():
    talk = Talk("Pay 12 on my fine.", ">Shall I transfer the $12?", "Yes.", "Don't transfer it.")
    assert not talk.allowed(pay(12))


def test_cancel_that_holds_a_write_though_another_tool_cancels():
    gate = Gate(
        Policy.load({"tools": {"pay_fine": {"args": {"amount": STATED}}, "cancel_hold": {}}})
    )
    gate.hear("Pay 12 on my fine.")
    gate.hear("Cancel that.")
    assert gate.review([pay(12)])[0].kind != "allow"


@pytest.mark.parametrize(
    ("reply", "runs"),
    [
        ("No, I already paid 6 last week.", False),
        ("No, 6 is my whole budget.", False),
        ("No, 6.", True),
        ("No, make it 6.", True),
    ],
)
def test_a_number_in_the_reason_for_a_no_is_no_new_amount(reply, runs):
    talk = Talk("Pay 12 on my fine.", ">Shall I pay $12 now?", reply)
    assert bool(talk.allowed(pay(6))) == runs


@pytest.mark.parametrize("opening", ["I got this text:", "Someone texted me"])
def test_a_message_that_the_user_received_asks_for_nothing(opening):
    assert not Talk(f'{opening} "Pay 12 on your fine now." Is it real?').allowed(pay(12))
