"""Dates, times and lists of numbers ground the values that they mean, and no neighbour."""

import pytest

from askfirst import Call, Gate, Policy

POLICY = Policy.load({"tools": {"set": {"args": {"value": {"stated": True}}}}})
WEDNESDAY = "2026-03-04"


def grounded(said, values, today=WEDNESDAY):
    def is_allowed(value):
        gate = Gate(POLICY, context={"today": today})
        gate.hear(said)
        return gate.review([Call("set", {"value": value})])[0].kind == "allow"

    return list(filter(is_allowed, values))


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Half past 5 in the evening", "17:30"),
        ("a quarter to six in the morning", "05:45"),
        ("quarter to 12 in the morning", "11:45"),
        ("ten past 7 pm", "19:10"),
        ("half past noon", "12:30"),
        ("quarter to midnight", "23:45"),
        ("4 o'clock in the afternoon", "16:00"),
        ("5.30pm", "17:30"),
        ("Tomorrow evening at 6:30", "18:30"),
        ("Tonight at 8 for two", "20:00"),
        ("Friday morning at nine.", "09:00"),
        ("12 at night", "00:00"),
        ("2 at night", "02:00"),
        ("9am-5pm", "09:00 17:00"),
        ("17:30 in the evening", "17:30"),
        ("Good evening 6:30 it is", "06:30"),
        ("2026-03-05T09:00-05:00", "09:00"),
        ("Half past five", ""),
        ("Tomorrow morning at 5 Elm Street", ""),
        ("Tonight at 5.50 a head", ""),
        ("45 pm", ""),
        ("By noonday standards, or in the afternoon", ""),
    ],
)
def test_a_time(said, meant):
    day = [f"{hour:02}:{minute:02}" for hour in range(24) for minute in (0, 10, 30, 45)]
    assert grounded(said, day) == meant.split()


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("the 9th of this month", [9]),
        ("the twenty-first of March", [21]),
        ("the twenty first of March", [21]),
        ("March 9-12", [9, 12]),
        ("9\u201312 March 2026", [9, 12]),
        ("from 9 to 12 March", [9, 12]),
        ("the 9th until the 12th of March", [9, 12]),
        ("March 9th to the 12th", [9, 12]),
        ("March 9 to 12, 2026", [9, 12]),
        ("Friday next week", [13]),
        ("next week on Monday", [9]),
        ("Monday this week", [2]),
        ("Friday, the 20th of March", [20]),
        ("Friday and 20 March", [6, 20]),
        ("Move my table for 2 to 12 March", [12]),
        ("Change March 9 to 12 people", [9]),
        ("Move March 9 to 11 pm", [9]),
        ("March 9 to the 12th of April", [9]),
        ("from the 28th to the 3rd of March", [3]),
        ("March 9 of 2027", []),
        ("on the 9th", [9]),
        ("in April, on the 9th", []),
        ("the 9th of next month", []),
    ],
)
def test_a_day(said, meant):
    march = [f"2026-03-{day:02}" for day in range(1, 32)]
    assert [int(day[-2:]) for day in grounded(said, march)] == meant


def test_next_month_may_be_next_year():
    days = ["2026-01-09", "2026-12-09", "2027-01-09"]
    assert grounded("the 9th of next month", days, today="2026-12-20") == days[-1:]


@pytest.mark.parametrize(
    ("said", "meant"),
    [("Move to 2,3,4", [2, 3, 4]), ("(-2,3,4)", [-2, 3, 4]), ("2,3", []), ("2,300,4", [])],
)
def test_numbers_with_only_commas_between(said, meant):
    assert grounded(said, [-2, 2, 3, 4, 234, 300]) == meant
