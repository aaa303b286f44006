"""The records that a reader is shown, which are also the only ones that it can resolve."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from askfirst._gate.entities.extract import field_values
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Lookup
from askfirst._language import name_words
from askfirst._messages import as_text

MOST_RECORDS, MOST_RECORD_CHARS = 100, 24_000
_LONGEST_FIELD, _MOST_FIELDS = 120, 80


@dataclass(frozen=True, slots=True)
class Listing:
    """One entity's records, each with its short fields."""

    records: dict[str, dict[str, Any]]
    complete: bool


def listings(ledger: Ledger) -> dict[str, Listing]:
    every = {name: listing(ledger, book) for name, book in ledger.books.items()}
    return {name: each for name, each in every.items() if each.records}


def digest(ledger: Ledger) -> str:
    """It changes when a lookup brings a new record, or the first details of one."""
    found = [
        (name, sorted((id, bool(fields)) for id, fields in each.records.items()), each.complete)
        for name, each in listings(ledger).items()
    ]
    read = [sum(r.read for r in book.search.records.values()) for book in ledger.books.values()]
    return hashlib.sha256(ascii([found, read]).encode()).hexdigest()[:16]


def listing(ledger: Ledger, book: EntityResolver) -> Listing:
    """In the lookups' own order, so that it does not show which record the agent favours."""
    lookups = [] if book.is_identity else _grounded_lookups(ledger, book)
    source = {id: each for each in lookups for id in each.ids}
    resolved = list(islice(book.resolved(for_write=book.is_identity), MOST_RECORDS))
    ids = dict.fromkeys([*source, *resolved])
    if len(ids) > MOST_RECORDS:
        ids = dict.fromkeys([*resolved, *source])
    origins = {id: _origin(ledger, each) for id, each in source.items()}
    several = len({*origins.values()}) > 1
    hidden = _strangers_fields(ledger) - {*map(name_words, book.entity.match_on)}
    strangers = set() if book.is_identity else _strangers_values(ledger)
    records, size = {}, 0
    for id in islice(ids, MOST_RECORDS):
        record = book.search.records.get(id)
        short = _short_fields(record.fields if record else {}, hidden)
        shown = (each for each in short if str(each[1]) != id and str(each[1]) not in strangers)
        fields = dict(islice(shown, _MOST_FIELDS))
        fields |= {"listed by": origins[id]} if several and id in origins else {}
        fields |= {"named by": "the application"} if not record and book.is_given(id) else {}
        if (size := size + len(id) + len(as_text(fields))) > MOST_RECORD_CHARS:
            break
        records[id] = fields
    return Listing(records, len(records) == len(ids) and all(each.complete for each in lookups))


def _grounded_lookups(ledger: Ledger, book: EntityResolver) -> list[Lookup]:
    """A search by the agent's own idea would show the reader only what the agent has in mind."""
    cleared = ledger.state.reader.searched

    def as_read(lookup: Lookup) -> Lookup:
        own = [each for each in lookup.searched if each not in cleared]
        said = own != lookup.searched and all(
            ledger.remarks.history(each).since is not None for each in own
        )
        under = [
            (entity, id)
            for entity, id in lookup.under
            if id not in cleared or entity not in ledger.books or ledger.books[entity].is_identity
        ]
        return replace(lookup, complete=True, grounded=lookup.grounded or said, under=under)

    return [each for each in book.search.lookups.values() if book.counts(as_read(each))]


def _origin(ledger: Ledger, lookup: Lookup) -> str:
    holders = [id for entity, id in lookup.under if not ledger.books[entity].is_identity]
    return " ".join([lookup.name.partition("(")[0], *holders])


def _strangers_fields(ledger: Ledger) -> set[str]:
    """Until it is known who the user is, an order's email may be anybody's."""
    return {
        name_words(name.rpartition(".")[2])
        for book in ledger.books.values()
        if book.is_identity and not any(book.resolved(for_write=True))
        for name in book.entity.private
    }


def _strangers_values(ledger: Ledger) -> set[str]:
    """The namesakes' private values, which another record may repeat under any name."""
    values: dict[bool, set[str]] = {True: set(), False: set()}
    for book in (each for each in ledger.books.values() if each.is_identity):
        resolved = set(book.resolved(for_write=True))
        for id, record in book.search.records.items():
            private = (v for name in book.entity.private for v in field_values(record.fields, name))
            values[id in resolved].update(map(str, private))
    return values[False] - values[True]


def _short_fields(value: object, hidden: set[str], path: str = "") -> Iterator[tuple[str, Any]]:
    """Long text is left out: it is dear, and it is where somebody would plant an instruction."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if name_words(name) not in hidden:
                yield from _short_fields(inner, hidden, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for place, inner in enumerate(value):
            yield from _short_fields(inner, hidden, f"{path}[{place}]")
    elif value not in (None, "", []) and max(len(as_text(value)), len(path)) <= _LONGEST_FIELD:
        yield path, value
