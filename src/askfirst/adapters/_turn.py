"""One turn of a model's on its way through the gate, whatever the stack. It does no I/O."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from askfirst._gate import (
    PROSE,
    Decision,
    Gate,
    Question,
    Replies,
    has_failed,
    is_only_noted,
    summary,
    with_assumptions,
)
from askfirst._language import turn_kind
from askfirst._messages import Call, as_data, as_text, leaves, plain_data
from askfirst._policy import Policy, effect_of, rules_for
from askfirst.adapters._recording import enforces, harmless
from askfirst.adapters._replies import NOTICE, recount, reply_to

GO_AHEAD = "go_ahead"
"""The fact of a model's request for a go-ahead, which costs no round."""
_WITHHELD = "The result could not be checked, so it is withheld. The call did run."
# The gate counts only its own denials, and a loop on a model's turns must end.
_MOST_FAILURES = 6


@dataclass(slots=True)
class Slot:
    """One call, and what the model will be told of it."""

    call: Call
    stage: Literal["new", "asking", "held", "allowed", "running", "done"] = "new"
    allowed: Call | None = None
    """The call to run, with the user's picks written in."""
    facts: list[str] = field(default_factory=list)
    """Those of the questions that it raised."""
    rule: str | None = None
    summary: str = ""
    note: str = ""
    """What the model reads before the result."""
    result: Any = None
    error: bool = False

    @property
    def picked(self) -> Call | None:
        """The call to run, if the user's picks have changed it."""
        return self.allowed if self.allowed != self.call else None

    @property
    def refused(self) -> bool:
        """Whether it has ended without a result that could serve as the run's answer."""
        return self.stage == "done" and (self.allowed is None or self.error)

    def end(self, result: object, *, error: bool) -> None:
        self.stage, self.result, self.error = "done", result, error

    def observe(self, gate: Gate, policy: Policy, result: object, *, error: bool) -> None:
        assert self.allowed
        if not enforces(gate):
            with harmless("Watching a result"):
                if effect_of(policy, self.call.name) == "ask" and not error:
                    gate.hear(" and ".join(map(as_text, leaves(as_data(result)))))
                gate.observe(self.allowed, result, error=error)
            self.end(plain_data(result), error=error)
            return
        try:
            shown = gate.observe(self.allowed, result, error=error)
        except Exception:
            shown = _WITHHELD
        error = error or has_failed(rules_for(policy, self.call.name), result)
        self.end(shown if isinstance(shown, str) else plain_data(shown), error=error)


@dataclass(slots=True)
class Turn:
    slots: list[Slot] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    """The round that must be put to the user before any call runs."""
    model_asked: bool = False
    text: str | None = None
    """What the user may be shown."""
    remark: str = ""
    """Text beside the calls, which the gate has not seen since it may never be shown."""
    final: bool = False
    follow_up: str = ""
    """The user's reply to the turn's text or the gate's notice about it, for the model."""
    handoff: str | None = None
    stopped_by: str | None = None
    """The rule that stopped the turn's text."""

    def watch(self, gate: Gate, text: str, *, final: bool) -> None:
        """In place of `review`, for a gate that does not enforce: all goes on as it came."""
        with harmless("Watching a turn"):
            if final or text.strip():
                gate.say(text, final=final)
            gate.review([slot.call for slot in self.slots])
        for slot in self.slots:
            slot.stage, slot.allowed = "allowed", slot.call
        self.text, self.final = text or None, final

    def review(self, gate: Gate, policy: Policy, text: str, *, final: bool, wrote: bool) -> None:
        """The whole turn. Call `close` once it is over."""
        acts = any(effect_of(policy, slot.call.name) != "ask" for slot in self.slots)
        if acts and turn_kind(text) not in ("question", "confirmation"):
            self.remark = text
        elif final or text.strip():
            self.review_text(gate, text, final=final, wrote=wrote)
        self.review_calls(gate)
        if self.text and self.questions:  # It leads up to the model's question.
            first, *rest = self.questions
            self.questions = [replace(first, text=f"{self.text.strip()}\n\n{first.text}"), *rest]
            self.text = None

    def close(self, gate: Gate) -> None:
        """Let the remark through if its calls went as planned. "It is refunded" needs a refund."""
        if self.remark.strip() and all(s.allowed == s.call and not s.error for s in self.slots):
            self.review_text(gate, self.remark, final=False, wrote=True)

    def review_text(self, gate: Gate, text: str, *, final: bool, wrote: bool) -> None:
        """`wrote` says that this request has made a write, after which a yes might repeat it."""
        decision = gate.say(text, final=final)
        if decision.text is None:
            self.follow_up, self.stopped_by = NOTICE + decision.message, decision.rule
            self._note_escalation(decision)
        elif decision.questions:
            self._ask_in_prose(replace(decision.questions[0], text=text))
        elif turn_kind(text) == "confirmation" and not (final and wrote):
            self._ask_in_prose(Question(fact=GO_AHEAD, text=text))
        elif final:
            self._end_with(gate, decision.text)
        else:
            self.text = decision.text

    def review_calls(self, gate: Gate) -> None:
        slots = [slot for slot in self.slots if slot.stage != "done"]
        decisions = gate.review([slot.call for slot in slots]) if slots else []
        for slot, decision in zip(slots, decisions, strict=True):
            self._take(slot, decision)
        if self.handoff is not None:
            self.questions, self.text = [], None
        for slot in slots:
            if slot.stage in ("held", "asking") and not self.questions:
                slot.end(slot.result, error=True)

    def answer(self, gate: Gate, policy: Policy, replies: Replies) -> None:
        """Give the round's replies to the gate. Calls that are left are to be reviewed again."""
        asked, self.questions, self.remark = self.questions, [], ""
        _tell(gate, replies)
        picked = all(reply_to(each, replies) in each.options for each in asked)
        for slot in self.slots:
            effect = effect_of(policy, slot.call.name)
            own = [each for each in asked if each.fact in slot.facts]
            if slot.stage == "asking" and effect == "ask":
                slot.end(recount(own, replies), error=False)
            elif slot.stage in ("asking", "held"):
                slot.note = " ".join(filter(None, [slot.note, recount(own, replies)]))
                if self.model_asked or not picked:
                    self._return_to_model(gate, policy, slot)
        for question in asked:
            if question.fact in (PROSE, GO_AHEAD):
                self._follow_prose(gate, question, reply_to(question, replies))
        self.model_asked = False

    def cut_short(self) -> None:
        """End the calls that have not run, so that each has a result."""
        self.questions, self.remark = [], ""
        for slot in self.slots:
            if slot.stage == "running":
                slot.end(f"{slot.call.name} was interrupted, and has no result.", error=True)
            elif slot.stage != "done":
                slot.end(call_again(slot.call), error=True)

    def count_failure(self, gate: Gate, failures: int) -> int:
        """The turns in a row whose calls all failed, given those before. Too many hand over."""
        failed = self.slots and all(slot.error for slot in self.slots) and enforces(gate)
        failures = failures + 1 if failed else 0
        if failures >= _MOST_FAILURES and self.handoff is None:
            reason = f"The agent is stuck: its calls failed in {_MOST_FAILURES} turns in a row."
            self.handoff = f"{reason}\n{summary(gate._ledger)}"
        return failures

    @property
    def over(self) -> bool:
        return not self.questions and all(slot.stage == "done" for slot in self.slots)

    def _return_to_model(self, gate: Gate, policy: Policy, slot: Slot) -> None:
        """Only the model can weigh silence or free text, which may even call the write off."""
        [trial] = Gate.restore(policy, gate.save()).review([slot.call])  # A copy counts nothing.
        reads = effect_of(policy, slot.call.name) == "read"
        chosen = slot.rule == "unstated_choice" and trial.kind == "allow" and not trial.rule
        if self.model_asked or not (reads and chosen):
            slot.end(trial.message if trial.kind == "deny" else call_again(slot.call), error=True)

    def _take(self, slot: Slot, decision: Decision) -> None:
        slot.allowed, slot.result = decision.call, decision.message
        slot.rule, slot.summary = decision.rule, _summary(decision)
        if decision.call:
            slot.stage = "allowed"
        elif decision.kind == "ask":
            slot.stage, slot.facts = "asking", [each.fact for each in decision.questions]
            known = {each.fact for each in self.questions}
            self.questions += [each for each in decision.questions if each.fact not in known]
            self.model_asked |= decision.rule is None
        elif decision.kind == "deny" and decision.rule == "awaiting_answer":
            slot.stage, slot.facts = "held", []
        else:
            slot.end(decision.message, error=True)
            self._note_escalation(decision)

    def _note_escalation(self, decision: Decision) -> None:
        if decision.kind == "escalate":
            self.handoff = _summary(decision)

    def _end_with(self, gate: Gate, text: str) -> None:
        """The gate sees no final answer in "Is that right?", but the user may never reply."""
        self.text, self.final = with_assumptions(gate._ledger.state.request, text), True

    def _ask_in_prose(self, question: Question) -> None:
        self.questions, self.model_asked = [question], True

    def _follow_prose(self, gate: Gate, question: Question, reply: str) -> None:
        if reply.strip():
            self.follow_up = reply
        elif question.fact == GO_AHEAD and not self.slots:
            self._end_with(gate, question.text)
        else:
            self.follow_up = f"{NOTICE}The user gave no reply."


def is_redacted(result: object, shown: object) -> bool:
    """Whether `shown` lacks any of `result`. The gate may also just add the user's picks."""
    if isinstance(result, str) and isinstance(shown, str) and shown.endswith(result):
        return False
    return shown != result and not is_only_noted(as_data(result), as_data(shown))


def _summary(decision: Decision) -> str:
    """Why a person is needed, and what they need to know, less what only the model is told."""
    if not decision.summary:
        return ""
    reason = decision.message.partition(decision.summary)[0] or "The agent has handed over.\n"
    return reason + decision.summary


def _tell(gate: Gate, replies: Replies) -> None:
    if not isinstance(replies, Mapping):
        gate.answer(replies)
        return
    if others := {fact: reply for fact, reply in replies.items() if fact != GO_AHEAD}:
        gate.answer(others)
    if go_ahead := replies.get(GO_AHEAD, "").strip():  # Silence leaves the hold on writes.
        gate.hear(go_ahead)


def call_again(call: Call) -> str:
    return f"{call.name} did not run. If the user still wants it, call {call.name} again now."
