"""The particulars in a text, by kind, so that a new one can replace an old one of its kind."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Literal

from askfirst._language.english import quantities
from askfirst._language.english.records import PRICES, TITLES
from askfirst._language.english.user import EMPTY
from askfirst._language.text.dates import day_of_year
from askfirst._language.text.inflection import stem
from askfirst._language.text.tokens import name_words
from askfirst._language.text.values import Value
from askfirst._language.user.message import ParsedMessage

Kind = Literal["date", "time", "number", "name"]

_MONEY = "$\u00a3\u20ac"
_NO_NAMES = {*EMPTY, *quantities.MONTHS, *quantities.WEEKDAYS, *TITLES, "ill", "ive", "ok", "pm"}
_ARTICLES = ("the", "a", "an", "your", "my")


@dataclass(frozen=True, slots=True)
class Detail:
    kind: Kind
    values: frozenset[Hashable]
    """Its readings: a date with no year has two. A name's is its words run together."""
    span: range
    role: str = ""
    """What a number counts, or the word that leads up to a name."""

    def is_in(self, values: Collection[Value]) -> bool:
        """Whether it is one of these values, or a part of one."""
        if self.kind == "name":
            [name] = map(str, self.values)
            return any(each.key and (name in each.key or each.key in name) for each in values)
        return any(self.holds(quantity) for each in values for quantity in each.quantities)

    def holds(self, quantity: Hashable) -> bool:
        return quantity in self.values or (
            isinstance(quantity, date) and day_of_year(quantity) in self.values
        )


def kind_of_quantity(quantity: object) -> Kind:
    if isinstance(quantity, Decimal):
        return "number"
    return "time" if isinstance(quantity, time) else "date"


def is_sum(fact: str) -> bool:
    """Whether an argument's name says that it holds money."""
    return any(word in PRICES for word in name_words(fact).split())


def details_in(speech: ParsedMessage, near: Collection[time] = ()) -> list[Detail]:
    """`near` are the times under discussion, which tell whether "at 7" is in the evening."""
    by_span: dict[tuple[Kind, range], set[Hashable]] = {}
    for quantity, spans in speech.quantities.items():
        for span in spans:
            by_span.setdefault((kind_of_quantity(quantity), span), set()).add(quantity)
    moments = {position for kind, span in by_span if kind != "number" for position in span}
    found, all_hours = [], _turns_down_hour(speech, near)
    for (kind, span), values in by_span.items():
        if kind == "time" and near and _has_no_half(speech, span):
            values = {_nearest(each, near) for each in values if isinstance(each, time)}
        if kind != "number":
            found.append(Detail(kind, frozenset(values), span))
        elif moments.isdisjoint(span):
            found.append(_number(speech, span, values, near, is_hour=all_hours))
    return found + list(_names(speech, {p for each in found for p in each.span}))


def _has_no_half(speech: ParsedMessage, span: range) -> bool:
    text = speech.text[speech.tokens[span.start].start : speech.tokens[span[-1]].end]
    return text.replace(":", "").isdecimal() and not text.startswith("0")


def _nearest(clock: time, near: Collection[time]) -> time:
    hours = {clock.hour} if clock.hour > 12 else {clock.hour % 12, clock.hour % 12 + 12}
    return clock.replace(hour=min(hours, key=lambda h: min(abs(h - each.hour) for each in near)))


def _number(
    speech: ParsedMessage,
    span: range,
    values: set[Hashable],
    near: Collection[time],
    *,
    is_hour: bool,
) -> Detail:
    tokens, first = speech.tokens, speech.tokens[span.start]
    after = [t.key for t in tokens[span.stop : span.stop + 1] if t.clause == first.clause]
    role = stem(after[0]) if after and after[0] not in _NO_NAMES and after[0].isalpha() else ""
    signed = first.start > 0 and speech.text[first.start - 1] in _MONEY
    if signed or any(key in quantities.CURRENCIES for key in after):
        return Detail("number", frozenset(values), span, "$")
    hours = [int(each) for each in values if isinstance(each, Decimal) and each in range(1, 24)]
    is_led = span.start > 0 and tokens[span.start - 1].key in quantities.BEFORE_HOUR
    if near and hours and (is_led or is_hour):
        return Detail("time", frozenset([_nearest(time(hours[0]), near)]), span)
    return Detail("number", frozenset(values), span, role)


def _turns_down_hour(speech: ParsedMessage, near: Collection[time]) -> bool:
    """After "at 9:00", both numbers of "11 rather than 9" are hours."""
    hours = {Decimal(each.hour % 12 or 12) for each in near}
    return any(s.start in speech.negated for h in hours for s in speech.quantities.get(h, ()))


def role_before(speech: ParsedMessage, position: int) -> str:
    before = [each.key for each in speech.tokens[max(0, position - 2) : position]]
    return next((key for key in reversed(before) if key not in _ARTICLES), "")


def _names(speech: ParsedMessage, taken: set[int]) -> Iterator[Detail]:
    """Runs of capitalised words that open no sentence, and codes such as A-12."""
    tokens = speech.tokens
    written = speech.written if len(speech.written) == len(speech.text) else speech.text

    def is_name(position: int) -> bool:
        token = tokens[position]
        if position in taken or token.key in _NO_NAMES:
            return False
        if token.key.isalpha() and not written[token.start].isupper():
            return False
        opens = not position or tokens[position - 1].sentence != token.sentence
        opens = opens or speech.text[max(0, token.start - 2) : token.start] == ": "
        titled = position and tokens[position - 1].key in TITLES
        return bool(not token.key.isalpha() or titled or not opens)

    start = 0
    while start < len(tokens):
        end = start
        while end < len(tokens) and is_name(end) and tokens[end].clause == tokens[start].clause:
            end += 1
        if end > start:
            keys = frozenset[Hashable](["".join(each.key for each in tokens[start:end])])
            yield Detail("name", keys, range(start, end), role_before(speech, start))
        start = max(end, start + 1)
