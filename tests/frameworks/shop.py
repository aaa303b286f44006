"""The policy, tools and scripted steps that the tests of the frameworks share."""

from model_server import Say
from pydantic import BaseModel

POLICY = {
    "entities": {"customer": {"ask_for": ["email"], "private": ["email", "address"]}},
    "tools": {
        "find": {
            "effect": "read",
            "finds": {"entity": "customer", "records": "matches", "id": "id"},
        },
        "refund": {"args": {"customer_id": {"entity": "customer"}}},
        "export": {"args": {"layout": {"choices": ["wide", "tall"]}}},
        "check": {"effect": "read"},
        "restart": {"after": {"tool": "check"}},
        "transfer": {"effect": "handoff"},
    },
}
CAPPED = {**POLICY, "max_rounds": 0}
CUSTOMERS = [
    {"id": "C1", "name": "Sam Patel", "email": "sam@example.com", "address": "4 Elm Road"},
    {"id": "C2", "name": "Sam Patel", "email": "sp@example.org", "address": "9 Mill Lane"},
]
SAM = "Sam Patel here. I want a refund."


class Receipt(BaseModel):
    note: str


def call(name, text="", **args):
    return Say(text, [(name, args)])


def together(*steps):
    return Say("".join(s.text for s in steps), [each for step in steps for each in step.calls])


def asking(question, *labels):
    options = [{"label": label} for label in labels]
    return call("ask_user", questions=[{"question": question, "options": options}])


FIND, WIDE = call("find", query="Sam Patel"), call("export", layout="wide")
RIGHT_SAM = [call("find", query="sp@example.org"), call("refund", customer_id="C2")]


def until_exported(body):
    """Guesses until a result says that it ran."""
    return "Done." if "Exported" in str(body["messages"]) else WIDE


def tools(ran):
    def find(query: str):
        """Find customers by name or email."""
        return {"matches": [c for c in CUSTOMERS if query in (c["name"], c["email"])]}

    def refund(customer_id: str):
        """Refund a customer."""
        ran.append(f"refund {customer_id}")
        return "Refunded."

    def export(layout: str):
        """Export the table."""
        ran.append(f"export {layout}")
        return f"Exported {layout}."

    def check():
        """Check the service."""
        return "Healthy."

    def restart():
        """Restart the service."""
        ran.append("restart")
        return "Restarted."

    def transfer():
        """Hand over to a person."""
        return "A colleague is coming."

    return [find, refund, export, check, restart, transfer]


def replying(*replies):
    """A user, whose `asked` holds each question."""
    waiting = iter(replies)

    def user(questions):
        user.asked += questions
        return next(waiting)

    user.asked = []
    return user
