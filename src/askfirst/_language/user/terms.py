"""Finding the candidates' `match_on` values in a message."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any, Protocol

from askfirst._language.english import records as words
from askfirst._language.english.dialogue import AUXILIARIES, PREPOSITIONS, THANKS, TO
from askfirst._language.english.quantities import HOURS_OF, MONTHS
from askfirst._language.english.user import EMPTY
from askfirst._language.text.dates import day_of_year
from askfirst._language.text.inflection import is_past, singulars_and_plurals, slips
from askfirst._language.text.tokens import keys_of, name_words
from askfirst._language.text.values import read_value
from askfirst._language.user.message import ParsedMessage
from askfirst._messages import leaves, search

_OPENING = 3  # Letters, by which most words are seen to begin no value.
_MOST_WORDS, _LONG_WORD = 8, 7
_EMPTY = frozenset(EMPTY)
_ENDS_NAME = _EMPTY.union(THANKS, PREPOSITIONS, TO)
_HEAD_ENDS = re.compile(rf"[,(:]| - | (?:{'|'.join(words.AFTER_HEAD)}) ")
_IN_PATH = re.compile(r"[/\\._]|(?<=[a-z]{2})-(?=[a-z]{2})")
_MAKE = re.compile(r"[A-Za-z]{1,20}[A-Z]|\w{1,20} (?:[A-Z]{0,3}\d|[A-Z]{2})")
_LONGEST_VALUE = 500

Hit = tuple[range, "Term"]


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
    is_part: bool = False
    """It is a word from the start or the middle of a value, which says less than its last."""
    plural: bool = False
    """It is the plural of a value, and not a value such as "headphones"."""


@dataclass(slots=True, eq=False)
class Phrase:
    """Mentions that stand side by side, such as "blue lamp", and so speak of one record."""

    span: range
    terms: list[Term]
    fits: frozenset[str]


class Terms:
    def __init__(
        self, records: Mapping[str, Candidate], paths: tuple[str, ...], nouns: Collection[str] = ()
    ) -> None:
        """`nouns` are what the records are called."""
        self.values = {
            id: {path: list(leaves(search(path, record.fields))) for path in paths}
            for id, record in records.items()
        }
        fields = (key for path in paths for key in name_words(path).split()[-1:])
        self._nouns = {*nouns, *fields, words.ONE, words.ONES}
        self._heads = self._nouns | {key for path in paths for key in keys_of(name_words(path))}
        """What may follow a name: the "car" of "the Malaga car", where there is a `car_class`."""
        self._own = nouns
        self._terms = defaultdict[Hashable, Term](Term)
        self._parts = defaultdict[str, Term](lambda: Term(is_part=True))
        self._periods = defaultdict[str, Term](Term)
        """By a month's name or a part of the day, the records that fall in it."""
        self._slips = defaultdict[str, set[str]](set)
        self._makes: set[str] = set()
        self._first_words: set[str] = set()
        self._starts: set[str] = set()
        """The beginnings of the terms, by which most words are passed over at once."""
        self._coloured: set[str] = set()
        self._fits: dict[Hashable, frozenset[str]] = {}
        holders = defaultdict[tuple[str, object, type], list[str]](list)
        for id, by_path in self.values.items():
            for path, values in by_path.items():
                for value in values:
                    holders[path, value, type(value)].append(id)
        for (path, value, _), ids in holders.items():
            self._add(dict.fromkeys(ids, path), path, value)

    def _add(self, holders: dict[str, str], path: str, value: object) -> None:
        if isinstance(value, bool):
            return
        keys = [] if read_value(value).quantities else _words_of(str(value))
        opening = "".join(keys[:-1])
        for form, plural in _forms(value, keys):
            term = self._terms[form]
            term.plural = plural and (term.plural or not term.holders)
            term.holders |= holders
            term.paths.add(path)
            if isinstance(form, str):
                self._starts.update(form[:length] for length in range(1, min(len(form), 24) + 1))
                term.endings.update(() if form.startswith(opening) else holders)
            if form in words.COLOURS:
                self._coloured.update(holders)
        self._add_loose(holders, path, value, keys)

    def _add_loose(
        self, holders: dict[str, str], path: str, value: object, keys: list[str]
    ) -> None:
        """The ways to mention a value that count only in the right company."""
        is_name = str(value).istitle()
        # "Galaxy S23" and "iPad Air" go by their first word, and a "Desk Lamp" does not.
        is_make = bool(_MAKE.match(str(value)))
        self._first_words.update(keys[:1] if is_name or is_make or str(value)[:1].isupper() else ())
        self._makes.update(keys[:1] if is_make else ())
        initials = [key[0] for key in keys[1:2] if is_name and key[0] not in "ai"]
        parts = [key for key in keys[:_MOST_WORDS] if key not in _EMPTY and len(key) > 1]
        for key in (*parts, *initials) if len(keys) > 1 else ():
            self._parts[key].holders |= holders
            self._parts[key].paths.add(path)
        for period in _periods(value):
            self._periods[period].holders |= holders
            self._periods[period].paths.add(path)
        for key in (e for e in keys[-_MOST_WORDS:] if len(e) >= _LONG_WORD and e.isalpha()):
            for slip in slips(key):
                self._slips[slip].add(key)

    def phrases(self, speech: ParsedMessage) -> list[Phrase]:
        if not self.values:
            return []
        runs: list[list[Hit]] = []
        end, tokens = -1, speech.tokens
        hits = list(self._hits(speech))
        hits += self._misspelt_hits(speech, hits) if self._slips else []
        hits += self._partial_hits(speech, hits) if self._parts else []
        hits += self._period_hits(speech, hits) if self._periods else []
        for span, term in sorted(hits, key=lambda hit: hit[0].start):
            beside = span.start == end and tokens[end].clause == tokens[end - 1].clause
            if span.start >= end and not beside:
                runs.append([])
            runs[-1].append((span, term))
            end = max(end, span.stop)
        return [self._phrase(run, speech) for run in runs]

    def _phrase(self, run: list[Hit], speech: ParsedMessage) -> Phrase:
        span = range(run[0][0].start, max(each.stop for each, _ in run))
        said = tuple(each.key for each in speech.tokens[span.start : span.stop])
        terms = list(dict.fromkeys(term for _, term in run))
        # "The red lamp" is not the blue one, though no lamp is red.
        recoloured = span.start > 0 and speech.tokens[span.start - 1].key in words.COLOURS
        renamed = _is_another_name(speech, span)
        if (key := (said, *terms, recoloured, renamed)) not in self._fits:
            fits = self._fitting(run, span, said)
            fits = fits - self._coloured if recoloured else fits
            if renamed:
                fits = {id for id in fits if not all(id in term.endings for term in terms)}
            self._fits[key] = frozenset(fits)
        is_other = _names_something_else(speech, span)
        return Phrase(span, terms, frozenset() if is_other else self._fits[key])

    def _fitting(self, run: list[Hit], span: range, said: tuple[str, ...]) -> set[str]:
        """Those that hold each word. "Oak Shelf XL" is not the Oak Shelf."""
        covering = defaultdict[int, list[Term]](list)
        for each, term in run:
            for position in each:
                covering[position].append(term)
        if any(term.is_part for _, term in run):
            for position, key in zip(span, said, strict=True):
                covering[position] += [self._parts[key]] if key in self._parts else []
        distinct = {tuple(each) for each in covering.values()}
        first, *rest = sorted(distinct, key=lambda terms: sum(len(t.holders) for t in terms))
        ids = (id for term in first for id in term.holders)
        return {id for id in ids if all(any(id in t.holders for t in terms) for terms in rest)}

    def _hits(self, speech: ParsedMessage) -> Iterator[Hit]:
        tokens = speech.tokens
        for start, first in enumerate(tokens):
            if first.key[:24] not in self._starts:
                continue
            key = ""
            for stop in range(start + 1, min(start + _MOST_WORDS, len(tokens)) + 1):
                key += tokens[stop - 1].key
                if key[:24] not in self._starts or tokens[stop - 1].sentence != first.sentence:
                    break
                if key in self._terms:
                    yield range(start, stop), self._terms[key]
        if any(not isinstance(each, str) or each.startswith("--") for each in self._terms):
            for quantity in speech.quantities.keys() & self._terms.keys():
                for span in speech.quantities[quantity]:
                    yield span, self._terms[quantity]

    def _misspelt_hits(self, speech: ParsedMessage, hits: list[Hit]) -> list[Hit]:
        """A long word that is one slip of the finger from one value's, and from no other's."""
        taken, found = {position for span, _ in hits for position in span}, []
        for position, token in enumerate(speech.tokens):
            key = token.key
            if not _LONG_WORD <= len(key) < 24 or key[:2] not in self._starts or position in taken:
                continue
            near = {word for slip in slips(key) for word in self._slips.get(slip, ())}
            if len(near) == 1 and key not in self._parts and (word := near.pop()) in self._terms:
                found += [(range(position, position + 1), self._terms[word])] * (
                    word[-1] == key[-1]
                )
        return found

    def _period_hits(self, speech: ParsedMessage, hits: list[Hit]) -> list[Hit]:
        """ "The July one", "the one in May" and "my evening class", but not "July 9"."""
        keys = ["", "", *(each.key for each in speech.tokens), ""]
        if self._periods.keys().isdisjoint(keys):
            return []
        taken = {p for spans in speech.quantities.values() for span in spans for p in span}
        taken |= {position for span, _ in hits for position in span}
        starts, ends = {span.start for span, _ in hits}, {span.stop for span, _ in hits}
        found = []
        for position, token in enumerate(speech.tokens):
            if token.key not in self._periods or position in taken:
                continue
            head, link, _, after = keys[position : position + 4]
            is_thing = token.key in MONTHS and after.isalpha() and after not in _EMPTY
            leads = is_thing or self.is_noun(after) or position + 1 in starts
            leads = leads and link in words.DEFINITE
            follows = link in words.IN_PERIOD and (self.is_noun(head) or position - 1 in ends)
            if leads or follows:
                found.append((range(position, position + 1), self._periods[token.key]))
        return found

    def is_noun(self, key: str) -> bool:
        """Whether a word stands for a record: what records or their fields are called, or "one"."""
        return key in self._nouns

    def _partial_hits(self, speech: ParsedMessage, hits: list[Hit]) -> Iterator[Hit]:
        """A value's other words count beside a word of the same record, or where used as a name."""
        tokens, parts = speech.tokens, self._parts
        whole = {position: term for span, term in hits for position in span}
        for position, token in enumerate(tokens):
            if token.key not in parts or position in whole:
                continue
            around = [p for p in (position - 1, position + 1) if 0 <= p < len(tokens)]
            around = [p for p in around if tokens[p].clause == token.clause]
            others = (parts.get(tokens[p].key) or whole.get(p) for p in around)
            own = parts[token.key].holders.keys()
            if any(each and not own.isdisjoint(each.holders.keys()) for each in others) or (
                self._is_used_as_name(speech, position, around)
            ):
                yield range(position, position + 1), parts[token.key]

    def _is_used_as_name(self, speech: ParsedMessage, position: int, around: list[int]) -> bool:
        """ "My Lisbon leave", "Priya's request" and "for jonas", but not "the desk"."""
        token = speech.tokens[position]
        before, after = (
            speech.tokens[p].key if p in around else "" for p in (position - 1, position + 1)
        )
        if len(token.key) < 2:
            return False
        later = speech.tokens[position + 2 : position + 3] if after and after not in _EMPTY else []
        if after in self._heads or any(
            e.key in self._own and e.clause == token.clause for e in later
        ):
            return not token.key.isdecimal()
        if token.key not in self._first_words or before in ("a", "an"):
            return False
        is_cased = len(speech.written) == len(speech.text)
        written = speech.written[token.start : token.end] if is_cased else token.key
        if not written.islower() and before:  # Unlike "Sam Jones".
            return not after or not speech.written[speech.tokens[position + 1].start].isupper()
        ends = not after or after in _ENDS_NAME or after[0].isdigit()
        if before in words.DEFINITE:
            return ends and token.key in self._makes
        is_object = before in words.BEFORE_NAME or len(_clause(speech, position)) == 1
        is_subject = not before and (after in AUXILIARIES or is_past(after))
        is_owner = speech.text.endswith("'s", 0, token.end)
        return is_owner or is_subject or (ends and (is_object or not written.islower()))


def _clause(speech: ParsedMessage, position: int) -> list[int]:
    near = range(max(0, position - 2), position)
    return [p for p in near if speech.tokens[p].clause == speech.tokens[position].clause]


def _periods(value: object) -> Iterator[str]:
    for each in read_value(value).quantities:
        if isinstance(each, date):
            yield from (name for name, month in MONTHS.items() if month == each.month)
        elif isinstance(each, time):
            yield from (name for name, hours in HOURS_OF.items() if each.hour in hours)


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


def _words_of(value: str) -> list[str]:
    value = value[-_LONGEST_VALUE:]
    is_path = " " not in value and "@" not in value and not read_value(value).key.isdecimal()
    return keys_of(_IN_PATH.sub(" ", value) if is_path else value.replace("_", " "))


def _forms(value: object, keys: list[str]) -> Iterator[tuple[Hashable, bool]]:
    """A value is mentioned whole or by its last words, in the singular or the plural."""
    if quantities := read_value(value).quantities:
        yield from ((each, False) for each in quantities)
        if isinstance(quantities[0], date):
            yield day_of_year(quantities[0]), False
        return
    yield from _endings(keys)
    # "Hotel, two nights" and "Taxi to the airport" say first what they are.
    if (head := _HEAD_ENDS.split(str(value)[:_LONGEST_VALUE])[0]) != str(value):
        yield from _endings(_words_of(head))


def _endings(keys: list[str]) -> Iterator[tuple[str, bool]]:
    keys = keys[-_MOST_WORDS:]
    for start in range(len(keys)):
        ending, last = "".join(keys[start:-1]), keys[-1]
        if not ending and (last in _EMPTY or len(last) < 2 or (start and not last.isalpha())):
            continue
        for form in singulars_and_plurals(last) if last.isalpha() else {last}:
            if ending or form not in _EMPTY:
                yield ending + form, len(form) > len(last)
