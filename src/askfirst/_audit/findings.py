"""A mistake in a log, in words for the engineer who reads it."""

from dataclasses import dataclass, field
from typing import Literal

from askfirst._gate import Decision

_HAPPENED = {
    "unresolved_target": "{tool} ran on a record that was not identified",
    "leaked_candidate": "The agent gave away a private detail of a record that may be another's",
    "unmet_precondition": "{tool} went ahead without passing a check that it needs",
    "handoff_requested": "The user asked for a person, and the agent went on",
    "contradicts_user": "{tool} ran with a value for {fact} that differs from the user's",
    "awaiting_answer": "{tool} ran before the user had answered the agent's question",
    "leading_question": "The agent guessed which {fact} was meant, and asked only for a yes",
    "cannot_assume": "{tool} ran with a guess at {fact}, which may not be assumed",
    "unstated_choice": "{tool} ran with a guess at {fact}",
    "no_path_left": "The agent went on with nothing left to identify the record by",
    "unread_candidates": "The agent settled on a record before it had read the others",
    "needs_lookup": "{tool} ran before what the user gave was looked up",
    "look_first": "{tool} ran with a guess at {fact}, which a tool provides",
    "repeated_lookup": "{tool} was repeated with nothing new to search by",
    "round_cap": "The agent asked again with its rounds of questions used up",
    "bad_question": "{tool} was called with questions that cannot be put to the user",
    "gate_error": "{tool} could not be checked",
}
RULES = tuple(_HAPPENED)
"""Those that give findings, the worst first."""
_ESCALATE = ("handoff_requested", "cannot_assume", "no_path_left")
_SAID_IN_FULL = ("handoff_requested", "awaiting_answer", "leading_question")
_HARMS_AT_ONCE = ("leaked_candidate", "handoff_requested")


@dataclass(slots=True)
class Finding:
    """Its fields, but for `place`, are the keys of `audit --json`."""

    rule: str
    index: int
    message: str
    evidence: str
    gate: Literal["ask", "deny", "escalate"]
    """What an enforcing gate would have done."""
    questions: list[str]
    tool: str | None
    write: bool
    fact: str | None
    place: int
    """In the transcript's entries."""
    from_draft: bool = False
    subagent: bool = False
    also_at: list[int] = field(default_factory=list)
    """Where else the same mistake shows."""
    asked_at: int | None = None
    """Where the agent asked about it, once it had acted."""

    def asked_late(self, index: int) -> None:
        if self.asked_at is None:
            self.asked_at = index
            self.message += " The agent asked about it only afterwards."

    def led_to(self, call: "Finding") -> None:
        """Take in a call that rests on the user's yes to this guess."""
        if call.write and not self.write:
            self.write, self.tool = True, call.tool
            self.message += f" {call.tool} then ran on that yes."
        if call.index not in (self.index, *self.also_at[-1:]):
            self.also_at.append(call.index)

    @property
    def rank(self) -> tuple[bool, bool, int, bool]:
        harmless = not self.write and self.rule not in _HARMS_AT_ONCE
        return harmless, self.from_draft, RULES.index(self.rule), self.asked_at is None


def finding_of(
    decision: Decision, index: int, place: int, tool: str | None, *, write: bool
) -> Finding:
    rule = str(decision.rule)
    happened = _HAPPENED[rule].format(tool=tool or "The answer", fact=decision.fact)
    because = "" if rule in _SAID_IN_FULL else f": {decision.evidence.rstrip('.')}"
    asks = decision.kind == "ask"
    return Finding(
        rule,
        index,
        f"{happened}{because}.",
        decision.evidence,
        "escalate" if rule in _ESCALATE else "ask" if asks else "deny",
        [each.text for each in decision.questions] if asks else [],
        tool,
        write,
        decision.fact,
        place,
    )
