"""Writing an agent's logs, and auditing them as a user would. Every conversation is made up."""

import json
from pathlib import Path

POLICY = str(Path(__file__).parent / "gate" / "scenarios" / "policies" / "support.yaml")
REQUEST = "Sam Patel here. The lamp has to go back."
SAMS = [
    {"customer_id": "C-1", "name": "Sam Patel", "email": "sam@example.com"},
    {"customer_id": "C-2", "name": "Sam Patel", "email": "spatel@example.org"},
]
FOUND = {"match_count": 2, "matches": SAMS}
ONE_SAM = {"match_count": 1, "matches": SAMS[:1]}
LAMPS = {
    "orders": [
        {"order_id": "A-11", "item": "lamp", "colour": "blue"},
        {"order_id": "A-12", "item": "lamp", "colour": "white"},
    ]
}


def user(text):
    return [{"role": "user", "content": text}]


def agent(text):
    return [{"role": "assistant", "content": text}]


def turn(*calls, text=None):
    """Each call is a name, arguments and a result. They share an id, as in some real logs."""
    uses = [
        {"id": "c", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        for name, args, _ in calls
    ]
    results = [
        {"role": "tool", "tool_call_id": "c", "content": r if isinstance(r, str) else json.dumps(r)}
        for *_, r in calls
    ]
    return [{"role": "assistant", "content": text, "tool_calls": uses}, *results]


def ran(tool, result, /, **args):
    return turn((tool, args, result))


def refund(customer="C-1", order="A-11"):
    return ran("process_refund", "Refunded.", customer_id=customer, order_id=order)


def checked(customer="C-1", order="A-11"):
    return ran("check_access", {"allowed": True}, customer_id=customer, order_id=order)


NAMESAKES = user(REQUEST) + ran("get_customer", FOUND, name="Sam Patel")
TWO_LAMPS = (
    user(REQUEST)
    + ran("get_customer", ONE_SAM, name="Sam Patel")
    + ran("list_orders", LAMPS, customer_id="C-1")
)
CARELESS = NAMESAKES + refund() + agent("Your refund is on its way.")


def line(messages=CARELESS, id="t1", **keys):
    return json.dumps({"id": id, "messages": messages, **keys}) + "\n"


def audit(project, text, *flags, name="log.jsonl", policy=POLICY):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return project.cli("audit", name, *(["--policy", policy] if policy else []), *flags)


def findings(project, messages, policy=POLICY, **keys):
    [only] = audit(project, line(messages, **keys), "--json", policy=policy).json["transcripts"]
    return only["findings"]


def where(found):
    return [(each["rule"], each["index"]) for each in found]
