"""Where the dialogue has left a write: free to run, agreed to, done, turned down or in doubt."""

from dataclasses import dataclass, field, replace
from typing import Literal

from askfirst._gate.doubts import doubt_about
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Write
from askfirst._gate.writes import ProposedWrite, Side
from askfirst._language import (
    Act,
    Exchange,
    ParsedMessage,
    UserMessage,
    asks_to_redo,
    details_in,
    says_again,
    says_other,
    stem,
    stems_in,
    topic_of,
)

Status = Literal["free", "agreed", "confirmed", "done", "refused", "unclear"]
"""A "confirmed" write has had a yes to the gate's own question about this very call."""
Cover = Literal["named", "implied", "likely", "separate"]
"""How surely a proposal was about a write. A "separate" one was about something of its own."""
_WITHDRAWN = "the user has withdrawn the request"
_MAY_BE_WITHDRAWN = "the user may have withdrawn the request"


@dataclass(frozen=True, slots=True)
class Standing:
    status: Status = "free"
    why: str = ""
    proposal: Exchange | None = None
    is_specific: bool = True
    """This write was spoken of. If not, it is held only for want of knowing which was meant."""
    is_open: bool = False
    """The user has gone on to ask for something, so a yes to the next proposal settles it."""
    is_passed: bool = False
    """The user has gone on to ask for something else, which is what "Shall I?" is now about."""
    verbs: frozenset[str] = field(default_factory=frozenset)
    """The user's own words for it."""

    @property
    def holds(self) -> bool:
        return self.status in ("done", "refused", "unclear")


def standing_of(ledger: Ledger, write: ProposedWrite, done: Write | None) -> Standing:
    standing = Standing("done") if done else Standing()
    for place in range(done.at if done else 0, len(ledger.dialogue)):
        standing = _Step(ledger, write, place).after(standing)
    if standing.status not in ("free", "agreed") or not write.is_governed:
        return standing
    why = doubt_about(ledger, write, is_agreed=standing.status == "agreed")
    return Standing("unclear", why) if why else standing


def standing_since(ledger: Ledger, write: ProposedWrite, start: int) -> Standing:
    """What the latest messages make of a write, whatever came before them."""
    standing = Standing()
    for place in range(start, len(ledger.dialogue)):
        standing = _Step(ledger, write, place).after(standing)
    return standing


def is_offered(ledger: Ledger, write: ProposedWrite, offer: Exchange) -> bool:
    """Whether a write waits for the reply to an offer that has none yet."""
    step = _Step(ledger, write, len(ledger.dialogue), offer)
    return step.hold_by_proposal() is not None


class _Step:
    """What one exchange does to one write."""

    def __init__(
        self, ledger: Ledger, write: ProposedWrite, place: int, exchange: Exchange | None = None
    ) -> None:
        self._write, self._now = write, exchange or ledger.dialogue[place]
        self._dialogue, self._place = ledger.dialogue, place

    @property
    def _earlier(self) -> list[Exchange]:
        """The request that the agent's words, or a withdrawal, refer to."""
        start = self._place - 1
        while start > 0 and not self._dialogue[start].said.opens_request:
            start -= 1
        return self._dialogue[max(start, 0) : self._place]

    def after(self, before: Standing) -> Standing:
        now, standing = self._now, before
        if now.said.is_too_long and not before.holds:  # It may have been a withdrawal.
            return Standing("unclear", "the user's message was too long to read", is_specific=False)
        if now.said.opens_request and not before.holds:
            standing = Standing()
        if now.prompt.calls:
            standing = self._after_own_question(standing)
        elif now.proposes or self._is_unread_no:
            standing = self._after_proposal(standing)
        elif now.interjects and not standing.holds and self._may_be_second_thought():
            standing = self._after_pause(standing)
        elif not standing.holds:
            standing = self._hold_by_pick() or standing
        standing, start = self._after_withdrawals(standing)
        if before.status == "done" and standing.holds:
            standing = replace(before, is_open=before.is_open or standing.is_open)
        if now.said.is_foreign and standing.status in ("refused", "unclear"):
            return standing if start else self._after_unread_words(standing)
        standing = self._after_asking(standing, start) if standing.holds else standing
        return standing if standing.holds else self._hold_by_answer() or standing

    def _hold_by_answer(self) -> Standing | None:
        """A reply may name the write's values and its record, and still not want it."""
        now, write = self._now, self._write
        if not now.proposes and now.prompt.text and now.sets_condition:
            return self._hold("unclear", "the user's answer came with a condition")
        if now.prompt.calls or not write.records:
            return None
        nouns = {"one", *(noun for book in write.records for noun in book.cues.own)}
        side = write.record_in(now.meant())
        is_wrong = nouns & now.remark.disowned and side != "own" and not now.proposes
        if is_wrong or (now.amends and side == "other"):
            return self._hold("unclear", "the user seems to have meant another record")
        if write.action_in(now.topic) == "own" or any(map(write.is_action_of, now.requests())):
            return None
        is_put = write.record_in(now.asked) == "own"
        if now.asks_what_stays:
            is_kept = not now.acts.refuses and (side == "own" or (is_put and now.agrees))
        else:  # "Do you mean the lamp?" "No, I still want the lamp."
            is_kept = is_put and now.proposes and now.acts.refuses and side == "own"
        why = "the user seems to want this record kept"
        return self._hold("unclear", why, is_named=True) if is_kept else None

    def _hold_by_pick(self) -> Standing | None:
        """ "Cancel it, or keep it?" has this write as an option, and the user took another."""
        now, write = self._now, self._write
        if now.picked is None or write.side_of(now.picked) == "own":
            return None
        if not (own := [e for e in now.options if write.action_in(stems_in(e)) == "own"]):
            return None
        acts = Exchange(UserMessage(now.picked.text)).acts
        if acts.of("no", "withdrawal"):
            return self._hold("refused", "the user picked the option not to")
        if all(write.is_beside(each, topic_of(each), set()) for each in own):
            return None  # "Pay by card" says how, and not whether.
        is_action = any(each.verb and len(each.span) > 1 for each in acts.of("request", "other"))
        return self._hold("unclear", "the user picked another option") if is_action else None

    def _after_withdrawals(self, standing: Standing) -> tuple[Standing, int]:
        """Also where the words begin that may ask for it anew."""
        start = 0
        for act in self._now.withdrawals:
            if hold := self._hold_by_withdrawal(act):
                standing, start = hold, act.span.stop
        for act in filter(self._stops_it_by_name, self._now.stops):
            standing = self._hold("refused", _WITHDRAWN, is_named=True) or standing
            start = max(start, act.span.stop)
        return standing, start

    def _after_own_question(self, before: Standing) -> Standing:
        now = self._now
        if self._write.key not in now.prompt.calls:
            # Who has let one such call through is not asked about each that follows it.
            alike = any(each.startswith(f"{self._write.call.name} ") for each in now.prompt.calls)
            is_vague = not before.is_specific and not self._write.is_governed
            return Standing() if alike and is_vague and now.agrees else before
        if now.agrees and not now.new_details:
            return Standing("confirmed")
        again = before.proposal is not None and bool(before.proposal.prompt.calls)
        if now.acts.refuses or again or not now.speech.tokens:
            return Standing("refused", "the user was asked, and did not say yes", now)
        return Standing("unclear", "the reply to the gate's question was not a yes", now)

    def _may_be_second_thought(self) -> bool:
        """It opens as one does, or it follows straight on a request and is not understood."""
        now, write = self._now, self._write
        if now.remark.only_corrects or now.wavers or now.acts.pauses:
            return True
        objects = now.acts.of("no") or (now.says_instead and not now.speech.negated)
        if objects and not now.acts.of("request"):
            return True
        is_unread = write.is_governed and now.is_unread and not write.side_of(now.speech)
        return is_unread and not write.action_in(stems_in(now.speech)) and self._subject() == "own"

    def _after_pause(self, before: Standing) -> Standing:
        now, write = self._now, self._write
        if write.record_in(now.meant()) or write.values_in(now.meant()) or now.new_details:
            return before
        return (
            self._hold("unclear", "the user broke in, and may have had second thoughts") or before
        )

    def _after_proposal(self, before: Standing) -> Standing:
        now = self._now
        is_for_rival = self._write.action_among_siblings(now.proceeds_with) == "other"
        if (now.agrees and not is_for_rival) or now.pick is not None:
            return self._hold_by_pick() or self._after_yes(before)
        if not (hold := self.hold_by_proposal()):
            return before
        if self._write.carries_change(now, self._earlier):
            return Standing("agreed")
        return before if before.status == "refused" and hold.status == "unclear" else hold

    def _after_yes(self, before: Standing) -> Standing:
        now, write, cover = self._now, self._write, self._cover()
        action = write.action_in(stems_in(now.put, now.put_aside))
        if cover is None or (action == "other" and cover != "named" and not before.is_open):
            return before
        if not before.holds:
            is_apart = cover == "separate" or self._is_about_detail(cover)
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

    def hold_by_proposal(self) -> Standing | None:
        now, cover = self._now, self._cover()
        is_unread = now.prompt.move == "yes_or_no" or self._is_unread_no
        if cover and now.said.is_foreign and is_unread:
            return self._hold_by_unread_question()
        if cover is None or self._is_about_detail(cover):
            return None
        is_named = cover == "named" or self._write.side_of(now.put) == "own"
        if now.prompt.move == "read_back" and not (
            is_named and (now.acts.refuses or now.new_details)
        ):
            return None
        if cover == "separate" and self._is_asked_for_separately():
            return None
        is_no = now.acts.refuses and (cover in ("named", "implied") or not self._subject())
        why = "the agent asked for a go-ahead, and the user "
        why += "said no" if now.acts.refuses else "did not say yes"
        hold = self._hold("refused" if is_no else "unclear", why, is_named=is_named)
        if hold and cover == "separate":
            hold = replace(hold, is_specific=False)
        return hold and replace(
            hold, proposal=now, is_open=now.changes and not self._turns_to_rival()
        )

    def _is_about_detail(self, cover: Cover) -> bool:
        """ "Do you mean this one?" says nothing of what to do, unlike "Mark it as won?"."""
        now = self._now
        is_polar = now.prompt.move == "yes_or_no" and cover != "named"
        return is_polar and not self._write.is_spelt_out_in(now.put)

    def _hold_by_unread_question(self) -> Standing | None:
        """In another language any question may ask for a go-ahead, unless it gets a detail."""
        now = self._now
        is_named = self._write.side_of(now.put) == "own"
        is_likely = is_named or now.acts.refuses
        if not is_likely and (now.new_details or self._write.side_of(now.speech) == "own"):
            return None
        why = "the agent may have asked for a go-ahead, and the user did not say yes"
        hold = self._hold("unclear", why, is_named=is_named)
        return hold and replace(hold, proposal=now, is_open=not is_likely)

    @property
    def _is_unread_no(self) -> bool:
        """Japanese asks with no question mark, so there a no may answer what looks like none."""
        now, said = self._now, self._now.said
        if not said.is_foreign or now.prompt.move in ("go_ahead", "offer"):
            return False
        is_explained = now.options or now.prompt.options or said.about or said.identifies
        return now.acts.refuses and bool(now.prompt.text) and not is_explained

    def _turns_to_rival(self) -> bool:
        """ "No, refund it" does not carry on a proposal to cancel, as "no, make it 7" does."""
        verbs = {stem(each.verb) for each in self._now.acts.of("request", "other")}
        counts = any(each.kind != "name" for each in self._now.new_details)
        return self._write.action_in(verbs) == "other" and not (counts and not self._write.records)

    def _cover(self) -> Cover | None:
        """Nothing if the proposal was about another record."""
        now, write = self._now, self._write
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
        if not now.topic or now.topic & self._verbs():
            return "implied"
        if now.points_back or write.side_of(text) == "own":
            return "likely"
        is_new = now.prompt.move == "offer" or now.names_something_new
        return "separate" if is_new else "likely"

    def _is_asked_for_separately(self) -> bool:
        texts = [each.meant() for each in self._earlier]
        if any(self._write.action_in(stems_in(each)) == "own" for each in texts):
            return True
        # A lone "Shall I make a reservation?" may be the agent's word for what the user asked.
        is_apart = self._now.is_extra or self._now.prompt.move == "offer"
        is_apart = is_apart or self._write.action_in(self._now.topic) == "other"
        return is_apart and any(
            self._write.side_of(each.meant()) == "own" and not each.only_inquires
            for each in self._earlier
        )

    def _stops_it_by_name(self, act: Act) -> bool:
        """ "Cancel the payment" calls off `pay_bill`, unless some tool does just that."""
        write, verb, noun = self._write, stem(act.verb), stem(act.objects[0])
        if not self._place or noun not in write.words or verb in write.words:
            return False
        is_tool = any({verb, noun} <= each for each in write.rivals.values())
        return not is_tool and write.record_in(self._now.speech.only(act.span)) != "other"

    def _hold_by_withdrawal(self, act: Act) -> Standing | None:
        now, write, verb = self._now, self._write, stem(act.verb)
        text = now.speech.only(act.span)
        is_own = bool(verb) and verb in write.words
        is_own |= (
            act.forbids and not act.keeps and write.action_in({*map(stem, act.objects)}) == "own"
        )
        is_all = now.interjects and not now.acts.of("request", "yes")
        is_spoken_of = any(verb in each.topic for each in [*self._earlier, now])
        if act.forbids and verb and not (is_own or is_spoken_of or verb in self._verbs()):
            # "Don't send it" may be another word for this write, unlike "don't worry".
            is_it = text.mentions(f"{act.verb} it") and not (act.objects or act.keeps)
            return self._hold("unclear", _MAY_BE_WITHDRAWN) if is_it and is_all else None
        if not act.forbids and (is_own or write.values_in(text)):
            return None  # "Drop it" asks for `drop_shift`.
        if not act.forbids and any(verb in each for each in write.rivals.values()):
            # "Cancel that" asks for another tool or takes this write back. Neither is a yes.
            is_latest = self._subject() == "own" and not now.said.opens_request
            return self._hold("unclear", _MAY_BE_WITHDRAWN) if is_latest else None
        record = write.record_in(text)
        nouns = {noun for book in write.records for noun in book.cues.own}
        objects = {stem(each) for each in act.objects if each not in nouns} - write.words
        if record == "other":
            return None
        if objects and record != "own":  # "Don't pay today", if that is all that is said.
            return self._hold("unclear", _MAY_BE_WITHDRAWN) if is_own and is_all else None
        before = write.side_of(now.speech.only(range(act.span.start)))
        is_named = is_own or "own" in (record, before)
        is_request = before == "own" and act.may_ask and not self._subject()
        if is_request or (not self._place and not is_named and not act.span.start):
            return None  # There is nothing to withdraw yet.
        return self._hold("refused", _WITHDRAWN, is_named=is_named)

    def _hold(self, status: Status, why: str, *, is_named: bool = False) -> Standing | None:
        subject = self._subject()
        if subject == "other" and not is_named:
            return None
        is_specific = is_named or subject == "own"
        return Standing(status, why, is_specific=is_specific, verbs=self._verbs())

    def _subject(self) -> Side:
        """Whether the user's request was for this write, or for one on another record."""
        texts = [each.meant() for each in self._earlier]
        records = {self._write.record_in(each) for each in texts} - {None}
        if records:
            return "own" if "own" in records else "other"
        return "own" if any(map(self._write.side_of, texts)) else None

    def _verbs(self) -> frozenset[str]:
        acts = (act for each in self._earlier for act in each.acts.of("request") if act.verb)
        others = {word for each in self._write.rivals.values() for word in each}
        return frozenset({stem(act.verb) for act in acts} - others)

    def _after_unread_words(self, hold: Standing) -> Standing:
        """ "Storniere das nicht" looks like a request, so new words only earn a new question."""
        now, side = self._now, self._write.side_of(self._now.meant())
        if hold.proposal is now or now.acts.refuses or not now.speech.tokens or side == "other":
            return hold
        is_asked_for = side == "own" and not hold.is_specific
        return Standing() if is_asked_for else replace(hold, status="unclear", proposal=None)

    def _is_beside(self, request: Act) -> bool:
        """ "Pay Globex 200" does not ask anew for the payment to Acme."""
        known = {word for each in self._earlier for word in stems_in(each.speech)}
        text = self._now.speech.only(request.span)
        return self._write.is_beside(text, [] if text.names("it") else request.things, known)

    def _may_redo(self, request: Act) -> bool:
        """ "Say that again" asks for no second payment."""
        is_named = self._write.side_of(self._now.speech.only(request.span)) == "own"
        return is_named or asks_to_redo(request) or stem(request.verb) in self._verbs()

    def _after_done(self, done: Standing, meant: ParsedMessage, requests: list[Act]) -> Standing:
        write, own = self._write, [each for each in requests if not self._is_beside(each)]
        if not says_other(meant) or write.record_in(meant) or write.values_in(meant):
            redoes = says_again(meant) and any(map(self._may_redo, own))
            if redoes or any(map(write.is_action_of, own)):
                return Standing()
            differs = any(e.kind != "name" and not e.is_in(write.values) for e in details_in(meant))
            if any(map(write.is_action_of, requests)) and not differs:
                return Standing("unclear", "the same call has run, and this may be another request")
        return replace(done, is_open=done.is_open or bool(requests))

    def _after_asking(self, hold: Standing, start: int) -> Standing:
        """The rest of the message may ask for the write anew."""
        now, write = self._now, self._write
        meant = now.meant(start)
        if write.record_in(meant) == "other":
            return hold
        is_reply = hold.proposal is now
        requests = [e for e in now.requests(start) if e.kind == "request" or write.is_action_of(e)]
        if is_reply and (now.new_details or now.acts.pauses) and hold.is_specific:
            return hold  # It asks for a change, which this call does not hold.
        own = [each for each in requests if not self._is_beside(each)]
        if requests and not is_reply:
            hold = replace(hold, is_passed=not own and hold.is_specific)
        if hold.status == "done":
            return self._after_done(hold, meant, requests)
        asks = any(write.is_action_of(e) or stem(e.verb) in hold.verbs for e in own)
        is_about_other = now.proposes and now.prompt.move != "read_back"
        is_about_other |= hold.is_passed and hold.status == "refused"
        if asks or (not start and not is_about_other and now.acts.says_go_ahead):
            return Standing("agreed")
        if start and write.carries_change(now, self._earlier, start):
            return Standing("agreed")  # "I changed my mind. The 13th."
        has_own_wish = (
            any(e.objects and not e.is_guess for e in requests) or write.side_of(meant) == "own"
        )
        if not has_own_wish or (is_reply and not requests):
            return replace(hold, status="unclear") if has_own_wish and now.narrows else hold
        if not is_reply and (not hold.is_specific or write.carries_change(now, self._earlier)):
            return Standing()
        if (is_reply and hold.is_specific) or self._turns_to_rival():
            return hold
        return replace(hold, status="unclear", is_open=True)
