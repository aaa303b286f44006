"""Dropping old, finished requests, so that a long conversation's turn costs no more than a short's.

Forgetting may only take grounds away. So a request stays if the user objected to anything in it,
or if a choice or a record that still stands comes from it. The journal of writes stays whole.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise

from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.stored import TranscriptLine
from askfirst._gate.state import GateState

_RECENT, _BATCH = 20, 8
"""The user's latest messages are always kept, and older ones go a batch at a time."""


def forget_old_requests(ledger: Ledger) -> None:
    """Call it between two requests."""
    state = ledger.state
    starts = [place for place, each in enumerate(state.said) if each.opens_request]
    horizon = min(len(state.said) - _RECENT, state.request.start - state.request.carried)
    end = max((each for each in starts if each <= horizon), default=0)
    if end < state.sifted + _BATCH:
        return
    needed = {0, *ledger.last_chosen.values()}
    for book in ledger.books.values():
        needed.update(_sift_records(book, end))
    needed.update(p for p in range(end) if ledger.dialogue[p].objects)
    requests = [range(*each) for each in pairwise(starts) if each[1] <= end]
    dropped = {place for each in requests if needed.isdisjoint(each) for place in each}
    state.reader.lines = [each for each in state.reader.lines if each.at - 1 not in dropped]
    kept = [place for place in range(len(state.said)) if place not in dropped]
    state.said, state.sifted = [state.said[place] for place in kept], end
    _renumber(state, lambda count: count if count < 0 else bisect_left(kept, count))
    ledger.read_anew()


def _sift_records(book: EntityResolver, end: int) -> Iterator[int]:
    """Drop the old records that nothing leads to. Give the places that the others rest on."""
    search = book.search
    standing = set(book.resolved(for_write=True))
    for id in standing:
        yield from book.places_behind(id)
    if book.is_identity:
        return
    lists = (each for each in search.lookups.values() if each.count > 1 or each.at > end)
    standing.update(search.named, *(each.ids for each in lists))
    search.records = {
        id: each for id, each in search.records.items() if id in standing or each.returned_at > end
    }
    search.lookups = {
        key: each for key, each in search.lookups.items() if search.records.keys() >= {*each.ids}
    }
    for record in search.records.values():
        record.alone_in = [key for key in record.alone_in if key in search.lookups]


def _renumber(state: GateState, new: Callable[[int], int]) -> None:
    """Every time in the state is a count of the user's messages."""
    state.request.start, state.sifted = new(state.request.start), new(state.sifted)
    for write in state.writes:
        write.at = new(write.at)
    for search in state.searches.values():
        search.named_at = new(search.named_at)
        for lookup in search.lookups.values():
            lookup.at = new(lookup.at)
        for each in search.records.values():
            each.first_at = each.first_at and new(each.first_at)
            each.returned_at, each.resolved_at = new(each.returned_at), new(each.resolved_at)
            each.renewed_at = new(each.renewed_at)
    reader = state.reader
    reader.lines = [TranscriptLine(each.role, each.text, new(each.at)) for each in reader.lines]
    reader.latest, reader.person_declined = new(reader.latest), new(reader.person_declined)
    reader.denied = {key: list(map(new, counts)) for key, counts in reader.denied.items()}
    for reading in reader.readings.values():
        reading.heard = new(reading.heard)
