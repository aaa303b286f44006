"""The two ends of "between A and B" and of "from A to B", which are not interchangeable."""

from collections.abc import Callable, Collection
from datetime import date, time
from decimal import Decimal
from itertools import pairwise
from operator import gt, lt
from typing import Any

from askfirst._language.english import dialogue as words
from askfirst._language.text.tokens import name_words
from askfirst._language.text.values import Value
from askfirst._language.user.details import Detail, details_in, role_before
from askfirst._language.user.message import Mention, ParsedMessage

_REACH = 8


def fits_argument(
    speech: ParsedMessage, mention: Mention, value: Value, fact: str, beside: Collection[Value]
) -> bool:
    """Whether the place where `value` stands suits `fact`. `beside` are its call's values."""
    tokens = speech.tokens
    name = set(name_words(fact).split())
    if _shares_word(speech, mention, value, lt):  # The 3 of "2-3pm".
        return not name.isdisjoint(words.ENDS) or name.isdisjoint((*words.SOURCES, "time"))
    if not name.isdisjoint(words.ENDS) and _shares_word(speech, mention, value, gt):
        return False
    start, stop = max(0, mention.start - _REACH), min(len(tokens), mention.end + _REACH)
    near = [p for p in range(start, stop) if tokens[p].sentence == tokens[mention.start].sentence]
    if all(tokens[p].key not in (words.BETWEEN, words.FROM) for p in near):
        return True
    piece = speech.written if len(speech.written) == len(speech.text) else speech.text
    around = ParsedMessage(piece[tokens[near[0]].start : tokens[near[-1]].end], speech.today)
    details = sorted(details_in(around), key=lambda each: each.span.start)
    for first, second in pairwise(details):
        place = mention.start - near[0]
        if first.kind == second.kind and place in (*first.span, *second.span):
            opener, joiner = _key_before(around, first), _key_before(around, second)
            other = second if place in first.span else first
            if (opener, joiner) == (words.BETWEEN, "and") and not other.is_in(beside):
                return False
            if opener == words.FROM and joiner in words.TO:
                return _suits(fact, value, other, beside, is_source=other is second)
    return True


def _shares_word(
    speech: ParsedMessage, mention: Mention, value: Value, compare: Callable[[Any, Any], bool]
) -> bool:
    """Whether a range such as "7-11 May" has its other end on this side of `value`."""
    if not value.quantities or not isinstance(own := value.quantities[0], date | time):
        return False
    ends = (e for e, spans in speech.quantities.items() if any(mention.start in s for s in spans))
    # A day with no year is read in two years.
    return any(
        type(each) is type(own)
        and compare(each, own)
        and (isinstance(own, time) or f"{each:%Y%m}" == f"{own:%Y%m}")
        for each in ends
    )


def _key_before(speech: ParsedMessage, detail: Detail) -> str:
    before = [each.key for each in speech.tokens[max(0, detail.span.start - 2) : detail.span.start]]
    return next((key for key in reversed(before) if key != "the"), "")


def _suits(
    fact: str, value: Value, other: Detail, beside: Collection[Value], *, is_source: bool
) -> bool:
    name = set(name_words(fact).split())
    own, opposite = (words.SOURCES, words.TARGETS) if is_source else (words.TARGETS, words.SOURCES)
    if not name.isdisjoint(own) or not name.isdisjoint(opposite):
        return not name.isdisjoint(own)
    # "From 100 to 200" changes an amount to 200, while "from 1 to 2 pm" starts at 1.
    is_amount = any(isinstance(each, Decimal) for each in value.quantities)
    return not (is_source and is_amount) or other.is_in(beside)


def is_wrong_end(speech: ParsedMessage, mention: Mention, fact: str, others: list[Mention]) -> bool:
    """Whether a choice stands after "from" for a target, or after "to" for a source."""
    name, role = set(name_words(fact).split()), role_before(speech, mention.start)
    roles = {role_before(speech, each.start) for each in others}
    if not name.isdisjoint(words.SOURCES):
        return role in words.TO
    leads_on = not name.isdisjoint(words.TARGETS) or not roles.isdisjoint(words.TO)
    return role == words.FROM and leads_on
