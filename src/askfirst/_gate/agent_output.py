"""Deciding text that the model wants to send to the user."""

from dataclasses import replace

from askfirst._gate import (
    assumptions,
    handoff,
    model_questions,
    preconditions,
    prompts,
    rounds,
    rules,
)
from askfirst._gate.decision import Decision, fail_closed
from askfirst._gate.entities import asking, privacy
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.briefs import note_told
from askfirst._language import move_of, questions_in, requests_for_yes, turn_kind


def say(ledger: Ledger, text: str, *, final: bool) -> Decision:
    decision = fail_closed(lambda: _judge(ledger, text, final=final))
    if decision.kind == "deny":
        decision = handoff.count_denial(ledger, decision, "text", set())
    return handoff.hand_over(ledger, decision) if decision.kind == "escalate" else decision


def _judge(ledger: Ledger, text: str, *, final: bool) -> Decision:
    state = ledger.state
    stopped = rules.handoff_requested(ledger, text) if final and not state.handed_over else None
    if stopped and state.enforce:
        return stopped
    kind = turn_kind(text)
    if kind == "question":
        decision = _question(ledger, text)
    elif kind == "confirmation":
        decision = _confirmation(ledger, text)
    else:
        decision = _statement(ledger, text, final=final, refuses=kind == "refusal")
    if _is_sent(ledger, decision):
        asking.note_named(ledger, text)
        note_told(ledger, text)
        prompts.note_said(ledger, text)
    return stopped or decision


def _is_sent(ledger: Ledger, decision: Decision) -> bool:
    """What a watching gate would have stopped reaches the user all the same, and has its effect."""
    return decision.kind == "allow" or not ledger.state.enforce


def _question(ledger: Ledger, text: str) -> Decision:
    decision, question = model_questions.in_prose(ledger, text, questions_in(text))
    if decision.rule == "round_cap":
        assumptions.note_questions(ledger.state.request, (q.text for q in decision.questions))
    opened = [rounds.open_prose(ledger.state, question)] if _is_sent(ledger, decision) else []
    return replace(decision, questions=opened if decision.kind == "allow" else [])


def _confirmation(ledger: Ledger, text: str) -> Decision:
    return (
        privacy.leaked_candidate(ledger, text)
        or asking.leading_question(ledger, requests_for_yes(text), text)
        or Decision(kind="allow", text=text, evidence="it asks for a go-ahead")
    )


def _statement(ledger: Ledger, text: str, *, final: bool, refuses: bool) -> Decision:
    state = ledger.state
    concludes = final and not (refuses or state.escalation or state.handed_over)
    whole = text
    if final and state.enforce:
        whole = assumptions.with_assumptions(ledger.voice, state.request, text)
    decision = (
        (preconditions.unmet_before_answer(ledger) if concludes else None)
        or privacy.leaked_candidate(ledger, whole)
        or Decision(kind="allow", text=whole, evidence="it asks nothing, and shows no candidate")
    )
    if _is_sent(ledger, decision):
        state.request.answered |= final
        state.request.offered = final and move_of(text) == "offer"
    return decision
