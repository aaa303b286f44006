"""What the reply to a proposal does to a write."""

from dataclasses import replace
from typing import Literal

from askfirst._gate.holds.answers import hold_by_pick
from askfirst._gate.holds.step import Standing, Step
from askfirst._language import says_again, says_other, stems_in

Cover = Literal["named", "implied", "likely", "separate"]
"""How surely a proposal was about a write. A "separate" one was about something of its own."""


def after_own_question(step: Step, before: Standing) -> Standing:
    now = step.now
    if step.write.key not in now.prompt.calls:
        # Who has let one such call through is not asked about each that follows it.
        alike = any(each.startswith(f"{step.write.call.name} ") for each in now.prompt.calls)
        is_vague = not before.is_specific and not step.write.is_governed
        return Standing() if alike and is_vague and now.agrees else before
    if now.agrees and not now.new_details:
        return Standing("confirmed")
    again = before.proposal is not None and bool(before.proposal.prompt.calls)
    if now.acts.refuses or again or not now.speech.tokens:
        return Standing("refused", "the user was asked, and did not say yes", now)
    return Standing("unclear", "the reply to the gate's question was not a yes", now)


def after_proposal(step: Step, before: Standing) -> Standing:
    now = step.now
    is_for_rival = step.write.action_among_siblings(now.proceeds_with) == "other"
    if (now.agrees and not is_for_rival) or now.pick is not None:
        return hold_by_pick(step) or _after_yes(step, before)
    if not (hold := hold_by_proposal(step)):
        return before
    if step.write.carries_change(now, step.earlier):
        return Standing("agreed")
    return before if before.status == "refused" and hold.status == "unclear" else hold


def _after_yes(step: Step, before: Standing) -> Standing:
    now, write, cover = step.now, step.write, _cover(step)
    action = write.action_in(stems_in(now.put, now.put_aside))
    if cover is None or (action == "other" and cover != "named" and not before.is_open):
        return before
    if not before.holds:
        is_apart = cover == "separate" or _is_about_detail(step, cover)
        return before if is_apart else Standing("agreed")
    is_about_it = cover == "named" or write.side_of(now.put) == "own"
    if before.status == "refused" and not is_about_it and now.is_double_checked:
        return before
    is_shut = before.status == "refused" and not before.is_open
    is_apart = before.is_passed or (is_shut and cover == "likely")
    if is_apart and not is_about_it:
        return before if before.status == "done" else replace(before, status="unclear")
    if before.status == "done":
        anew = cover == "named" and not says_other(now.asked) and now.prompt.move != "read_back"
        lifts = anew or (cover != "separate" and (before.is_open or says_again(now.put)))
    elif now.put_aside and action != "own":  # "So I will keep it, correct?"
        lifts = before.is_open and before.status == "unclear"
    elif cover == "named" or before.is_open or not before.is_specific:
        lifts = not now.is_extra or cover == "named"
    else:
        lifts = cover != "separate" and now.prompt.move in ("go_ahead", "offer")
    return Standing("agreed") if lifts else before


def hold_by_proposal(step: Step) -> Standing | None:
    now, cover = step.now, _cover(step)
    is_unread = now.prompt.move == "yes_or_no" or is_unread_no(step)
    if cover and now.said.is_foreign and is_unread:
        return _hold_by_unread_question(step)
    if cover is None or _is_about_detail(step, cover):
        return None
    is_named = cover == "named" or step.write.side_of(now.put) == "own"
    if now.prompt.move == "read_back" and not (is_named and (now.acts.refuses or now.new_details)):
        return None
    if cover == "separate" and _is_asked_for_separately(step):
        return None
    is_no = now.acts.refuses and (cover in ("named", "implied") or not step.subject())
    why = "the agent asked for a go-ahead, and the user "
    why += "said no" if now.acts.refuses else "did not say yes"
    hold = step.hold("refused" if is_no else "unclear", why, is_named=is_named)
    if hold and cover == "separate":
        hold = replace(hold, is_specific=False)
    return hold and replace(hold, proposal=now, is_open=now.changes and not step.turns_to_rival())


def _is_about_detail(step: Step, cover: Cover) -> bool:
    """ "Do you mean this one?" says nothing of what to do, unlike "Mark it as won?"."""
    now = step.now
    is_polar = now.prompt.move == "yes_or_no" and cover != "named"
    return is_polar and not step.write.is_spelt_out_in(now.put)


def _hold_by_unread_question(step: Step) -> Standing | None:
    """In another language any question may ask for a go-ahead, unless it gets a detail."""
    now = step.now
    is_named = step.write.side_of(now.put) == "own"
    is_likely = is_named or now.acts.refuses
    if not is_likely and (now.new_details or step.write.side_of(now.speech) == "own"):
        return None
    why = "the agent may have asked for a go-ahead, and the user did not say yes"
    hold = step.hold("unclear", why, is_named=is_named)
    return hold and replace(hold, proposal=now, is_open=not is_likely)


def is_unread_no(step: Step) -> bool:
    """Japanese asks with no question mark, so there a no may answer what looks like none."""
    now, said = step.now, step.now.said
    if not said.is_foreign or now.prompt.move in ("go_ahead", "offer"):
        return False
    is_explained = now.options or now.prompt.options or said.about or said.identifies
    return now.acts.refuses and bool(now.prompt.text) and not is_explained


def _cover(step: Step) -> Cover | None:
    """Nothing if the proposal was about another record."""
    now, write = step.now, step.write
    text = now.picked or now.asked
    record = write.record_in(text) or write.record_in(now.put)
    if record == "other":
        return None
    action = write.action_in(now.topic)
    if now.is_extra:
        is_whole = write.is_named_in_full(now.topic) and not write.records
        is_own = action == "own" and (is_whole or write.record_in(text) == "own")
        return "named" if is_own else "separate"
    if action == "own":
        return "named"
    if action and (write.records or not write.values_in(text)):
        return "separate"
    if not now.topic or now.topic & step.verbs():
        return "implied"
    if now.points_back or write.side_of(text) == "own":
        return "likely"
    is_new = now.prompt.move == "offer" or now.names_something_new
    return "separate" if is_new else "likely"


def _is_asked_for_separately(step: Step) -> bool:
    texts = [each.meant() for each in step.earlier]
    if any(step.write.action_in(stems_in(each)) == "own" for each in texts):
        return True
    # A lone "Shall I make a reservation?" may be the agent's word for what the user asked.
    is_apart = step.now.is_extra or step.now.prompt.move == "offer"
    is_apart = is_apart or step.write.action_in(step.now.topic) == "other"
    return is_apart and any(
        step.write.side_of(each.meant()) == "own" and not each.only_inquires
        for each in step.earlier
    )
