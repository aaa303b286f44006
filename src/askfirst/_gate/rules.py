"""The rules for a call. Each reads the ledger, changes nothing, and gives a decision or nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from askfirst._gate import consent, model_questions, preconditions
from askfirst._gate.decision import Decision, deny, escalate
from askfirst._gate.entities import privacy
from askfirst._gate.entities import rules as records
from askfirst._gate.ledger import Ledger, UngroundedArgument
from askfirst._gate.questions import MOST_QUESTIONS, either, question_for
from askfirst._messages import Call
from askfirst._policy import effect_of

Rule = Callable[[Ledger, Call], Decision | None]


def handoff_requested(ledger: Ledger, _: object) -> Decision | None:
    if not ledger.state.wants_person:
        return None
    reason = "The user has asked for a person."
    return escalate("handoff_requested", reason, evidence="a message of the user's asks for one")


def awaiting_answer(ledger: Ledger, call: Call) -> Decision | None:
    if effect_of(ledger.policy, call.name) != "write":
        return None
    return hold(ledger, call) if ledger.state.open or consent.is_awaited(ledger, call) else None


def hold(ledger: Ledger, call: Call) -> Decision:
    facts = ", ".join(question.fact for question in ledger.state.open)
    return deny(
        "awaiting_answer",
        f"{call.name} did not run, because a question to the user is open. "
        f"Once it is answered, call {call.name} again.",
        evidence=f"no reply yet to: {facts or 'a request for a go-ahead'}",
    )


def unresolved_target(ledger: Ledger, call: Call) -> Decision | None:
    """The call's missing choices join the round, so that the user is interrupted once."""
    decision = records.unresolved_target(ledger, call)
    if not decision or decision.kind != "ask" or look_first(ledger, call):
        return decision
    choices = None if contradicts_user(ledger, call) else unstated_choice(ledger, call)
    questions = decision.questions + (choices.questions if choices else [])
    return replace(decision, questions=questions[:MOST_QUESTIONS])


def look_first(ledger: Ledger, call: Call) -> Decision | None:
    missing = [gap.argument.fact for gap in ledger.gaps(call) if not gap.instead]
    for fact in missing:
        for tool, rules in ledger.policy.tools.items():
            if fact in rules.provides and tool != call.name and tool not in ledger.state.tried:
                return deny(
                    "look_first",
                    f"{call.name} did not run, because {fact} is not known yet. "
                    f"Call {tool} now, to find the {fact}.",
                    fact,
                    f"{tool} provides it, and has not been called",
                )
    return None


def contradicts_user(ledger: Ledger, call: Call) -> Decision | None:
    gaps = ledger.gaps(call)
    if wrong := {gap.argument.path: either(gap.instead) for gap in gaps if gap.instead}:
        first = next(gap for gap in gaps if gap.instead)
        cure = " and ".join(f"{path} set to {value}" for path, value in wrong.items())
        return deny(
            "contradicts_user",
            f"{call.name} did not run, because it differs from what the user wants. "
            f"Call {call.name} again with {cure}.",
            first.argument.fact,
            f"another value has ground: {ledger.ground_of(first.argument)}",
        )
    for gap in gaps:
        if gap.refused and gap.argument.rule.assume and not _worth_asking(ledger, gap):
            return deny(
                "contradicts_user",
                f"{call.name} did not run, because the user's words rule out {gap.value}. "
                f"Call {call.name} again with the {gap.argument.fact} that the user wants.",
                gap.argument.fact,
                "the user has ruled this value out",
            )
    return None


def doubled(call: Call) -> Decision:
    return deny(
        "contradicts_user",
        f"This {call.name} did not run, because the user chose otherwise, and another call of "
        "this turn has their choice. Do not repeat it.",
        evidence="with the user's pick written in, it would repeat another write of its turn",
    )


def _worth_asking(ledger: Ledger, gap: UngroundedArgument) -> bool:
    return ledger.may_ask and gap.argument.fact not in ledger.state.request.left_to_agent


def unstated_choice(ledger: Ledger, call: Call) -> Decision | None:
    reads = effect_of(ledger.policy, call.name) == "read"
    missing = {
        gap.argument.fact: gap.argument
        for gap in ledger.gaps(call)
        # A read can be done again, so an ending that the model added is listed and not asked about.
        if _worth_asking(ledger, gap) and not (reads and gap.completed and gap.argument.rule.assume)
    }
    if not missing:
        return None
    return Decision(
        kind="ask",
        rule="unstated_choice",
        message=f"{call.name} did not run, because the user has not given the "
        f"{' and the '.join(missing)}. {model_questions.WAIT}",
        questions=[question_for(ledger.voice, each) for each in missing.values()][:MOST_QUESTIONS],
        fact=next(iter(missing)),
        evidence=f"neither the user, the context nor a tool has given: {', '.join(missing)}",
    )


def cannot_assume(ledger: Ledger, call: Call) -> Decision | None:
    for gap in ledger.gaps(call):
        if not gap.argument.rule.assume:
            return escalate(
                "cannot_assume",
                f"{call.name} needs the {gap.argument.fact}, which the user has not given and "
                "which may not be assumed.",
                gap.argument.fact,
                f"it has `assume: false`, and {_why_not_asked(ledger, gap.argument.fact)}",
            )
    return None


def assumed(ledger: Ledger, call: Call) -> Decision | None:
    gaps = ledger.gaps(call)
    if facts := dict.fromkeys(gap.argument.fact for gap in gaps):
        # The user will read each assumed value.
        if leak := privacy.leaked_candidate(ledger, "\n".join(str(gap.value) for gap in gaps)):
            return leak
        message = f"The {' and the '.join(facts)} is an assumption. Say so in your answer."
        fact = next(iter(facts))
        evidence = f"it has no ground, and {_why_not_asked(ledger, fact)}"
        if gaps[0].completed:
            evidence = "the user said its first part, and the model added the rest"
        return Decision(
            kind="allow", rule="assumed", message=message, call=call, fact=fact, evidence=evidence
        )
    return None


def _why_not_asked(ledger: Ledger, fact: str) -> str:
    left = fact in ledger.state.request.left_to_agent
    return "the user left it to the agent" if left else "the rounds of questions are used up"


def grounded(ledger: Ledger, call: Call) -> Decision:
    grounds = [f"{each.fact}: {each.evidence}" for each in records.targets(ledger, call)]
    grounds += [f"{a.fact}: {ledger.ground_of(a)}" for a in ledger.arguments.get(call.name, ())]
    evidence = "; ".join(dict.fromkeys(grounds)) or "the policy governs none of its arguments"
    return Decision(kind="allow", call=call, evidence=evidence)


def decide(ledger: Ledger, call: Call, running: Sequence[Call]) -> Decision:
    """The first rule that fires decides. `running` are the turn's calls that come before."""
    standing = consent.standing_of(ledger, call)
    in_order: tuple[Rule, ...] = (
        handoff_requested,
        awaiting_answer,
        partial(consent.repeated_write, standing=standing),
        partial(consent.not_requested, standing=standing),
        records.repeated_lookup,
        records.known_identity,
        records.needs_lookup,
        records.unread_candidates,
        unresolved_target,
        partial(preconditions.unmet_before_call, running=running),
        look_first,
        contradicts_user,
        partial(consent.unconfirmed_write, standing=standing, with_gaps=False),
        unstated_choice,
        cannot_assume,
        partial(consent.unconfirmed_write, standing=standing),
        assumed,
        model_questions.ask_tool,
    )
    fired = filter(None, (rule(ledger, call) for rule in in_order))
    return next(fired, None) or grounded(ledger, call)
