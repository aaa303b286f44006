"""Whether a value is the user's word: said by them, or put to them and agreed to."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Literal

from askfirst._language.english.dialogue import DAY, THEIRS, UNCHANGED
from askfirst._language.english.quantities import DAYS_FROM_TODAY, SHIFTS
from askfirst._language.english.user import EMPTY
from askfirst._language.exchange import Exchange, says_again
from askfirst._language.text.numbers import as_number
from askfirst._language.text.tokens import name_words, normalise
from askfirst._language.text.values import Value, read_value, same
from askfirst._language.user.choices import polar_mentions
from askfirst._language.user.details import Detail, details_in, kind_of_quantity, role_before
from askfirst._language.user.message import Mention, ParsedMessage
from askfirst._language.user.ranges import fits_argument

Stance = Literal["meant", "agreed", "negated", "hedged", "corrected", "replaced"]
"""A "replaced" value is only likely to be out of date, so it is asked about and not refused."""

_ROOTED_OR_GLOB = re.compile(r"^(?:\.\.|~)?/\S*$|^[\w./-]*\*[\w./*-]*$")
_COMPLETED = re.compile(r"([^,]{3,60}), ?([^\W\d][^\d,]{1,24})(?:, ?[^\d,]{2,24})?")
_OWN_ENDING = re.compile(r",? ([A-Z])[A-Za-z]")
_REACH, _MOST_MENTIONS = 3, 20


def stance_on(
    dialogue: Sequence[Exchange], value: object, fact: str, beside: Collection[Value] = ()
) -> Stance | None:
    """The last word on `value`. `beside` are its call's values, none of which can replace it."""
    if isinstance(value, bool):
        for each in reversed(dialogue):
            replying = fact in each.said.about
            if mentions := polar_mentions(each.speech, value, fact, replying=replying):
                return mentions[-1].stance
        return None
    wanted = read_value(value)
    if len(wanted.quantities) < 2:
        return _Search(wanted, str(value), fact, [*beside, wanted]).through(dialogue)
    # The day may come from one message, and the time from another.
    parts = (Value("", "", (each,)) for each in wanted.quantities)
    stances = [_Search(each, "", fact, [*beside, wanted]).through(dialogue) for each in parts]
    return next((each for each in stances if each not in ("meant", "agreed")), stances[-1])


class _Search:
    """A walk back through the dialogue, which gathers what may have replaced the value."""

    def __init__(self, wanted: Value, written: str, fact: str, beside: Collection[Value]) -> None:
        self._wanted, self._written, self._beside = wanted, written, beside
        self._fact = fact
        self._kind = kind_of_quantity(wanted.quantities[0]) if wanted.quantities else "name"
        # /build is not build, and logs/* is not logs.
        self._literal = normalise(written) if _ROOTED_OR_GLOB.search(written) else ""
        self._changes: list[Detail] = []
        """What the user has since given in reply to a proposal."""
        self._read_back: list[Exchange] = []
        """The later proposals that stand."""
        self._accepted: list[Detail] = []
        """What they have since said yes to, or picked, in so many words."""

    def through(self, dialogue: Sequence[Exchange]) -> Stance | None:
        corrected = agreed = False
        kind = type(self._wanted.quantities[0]) if self._wanted.quantities else None
        for each in reversed(dialogue):
            correction = each.speech.corrected.get(kind, -1) if kind else -1
            if (last := self._own_mention(each)) is not None:
                if corrected or last.start < correction:
                    return "corrected"
                replaced = last.stance == "meant" and self._is_outdated(each.speech, last)
                return "replaced" if replaced else last.stance
            if any(same(self._written, passage.strip("> \n")) for passage in each.quotations):
                return "meant"  # The whole of it, as a text to be passed on.
            corrected = corrected or correction >= 0
            if not each.proposes and each.pick is None:
                self._changes += self._rivals(each.new_details) if each.amends else []
                agreed = False
                continue
            if self._is_given_loosely(each):
                return "meant"
            own = self._rivals(each.new_details)
            # The agent's next read-back tells which of the reply's names were meant as a change.
            names_count = not each.agrees and not self._read_back
            self._changes += [one for one in own if one.kind != "name" or names_count]
            agreed = each.accepts or each.pick is not None or (agreed and each.changes)
            if stance := self._as_proposed(each, agreed=agreed):
                return stance
        return None

    def _mentions(self, speech: ParsedMessage) -> list[Mention]:
        return speech.mentions(self._wanted) if self._literal in speech.text else []

    def _own_mention(self, exchange: Exchange) -> Mention | None:
        mentions = self._mentions(exchange.speech)
        if mentions and exchange.accepts:  # "Yes. Are they open at 9?" books nothing for 9.
            mentions = [each for each in mentions if each.start not in exchange.acts.inquiring]
        if mentions and exchange.pick is not None and self._kind == "number":
            mentions = mentions if self._mentions(exchange.options[exchange.pick]) else []
        fitting = (
            e for e in reversed(mentions[-_MOST_MENTIONS:]) if self._fits(exchange.speech, e)
        )
        if mentions and mentions[-1].stance == "meant":
            return next(fitting, mentions[-1]._replace(stance="hedged"))
        return mentions[-1] if mentions else None

    def _fits(self, speech: ParsedMessage, mention: Mention) -> bool:
        return fits_argument(speech, mention, self._wanted, self._fact, self._beside)

    def _is_given_loosely(self, exchange: Exchange) -> bool:
        """After "at 6 pm", "at 7" is 7 pm."""
        times = (each for each in exchange.new_details if each.kind == "time" == self._kind)
        return any(each.holds(self._wanted.quantities[0]) for each in times)

    def _rivals(self, details: Sequence[Detail]) -> list[Detail]:
        return [e for e in details if e.kind == self._kind and not e.is_in(self._beside)]

    def _as_proposed(self, exchange: Exchange, *, agreed: bool) -> Stance | None:
        text = exchange.picked or exchange.put
        mentions = self._mentions(text)
        if exchange.picked:
            mentions = [each for each in mentions if not self._is_aside(text, each)]
        elif exchange.options:  # A yes to several picks none.
            return None
        if mentions and self._is_replaced(text, mentions[-1]):
            return "replaced"
        if not agreed:
            return None
        put = self._rivals(details_in(exchange.picked or exchange.asked))
        put = put or ([] if exchange.picked else self._rivals(exchange.counter_offer))
        if mentions and (exchange.picked or self._is_what_was_asked(exchange, mentions, put)):
            return "agreed"
        self._accepted += put
        self._read_back.append(exchange)
        return None

    def _is_aside(self, option: ParsedMessage, mention: Mention) -> bool:
        """Who picks "savings ($5,000)" has not named an amount."""
        before = option.text[: option.tokens[mention.start].start]
        return self._kind == "number" and before.count("(") > before.count(")")

    def _is_what_was_asked(
        self, exchange: Exchange, mentions: list[Mention], asked: list[Detail]
    ) -> bool:
        """The 5,000 of "You have $5,000. Shall I pay $1,200?" is not."""
        if mentions[-1].stance != "meant" or not any(self._fits(exchange.put, e) for e in mentions):
            return False
        if self._mentions(exchange.asked):
            return True
        roles = {self._role(exchange.put, each) for each in mentions}
        items = exchange.unlabelled_items
        if any(map(self._mentions, items)):
            others = (item for item in items if not self._mentions(item))
            asked = asked + [one for item in others for one in self._rivals(details_in(item))]
        return not any(each.role in roles for each in asked)

    def _role(self, text: ParsedMessage, mention: Mention) -> str:
        if self._kind == "name":
            return role_before(text, mention.start)
        own = (each for each in details_in(text) if mention.start in each.span)
        return next((each.role for each in own if each.kind == self._kind), "")

    def _is_outdated(self, text: ParsedMessage, mention: Mention) -> bool:
        """Whether a value of the user's own has since given way to another."""
        if not self._changes and not self._accepted:
            return False
        roles = {role := self._role(text, mention), role or "$"}
        put = [each for each in self._accepted if each.role in roles]
        return any(self._replacing(text, mention, [*self._changes, *put]))

    def _is_replaced(self, text: ParsedMessage, mention: Mention) -> bool:
        """Whether a value that the agent put to the user has since given way to another."""
        later = [one for each in self._read_back for one in self._rivals(each.put_details)]
        if any(self._replacing(text, mention, [*self._changes, *later])):
            return True
        return self._kind == "name" and any(
            self._has_other_in_frame(text, mention, each.put) for each in self._read_back
        )

    def _replacing(
        self, text: ParsedMessage, mention: Mention, later: list[Detail]
    ) -> Iterator[Detail]:
        """ "2 rooms" replaces "1 room" if the text has that, and else any number in it."""
        details = [each for each in details_in(text) if each.kind == self._kind] if later else []
        role = self._role(text, mention) if later else ""
        taken = {each.role for each in details}
        if self._kind == "name":
            taken |= {each.key for each in text.tokens}
        for each in later:
            is_old = any(each.values & old.values and each.role == old.role for old in details)
            if each.kind == "name":
                is_old = each.is_in([read_value(text.text)])
            priced = role != each.role and role and each.role and "$" in (role, each.role)
            is_for_another = each.role != role and each.role in taken and (each.role or role == "$")
            if not (is_old or priced or is_for_another):
                yield each

    def _has_other_in_frame(
        self, text: ParsedMessage, mention: Mention, later: ParsedMessage
    ) -> bool:
        """ "Your savings account" replaces "your checking account"."""
        after = [each.key for each in text.tokens[mention.end : mention.end + 1]]
        if (
            not after
            or after[0] in (*EMPTY, *SHIFTS, *DAYS_FROM_TODAY)
            or text.tokens[mention.end].clause != (text.tokens[mention.start].clause)
        ):
            return False
        known = {each.key for each in text.tokens} | {each.key for each in self._beside}
        owner = text.tokens[mention.start - 1].key if mention.start else ""
        keys = ["", *(each.key for each in later.tokens)]
        return any(
            noun == after[0]
            and word.isalpha()
            and word not in (*known, *EMPTY)
            # "Their savings account" is another's than "your checking account".
            and not (owner == "your" and before in THEIRS)
            for before, word, noun in zip(keys, keys[1:], keys[2:], strict=False)
        )


def is_taken_up(dialogue: Sequence[Exchange], value: object, beside: Collection[Value]) -> bool:
    """Whether `value` names the item that the agent last offered, and the user went for it."""
    wanted = False
    for each in reversed(dialogue):
        names = (one for one in each.new_details if one.kind == "name")
        if each.turns_away or any(not one.is_in(beside) for one in names):
            return False
        wanted = wanted or each.acts.agrees or any(map(each.acts.is_firm, each.acts.of("request")))
        if each.prompt.found:
            return wanted and any(same(value, name) for name in each.prompt.found)
    return False


def asks_for_same(
    dialogue: Sequence[Exchange], value: object, fact: str | None, beside: Collection[Value]
) -> bool:
    """Whether the user wants an old value again, by the name of `fact` if given, and no new one."""
    wanted = read_value(value)
    kinds = {*map(kind_of_quantity, wanted.quantities)} or {"name"}
    texts = [each.meant() for each in dialogue]
    if any(
        e.kind in kinds
        and not e.is_in([wanted])
        and (e.kind in ("date", "time") or not e.is_in(beside))
        for text in texts
        for e in details_in(text)
    ):
        return False
    if fact is None:
        return any(map(says_again, texts))
    nouns = {name_words(fact).rpartition(" ")[2], *(DAY if kinds == {"date"} else ())}
    return any(text.means(f"{w} {noun}") for text in texts for w in UNCHANGED for noun in nouns)


def is_completed(dialogue: Sequence[Exchange], value: object, fact: str) -> bool:
    """Whether `value` is the user's word with a short ending, as "Fremont, CA" is."""
    match = _COMPLETED.fullmatch(value) if isinstance(value, str) else None
    if not match or stance_on(dialogue, match[1], fact) != "meant":
        return False
    # "Portland, Maine" may become "Portland, ME", and never "Portland, OR".
    endings = (
        _OWN_ENDING.match(each.speech.written, each.speech.tokens[mention.end - 1].end)
        for each in dialogue
        for mention in each.speech.mentions(match[1])
    )
    return all(own[1] == match[2][0].upper() for own in endings if own)


def gives_another(dialogue: Sequence[Exchange], known: object, fact: str) -> bool:
    """Whether the user has given a value of their own in place of the one that was known."""
    kinds = tuple(type(each) for each in read_value(known).quantities[:1])
    for speech in (each.speech for each in dialogue):
        ends = [mention.end for mention in speech.mentions(name_words(fact))]
        spans = (s for q, found in speech.quantities.items() if isinstance(q, kinds) for s in found)
        if ends and any(0 <= span.start - end <= _REACH for span in spans for end in ends[-3:]):
            return True
        if "@" in str(known) and any("@" in token.key for token in speech.tokens):
            return True
    return False


def answers_otherwise(replies: Sequence[ParsedMessage], value: object) -> bool:
    """Whether the user, asked for this number, gave some number."""
    return as_number(value) is not None and any(
        isinstance(quantity, Decimal) for reply in replies for quantity in reply.quantities
    )
