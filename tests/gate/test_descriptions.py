"""Which of one customer's orders their own words resolve, alone or as a set."""

import pytest

from askfirst import Call, Gate, Policy

POLICY = Policy.load(
    {
        "entities": {"order": {"ask_for": "order_id", "match_on": ["items[].name", "colour"]}},
        "tools": {
            "orders": {"effect": "read", "finds": {"entity": "order", "id": "order_id"}},
            "cancel": {"args": {"order_id": {"entity": "order"}}},
        },
    }
)


def order(number, items, colour, status="delivered"):
    listed = [{"name": each} for each in items]
    return {"order_id": f"#W{number}", "items": listed, "colour": colour, "status": status}


ORDERS = {
    "a": order(1000001, ["Desk Lamp"], "blue"),
    "b": order(2000002, ["Desk Lamp"], "white"),
    "c": order(3000003, ["Office Chair", "Water Bottle"], "oak"),
    "d": order(4000004, ["Laptop"], "silver", "pending"),
    "e": order(5000005, ["Laptop", "Headphones"], "black", "pending"),
    "f": order(6000006, ["Tea Kettle"], "green", "pending"),
}


def resolved(*turns):
    """A turn that starts with ">" is the agent's."""
    gate = Gate(POLICY, enforce=False)
    for turn in turns:
        gate.say(turn[1:]) if turn.startswith(">") else gate.hear(turn)
        gate.observe(Call("orders", {}), list(ORDERS.values()))
    calls = {name: Call("cancel", {"order_id": each["order_id"]}) for name, each in ORDERS.items()}
    return "".join(name for name, call in calls.items() if gate.review([call])[0].kind == "allow")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("The lamp has to go back.", ""),
        ("The blue lamp has to go back.", "a"),
        ("Send back the lamp, the white one.", "b"),
        ("The red lamp has to go back.", ""),
        ("I'd like to return the chair and the kettle.", "cf"),
        ("Return the water bottle, please.", "c"),
        ("Cancel the order with the laptop and the headphones.", "e"),
        ("I don't need the kettle anymore.", "f"),
        ("My headphones never arrived.", "e"),
        ("Don't cancel the kettle.", ""),
        ("Return the blue lamp, not the white one.", "a"),
        ("I'll keep the chair. The kettle goes back.", "f"),
        ("It was the chair or the kettle, I'm not sure.", ""),
        ("Exchange the kettle for a chair.", "f"),
        ("I want to exchange my blue lamp for a white one.", "a"),
        ("Cancel W4000004.", "d"),
        ("Cancel order 4000004.", "d"),
        ("Cancel #W4000004 and #W6000006.", "df"),
        ("Cancel W4000004, sorry, W5000005.", "e"),
        ("It's either W4000004 or W5000005.", ""),
        ("Cancel my latest order.", ""),
        ("Return the chair but keep the bottle.", "c"),
        ("You haven't refunded the kettle yet.", "f"),
        ("Why wasn't W4000004 cancelled? Cancel it.", "d"),
        ("I didn't mean the kettle.", ""),
        ("Return the chair in blue.", ""),
        ("Return my Floor Lamp, the blue one.", "a"),
        ("Return my Electric Kettle.", ""),
    ],
)
def test_one_record(said, expected):
    assert resolved(said) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Cancel both laptops.", "de"),
        ("Please return both of the lamps.", "ab"),
        ("I want to return the two lamps I bought.", "ab"),
        ("I bought two laptops and I want to cancel both.", "de"),
        ("I received two lamps. Please send both of them back.", "ab"),
        ("The lamps have to go back.", "ab"),
        ("Return my lamps and the kettle.", "abf"),
        ("Cancel all my orders.", "abcdef"),
        ("Cancel every order.", "abcdef"),
        ("I need to cancel all of my pending orders.", "def"),
        ("Please change the address on all my pending orders to my new home.", "def"),
        ("Cancel all the orders that are not pending.", ""),
        ("Cancel all my orders that haven't shipped.", ""),
        ("Cancel all the orders that you can.", ""),
        ("Cancel all my orders that are over $100.", ""),
        ("I need help with my pending orders.", ""),
        ("Cancel any of my pending orders.", ""),
        ("Return everything I bought last week.", ""),
        ("Cancel all the orders that are still pending.", "def"),
        ("Cancel any pending orders.", "def"),
        ("Cancel my pending orders.", "def"),
        ("I want to return everything I bought.", "abcdef"),
        ("Cancel all my orders except the kettle.", "abcde"),
        ("Cancel all my orders but keep the chair.", "abdef"),
        ("Cancel all my orders from May.", ""),
        ("Cancel all my orders except the expensive one.", ""),
        ("Cancel one of the laptops.", ""),
        ("I have two lamps and want to return one.", ""),
        ("I have two lamps, and the cheaper one has to go back.", ""),
        ("Cancel both orders.", ""),
        ("Return all three lamps.", ""),
        ("Can you check all my orders?", ""),
        ("Don't cancel all my orders.", ""),
        ("Return everything in that order.", ""),
        ("Thanks for everything.", ""),
        ("Return all items in the order with the chair.", "c"),
        ("I need help with my orders.", ""),
    ],
)
def test_a_set(said, expected):
    assert resolved(said) == expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["The lamp goes back.", ">Which lamp?", "The white one."], "b"),
        (["The lamp goes back.", ">Which lamp?", "Both."], "ab"),
        (["The lamp goes back.", ">Which lamp?", "Not the white one."], ""),
        (["Return the blue lamp.", "Actually, the white one instead."], "b"),
        (["Return the blue lamp.", "And the white one too."], "ab"),
        (["Return the blue lamp.", "Return the other lamp as well."], "ab"),
        (["Return the blue lamp.", "Return the other lamp instead."], "b"),
        (["Return the blue lamp.", ">That is #W2000002.", "No, the other lamp."], "a"),
        (["Where is my kettle?", "Return the chair."], "c"),
        (["Where is my kettle?", "Return it."], "f"),
        (["Return W1000001.", "I'll keep the other lamp."], "a"),
        (["Keep the lamps.", "No, return both lamps."], "ab"),
        (["Return the chair.", "The kettle is the one. Return that instead."], "f"),
        (["It may be W1000001.", "Hm, then it must be W2000002."], "b"),
        (["Return both lamps.", "On second thought, only the blue one."], "a"),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "Yes, cancel both orders."], "df"),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "Yes, those orders."], "df"),
        (
            ["Cancel.", ">#W4000004, #W6000006?", "Yes, go on with the return of these orders."],
            "df",
        ),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "Yes, one of these orders."], ""),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "Yes, all three orders."], ""),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "No, not those orders."], ""),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "What are these orders?"], ""),
        (["Cancel some.", ">Cancel #W4000004 and #W6000006?", "Yes."], ""),
        (["Cancel these orders."], ""),
        (["Cancel all my orders.", "I have no ids, but the reason is that I am moving."], "abcdef"),
        (["Cancel all my orders.", "All but the big thing."], ""),
        (["Cancel orders.", ">I see #W4000004 and #W6000006. Which?", "Both, please."], "df"),
        (
            ["Cancel all my pending orders.", ">I see #W1000001 and #W4000004.", "All of them."],
            "def",
        ),
    ],
)
def test_over_several_messages(turns, expected):
    assert resolved(*turns) == expected
