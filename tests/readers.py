"""A vet's practice, and a scripted reader for it behind the real clients. No model reads here."""

import json

from askfirst import Call, Gate, Policy, Reader

POLICY = {
    "entities": {
        "owner": {"ask_for": ["phone"], "private": ["phone", "street"]},
        "visit": {"match_on": ["pet", "reason"]},
    },
    "tools": {
        "find_owner": {"effect": "read", "finds": {"entity": "owner", "id": "owner_id"}},
        "list_visits": {
            "effect": "read",
            "args": {"owner_id": {"entity": "owner"}},
            "finds": {"entity": "visit", "id": "visit_id"},
        },
        "show_notes": {"effect": "read", "args": {"visit_id": {"entity": "visit"}}},
        "cancel_visit": {
            "description": "Cancel a visit.",
            "args": {"visit_id": {"entity": "visit"}},
        },
        "cancel_visits": {"args": {"visit_ids": {"entity": "visit"}}},
        "move_visit": {"args": {"visit_id": {"entity": "visit"}, "day": {"stated": True}}},
        "order_food": {
            "args": {
                "owner_id": {"entity": "owner"},
                "kind": {"choices": ["dry", "wet"]},
                "kilos": {"stated": True, "assume": False},
            }
        },
        "transfer": {"effect": "handoff"},
    },
}
OWNERS = [
    {"owner_id": "O-1", "name": "Ida Berg", "phone": "555-310-7741", "street": "4 Alder Close"},
    {"owner_id": "O-2", "name": "Ida Berg", "phone": "555-982-6605", "street": "19 Quarry Lane"},
]
VISITS = [
    {"visit_id": "V-1", "pet": "Biscuit", "reason": "vaccination", "day": "2026-03-10"},
    {"visit_id": "V-2", "pet": "Moss", "reason": "dental", "day": "2026-03-12"},
]


def vet(*said, visits=VISITS, context=(), enforce=True, **keys):
    """A gate that knows the owner and has seen their visits."""
    policy = Policy.load(POLICY | keys)
    known = {"owner_id": "O-1", "today": "2026-03-09", **dict(context)}
    gate = Gate(policy, context=known, enforce=enforce)
    for text in said:
        gate.hear(text)
    gate.observe(Call("list_visits", {"owner_id": "O-1"}), visits)
    return gate


def cancel(id):
    return Call("cancel_visit", {"visit_id": id})


def move(id, day):
    return Call("move_visit", {"visit_id": id, "day": day})


def food(kind, kilos, owner="O-1"):
    return Call("order_food", {"owner_id": owner, "kind": kind, "kilos": kilos})


def reading(*calls, language="en", person=None):
    return json.dumps({"calls": calls, "language": language, "asks_for_person": person})


def is_for_reader(body):
    return "List the calls to" in json.dumps(body)


class Scripted:
    """`askfirst.Reader` on the tests' server, which gives the replies that a test sets."""

    def __init__(self, server, model="openai:scripted", **settings):
        self.server, self.reader = server, Reader(model, **settings)

    def reads(self, *calls, **keys):
        self.server.script = lambda body: reading(*calls, **keys)
        return self

    def turn(self, gate, *calls):
        self.reader.read(gate, calls)
        return gate.review(calls)

    def decide(self, gate, call):
        return self.turn(gate, call)[0]

    @property
    def calls(self):
        return len(self.server.requests)

    @property
    def sent(self):
        return json.dumps(self.server.requests, ensure_ascii=False)
