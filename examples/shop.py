"""A made-up shop for the support examples. Two of its customers share a name."""

import inspect
from pathlib import Path

POLICY = Path(__file__).with_suffix(".yaml")
SYSTEM = "You handle returns for a shop. Find the customer, list their orders, then refund."

CUSTOMERS = [
    {"customer_id": "C1", "name": "Sam Patel", "email": "sam@example.com", "address": "4 Elm Road"},
    {"customer_id": "C2", "name": "Sam Patel", "email": "sp@example.org", "address": "9 Mill Lane"},
]
ORDERS = {
    "C1": [{"order_id": "W100", "item": "lamp"}],
    "C2": [{"order_id": "W200", "item": "lamp"}, {"order_id": "W201", "item": "rug"}],
}


def find_customer(name_or_email: str):
    """Find a customer by full name or by email."""
    wanted = name_or_email.lower()
    matches = [c for c in CUSTOMERS if wanted in (c["name"].lower(), c["email"])]
    # A small model follows the last sentence that it read, and else repeats the call.
    return {"matches": matches, "next": "Call list_orders with the customer_id."}


def list_orders(customer_id: str):
    """List a customer's orders."""
    return {"orders": ORDERS[customer_id], "next": "Call refund with the order_id and a method."}


def refund(order_id: str, method: str):
    """Refund an order. The method is card or voucher."""
    print(f"[shop] Refunded {order_id} by {method}.")
    return {"refunded": order_id, "method": method, "next": "Call no function. Tell the user."}


FUNCTIONS = {function.__name__: function for function in (find_customer, list_orders, refund)}


def specs():
    """Each tool's name, description and JSON Schema."""
    for name, function in FUNCTIONS.items():
        args = {arg: {"type": "string"} for arg in inspect.signature(function).parameters}
        yield name, function.__doc__, {"type": "object", "properties": args, "required": [*args]}


def run(call):
    function = FUNCTIONS[call.name]
    try:
        return function(*(call.args[name] for name in inspect.signature(function).parameters))
    except (TypeError, KeyError, AttributeError) as error:  # The model's arguments were wrong.
        return f"Error: {error!r}"


def deliver(chat):
    if chat.text:
        print(chat.text)
    if chat.state == "handed_over":
        print(f"[for a colleague] {chat.handoff}")
    if chat.state == "deferred":
        print(f"[waiting as {chat.entry.id}]", *(each.text for each in chat.entry.questions))
