"""A mistake in a log, in words for the engineer who reads it."""

from dataclasses import dataclass, field
from typing import Literal

from askfirst._gate import WORDING, Decision
from askfirst._messages import Call
from askfirst._text import one_line

RULES = tuple(rule for rule, words in WORDING.items() if words.happened)
"""Those that give findings, the worst first."""
OF_A_RECORD = ("unresolved_target", "needs_lookup", "unread_candidates", "no_path_left")
OF_A_VALUE = ("unstated_choice", "contradicts_user", "look_first", "cannot_assume")
_ESCALATE = ("handoff_requested", "cannot_assume", "no_path_left")
_SAID_IN_FULL = ("handoff_requested", "awaiting_answer", "leading_question")
_HARMS_AT_ONCE = ("leaked_candidate", "handoff_requested")


@dataclass(slots=True)
class Finding:
    """Its fields, but for `place` and `call`, are the keys of `audit --json`."""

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
    call: Call | None = None
    reading: str = ""

    def asked_late(self, index: int) -> None:
        if self.asked_at is None:
            self.asked_at = index
            self.message += " The agent asked about it only afterwards."

    def led_to(self, call: "Finding") -> None:
        """Take in a call that rests on the user's yes to this guess."""
        if call.write and not self.write:
            self.write, self.tool, self.call = True, call.tool, call.call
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
    happened = WORDING[rule].happened.format(tool=tool or "The answer", fact=decision.fact)
    because = "" if rule in _SAID_IN_FULL else f": {decision.evidence.rstrip('.')}"
    read = f" The reader read: {one_line(decision.reading, 300)}." if decision.reading else ""
    asks = decision.kind == "ask"
    return Finding(
        rule,
        index,
        f"{happened}{because}.{read}",
        decision.evidence,
        "escalate" if rule in _ESCALATE else "ask" if asks else "deny",
        [each.text for each in decision.questions] if asks else [],
        tool,
        write,
        decision.fact,
        place,
        reading=decision.reading,
    )
