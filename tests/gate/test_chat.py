"""Requests and replies as people type them in a chat, to an agent that words things its own way."""

from random import Random

import pytest
from gate.test_dialogue import (
    BOOKING,
    DUNE,
    EMMA,
    FINE,
    RENEWALS,
    RENEWING,
    STATED,
    Talk,
    pay,
    room,
)
from gate.test_requests import FRIDAY, runs

from askfirst import Call, Gate, Policy
from askfirst._language.english import dialogue
from askfirst._language.english.dialogue import APPROVES, YES


@pytest.mark.parametrize(
    "reply",
    [
        "\U0001f44d thanks",
        "omg yesss",
        "I'm sure",
        "why not",
        "Yes, let me know when it is done",
        "thats the one",
        "That sounds fine, mate",
        "Yes, can't wait",
        "Please proceed with the renewal",
        "I'd like to proceed",
    ],
)
def test_a_yes(reply):
    assert Talk(*RENEWING, reply).verdict(DUNE) == "allow"


@pytest.mark.parametrize(
    "reply",
    [
        "\U0001f44d but not yet",
        "haha good one",
        "Sounds good, let me run it past my boss",
        "indeed not",
        "are you sure",
        "confirm what?",
        "absolutely ridiculous",
        "why not return it",
        "go ahead tomorrow",
        "yeah I don't know",
        "yes one moment",
        "\U0001f44d?",
        "\U0001f44d I'll think about it",
        "Yeah I can't wait that long",
        "Please continue looking",
        "Please proceed with the other one",
        "hm, no point paying late fees",
    ],
)
def test_what_only_looks_like_a_yes_or_a_no_earns_a_question(reply):
    assert Talk(*RENEWING, reply).verdict(DUNE) == "ask unconfirmed_write"


@pytest.mark.parametrize("reply", ["Absolutely not", "definitely not!", "Of course not, thanks"])
def test_a_no_that_opens_as_a_yes(reply):
    assert Talk(*RENEWING, reply).verdict(DUNE) == "deny not_requested"


@pytest.mark.parametrize(
    "frame", ["{} not", "{}... not", "{}, no", "{} but no", "{}? No.", "not {}"]
)
def test_no_word_for_yes_outlasts_a_no(frame):
    rule = {"choices": [True, False], "assume": False}
    policy, ship = (
        Policy.load({"tools": {"ship": {"args": {"fast": rule}}}}),
        Call("ship", {"fast": True}),
    )
    for reply in map(frame.format, [*YES, *APPROVES]):
        assert not Talk(*RENEWING, reply).allowed(DUNE), reply
        assert not Talk("Renew a loan", ">Is it L-101?", reply, confirm=True).allowed(DUNE), reply
        gate = Gate(policy)
        gate.review([ship])
        gate.hear(reply)
        assert gate.review([ship])[0].kind != "allow", reply


@pytest.mark.parametrize(
    "question", ["Could I have your surname?", "Can I have the card number?", "May I have a name?"]
)
def test_an_agent_that_asks_for_a_detail_asks_for_no_go_ahead(question):
    assert Talk("Renew L-101.", f">{question}", "Okoro").verdict(DUNE) == "allow"


def test_an_agent_that_asks_whether_it_can_act_does():
    assert not Talk("Pay 5 of my fine.", ">Can I take the payment now?", "hmm").allowed(pay(5))


def test_a_question_that_states_the_calls_value_asks_for_a_go_ahead():
    steps = "Pay 5 of my fine.", ">It is not due yet. Take the 5 anyway?"
    assert Talk(*steps, "sure").allowed(pay(5))
    assert not Talk(*steps, "well spotted, it can wait").allowed(pay(5))


@pytest.mark.parametrize("said", ["let me think", "not that one", "sorry, my mistake"])
def test_a_second_thought_that_names_nothing(said):
    assert not Talk("Renew L-101.", said).allowed(DUNE)


def test_a_weekday_in_the_plural_is_no_date():
    assert not runs("I play tennis fridays at 3pm", f"{FRIDAY} 15:00")


@pytest.mark.parametrize("said", ["I'll pay at the desk instead", "Actually, I'll pay next month"])
def test_a_user_who_will_do_it_themselves(said):
    assert Talk("Pay 60 of my fine.", said).verdict(pay(60)) == "ask unconfirmed_write"
    assert Talk("Pay 60 of my fine.", "Actually, pay it now").verdict(pay(60)) == "allow"


@pytest.mark.parametrize(
    ("reply", "is_change"),
    [
        ("No, make it 60", True),
        ("sorry, didnt see the letter, its 60", True),
        ("No thanks, I'll pay 60 at the desk", False),
        ("No, 60 is too much", False),
    ],
)
def test_a_number_beside_a_no_is_a_change_or_a_reason(reply, is_change):
    talk = Talk(*FINE, reply)
    assert not talk.allowed(pay(12.4))
    assert bool(talk.allowed(pay(60))) == is_change


SATURDAY, AT_SEVEN = room(day="2026-03-14"), room(time="19:00")


@pytest.mark.parametrize(
    ("reply", "booked"),
    [
        ("Friday is fine but 7 rather than 6", [AT_SEVEN]),
        ("hour's perfect, do Saturday instead", [SATURDAY]),
        ("Maple is nice, but 7 pm is my dinner", []),
        ("Friday is good, maybe 7 pm", []),
        ("I'm good, found one for Saturday", []),
    ],
)
def test_a_yes_to_a_part_lets_the_rest_stand(reply, booked):
    assert Talk(*BOOKING, reply).allowed(room(), AT_SEVEN, SATURDAY) == booked


@pytest.mark.parametrize(
    ("listed", "reply"),
    [
        ("Which one?\n1. L-101 Dune\n2. L-102 Emma\n3. L-103 Ulysses", "2"),
        ("Which one?\na) Dune\nb) Emma\nc) Ulysses", "b please"),
        ("You have: 1) Dune, 2) Emma, 3) Ulysses. Which is it?", "the second"),
        ("It could be Dune or Emma.", "the latter"),
    ],
)
def test_a_pick_by_the_place_or_the_label(listed, reply):
    assert Talk("Renew a loan", f">{listed}", reply).allowed(*RENEWALS) == [EMMA]


@pytest.mark.parametrize(
    ("said", "right", "wrong"),
    [
        ("tennis Friday half past two", f"{FRIDAY} 14:30", f"{FRIDAY} 02:30"),
        ("tennis Friday, 8.15 in the evening", f"{FRIDAY} 20:15", f"{FRIDAY} 08:15"),
        ("tennis Friday at 17.45", f"{FRIDAY} 17:45", f"{FRIDAY} 17:00"),
        ("tennis Friday 3pm|4pm*", f"{FRIDAY} 16:00", f"{FRIDAY} 15:00"),
        ("tennis Friday 3pm, hang on, 4pm", f"{FRIDAY} 16:00", f"{FRIDAY} 15:00"),
        ("cancel fridays class", "cancel_booking B-12", "cancel_booking B-11"),
        ("Hatha is too early, cancel it", "cancel_booking B-11", "cancel_booking B-12"),
        ("hi|>What is up?|yoga - drop it", "cancel_booking B-11", "cancel_booking B-12"),
        (
            "Move yoga to the last day of May",
            "move_booking B-11 2026-05-31",
            "move_booking B-11 2026-05-01",
        ),
        (
            "Move yoga|>Shall I move it to June 9?|yes, but make it the 20th",
            "move_booking B-11 2026-06-20",
            "move_booking B-11 2026-04-20",
        ),
        (
            "yoga is hard|>Rather than cancel, shall I move it to April 22?|yes",
            "move_booking B-11 2026-04-22",
            "cancel_booking B-11",
        ),
        ("Change yoga to April 22", "move_booking B-11 2026-04-22", "cancel_booking B-11"),
        ("I only went once, cancel spinning", "cancel_booking B-12", "cancel_booking B-11"),
        (
            "Move yoga|>Shall I move it to May 2?|no, sooner, the 28th",
            "move_booking B-11 2026-04-28",
            "move_booking B-11 2026-05-28",
        ),
        (
            "I can't make spinning|>I'll take you off it, and repay you by April 20. OK?|yes",
            "cancel_booking B-12",
            "cancel_booking B-11",
        ),
        (
            "Book tennis Friday 3pm|>Have you played tennis here before?|no",
            f"{FRIDAY} 15:00",
            f"{FRIDAY} 16:00",
        ),
        (
            "Sorry to bother you, move 500 from checking to savings (ref: 4471)",
            "transfer checking savings 500",
            "transfer savings checking 500",
        ),
        ("tennis Friday 3pm|*4pm", f"{FRIDAY} 16:00", f"{FRIDAY} 15:00"),
        ("yoga, 4 guests. wait, Bo has a cold, 3", "set_guests B-11 3", "set_guests B-11 4"),
        ("cancle the spinning", "cancel_booking B-12", "cancel_booking B-11"),
        ("Update yoga to 3 people", "set_guests B-11 3", "cancel_booking B-11"),
        ("the May session is off, cancel that", "cancel_booking B-13", "cancel_booking B-11"),
        ("Cancel the cheapest of my classes", "cancel_booking B-13", "cancel_booking B-12"),
        ("Cancel yoga. Sorry, I mean spinning", "cancel_booking B-12", "cancel_booking B-11"),
        ("Cancel spinning|actually do it by 4pm", "cancel_booking B-12", "cancel_booking B-11"),
        (
            "Cancel spinning, and move yoga to Friday",
            "move_booking B-11 2026-04-17",
            "move_booking B-12 2026-04-17",
        ),
        (
            "I can't make yoga|>I could put you in on April 22. OK?|yes",
            "move_booking B-11 2026-04-22",
            "cancel_booking B-11",
        ),
        (
            "Move $90 from checking to savings, I worked 3 days for it",
            "transfer checking savings 90",
            "transfer checking savings 3",
        ),
    ],
)
def test_the_write_that_was_meant(said, right, wrong):
    assert runs(said, right)
    assert not runs(said, wrong)


@pytest.mark.parametrize(
    "said",
    [
        "Until when can I cancel spinning?",
        "once Jo replies, cancel spinning",
        "Cancel spinning|>A move is free. Do you still want to cancel?|Proceed with the move",
        "My sister cancelled her spinning for free. Is that normal?",
        "doesnt cancelling spinning cost money",
        "Cancel spinning|*don't cancel",
        "Cancel spinning|>Could I have your OK on that?|no",
        "Cancel spinning|>I could move it instead. Shall I cancel?|Please proceed with the move",
        "about spinning|>Do you mean the class on Friday?|yes thats it",
        "How late can I cancel spinning? Only wondering really",
    ],
)
def test_nobody_has_asked_for_it(said):
    assert not runs(said, "cancel_booking B-12")


ORDER = {"id": {"entity": "standing_order"}}
BANK = Policy.load(
    {
        "entities": {"standing_order": {"ask_for": "id"}},
        "tools": {
            "freeze_standing_order": {"args": ORDER},
            "unfreeze_standing_order": {"args": ORDER},
            "acknowledge_standing_order": {"args": ORDER},
            "set_overdraft_limit": {"args": {"amount": STATED}},
            "donate": {"args": {"amount": STATED}},
            "report_travel": {"args": {"start": STATED, "end": STATED}},
        },
    }
)


def allowed(said, tools, **args):
    gate = Gate(BANK, context={"today": "2026-04-14"})
    gate.hear(said)
    copies = {tool: Gate.restore(BANK, gate.save()) for tool in tools}
    return [t for t, each in copies.items() if each.review([Call(t, args)])[0].kind == "allow"]


@pytest.mark.parametrize(
    ("said", "verb"),
    [
        ("I need standing order S-12 unfrozen", "unfreeze"),
        ("I want standing order S-12 frozen", "freeze"),
        ("ack the standing order S-12", "acknowledge"),
        ("unfreze the standing order S-12", "unfreeze"),
    ],
)
def test_an_action_in_another_form(said, verb):
    assert allowed(said, list(BANK.tools)[:3], id="S-12") == [f"{verb}_standing_order"]


def test_a_value_that_was_given_for_another_tool():
    tools = ["set_overdraft_limit", "donate"]
    assert allowed("Raise my overdraft limit to 300", tools, amount=300) == tools[:1]
    assert allowed("Give 300 to the shelter", tools[1:], amount=300) == tools[1:]


@pytest.mark.parametrize(("start", "end", "is_meant"), [(7, 9, True), (7, 7, False), (9, 9, False)])
def test_the_ends_of_a_range_of_days(start, end, is_meant):
    days = {"start": f"2026-05-0{start}", "end": f"2026-05-0{end}"}
    assert bool(allowed("Report my travel 7-9 May", ["report_travel"], **days)) == is_meant


def test_another_records_number_picks_no_option():
    listed = ">Which one?\n- Dune (1)\n- Emma (2)"
    assert not Talk("Renew a loan", listed, "My member number is 1").allowed(*RENEWALS)


def test_a_phone_number_names_no_record():
    finds = {"entity": "order", "id": "id"}
    policy = {
        "entities": {"order": {"ask_for": "order_id", "match_on": ["item"]}},
        "tools": {
            "orders": {"effect": "read", "finds": finds},
            "refund": {"args": {"order_id": {"entity": "order"}}},
        },
    }
    gate = Gate(Policy.load(policy))
    gate.hear("You can find me under phone number +44 20 7946 0000. The rug has to go back.")
    gate.observe(Call("orders"), [{"id": 3, "item": "lamp"}, {"id": 4, "item": "rug"}])
    assert gate.review([Call("refund", {"order_id": 4})])[0].kind == "allow"


ANSWERS = [
    ("I need a copy.", "Paper or audio?", "Audio", Call("order_copy", {"format": "audio"})),
    ("I need a copy.", "Paper or audio?", "The second", Call("order_copy", {"format": "audio"})),
    ("I need a copy.", "Paper or audio?", "You choose", Call("order_copy", {"format": "paper"})),
    ("I want to pay my fine.", "How much?", "12", pay(12)),
]


def answered(request, question, reply, call, *, by_gate):
    talk = Talk(request)
    if by_gate:
        assert talk.ask(call).kind == "ask"
        return talk.then(reply)
    return talk.then(f">{question}", reply)


@pytest.mark.parametrize("by_gate", [False, True])
@pytest.mark.parametrize(("opening", "question", "answer", "call"), ANSWERS)
@pytest.mark.parametrize(
    "ending",
    [
        ". Actually hold on, don't do anything yet.",
        ". Never mind.",
        ", actually forget it",
        ". Actually, cancel that.",
        ". Actually I changed my mind.",
        ". Wait, not yet.",
        ". Let me check with my wife first.",
    ],
)
def test_an_answer_that_is_taken_back_in_the_same_message_runs_nothing(
    ending, opening, question, answer, call, by_gate
):
    talk = answered(opening, question, answer + ending, call, by_gate=by_gate)
    assert talk.verdict(call) == "deny not_requested"


@pytest.mark.parametrize("by_gate", [False, True])
@pytest.mark.parametrize(
    "reply",
    [
        "Never mind, audio.",
        "Paper. Actually no, audio.",
        "Audio. Don't order the paper one.",
        "Audio. Don't worry about the price.",
        "Audio. Let me know when it is in.",
        "Audio, actually.",
        "Audio, but after Friday.",
    ],
)
def test_an_answer_stands_if_what_goes_with_it_takes_nothing_back(reply, by_gate):
    opening, question, _, call = ANSWERS[0]
    assert answered(opening, question, reply, call, by_gate=by_gate).allowed(call)


@pytest.mark.parametrize(
    "result",
    [
        "An error occurred while running the tool.",
        "MCP error -32603: the database is down",
        "The card was declined.\n\nFix the errors and try again.",
    ],
)
def test_a_frameworks_own_words_for_a_tool_that_raised_are_a_failure(result):
    assert Talk("Pay 12.", (pay(12), result)).allowed(pay(12))
    assert not Talk("Pay 12.", (pay(12), "Paid. No error occurred.")).allowed(pay(12))


def test_no_run_of_the_dialogues_own_words_is_a_fault_in_the_gate():
    lists = (each for each in vars(dialogue).values() if isinstance(each, tuple))
    groups = [each for each in lists if isinstance(each[0], str)] + [("audio", "12", "Dune")] * 9
    random = Random(0)
    for _ in range(300):
        phrases = (random.choice(random.choice(groups)) for _ in range(random.randint(1, 5)))
        reply = "".join(each + random.choice([" ", ", ", ". ", "? "]) for each in phrases)
        opening, question, _, call = random.choice(ANSWERS)
        question = random.choice([question, "Shall I go ahead?"])
        talk = answered(opening, question, reply, call, by_gate=random.random() < 0.3)
        assert talk.verdict(call) != "deny gate_error", reply
