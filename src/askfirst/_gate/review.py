"""Deciding one model turn's calls together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from askfirst._gate import assumptions, consent, handoff, rounds, rules
from askfirst._gate.arguments import key_of
from askfirst._gate.decision import Decision, escalate, fail_closed
from askfirst._gate.entities import asking, identifiers
from askfirst._gate.ledger import Ledger
from askfirst._gate.model_questions import whole_text
from askfirst._gate.readings.rules import assumed_gaps, decide
from askfirst._gate.readings.updates import note_decision
from askfirst._messages import Call
from askfirst._policy import effect_of

_REWORDED = ("bad_question", "leading_question", "leaked_candidate")


def review(ledger: Ledger, calls: Sequence[Call]) -> list[Decision]:
    judged = [_judge(ledger, call, calls[:place]) for place, call in enumerate(calls)]
    counted: set[str] = set()
    # Questions open first, so that they hold the turn's writes wherever those stand.
    for place in sorted(range(len(calls)), key=lambda p: _rank(ledger, calls[p], judged[p])):
        call = calls[place]
        is_stale = ledger.state.open and judged[place].kind != "ask"
        decision = _judge(ledger, call, calls[:place]) if is_stale else judged[place]
        judged[place] = _commit(ledger, decision, call, counted)
    if any(each.kind == "ask" or each.rule in _REWORDED for each in judged):
        # A question that opened nothing, since it must be reworded or is only watched, holds too.
        for place, call in enumerate(calls):
            if judged[place].call and effect_of(ledger.policy, call.name) == "write":
                judged[place] = _commit(ledger, rules.hold(ledger, call), call, counted)
    for place in _doubled(ledger, calls, judged):
        judged[place] = _commit(ledger, rules.doubled(calls[place]), calls[place], counted)
    for place in consent.twice_in_turn(ledger, judged):
        judged[place] = _commit(ledger, consent.twice(calls[place]), calls[place], counted)
    decisions = [_release(ledger, call, each) for call, each in zip(calls, judged, strict=True)]
    if not ledger.state.enforce:
        # A watching gate's questions are never put, and a logged one's reply is not waited for.
        ledger.state.watched, ledger.state.open = ledger.state.watched + ledger.state.open, []
    return decisions


def amend(ledger: Ledger, call: Call) -> tuple[Call, dict[str, Any]]:
    """`call` with the user's picks written in, and those that changed it."""
    args, changed = dict(call.args), {}
    for argument in ledger.arguments.get(call.name, ()) if ledger.state.enforce else ():
        pick = ledger.state.request.picks.get(argument.fact)
        if ledger.chosen(argument) == (pick,) and argument.values(args) != [pick]:
            args, changed[argument.path] = argument.with_value(args, pick), pick
    return (replace(call, args=args), changed) if args != call.args else (call, {})


def _judge(ledger: Ledger, call: Call, running: Sequence[Call]) -> Decision:
    def first_rule() -> Decision:
        if effect_of(ledger.policy, call.name) == "handoff":
            return Decision(kind="allow", call=call, evidence="a hand-off is always allowed")
        return _stopped(ledger) or decide(ledger, amend(ledger, call)[0], running)

    return fail_closed(first_rule)


def _doubled(ledger: Ledger, calls: Sequence[Call], judged: Sequence[Decision]) -> Iterator[int]:
    """The writes that differed from another of their turn until the user's pick was written in."""
    if not ledger.state.request.picks:
        return
    written_as: dict[str, str] = {}
    for place in sorted(range(len(calls)), key=lambda each: judged[each].call is not calls[each]):
        if (call := judged[place].call) and effect_of(ledger.policy, call.name) == "write":
            guess = key_of(calls[place])
            if written_as.setdefault(key_of(call), guess) != guess:
                yield place


def _stopped(ledger: Ledger) -> Decision | None:
    stopped = ledger.state.escalation
    return (
        escalate(stopped.rule, stopped.reason, stopped.fact, stopped.evidence) if stopped else None
    )


def _rank(ledger: Ledger, call: Call, decision: Decision) -> tuple[bool, bool]:
    return decision.kind != "ask", effect_of(ledger.policy, call.name) == "write"


def _commit(ledger: Ledger, decision: Decision, call: Call, counted: set[str]) -> Decision:
    state = ledger.state
    if decision.kind == "ask":
        return _ask(ledger, decision, call, counted)
    if decision.rule == "round_cap":
        assumptions.note_questions(state.request, (each.text for each in decision.questions))
        decision = replace(decision, questions=[])
    if decision.kind == "deny":
        decision = handoff.count_denial(ledger, decision, key_of(call), counted)
    return handoff.hand_over(ledger, decision) if decision.kind == "escalate" else decision


def _ask(ledger: Ledger, decision: Decision, call: Call, counted: set[str]) -> Decision:
    by_model = decision.rule is None
    if not by_model and not ledger.state.enforce:
        return replace(decision, questions=[rounds.plain(each) for each in decision.questions])
    opened = rounds.open_questions(ledger.state, decision.questions, by_model=by_model)
    if not opened:
        return _commit(ledger, rules.hold(ledger, call), call, counted)
    if by_model:
        asking.note_named(ledger, "\n".join(map(whole_text, opened)))
    return replace(decision, questions=opened)


def _release(ledger: Ledger, call: Call, decision: Decision) -> Decision:
    """The last word on a call, once the rest of its turn is known."""
    state, effect = ledger.state, effect_of(ledger.policy, call.name)
    if decision.call and effect == "handoff":
        state.handed_over = True
        return replace(decision, summary=handoff.summary(ledger) if state.enforce else "")
    if stopped := _stopped(ledger):
        return handoff.hand_over(ledger, stopped)
    note_decision(ledger, call, decision)
    if decision.call:
        if decision.rule == "assumed":
            assumptions.note_values(state.request, assumed_gaps(ledger, decision.call))
        if decision.call is not call:
            state.amended[key_of(decision.call)] = amend(ledger, call)[1]
        for target in ledger.targets.get(call.name, ()) if effect == "write" else ():
            identifiers.start_over(ledger.books[str(target.rule.entity)])
    return decision
