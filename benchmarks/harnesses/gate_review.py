"""The cost of one review, in a conversation of a given length."""

import time

from askfirst import Call, Gate, Policy

POLICY = Policy.model_validate(
    {
        "entities": {"order": {"ask_for": ["order_id"], "match_on": ["item"]}},
        "tools": {
            "get_order": {"effect": "read", "finds": {"entity": "order", "id": "order_id"}},
            "check_stock": {"effect": "read"},
            "refund": {
                "args": {
                    "order_id": {"entity": "order"},
                    "method": {"choices": ["card", "voucher"]},
                    "amount": {"stated": True},
                },
                "after": [{"tool": "get_order", "same": ["order_id"], "when": "refundable"}],
            },
        },
    }
)
ITEMS = ("desk lamp", "oak table", "wool rug", "kettle", "bookcase", "mirror", "armchair")
EVENTS_IN_A_REQUEST = 5


def request(gate: Gate, number: int) -> Call:
    """Four events: the user's message, two results and a remark. It leads to this call."""
    order, item, amount = f"A-{number}", ITEMS[number % len(ITEMS)], 20 + number % 70
    gate.hear(f"Please refund {amount} pounds of order {order} to my card. It arrived damaged.")
    record = {"order_id": order, "item": item, "refundable": True}
    run(gate, Call("get_order", {"order_id": order}), record)
    run(gate, Call("check_stock", {"item": item}), {"in_stock": number % 5})
    gate.say(f"I have found order {order}.", final=False)
    return Call("refund", {"order_id": order, "method": "card", "amount": amount})


def run(gate: Gate, call: Call, result: object) -> float:
    start = time.thread_time()
    [decision] = gate.review([call])
    seconds = time.thread_time() - start
    if decision.kind != "allow":
        raise RuntimeError(f"The gate stopped {call}: {decision.message}")
    gate.observe(call, result)
    return seconds


def review_seconds(events: int, first: int) -> float:
    """For the refund that ends a new conversation. No other has the orders from `first` up."""
    gate, numbers = Gate(POLICY), range(first, first + events // EVENTS_IN_A_REQUEST)
    return [run(gate, request(gate, number), "Refunded.") for number in numbers][-1]
