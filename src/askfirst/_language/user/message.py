"""What a message mentions, and whether its writer meant it, ruled it out or only weighed it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from datetime import date
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from askfirst._language.english import user as words
from askfirst._language.text.dates import dates_and_times, day_of_year
from askfirst._language.text.inflection import stem
from askfirst._language.text.numbers import numbers
from askfirst._language.text.tokens import Phrases, Token, letters_of, normalise, tokenise
from askfirst._language.text.values import Quantity, Value, read_value

_NEGATES_CLAUSE = Phrases(words.NEGATES_CLAUSE)
_NEGATES_NEXT = Phrases(words.NEGATES_NEXT)
_NEGATES_PREVIOUS = Phrases(words.NEGATES_PREVIOUS)
_NEGATIONS = Phrases([*words.NEGATES_CLAUSE, *words.NEGATES_NEXT, *words.NEGATES_PREVIOUS])
_NOT_NEGATIONS = Phrases(words.NOT_NEGATIONS)
_OPENS_CLAUSE = Phrases(words.OPENS_CLAUSE)
_ENDS_NEGATED_PHRASE = Phrases(words.ENDS_NEGATED_PHRASE)
_FILLERS = Phrases(words.FILLERS)
_IDIOMS = Phrases(words.IDIOMS)
_ALTERNATIVE = Phrases(words.ALTERNATIVE)
_NOT_ALTERNATIVES = Phrases(words.NOT_ALTERNATIVES)
_BARE_NO, _NO_REFUSALS = Phrases(words.BARE_NO), Phrases(words.NO_REFUSALS)
_CORRECTION = Phrases(words.CORRECTION)

_LONGEST_SPLIT = 24  # A value's first word may be typed as two, within this many letters.
_CORRECTION_REACH = 3
_SIGNS = "#$\u00a3\u20ac"
_LONG = 5000  # Past this an index of the words is quicker than a search for each value.


class Mention(NamedTuple):
    start: int
    end: int
    stance: Literal["meant", "negated", "hedged"]


class ParsedMessage:
    """One message, read once so that any value can be looked up in it."""

    def __init__(self, text: str, today: date | None = None, near: date | None = None) -> None:
        """`near` is the day that was proposed to its writer."""
        self.written, self.text = text, normalise(text)
        self.today, self._near = today, near

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenise(self.text)

    def only(self, span: range, without: Collection[int] = ()) -> "ParsedMessage":
        """The words at these positions. Each one that is left out ends a clause."""
        tokens = self.tokens
        if len(span) == len(tokens) and not without:
            return self
        text = self.written if len(self.written) == len(self.text) else self.text

        def start_of(position: int) -> int:
            if position == len(tokens):
                return len(text)
            start = tokens[position].start
            return start - (start > 0 and text[start - 1] in _SIGNS)

        parts = (", " if p in without else text[start_of(p) : start_of(p + 1)] for p in span)
        return ParsedMessage("".join(parts), self.today, self._near)

    def places_of(self, word: str) -> list[int]:
        """The positions of the words with this stem."""
        return [place for place, each in enumerate(self.tokens) if stem(each.key) == word]

    def mentions(self, value: object) -> list[Mention]:
        """Each place where `value` stands as whole words, in order."""
        return sorted(mention for span in self._spans(value) for mention in self.mention_at(span))

    def names(self, value: object) -> bool:
        """Whether it mentions `value`, whatever it says of it."""
        return any(not self._idioms.issuperset(span) for span in self._spans(value))

    def _spans(self, value: object) -> set[range]:
        wanted = value if isinstance(value, Value) else read_value(value)
        spans = {*self._by_words(wanted)} if self.may_hold(wanted.key) else set()
        return spans.union(self._by_quantities(wanted.quantities)) if wanted.quantities else spans

    def may_hold(self, key: str) -> bool:
        """A quick test that fails only where no run of words can make up `key`."""
        return len(self.text) > _LONG or letters_of(key) in self._letters

    @cached_property
    def _letters(self) -> str:
        return letters_of(self.text)

    def mention_at(self, span: range) -> Iterator[Mention]:
        """The mention that these words make, unless they are part of an idiom."""
        if not self._idioms.issuperset(span):
            yield Mention(span.start, span.stop, self._stance(span))

    def means(self, value: object) -> bool:
        mentions = self.mentions(value)
        return bool(mentions) and mentions[-1].stance == "meant"

    def _by_words(self, wanted: Value) -> Iterator[range]:
        key, tokens = wanted.key, self.tokens
        heads = {*accumulate(key[: _LONGEST_SPLIT - 1]), wanted.first_word, key}
        for head in heads & self._positions.keys():
            for start in self._positions[head]:
                end, matched = start + 1, len(head)
                while end < len(tokens) and key.startswith(tokens[end].key, matched):
                    end, matched = end + 1, matched + len(tokens[end].key)
                if matched == len(key):
                    yield range(start, end)

    def _by_quantities(self, wanted: tuple[Quantity, ...]) -> list[range]:
        found = [
            self.quantities.get(each, [])
            + (self.quantities.get(day_of_year(each), []) if isinstance(each, date) else [])
            for each in wanted
        ]
        return found[0] if found and all(found) else []

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, token in enumerate(self.tokens):
            positions[token.key].append(position)
            if token.end - token.start == len(token.key):
                continue
            name, _, extension = self.text[token.start : token.end].rpartition(".")
            if name and extension.isalpha() and "@" not in name:  # report.pdf names a format.
                positions[extension].append(position)
        return dict(positions)

    @cached_property
    def quantities(self) -> dict[Hashable, list[range]]:
        """Each number, date and time, with the places where it stands."""
        found = defaultdict[Hashable, list[range]](list)
        ends = [token.end for token in self.tokens]
        taken: set[int] = set()  # The 5 of "March 5" is no amount.
        for match, moment in dates_and_times(self.text, self.today, self._near):
            span = range(bisect_right(ends, match.start()), bisect_left(ends, match.end() - 1) + 1)
            found[moment].append(span)
            if "day" in match.groupdict():
                taken.update(p for p in span if self.tokens[p].key != match["year"])
        for span, number in numbers(self.text, self.tokens, taken):
            if taken.isdisjoint(span):
                found[number].append(span)
        return dict(found)

    def _stance(self, span: range) -> Literal["meant", "negated", "hedged"]:
        if span.start in self.negated:
            return "negated"
        return "hedged" if self.is_alternative(span) else "meant"

    def is_alternative(self, span: range) -> bool:
        before, after = self._beside_or
        return span.stop - 1 in before or span.start in after

    @cached_property
    def _idioms(self) -> set[int]:
        return _IDIOMS.positions(self.tokens)

    @cached_property
    def negated(self) -> set[int]:
        """The positions of the words that a negation covers."""
        negated: set[int] = set()
        if not any(_NEGATIONS.spans(self.tokens)):
            return negated
        for clause in self.clauses:
            offset = clause.start
            negated.update(offset + p for p in negated_in(self.tokens[offset : clause.stop]))
        return negated

    @cached_property
    def has_bare_no(self) -> bool:
        """Whether a clause ends in a no, which undoes a yes: "of course not", "yeah, no"."""
        ends, harmless = {each.stop for each in self.clauses}, _NO_REFUSALS.positions(self.tokens)
        return any(e.stop in ends and e.start not in harmless for e in _BARE_NO.spans(self.tokens))

    @cached_property
    def clauses(self) -> list[range]:
        tokens = self.tokens
        inside = {p for span in _NEGATES_NEXT.spans(tokens) for p in span[1:]}  # "anything but"
        openers = {span.start for span in _OPENS_CLAUSE.spans(tokens)} - inside
        starts = [
            place
            for place, token in enumerate(tokens)
            if not place or place in openers or token.clause != tokens[place - 1].clause
        ]
        return list(map(range, starts, [*starts[1:], len(tokens)]))

    @cached_property
    def _beside_or(self) -> tuple[set[int], set[int]]:
        """The last words before an "or", and the first after one."""
        tokens = self.tokens
        before, after = set[int](), set[int]()
        fillers = _FILLERS.positions(tokens)
        for position in _ALTERNATIVE.positions(tokens) - _NOT_ALTERNATIVES.positions(tokens):
            if self.written.startswith(", OR", tokens[position].start - 2):  # A state's code.
                continue
            before.add(position - 1)
            earlier = position - 2  # "400, 500 or 600" lists three.
            while earlier >= 0 and self.text.startswith(",", tokens[earlier].end):
                before.add(earlier)
                earlier -= 1
            after.add(later := position + 1)
            while later in fillers:
                after.add(later := later + 1)
        return before, after

    @cached_property
    def corrections(self) -> list[int]:
        """The position after each phrase such as "sorry" or "make that"."""
        return [span.stop for span in _CORRECTION.spans(self.tokens)]

    @cached_property
    def corrected(self) -> dict[type, int]:
        """For each type of quantity, the position of the last one that replaces those before."""
        reach = {p for start in self.corrections for p in range(start, start + _CORRECTION_REACH)}
        starts = sorted(span.start for spans in self.quantities.values() for span in spans)
        places = (bisect_left(starts, each) for each in self.corrections)
        next_ones = {starts[place] for place in places if place < len(starts)}
        for clause in self.clauses if next_ones else ():  # "4. Wait, Jo is ill, so 3."
            said = [p for p in clause if self.tokens[p].key not in words.EMPTY]
            reach.update(next_ones.intersection(said) if len(said) == 1 else ())
        latest: dict[type, int] = {}
        for quantity, spans in self.quantities.items():
            kind = date if isinstance(quantity, str) else type(quantity)
            for span in spans:
                if span.start in reach and span.start not in self.negated:
                    latest[kind] = max(latest.get(kind, 0), span.start)
        return latest


_parsed = lru_cache(maxsize=16)(ParsedMessage)


def parsed(text: str, today: date | None = None) -> ParsedMessage:
    """Several rules read the same message, one straight after the other."""
    return _parsed(text, today)


def negated_in(clause: list[Token], harmless: Iterable[int] = ()) -> Iterator[int]:
    """A negated verb covers the rest of its clause, and "not" or "without" only the next phrase."""
    if not any(_NEGATIONS.spans(clause)):
        return
    harmless = {*harmless, *_NOT_NEGATIONS.positions(clause)}
    fillers = _FILLERS.positions(clause)
    yield from range(max((span.start for span in _NEGATES_PREVIOUS.spans(clause)), default=0))
    position, covering, covered_any = 0, False, False
    while position < len(clause):
        if position not in harmless:
            if length := _NEGATES_CLAUSE.length_at(clause, position):
                yield from range(position + length, len(clause))
                return
            if length := _NEGATES_NEXT.length_at(clause, position):
                position, covering, covered_any = position + length, True, False
                continue
        if covered_any and _ENDS_NEGATED_PHRASE.length_at(clause, position):
            covering = False
        if covering:
            covered_any = position not in fillers and not _ALTERNATIVE.length_at(clause, position)
            yield position
        position += 1
