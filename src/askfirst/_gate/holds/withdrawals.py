"""Taking a request back, outright or by breaking in on it."""

from askfirst._gate.holds.step import Standing, Step
from askfirst._language import Act, stem, stems_in

_WITHDRAWN = "the user has withdrawn the request"
_MAY_BE_WITHDRAWN = "the user may have withdrawn the request"


def after_withdrawals(step: Step, standing: Standing) -> tuple[Standing, int]:
    """Also where the words begin that may ask for it anew."""
    start = 0
    for act in step.now.withdrawals:
        if hold := _hold_by_withdrawal(step, act):
            standing, start = hold, act.span.stop
    for act in (each for each in step.now.stops if _stops_it_by_name(step, each)):
        standing = step.hold("refused", _WITHDRAWN, is_named=True) or standing
        start = max(start, act.span.stop)
    return standing, start


def _stops_it_by_name(step: Step, act: Act) -> bool:
    """ "Cancel the payment" calls off `pay_bill`, unless some tool does just that."""
    write, verb, noun = step.write, stem(act.verb), stem(act.objects[0])
    if not step.place or noun not in write.words or verb in write.words:
        return False
    is_tool = any({verb, noun} <= each for each in write.rivals.values())
    return not is_tool and write.record_in(step.now.speech.only(act.span)) != "other"


def _hold_by_withdrawal(step: Step, act: Act) -> Standing | None:
    now, write, verb = step.now, step.write, stem(act.verb)
    text = now.speech.only(act.span)
    is_own = bool(verb) and verb in write.words
    is_own |= act.forbids and not act.keeps and write.action_in({*map(stem, act.objects)}) == "own"
    is_all = now.interjects and not now.acts.of("request", "yes")
    is_spoken_of = any(verb in each.topic for each in [*step.earlier, now])
    if act.forbids and verb and not (is_own or is_spoken_of or verb in step.verbs()):
        # "Don't send it" may be another word for this write, unlike "don't worry".
        is_it = text.mentions(f"{act.verb} it") and not (act.objects or act.keeps)
        return step.hold("unclear", _MAY_BE_WITHDRAWN) if is_it and is_all else None
    if not act.forbids and (is_own or write.values_in(text)):
        return None  # "Drop it" asks for `drop_shift`.
    if not act.forbids and any(verb in each for each in write.rivals.values()):
        # "Cancel that" asks for another tool or takes this write back. Neither is a yes.
        is_latest = step.subject() == "own" and not now.said.opens_request
        return step.hold("unclear", _MAY_BE_WITHDRAWN) if is_latest else None
    record = write.record_in(text)
    nouns = {noun for book in write.records for noun in book.cues.own}
    objects = {stem(each) for each in act.objects if each not in nouns} - write.words
    if record == "other":
        return None
    if objects and record != "own":  # "Don't pay today", if that is all that is said.
        return step.hold("unclear", _MAY_BE_WITHDRAWN) if is_own and is_all else None
    before = write.side_of(now.speech.only(range(act.span.start)))
    is_named = is_own or "own" in (record, before)
    is_request = before == "own" and act.may_ask and not step.subject()
    if is_request or (not step.place and not is_named and not act.span.start):
        return None  # There is nothing to withdraw yet.
    return step.hold("refused", _WITHDRAWN, is_named=is_named)


def may_be_second_thought(step: Step) -> bool:
    """It opens as one does, or it follows straight on a request and is not understood."""
    now, write = step.now, step.write
    if now.remark.only_corrects or now.wavers or now.acts.pauses:
        return True
    objects = now.acts.of("no") or (now.says_instead and not now.speech.negated)
    if objects and not now.acts.of("request"):
        return True
    is_unread = write.is_governed and now.is_unread and not write.side_of(now.speech)
    return is_unread and not write.action_in(stems_in(now.speech)) and step.subject() == "own"


def after_pause(step: Step, before: Standing) -> Standing:
    now, write = step.now, step.write
    if write.record_in(now.meant()) or write.values_in(now.meant()) or now.new_details:
        return before
    return step.hold("unclear", "the user broke in, and may have had second thoughts") or before
