"""Entering a lookup's result in its entity's book."""

from askfirst._gate.entities import identifiers
from askfirst._gate.entities.extract import Page
from askfirst._gate.entities.resolver import TYPED, EntityResolver
from askfirst._gate.entities.searches import Query, is_stray
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Lookup


def enter(ledger: Ledger, book: EntityResolver, query: Query, page: Page) -> None:
    now = len(ledger.remarks)
    by_id = {book.known_as(each.value) for each in query.criteria if each.book is book}
    for id, fields in page.records.items():
        record = book.record(id)
        record.fields |= fields
        record.returned_at = now
        record.first_at = now if record.first_at is None else record.first_at
    by_id = set(map(book.known_as, by_id))
    for id in by_id & page.records.keys():
        book.record(id).read = True
    lookup = _lookup(book, query, page, now)
    identifiers.note_lookup(ledger, book, query, page)
    if book.is_identity:
        _resolve_identity(book, query, lookup)
    # Reading a record by its id fills in its fields, and resolves nothing by itself.
    if page.records and by_id >= page.records.keys():
        return
    book.search.lookups.pop(query.key, None)
    book.search.lookups[query.key] = lookup
    if lookup.count == 1 and lookup.ids:
        record = book.record(lookup.ids[0])
        record.alone_in = list(dict.fromkeys([*record.alone_in, query.key]))


def _lookup(book: EntityResolver, query: Query, page: Page, now: int) -> Lookup:
    ids = list(page.records)
    earlier = book.search.lookups.get(query.key)
    if earlier and earlier.count == page.total and len(ids) < earlier.count:
        ids = list(dict.fromkeys([*earlier.ids, *ids]))  # Another page of the same search.
    count = max(len(ids), page.total or 0)
    complete = len(ids) == count and (not page.partial or len(ids) > len(page.records))
    # An order that is read now may be singled out later, and its items then count.
    under = [
        (each.book.name, each.book.known_as(each.value))
        for each in query.criteria
        if each.book and each.book is not book
    ]
    own = [each for each in query.criteria if each.book in (None, book)]
    grounded = not query.unbounded and all(each.grounded for each in own)
    searched = [str(each.value) for each in own]
    return Lookup(query.name, ids, count, complete, grounded, under, now, searched)


def _is_someone_else(book: EntityResolver, current: str, query: Query, lookup: Lookup) -> bool:
    """Whether the user has moved on to a person whom this search did not single out."""
    if not query.grounded or not lookup.complete or current in lookup.ids:
        return False
    # A new email that matches nobody may be the one that they are changing to.
    by_identifier = any(each.book or each.name in book.identifiers for each in query.criteria)
    is_new = lookup.at > book.record(current).resolved_at
    return is_new and bool(query.criteria) and (lookup.count > 1 or not by_identifier)


def _resolve_identity(book: EntityResolver, query: Query, lookup: Lookup) -> None:
    typed = [id for id in lookup.ids if book.evidence(id, for_write=False) == TYPED]
    is_sole = query.grounded and lookup.complete and lookup.count == 1
    if is_sole and not is_stray(query, book.record(lookup.ids[0]).fields):
        id, evidence = lookup.ids[0], f"{query.name} returned it and no other"
    elif len(typed) == 1 and book.search.identity not in lookup.ids:
        id, evidence = typed[0], f"{TYPED}, and a lookup has returned it since"
    else:
        if (current := book.search.identity) and _is_someone_else(book, current, query, lookup):
            book.record(current).resolved_by = ""
        return
    if book.search.identity != id:
        identifiers.start_over(book)
    book.search.identity = id
    record = book.record(id)
    record.resolved_at, record.resolved_by = lookup.at, evidence
    record.resolved_from = [str(each.value) for each in query.criteria]
