"""Answers that give what a write needs, and still do not want it."""

from askfirst._gate.holds.step import Standing, Step
from askfirst._language import Exchange, UserMessage, stems_in, topic_of

_LONGEST_ACTION = 8
"""In words. A longer option is a line of a read-back."""


def hold_by_answer(step: Step) -> Standing | None:
    """A reply may name the write's values and its record, and still not want it."""
    now, write = step.now, step.write
    if not now.proposes and now.prompt.text and now.sets_condition:
        return step.hold("unclear", "the user's answer came with a condition")
    may_object = now.remark.disowned or now.amends or now.asks_what_stays or now.acts.refuses
    return _hold_by_record(step) if write.records and may_object and not now.prompt.calls else None


def _hold_by_record(step: Step) -> Standing | None:
    now, write = step.now, step.write
    nouns = {"one", *(noun for book in write.records for noun in book.cues.own)}
    side = write.record_in(now.meant())
    is_wrong = nouns & now.remark.disowned and side != "own" and not now.proposes
    if is_wrong or (now.amends and side == "other"):
        return step.hold("unclear", "the user seems to have meant another record")
    if write.action_in(now.topic) == "own" or any(map(write.is_action_of, now.requests())):
        return None
    is_put = write.record_in(now.asked) == "own"
    if now.asks_what_stays:
        is_kept = not now.acts.refuses and (side == "own" or (is_put and now.agrees))
    else:  # "Do you mean the lamp?" "No, I still want the lamp."
        is_kept = is_put and now.proposes and now.acts.refuses and side == "own"
    why = "the user seems to want this record kept"
    return step.hold("unclear", why, is_named=True) if is_kept else None


def hold_by_pick(step: Step) -> Standing | None:
    """ "Cancel it, or keep it?" has this write as an option, and the user took another."""
    now, write = step.now, step.write
    if now.picked is None or len(now.picked.tokens) > _LONGEST_ACTION:
        return None
    if write.side_of(now.picked) == "own":
        return None
    if not (own := [e for e in now.options if write.action_in(stems_in(e)) == "own"]):
        return None
    acts = Exchange(UserMessage(now.picked.text)).acts
    if acts.of("no", "withdrawal"):
        return step.hold("refused", "the user picked the option not to")
    if all(write.is_beside(each, topic_of(each), set()) for each in own):
        return None  # "Pay by card" says how, and not whether.
    is_action = any(each.verb and len(each.span) > 1 for each in acts.of("request", "other"))
    return step.hold("unclear", "the user picked another option") if is_action else None
