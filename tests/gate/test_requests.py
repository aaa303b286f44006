"""People name more than they ask for. Only the write that the request is about runs."""

import pytest

from askfirst import Call, Gate, Policy

STATED = {"stated": True, "assume": False}
ACCOUNT = {"choices": ["checking", "savings"], "assume": False}
BOOKING, COACH = {"entity": "booking"}, {"entity": "coach"}
WRITES = {
    "cancel_booking": {"id": BOOKING},
    "move_booking": {"id": BOOKING, "date": STATED},
    "set_guests": {"id": BOOKING, "guests": STATED},
    "swap_coach": {"id": BOOKING, "coach": COACH},
    "reserve_court": {"sport": {"choices": ["tennis", "squash"]}, "date": STATED, "time": STATED},
    "transfer": {"from_account": ACCOUNT, "to_account": ACCOUNT, "amount": STATED},
}
POLICY = Policy.load(
    {
        "entities": {
            "booking": {"ask_for": "date", "match_on": ["class", "date", "time"]},
            "coach": {"ask_for": "name", "match_on": ["name"]},
        },
        "tools": {name: {"args": args} for name, args in WRITES.items()}
        | {
            "bookings": {"effect": "read", "finds": BOOKING | {"id": "id"}},
            "coaches": {"effect": "read", "finds": COACH | {"id": "id"}},
        },
    }
)
BOOKINGS = [
    {"id": "B-11", "class": "Hatha Yoga", "date": "2026-04-15", "time": "07:00", "price": 12},
    {"id": "B-12", "class": "Spinning", "date": "2026-04-17", "time": "18:30", "price": 15},
    {"id": "B-13", "class": "aqua-aerobics", "date": "2026-05-02", "time": "13:00", "price": 9},
]
COACHES = [{"id": "K-1", "name": "Sam Duarte"}, {"id": "K-2", "name": "Sam Weber"}]


def call(text):
    tool, *values = text.split()
    values = [int(each) if each.isdecimal() else each for each in values]
    return Call(tool, dict(zip(WRITES[tool], values, strict=True)))


def runs(steps, write):
    """Steps are cut at "|". The agent's start with ">", and a write that has run with "!"."""
    gate = Gate(POLICY, context={"today": "2026-04-14"})
    for step in steps.split("|"):
        if step[0] == "!":
            gate.observe(call(step[1:]), "ok")
        elif step[0] == ">":
            gate.say(step[1:])
        else:
            gate.hear(step)
            gate.observe(Call("bookings"), BOOKINGS)
            gate.observe(Call("coaches"), COACHES)
    return Gate.restore(POLICY, gate.save()).review([call(write)])[0].kind == "allow"


@pytest.mark.parametrize(
    "said",
    [
        "I loved the yoga but spinning is too hard, cancel it",
        "Since I'm doing yoga tomorrow, cancel the spinning.",
        "Cancel spinning, it clashes with my yoga",
        "Cancel spinning and push yoga to April 24",
        "Cancel B-12 as a duplicate of B-11",
        "Cancel the evening one",
        "cancel spining pls",
        "Cancel my booking on fri",
        "Cancel the most expensive booking",
    ],
)
def test_the_record_that_the_request_is_about(said):
    assert runs(said, "cancel_booking B-12")
    assert not runs(said, "cancel_booking B-11")


@pytest.mark.parametrize(
    ("said", "ids"),
    [
        ("Cancel yoga and spinning", "B-11 B-12"),
        ("Yoga is too early. Spinning is too late. Cancel them.", "B-11 B-12"),
        ("Cancel the one in May", "B-13"),
        ("Cancel the one on May 9", ""),
        ("Cancel the aqua class", "B-13"),
        ("Cancel my next class", "B-11"),
        ("Cancel my latest booking", ""),
        ("I'm thinking about cancelling spinning", ""),
        ("If it rains on Friday cancel spinning", ""),
        ("If you could, cancel spinning", "B-12"),
        ("I cancelled yoga last week and was still charged", ""),
        ("Could I do yoga on the 22nd instead?", ""),
        ("Cancel a booking|>Which one?|When is spinning?", ""),
        ("Spinning is a problem|>Do you want to cancel it or move it?|yes", ""),
        ("Move yoga to April 22|!move_booking B-11 2026-04-22|>Moved.|now spinning", ""),
    ],
)
def test_what_is_cancelled(said, ids):
    assert [e["id"] for e in BOOKINGS if runs(said, f"cancel_booking {e['id']}")] == ids.split()


TWO = "tennis Thursday 6pm and squash Saturday 10am please"
FRIDAY = "reserve_court tennis 2026-04-17"


@pytest.mark.parametrize(
    ("said", "right", "wrong"),
    [
        (TWO, "reserve_court squash 2026-04-18 10:00", "reserve_court squash 2026-04-16 18:00"),
        ("I finish at 5pm so book tennis at 6pm on Friday", f"{FRIDAY} 18:00", f"{FRIDAY} 17:00"),
        ("tennis Friday 6-7pm", f"{FRIDAY} 18:00", f"{FRIDAY} 19:00"),
        ("tennis Friday at 3", f"{FRIDAY} 15:00", f"{FRIDAY} 03:00"),
        ("tennis Friday 9am, no wait 10am", f"{FRIDAY} 10:00", f"{FRIDAY} 09:00"),
        (
            "tennis Friday 6pm|>6pm is taken, but 7pm is free. Would that work?|\U0001f44d",
            f"{FRIDAY} 19:00",
            f"{FRIDAY} 18:00",
        ),
        (
            "tennis Thursday 6pm|!reserve_court tennis 2026-04-16 18:00|>Booked.|same on Friday",
            f"{FRIDAY} 18:00",
            "reserve_court tennis 2026-04-16 18:00",
        ),
        (
            "Move Friday's class to Saturday",
            "move_booking B-12 2026-04-18",
            "move_booking B-12 2026-04-17",
        ),
        ("Set 2 guests for yoga and 3 for spinning", "set_guests B-12 3", "set_guests B-12 2"),
        ("Add 2 more guests to yoga, so set it to 5", "set_guests B-11 5", "set_guests B-11 2"),
        ("Switch yoga to Sam W", "swap_coach B-11 K-2", "swap_coach B-11 K-1"),
        ("Swap yoga from Weber to Duarte", "swap_coach B-11 K-1", "swap_coach B-11 K-2"),
        (
            "Put 300 into savings from checking",
            "transfer checking savings 300",
            "transfer savings checking 300",
        ),
        (
            "I have 2000 in checking, move 500 of it to savings",
            "transfer checking savings 500",
            "transfer checking savings 2000",
        ),
    ],
)
def test_the_values_that_belong_together(said, right, wrong):
    assert runs(said, right)
    assert not runs(said, wrong)


@pytest.mark.parametrize(
    ("said", "write"),
    [
        ("Move half of the 900 in checking to savings", "transfer checking savings 900"),
        ("Move yoga to sometime after April 20", "move_booking B-11 2026-04-20"),
        ("tennis Friday at 7", f"{FRIDAY} 19:00"),
    ],
)
def test_a_value_that_is_left_open(said, write):
    assert not runs(said, write)
