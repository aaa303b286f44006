"""One turn of a model's on its way through the gate, whatever the stack. It does no I/O."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from askfirst._gate import PROSE, Decision, Question, Replies, SessionGate, is_only_noted
from askfirst._language import turn_kind
from askfirst._messages import Call, as_data, as_text
from askfirst._policy import effect_of
from askfirst._session.notices import NOTICE, call_again, recount, reply_to
from askfirst._session.telemetry import harmless

GO_AHEAD = "go_ahead"
"""The fact of a model's request for a go-ahead, which costs no round."""
BAD_CALL = "bad_call"
"""In place of a rule, for a call that could never run."""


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

    @property
    def told(self) -> str:
        """Its result as text."""
        return "\n\n".join(filter(None, [self.note, as_text(self.result)]))

    def end(self, result: object, *, error: bool) -> None:
        self.stage, self.result, self.error = "done", result, error


@dataclass(slots=True)
class Turn:
    """It says what comes next: put its `questions`, run its allowed `slots`, and then tell the
    model its `follow_up`, unless it is `final` or has a `handoff`."""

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
    lost: bool = False
    """Whether the model's turn was broken or empty, so that nothing of it stands."""
    by_session: bool = False
    """Whether the session made its call, and no model."""

    def watch(self, gate: SessionGate, text: str, *, final: bool) -> None:
        """In place of `review`, for a gate that does not enforce: all goes on as it came."""
        with harmless("Watching a turn"):
            if final or text.strip():
                gate.say(text, final=final)
            gate.review([slot.call for slot in self.slots])
        for slot in self.slots:
            slot.stage, slot.allowed = "allowed", slot.call
        self.text, self.final = text or None, final

    def review(self, gate: SessionGate, text: str, *, final: bool, wrote: bool) -> None:
        """The whole turn. Call `close` once it is over."""
        acts = any(effect_of(gate.policy, slot.call.name) != "ask" for slot in self.slots)
        if acts and turn_kind(text) not in ("question", "confirmation"):
            self.remark = text
        elif final or text.strip():
            self.review_text(gate, text, final=final, wrote=wrote)
        self.review_calls(gate)
        if self.text and self.questions:  # It leads up to the model's question.
            first, *rest = self.questions
            self.questions = [replace(first, text=f"{self.text.strip()}\n\n{first.text}"), *rest]
            self.text = None

    def close(self, gate: SessionGate) -> None:
        """Let the remark through if its calls went as planned. "It is refunded" needs a refund."""
        if self.remark.strip() and all(s.allowed == s.call and not s.error for s in self.slots):
            self.review_text(gate, self.remark, final=False, wrote=True)

    def review_text(self, gate: SessionGate, text: str, *, final: bool, wrote: bool) -> None:
        """`wrote` says that this request has made a write, after which a yes might repeat it."""
        decision = gate.say(text, final=final)
        if decision.text is None:
            self.follow_up, self.stopped_by = NOTICE + decision.message, decision.rule
            self._note_escalation(decision)
        elif decision.questions:
            self._ask_in_prose(replace(decision.questions[0], text=text))
        elif (
            turn_kind(text) == "confirmation" and not (final and wrote) and not gate.is_exempt(text)
        ):
            self._ask_in_prose(Question(fact=GO_AHEAD, text=text))
        elif final:
            self._end_with(gate, decision.text)
        else:
            self.text = decision.text

    def review_calls(self, gate: SessionGate) -> None:
        slots = [slot for slot in self.slots if slot.stage != "done"]
        decisions = gate.review([slot.call for slot in slots]) if slots else []
        for slot, decision in zip(slots, decisions, strict=True):
            self._take(slot, decision)
        if self.handoff is not None:
            self.questions, self.text = [], None
        for slot in slots:
            if slot.stage in ("held", "asking") and not self.questions:
                slot.end(slot.result, error=True)

    def answer(self, gate: SessionGate, replies: Replies) -> None:
        """Give the round's replies to the gate. Calls that are left are to be reviewed again."""
        asked, self.questions, self.remark = self.questions, [], ""
        _tell(gate, replies)
        picked = all(reply_to(each, replies) in each.options for each in asked)
        for slot in self.slots:
            effect = effect_of(gate.policy, slot.call.name)
            own = [each for each in asked if each.fact in slot.facts]
            if slot.stage == "asking" and effect == "ask":
                slot.end(recount(own, replies), error=False)
            elif slot.stage in ("asking", "held"):
                slot.note = " ".join(filter(None, [slot.note, recount(own, replies)]))
                if self.model_asked or not picked:
                    self._return_to_model(gate, slot)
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

    @property
    def over(self) -> bool:
        return not self.questions and all(slot.stage == "done" for slot in self.slots)

    def _return_to_model(self, gate: SessionGate, slot: Slot) -> None:
        """Only the model can weigh silence or free text, which may even call the write off."""
        [trial] = gate.copy().review([slot.call])
        reads = effect_of(gate.policy, slot.call.name) == "read"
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

    def _end_with(self, gate: SessionGate, text: str) -> None:
        """The gate sees no final answer in "Is that right?", but the user may never reply."""
        self.text, self.final = gate.with_assumptions(text), True

    def _ask_in_prose(self, question: Question) -> None:
        self.questions, self.model_asked = [question], True

    def _follow_prose(self, gate: SessionGate, question: Question, reply: str) -> None:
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


def _tell(gate: SessionGate, replies: Replies) -> None:
    if not isinstance(replies, Mapping):
        gate.answer(replies)
        return
    if others := {fact: reply for fact, reply in replies.items() if fact != GO_AHEAD}:
        gate.answer(others)
    if go_ahead := replies.get(GO_AHEAD, "").strip():  # Silence leaves the hold on writes.
        gate.hear(go_ahead)
