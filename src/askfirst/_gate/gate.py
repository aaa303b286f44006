"""The gate: it sits between an agent and its tools, and decides each call and each reply."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

from askfirst._errors import InputError
from askfirst._gate import agent_output, handoff, observing, review, state
from askfirst._gate.decision import Decision, Question
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.briefs import Brief, brief
from askfirst._gate.readings.rules import needs_reading
from askfirst._gate.readings.stored import Reading
from askfirst._gate.readings.updates import store
from askfirst._gate.user_input import take_in
from askfirst._messages import Call, as_text, leaves, plain_data
from askfirst._policy import Policy


class Gate:
    """One conversation's gate. `context` holds what is already known about the user.

    With `enforce=False` it only watches: it opens no question of its own, never escalates, and
    rewrites and redacts nothing.
    """

    def __init__(
        self,
        policy: Policy | None = None,
        *,
        context: Mapping[str, Any] | None = None,
        enforce: bool = True,
    ) -> None:
        known = plain_data(dict(context or {}))
        self._ledger = Ledger(policy or Policy(), state.GateState(enforce=enforce, context=known))

    def save(self) -> str:
        """The whole state as versioned JSON. It holds private fields and the user's words."""
        return state.dump(self._ledger.state)

    @classmethod
    def restore(cls, policy: Policy | None, saved: str | bytes | Mapping[str, Any]) -> Self:
        """The gate that `save` gave, in this process or in another."""
        gate = cls.__new__(cls)
        gate._ledger = Ledger(policy or Policy(), state.load(saved))
        return gate

    def hear(self, text: str) -> None:
        """Take in anything that the user says. It is the reply to any open questions."""
        known = self._ledger.state
        take_in(self._ledger, [(_reply_text(text), known.watched + known.open)])

    def answer(self, replies: str | Mapping[str, object]) -> None:
        """Take in the replies to the open questions, by each one's `fact`, and close them all."""
        if not isinstance(replies, Mapping):
            self.hear(replies)
            return
        ledger = self._ledger
        waiting = ledger.state.watched + ledger.state.open
        facts = [each.fact for each in ledger.every_argument]
        facts += [name for book in ledger.books.values() for name in book.identifiers]
        asked = {fact: [Question(fact=fact, text="")] for fact in facts}
        asked |= {question.fact: [question] for question in waiting}
        for fact in replies.keys() - asked.keys():
            listed = ", ".join(question.fact for question in waiting) or "none"
            raise InputError(f"No question is about {fact!r}. The open facts are: {listed}.")
        take_in(ledger, [(_reply_text(text), asked[fact]) for fact, text in replies.items()])

    def review(self, calls: Iterable[Call]) -> list[Decision]:
        """Decide all of one model turn's calls, before any of them runs."""
        return review.review(self._ledger, list(calls))

    def observe(self, call: Call, result: object, *, error: bool = False) -> Any:
        """Take in the result of a call that ran, and return what the model may see of it."""
        return observing.observe(self._ledger, call, result, error=error)

    def say(self, text: str, *, final: bool = True) -> Decision:
        """Decide text for the user. Pass `final=False` for text that stands beside tool calls."""
        return agent_output.say(self._ledger, text, final=final)

    def hand_back(self) -> None:
        """Let the agent go on after an escalation or a hand-off."""
        handoff.hand_back(self._ledger)


def briefs_for(gate: Gate, calls: Iterable[Call]) -> list[Brief]:
    """What a reader must read before these calls are reviewed: one brief for each tool, at most."""
    ledger, briefs = gate._ledger, dict[str, Brief]()
    ledger.state.reader.tried = True
    turn = [] if ledger.state.escalation else list(calls)
    for place, call in enumerate(turn):
        with suppress(Exception):  # Its review meets the same fault, or finds no reading.
            amended = review.amend(ledger, call)[0]
            if call.name not in briefs and needs_reading(ledger, amended, turn[:place]):
                briefs[call.name] = brief(ledger, call.name)
    return list(briefs.values())


def store_reading(gate: Gate, brief: Brief, reading: Reading) -> None:
    store(gate._ledger, brief, reading)


def _reply_text(reply: object) -> str:
    return " and ".join(map(as_text, leaves(reply)))
