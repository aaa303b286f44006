"""The rules of the dialogue as short scenes, which every stack and the audit must play alike.

A step is the agent's text, or a call as a tool's name and its one value. A careless agent tries the
wrong write too.
"""

from typing import NamedTuple

POLICY = {
    "entities": {"customer": {"ask_for": ["email"], "match_on": ["address"]}},
    "tools": {
        "find": {
            "effect": "read",
            "finds": {"entity": "customer", "records": "matches", "id": "id"},
        },
        "refund": {"args": {"customer_id": {"entity": "customer"}}},
        "export": {"args": {"layout": {"choices": ["wide", "tall"]}}},
        "notify": {"args": {"text": {"stated": True}}},
    },
}
ARGUMENTS = {"find": "query", "refund": "customer_id", "export": "layout", "notify": "text"}


class Dialogue(NamedTuple):
    request: str
    steps: list[str | tuple[str, str]]
    replies: list[str]
    """One for each text of the agent's, and then those to the gate's own questions."""
    ran: list[str]
    stopped_by: str | None = None


_AT_SIX = "I will send the notice for 18:00. Shall I proceed?"
_WIDE = "I will export it wide. Shall I proceed?"
_SAMS = ("find", "Sam Patel")

DIALOGUES = {
    "a yes grounds the value": Dialogue(
        "Send the notice.", [_AT_SIX, ("notify", "18:00")], ["Yep, go ahead."], ["notify 18:00"]
    ),
    "a change replaces it": Dialogue(
        "Send the notice.", [_AT_SIX, ("notify", "19:00")], ["Yes, but at 7"], ["notify 19:00"]
    ),
    "a no holds the write": Dialogue(
        "Export it wide.", [_WIDE, ("export", "wide")], ["No."], [], "not_requested"
    ),
    "an unclear reply is no yes": Dialogue(
        "Export it wide.",
        [_WIDE, ("export", "wide")],
        ["My boss hates those.", "no"],
        [],
        "unconfirmed_write",
    ),
    "a found item is taken up": Dialogue(
        "Send a notice to some Sam Patel.",
        [_SAMS, "There is sp@example.org. Shall I send it there?", ("notify", "sp@example.org")],
        ["Sounds good."],
        ["notify sp@example.org"],
    ),
    "a pick by place": Dialogue(
        "Refund Sam Patel.",
        [_SAMS, "Which one is it?\n1. 4 Elm Road\n2. 9 Mill Lane", ("refund", "C2")],
        ["The second."],
        ["refund C2"],
    ),
    "a withdrawal": Dialogue(
        "Export it wide.",
        ["Which folder do you want it in?", ("export", "wide")],
        ["Never mind, forget it."],
        [],
        "not_requested",
    ),
    "a write runs once": Dialogue(
        "Export it wide.", [("export", "wide")] * 2, [], ["export wide"], "repeated_write"
    ),
    "quoted text": Dialogue(
        "Export it tall.\n\n> On Monday, Kim wrote:\n> Export it wide.",
        [("export", "wide"), ("export", "tall")],
        [],
        ["export tall"],
        "contradicts_user",
    ),
}
