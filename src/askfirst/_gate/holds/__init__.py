"""Where the dialogue has left a write: free to run, agreed to, done, turned down or in doubt."""

from dataclasses import replace

from askfirst._gate.doubts import doubt_about
from askfirst._gate.holds.answers import hold_by_answer, hold_by_pick
from askfirst._gate.holds.proposals import (
    after_own_question,
    after_proposal,
    hold_by_proposal,
    is_unread_no,
)
from askfirst._gate.holds.renewals import after_asking, after_unread_words
from askfirst._gate.holds.step import Standing, Step
from askfirst._gate.holds.withdrawals import after_pause, after_withdrawals, may_be_second_thought
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Write
from askfirst._gate.writes import ProposedWrite
from askfirst._language import Exchange

__all__ = ["Standing", "is_offered", "standing_of", "standing_since"]


def standing_of(ledger: Ledger, write: ProposedWrite, done: Write | None) -> Standing:
    standing = Standing("done") if done else Standing()
    for place in range(done.at if done else 0, len(ledger.dialogue)):
        standing = _after(Step(ledger, write, place), standing)
    if standing.status not in ("free", "agreed") or not write.is_governed:
        return standing
    why = doubt_about(ledger, write, is_agreed=standing.status == "agreed")
    return Standing("unclear", why) if why else standing


def standing_since(ledger: Ledger, write: ProposedWrite, start: int) -> Standing:
    """What the latest messages make of a write, whatever came before them."""
    standing = Standing()
    for place in range(start, len(ledger.dialogue)):
        standing = _after(Step(ledger, write, place), standing)
    return standing


def is_offered(ledger: Ledger, write: ProposedWrite, offer: Exchange) -> bool:
    """Whether a write waits for the reply to an offer that has none yet."""
    step = Step(ledger, write, len(ledger.dialogue), offer)
    return hold_by_proposal(step) is not None


def _after(step: Step, before: Standing) -> Standing:
    now, standing = step.now, before
    if now.said.is_too_long and not before.holds:  # It may have been a withdrawal.
        return Standing("unclear", "the user's message was too long to read", is_specific=False)
    if now.said.opens_request and not before.holds:
        standing = Standing()
    if now.prompt.calls:
        standing = after_own_question(step, standing)
    elif now.proposes or is_unread_no(step):
        standing = after_proposal(step, standing)
    elif now.interjects and not standing.holds and may_be_second_thought(step):
        standing = after_pause(step, standing)
    elif not standing.holds:
        standing = hold_by_pick(step) or standing
    standing, start = after_withdrawals(step, standing)
    if before.status == "done" and standing.holds:
        standing = replace(before, is_open=before.is_open or standing.is_open)
    if now.said.is_foreign and standing.status in ("refused", "unclear"):
        return standing if start else after_unread_words(step, standing)
    standing = after_asking(step, standing, start) if standing.holds else standing
    return standing if standing.holds else hold_by_answer(step) or standing
