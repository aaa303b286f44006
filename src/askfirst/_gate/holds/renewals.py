"""Asking anew for a write that is held, or that has run."""

from dataclasses import replace

from askfirst._gate.holds.step import Standing, Step
from askfirst._language import (
    Act,
    ParsedMessage,
    asks_to_redo,
    details_in,
    says_again,
    says_other,
    stem,
    stems_in,
)


def after_asking(step: Step, hold: Standing, start: int) -> Standing:
    """The rest of the message may ask for the write anew."""
    now, write = step.now, step.write
    meant = now.meant(start)
    if write.record_in(meant) == "other":
        return hold
    is_reply = hold.proposal is now
    requests = [e for e in now.requests(start) if e.kind == "request" or write.is_action_of(e)]
    if is_reply and (now.new_details or now.acts.pauses) and hold.is_specific:
        return hold  # It asks for a change, which this call does not hold.
    own = [each for each in requests if not _is_beside(step, each)]
    if requests and not is_reply:
        hold = replace(hold, is_passed=not own and hold.is_specific)
    if hold.status == "done":
        return _after_done(step, hold, requests, own, meant)
    asks = any(write.is_action_of(e) or stem(e.verb) in hold.verbs for e in own)
    is_about_other = now.proposes and now.prompt.move != "read_back"
    is_about_other |= hold.is_passed and hold.status == "refused"
    if asks or (not start and not is_about_other and now.acts.says_go_ahead):
        return Standing("agreed")
    if start and write.carries_change(now, step.earlier, start):
        return Standing("agreed")  # "I changed my mind. The 13th."
    has_own_wish = (
        any(e.objects and not e.is_guess for e in requests) or write.side_of(meant) == "own"
    )
    if not has_own_wish or (is_reply and not requests):
        return replace(hold, status="unclear") if has_own_wish and now.narrows else hold
    if not is_reply and (not hold.is_specific or write.carries_change(now, step.earlier)):
        return Standing()
    if (is_reply and hold.is_specific) or step.turns_to_rival():
        return hold
    return replace(hold, status="unclear", is_open=True)


def _after_done(
    step: Step, done: Standing, requests: list[Act], own: list[Act], meant: ParsedMessage
) -> Standing:
    """`own` are those of the `requests` that are for nothing else."""
    write = step.write
    if not says_other(meant) or write.record_in(meant) or write.values_in(meant):
        redoes = says_again(meant) and any(_may_redo(step, each) for each in own)
        if redoes or any(map(write.is_action_of, own)):
            return Standing()
        differs = any(e.kind != "name" and not e.is_in(write.values) for e in details_in(meant))
        if any(map(write.is_action_of, requests)) and not differs:
            return Standing("unclear", "the same call has run, and this may be another request")
    return replace(done, is_open=done.is_open or bool(requests))


def after_unread_words(step: Step, hold: Standing) -> Standing:
    """ "Storniere das nicht" looks like a request, so new words only earn a new question."""
    now, side = step.now, step.write.side_of(step.now.meant())
    if hold.proposal is now or now.acts.refuses or not now.speech.tokens or side == "other":
        return hold
    is_asked_for = side == "own" and not hold.is_specific
    return Standing() if is_asked_for else replace(hold, status="unclear", proposal=None)


def _is_beside(step: Step, request: Act) -> bool:
    """ "Pay Globex 200" does not ask anew for the payment to Acme."""
    known = {word for each in step.earlier for word in stems_in(each.speech)}
    text = step.now.speech.only(request.span)
    return step.write.is_beside(text, [] if text.names("it") else request.things, known)


def _may_redo(step: Step, request: Act) -> bool:
    """ "Say that again" asks for no second payment."""
    is_named = step.write.side_of(step.now.speech.only(request.span)) == "own"
    return is_named or asks_to_redo(request) or stem(request.verb) in step.verbs()
