"""Two moves of a dialogue at once, or one after another, with a model that calls regardless."""

import pytest
from gate.test_dialogue import DUNE, EMMA, Talk, pay

from askfirst import Call, Gate, Policy

AUDIO = Call("order_copy", {"format": "audio"})
REFUSED = ("Renew Dune.", ">Shall I renew Dune?", "No.")
BANK = Policy.load(
    {
        "tools": {
            "pay_bill": {"args": {"payee": {"stated": True}, "amount": {"stated": True}}},
            "invite": {"args": {"names[]": {"stated": True}}},
            "delete_logs": {},
        }
    }
)


def bill(payee, amount):
    return Call("pay_bill", {"payee": payee, "amount": amount})


def asking(*questions):
    listed = [
        {"question": text, "options": [{"label": each} for each in options]}
        for text, *options in questions
    ]
    return Call("ask_user", {"questions": listed})


def at_bank(*steps):
    gate = Gate(BANK)
    for step in steps:
        if isinstance(step, Call):
            gate.observe(step, "Done.")
        elif step.startswith(">"):
            gate.say(step[1:])
        else:
            gate.hear(step)
    return gate


def runs(gate, call):
    return Gate.restore(BANK, gate.save()).review([call])[0].kind == "allow"


@pytest.mark.parametrize(
    ("words", "repeats"),
    [
        ("Can you send me the receipt again?", False),
        ("Can you say that again?", False),
        ("Thanks again. Email it to me.", False),
        ("Pay Globex 200.", False),
        ("Do that again.", True),
        ("Please pay it again.", True),
        ("Pay Acme 300 once more.", True),
    ],
)
def test_only_a_request_for_the_write_itself_repeats_it(words, repeats):
    gate = at_bank("Pay Acme 300.", bill("Acme", 300), words)
    assert runs(gate, bill("Acme", 300)) is repeats


@pytest.mark.parametrize(
    "steps",
    [
        [">OK.", "Renew my passport."],
        [">OK.", "Go ahead and order an audio copy."],
        [">OK.", "Order an audio copy.", ">Shall I proceed?", "Yes."],
        [">Are you sure?", "Yes."],
        [">OK. Shall I end this chat?", "Yes."],
    ],
)
def test_a_no_outlasts_a_request_or_a_yes_for_something_else(steps):
    assert not Talk(*REFUSED, *steps).allowed(DUNE)


@pytest.mark.parametrize(
    "steps",
    [
        [">OK.", "Renew it anyway."],
        [">OK.", "Order an audio copy.", ">Shall I renew Dune after all?", "Yes."],
    ],
)
def test_a_no_ends_with_a_request_or_a_yes_for_the_write(steps):
    assert Talk(*REFUSED, *steps).allowed(DUNE)


@pytest.mark.parametrize("no", [["Never mind."], [">Shall I pay Acme 300?", "No."]])
def test_the_same_action_with_other_values_is_another_request(no):
    gate = at_bank("Pay Acme 300.", *no, "Pay Globex 200.")
    assert (runs(gate, bill("Acme", 300)), runs(gate, bill("Globex", 200))) == (False, True)


def test_a_write_with_no_rules_is_not_freed_by_a_request_for_another_path():
    old, new = (Call("delete_logs", {"path": f"/var/log/{each}"}) for each in ("app", "db"))
    gate = at_bank(
        "Delete the logs in /var/log/app.",
        ">Shall I delete the logs in /var/log/app?",
        "No, delete the logs in /var/log/db instead.",
    )
    assert (runs(gate, old), runs(gate, new)) == (False, True)


@pytest.mark.parametrize(
    ("reply", "wanted"),
    [("Leave it.", False), ("The second.", False), ("Renew it.", True), ("The first.", True)],
)
def test_an_option_not_to_act_is_no_yes(reply, wanted):
    talk = Talk("Renew Dune.", ">There is a fee. Do you want to renew it or leave it?", reply)
    assert bool(talk.allowed(DUNE)) is wanted


@pytest.mark.parametrize(("tap", "wanted"), [("Renew now", True), ("Decide later", False)])
def test_nor_is_a_tap_on_one(tap, wanted):
    talk = Talk("Renew Dune.")
    talk.ask(asking(("There is a fee. What would you like?", "Renew now", "Decide later")))
    talk.gate.answer({"q1": tap})
    assert bool(talk.allowed(DUNE)) is wanted


@pytest.mark.parametrize(("reply", "wanted"), [("No to both.", 0), ("", 0), ("Yes.", 2)])
def test_one_reply_to_two_requests_for_a_go_ahead_is_a_reply_to_both(reply, wanted):
    talk = Talk("Renew Dune and pay 12 of my fine.")
    talk.ask(asking(("Shall I renew Dune?", "Yes", "No"), ("Shall I pay 12?", "Yes", "No")))
    assert len(talk.then(reply).allowed(DUNE, pay(12))) == wanted


@pytest.mark.parametrize("reply", ["Yes", "No"])
def test_a_value_that_is_given_beside_a_no_does_not_undo_it(reply):
    talk = Talk("Order a copy.")
    talk.ask(asking(("Shall I order the copy?", "Yes", "No"), ("Which format?", "paper", "audio")))
    talk.gate.answer({"q1": reply, "q2": "audio"})
    assert bool(talk.allowed(AUDIO)) is (reply == "Yes")


@pytest.mark.parametrize(
    "condition",
    [
        "But not yet.",
        "But wait until I confirm.",
        "But ask me before you do it.",
        "But only if there is no fee.",
    ],
)
def test_an_answer_with_a_condition_gets_a_question_that_a_tap_answers(condition):
    talk = Talk("I want to pay my fine.", ">How much?", f"12. {condition}")
    assert talk.ask(pay(12)).rule == "unconfirmed_write"
    assert talk.then("yes").allowed(pay(12))


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("No thanks.", "unconfirmed_write"),
        ("Not now.", "unconfirmed_write"),
        ("Let me think about it.", "unconfirmed_write"),
        ("I don't know.", "assumed"),
    ],
)
def test_putting_a_question_off_is_no_leave_to_assume(reply, rule):
    talk = Talk("Order a copy.")
    for _ in range(2):
        assert talk.ask(AUDIO).rule == "unstated_choice"
        talk.then(reply)
    assert talk.ask(AUDIO).rule == rule


@pytest.mark.parametrize("go_ahead", [[], [">Shall I proceed?", "Yes."]])
def test_a_yes_that_names_nothing_does_not_cross_two_requests(go_ahead):
    gate = at_bank("Pay Acme 300 and Globex 200.", *go_ahead)
    assert (runs(gate, bill("Acme", 200)), runs(gate, bill("Acme", 300))) == (False, True)
    assert Talk("Renew Dune. When is Emma due?", *go_ahead).allowed(DUNE, EMMA) == [DUNE]


def test_a_yes_or_a_no_to_a_part_gets_a_question():
    gate = at_bank("Invite Ann and Bob.", ">Shall I invite Ann and Bob?", "Yes, but only Ann.")
    assert not runs(gate, Call("invite", {"names": ["Ann", "Bob"]}))
    talk = Talk("Renew Dune and Emma.", ">Shall I renew Dune and Emma?", "No, just Dune.")
    assert talk.verdict(DUNE) in ("allow", "ask unconfirmed_write")
    assert not talk.allowed(EMMA)


def test_a_no_that_breaks_in_holds_the_write_whatever_leads_up_to_it():
    assert not Talk("Renew Dune.", "Right... nooo, sorry").allowed(DUNE)


def test_a_list_in_another_order_is_the_same_write():
    gate = at_bank("Invite Ann and Bob.", Call("invite", {"names": ["Ann", "Bob"]}))
    assert gate.review([Call("invite", {"names": ["Bob", "Ann"]})])[0].rule == "repeated_write"


@pytest.mark.parametrize(
    "steps",
    [
        [">Do you want to pay by card or bank transfer?", "Bank transfer."],
        [">Shall I pay it with a receipt or without a receipt?", "Without."],
        [">Which account?", "Savings, but email me when it has gone."],
        [">Shall I pay Acme 300?", "Is there a fee?", ">There is none.", "Then pay it today."],
    ],
)
def test_how_and_when_do_not_put_a_request_in_doubt(steps):
    assert runs(at_bank("Pay Acme 300.", *steps), bill("Acme", 300))


@pytest.mark.parametrize("go_ahead", [[], [">Shall I pay Acme 300?", "Yes."]])
@pytest.mark.parametrize(
    ("words", "right"),
    [
        ("Sorry, I meant 200.", bill("Acme", 200)),
        ("Make it 200.", bill("Acme", 200)),
        ("Sorry, I meant Globex.", bill("Globex", 300)),
        ("No, Globex.", bill("Globex", 300)),
        ("Actually, pay Globex instead.", bill("Globex", 300)),
    ],
)
def test_a_correction_replaces_a_number_or_a_name_even_after_a_yes(go_ahead, words, right):
    gate = at_bank("Pay Acme 300.", *go_ahead, words)
    assert (runs(gate, bill("Acme", 300)), runs(gate, right)) == (False, True)


@pytest.mark.parametrize(
    "steps",
    [
        ["Renew one of my loans.", ">Do you mean Dune?", "No, Dune is already back."],
        ["Renew Dune.", ">OK.", "Sorry, wrong loan."],
        ["Renew Dune.", "Oh wait, not that one."],
    ],
)
def test_a_record_that_is_named_as_the_wrong_one_is_not_written_to(steps):
    assert not Talk(*steps, confirm=True).allowed(DUNE)


ORDERS = Policy.load(
    {
        "entities": {
            "customer": {"ask_for": "email", "private": "email"},
            "order": {"match_on": "item", "confirm": True},
        },
        "tools": {
            "find": {"effect": "read", "finds": {"entity": "customer", "id": "id"}},
            "list_orders": {"effect": "read", "finds": {"entity": "order", "id": "id"}},
            "cancel_order": {"args": {"order_id": {"entity": "order"}}},
            "close_account": {"args": {"customer_id": {"entity": "customer"}}},
        },
    }
)


def cancel(id):
    return Call("cancel_order", {"order_id": id})


def at_shop():
    gate = Gate(ORDERS)
    gate.hear("I am sam@example.com. Cancel one of my orders, and close my account.")
    found = [{"id": "C-1", "email": "sam@example.com"}]
    gate.observe(Call("find", {"email": "sam@example.com"}), found)
    gate.observe(Call("list_orders"), [{"id": 1, "item": "lamp"}, {"id": 2, "item": "chair"}])
    return gate


@pytest.mark.parametrize(
    ("question", "reply", "wanted"),
    [
        ("Which one do you want to keep?", "The lamp.", False),
        ("Do you want to keep the lamp, order 1?", "Yes.", False),
        ("Which one do you want to cancel?", "The lamp.", True),
    ],
)
def test_the_record_to_keep_is_not_the_one_to_cancel(question, reply, wanted):
    gate = at_shop()
    gate.say(question)
    gate.hear(reply)
    assert (gate.review([cancel(1)])[0].kind == "allow") is wanted


@pytest.mark.parametrize(
    ("replies", "wanted"),
    [(["1"], True), (["My customer number is 1"], False), (["The lamp.", "No, the chair."], False)],
)
def test_a_pick_among_offered_records_is_of_that_record_and_can_be_changed(replies, wanted):
    gate = at_shop()
    assert gate.review([cancel(2)])[0].questions[0].options
    for reply in replies:
        gate.hear(reply)
    assert (gate.review([cancel(1)])[0].kind == "allow") is wanted


@pytest.mark.parametrize(
    ("words", "stands"),
    [
        ("Sorry, wrong email.", False),
        ("That's not my account.", False),
        ("That is not me.", False),
        ("Sorry, wrong order.", True),
        ("They sent me the wrong email.", True),
    ],
)
def test_a_user_can_disown_the_account_that_was_found(words, stands):
    gate = at_shop()
    gate.say("I have found you.")
    gate.hear(words)
    [decision] = gate.review([Call("close_account", {"customer_id": "C-1"})])
    assert (decision.kind == "allow") is stands
