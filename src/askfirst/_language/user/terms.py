"""Finding the candidates' `match_on` values in a message."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from askfirst._language.english import records as words
from askfirst._language.english.user import EMPTY
from askfirst._language.text.dates import day_of_year
from askfirst._language.text.inflection import singulars_and_plurals
from askfirst._language.text.tokens import keys_of
from askfirst._language.text.values import read_value
from askfirst._language.user.message import ParsedMessage
from askfirst._messages import leaves, search

_OPENING = 3  # Letters, by which most words are seen to begin no value.
_MOST_WORDS = 8
_EMPTY = frozenset(EMPTY)


class Candidate(Protocol):
    """A record that the user may mean."""

    fields: dict[str, Any]
    read: bool


@dataclass(slots=True, eq=False)
class Term:
    """A way to mention a value."""

    holders: dict[str, str] = field(default_factory=dict)
    """The records that have such a value, each with the path to it."""
    paths: set[str] = field(default_factory=set)
    endings: set[str] = field(default_factory=set)
    """The holders for which it is only a value's last words."""
    plural: bool = False
    """It is the plural of a value, and not a value such as "headphones"."""


@dataclass(slots=True, eq=False)
class Phrase:
    """Mentions that stand side by side, such as "blue lamp", and so speak of one record."""

    span: range
    terms: list[Term]
    fits: set[str]


class Terms:
    def __init__(self, records: Mapping[str, Candidate], paths: tuple[str, ...]) -> None:
        self.values = {
            id: {path: list(leaves(search(path, record.fields))) for path in paths}
            for id, record in records.items()
        }
        self._terms = defaultdict[Hashable, Term](Term)
        self._coloured: set[str] = set()
        for id, by_path in self.values.items():
            for path, values in by_path.items():
                for value in values:
                    self._add(id, path, value)
        worded = (each for each in self._terms if isinstance(each, str))
        self._openings = {each[:length] for each in worded for length in range(_OPENING + 1)}

    def _add(self, id: str, path: str, value: object) -> None:
        opening = "".join(keys_of(str(value))[:-1])
        for form, plural in _forms(value):
            term = self._terms[form]
            term.plural = plural and (term.plural or not term.holders)
            term.holders[id] = path
            term.paths.add(path)
            if isinstance(form, str) and not form.startswith(opening):
                term.endings.add(id)
            if form in words.COLOURS:
                self._coloured.add(id)

    def phrases(self, speech: ParsedMessage) -> list[Phrase]:
        runs: list[list[tuple[range, Term]]] = []
        end, tokens = -1, speech.tokens
        for span, term in sorted(self._hits(speech), key=lambda hit: hit[0].start):
            beside = span.start == end and tokens[end].clause == tokens[end - 1].clause
            if span.start >= end and not beside:
                runs.append([])
            runs[-1].append((span, term))
            end = max(end, span.stop)
        return [self._phrase(run, speech) for run in runs]

    def _phrase(self, run: list[tuple[range, Term]], speech: ParsedMessage) -> Phrase:
        span = range(run[0][0].start, max(each.stop for each, _ in run))
        covering = defaultdict[int, set[str]](set)
        for each, term in run:
            for position in each:
                covering[position].update(term.holders)
        fits = set.intersection(*covering.values())
        if span.start and speech.tokens[span.start - 1].key in words.COLOURS:
            fits -= self._coloured  # "The red lamp" is not the blue one, though no lamp is red.
        if _names_something_else(speech, span):
            fits = set()
        if _is_another_name(speech, span):
            fits = {id for id in fits if not all(id in term.endings for _, term in run)}
        return Phrase(span, [term for _, term in run], fits)

    def _hits(self, speech: ParsedMessage) -> Iterator[tuple[range, Term]]:
        tokens = speech.tokens
        for start, first in enumerate(tokens):
            if first.key[:_OPENING] not in self._openings:
                continue
            key = ""
            for stop, token in enumerate(tokens[start : start + _MOST_WORDS], start + 1):
                if token.sentence != first.sentence:
                    break
                key += token.key
                if key in self._terms:
                    yield range(start, stop), self._terms[key]
        for quantity in speech.quantities.keys() & self._terms.keys():
            for span in speech.quantities[quantity]:
                yield span, self._terms[quantity]


def _is_another_name(speech: ParsedMessage, span: range) -> bool:
    """Whether a capitalised word leads into the span, so that "Jane Smith" is not John Smith."""
    if span.start < 2 or len(speech.written) != len(speech.text):
        return False
    earlier, before, first = speech.tokens[span.start - 2 : span.start + 1]
    joined = earlier.sentence == before.sentence and before.clause == first.clause
    capitals = all(speech.written[each.start].isupper() for each in (before, first))
    return joined and capitals and before.key not in _EMPTY and before.key not in words.TITLES


def _names_something_else(speech: ParsedMessage, span: range) -> bool:
    """ "The blue rug" is not the blue lamp, though no candidate is a rug."""
    last, *after = speech.tokens[span.stop - 1 : span.stop + 1]
    if last.key not in words.COLOURS or not after or after[0].clause != last.clause:
        return False
    return after[0].key not in _EMPTY and after[0].key not in words.AFTER_COLOUR


def _forms(value: object) -> Iterator[tuple[Hashable, bool]]:
    """A value is mentioned whole or by its last words, in the singular or the plural."""
    if isinstance(value, bool):
        return
    if quantities := read_value(value).quantities:
        yield quantities[0], False
        if isinstance(quantities[0], date):
            yield day_of_year(quantities[0]), False
        return
    keys = keys_of(str(value).replace("_", " "))[-_MOST_WORDS:]
    for start in range(len(keys)):
        ending, last = "".join(keys[start:-1]), keys[-1]
        if not ending and (last in _EMPTY or len(last) < 2 or (start and not last.isalpha())):
            continue
        for form in singulars_and_plurals(last) if last.isalpha() else {last}:
            if ending or form not in _EMPTY:
                yield ending + form, len(form) > len(last)
