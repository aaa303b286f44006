"""Requests for a set: "all my flights", "both laptops", "the lamps", "all of them"."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from askfirst._language.english import quantities
from askfirst._language.english import records as words
from askfirst._language.english.user import EMPTY
from askfirst._language.text.tokens import Phrases
from askfirst._language.user.record_mentions import RecordMentions
from askfirst._language.user.terms import Phrase

_ALL, _THEM_ALL = Phrases(words.ALL), Phrases(words.THEM_ALL)
_EVERYTHING = Phrases(words.EVERYTHING)
_ONLY_LOOKS, _REASON = Phrases(words.ONLY_LOOKS), Phrases(words.REASON)
_NOT_RESTRICTIONS = Phrases(words.NOT_RESTRICTIONS)
_MOST_MODIFIERS = 4
_LONGEST_PART = 60


@dataclass(frozen=True, slots=True)
class Nouns:
    """What an entity's records are called."""

    own: Collection[str]
    borrowed: Collection[str]
    """From its `match_on` paths. "My flights" are reservations, while "all items" are no orders."""


@dataclass(slots=True)
class SetRequest:
    end: int
    count: int | None
    phrases: list[Phrase] = field(default_factory=list)
    """Each member fits all of them."""
    modifiers: list[str] = field(default_factory=list)
    """Other words that each member must hold somewhere, as in "all my pending orders"."""
    refers_back: bool = False


@dataclass(slots=True)
class _Opening:
    """The words before a set's noun."""

    stop: int
    count: int | None = None
    quantified: bool = False
    article: str = ""
    them: bool = False


def set_request(
    remark: RecordMentions, part: range, phrases: Sequence[Phrase], nouns: Nouns
) -> SetRequest | None:
    """The set that this part of a message asks for, if it is sure which records are in it."""
    if len(part) > _LONGEST_PART or any(_ONLY_LOOKS.spans(remark.tokens[part.start : part.stop])):
        return None
    for start in part:
        if start in remark.set_aside or start in remark.new_values:
            continue
        if length := _EVERYTHING.length_at(remark.tokens, start):
            return _restricted(remark, SetRequest(start + length, None), part.stop, phrases)
        if not (opening := _opening(remark, start, part.stop)):
            continue
        if not opening.quantified and _is_partitive(remark, start):
            continue
        before = remark.tokens[part.start : start]
        if not opening.quantified and any(each.key in words.ONLY_ABOUT for each in before):
            continue
        request = _with_noun(remark, opening, part.stop, phrases, nouns)
        request = request or _referring_back(remark, opening, part.stop)
        if request:
            return _restricted(remark, request, part.stop, phrases)
    return None


def _is_partitive(remark: RecordMentions, start: int) -> bool:
    """As in "two of the lamps"."""
    *head, last = [token.key for token in remark.tokens[max(0, start - 2) : start]] or [""]
    return last == words.OF and not any(key in words.DONE_TO for key in head)


def _opening(remark: RecordMentions, start: int, stop: int) -> _Opening | None:
    tokens = remark.tokens
    if length := _THEM_ALL.length_at(tokens, start):
        return _Opening(start + length, quantified=True, them=True)
    if tokens[start].key in words.BOTH:
        opening = _Opening(start + 1, count=2, quantified=True)
    elif length := _ALL.length_at(tokens, start):
        opening = _Opening(start + length, quantified=True)
    elif tokens[start].key in (*words.DEFINITE, words.ANY):
        opening = _Opening(start + 1, article=tokens[start].key)
    else:
        return None
    for token in tokens[opening.stop : stop]:
        number = int(token.key) if token.key.isdecimal() and len(token.key) < 3 else None
        if (number := quantities.NUMBERS.get(token.key, number)) and number > 1:
            opening.count = number
        elif token.key in words.DEFINITE or token.key in words.THEM:
            opening.article, opening.them = token.key, token.key in words.THEM
        elif token.key != words.OF:
            break
        opening.stop += 1
    return opening


def _with_noun(
    remark: RecordMentions, opening: _Opening, stop: int, phrases: Sequence[Phrase], nouns: Nouns
) -> SetRequest | None:
    request, position = SetRequest(opening.stop, opening.count), opening.stop
    by_start = {phrase.span.start: phrase for phrase in phrases}
    owned = opening.article in words.POSSESSIVE
    named = {*nouns.own, *(nouns.borrowed if owned else ())}
    # "Every lamp" needs no plural, and "the lamp" is never a set.
    every = opening.quantified and not opening.article and opening.count is None
    counted = opening.quantified or opening.count is not None
    while position < stop and len(request.modifiers) <= _MOST_MODIFIERS:
        key = remark.tokens[position].key
        if phrase := by_start.get(position):
            request.phrases.append(phrase)
            request.end = position = phrase.span.stop
            plural = counted and remark.tokens[position - 1].key.endswith("s")
            goes_on = position < stop and remark.tokens[position].key in named
            if not goes_on and (every or plural or any(each.plural for each in phrase.terms)):
                return request
        elif key in named or (key == words.ONES and request.phrases):
            request.end = position + 1
            narrowed = bool(request.phrases or request.modifiers)
            request.refers_back = opening.article in words.THEM and not counted and not narrowed
            is_set = every or (key.endswith("s") and (counted or narrowed or request.refers_back))
            return request if is_set else None
        elif key in EMPTY:
            return None
        else:
            request.modifiers += [] if key in words.HARMLESS_MODIFIERS else [key]
            position += 1
    return None


def _referring_back(remark: RecordMentions, opening: _Opening, stop: int) -> SetRequest | None:
    """ "Both", "all three" or "all of them", with no noun."""
    alone = len(remark.tokens) == 1
    if not opening.quantified or not (opening.them or opening.count or alone):
        return None
    following = remark.tokens[opening.stop].key if opening.stop < stop else None
    if opening.article and not opening.them:
        return None
    if following and following not in EMPTY and opening.article != words.THEM[0]:
        return None
    return SetRequest(opening.stop, opening.count, refers_back=True)


def _restricted(
    remark: RecordMentions, request: SetRequest, stop: int, phrases: Sequence[Phrase]
) -> SetRequest | None:
    """`request`, narrowed by the words after it. One that is not understood leaves no set."""
    after = [each for each in phrases if each.span.start >= request.end]
    restrictions = list(_restrictions(remark, request.end, stop))
    for start, end in zip(restrictions, [*restrictions[1:], stop], strict=False):
        narrowing = [each for each in after if start < each.span.start <= end]
        clause = remark.tokens[start + 1 : end]
        affirmed = remark.set_aside.isdisjoint(range(start, end + 1))
        if remark.tokens[start].key in words.DESCRIBES and affirmed and not narrowing:
            if request.count is None:
                request.modifiers += [each.key for each in clause if each.key not in words.IS]
            continue
        # A count is its own check: "both lamps from May" are the only two lamps.
        if not narrowing and end > start + 1 and request.count is None:
            return None
        request.phrases += narrowing
    if restrictions[-1:] == [stop - 1] and request.count is None:
        return None
    return request


def _restrictions(remark: RecordMentions, start: int, stop: int) -> Iterator[int]:
    tokens = remark.tokens[start:stop]
    harmless = _NOT_RESTRICTIONS.positions(tokens)
    reason = next((span.start for span in _REASON.spans(tokens)), len(tokens))
    for offset, token in enumerate(tokens[:reason]):
        position = start + offset
        if token.key not in words.RESTRICTS or offset in harmless or position in remark.set_aside:
            continue
        # In "move all my flights to Boston to May 19", only the last "to" gives a new value.
        again = any(each.key in words.TO for each in tokens[offset + 1 : reason])
        if position not in remark.new_values or again:
            yield position
