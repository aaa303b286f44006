"""Comparing a call with a reading, value by value."""

import json
from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from askfirst._gate.arguments import Argument
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.stored import CallValues
from askfirst._language import choice_for, holds, is_short_for, names_value
from askfirst._messages import Call, as_text, plain_data

AGREED = "the reader, which did not see this call, read the same values"
_MOST_ROWS = 1000


def read_arguments(ledger: Ledger, tool: str) -> list[Argument]:
    """The governed arguments, less the identities, which are for the rules alone."""
    targets = ledger.targets.get(tool, ())
    records = [each for each in targets if not ledger.books[str(each.rule.entity)].is_identity]
    return [*records, *ledger.arguments.get(tool, ())]


def rows_of(ledger: Ledger, call: Call) -> list[CallValues]:
    """Lists of one length run side by side, as an item and its quantity do."""
    args = plain_data(call.args)
    columns = {each.fact: each.values(args) for each in read_arguments(ledger, call.name)}
    lengths = sorted({len(values) for values in columns.values()})
    if prod(lengths) > _MOST_ROWS:  # No reading holds it, and the user can still confirm it.
        return [columns]
    rows: list[CallValues] = []
    for places in product(*map(range, lengths)):
        at = dict(zip(lengths, places, strict=True))
        rows.append({fact: values[at[len(values)]] for fact, values in columns.items()})
    return rows


def key_of_rows(tool: str, rows: Sequence[CallValues]) -> str:
    return f"{tool} {json.dumps(rows, sort_keys=True)}"


def agrees(ledger: Ledger, argument: Argument, read: object, value: object) -> bool:
    if read is None or value is None:
        return False
    if argument.rule.entity:
        book = ledger.books[argument.rule.entity]
        return book.known_as(read) == book.known_as(value)
    if argument.rule.choices:
        choice = choice_for(argument.rule, value)
        return choice is not None and choice == choice_for(argument.rule, read)
    return names_value(as_text(read), value, ledger.today)


def differing(ledger: Ledger, tool: str, read: CallValues, row: CallValues) -> list[Argument]:
    """The arguments of `row` that `read` does not hold."""
    return [
        each
        for each in read_arguments(ledger, tool)
        if not agrees(ledger, each, read.get(each.fact), row[each.fact])
        and not (read.get(each.fact) is None and _is_known(ledger, each, row[each.fact]))
        and not _is_just_picked(ledger, each, row[each.fact])
        and not _is_agreed_short(ledger, each, read.get(each.fact), row[each.fact])
    ]


def _is_agreed_short(ledger: Ledger, argument: Argument, read: object, value: object) -> bool:
    """The reader copies an earlier "Atlanta, GA", and the user has just agreed to "Atlanta"."""
    if not (argument.rule.stated and isinstance(read, str) and is_short_for(read, value)):
        return False
    return any(
        last.agrees
        and last.put.names(value)
        and not last.put.names(read)
        and not holds(last.said.text, as_text(value))
        for last in ledger.dialogue[-1:]
    )


def _is_just_picked(ledger: Ledger, argument: Argument, value: object) -> bool:
    """The rules put a choice to the user themselves, when they ask who the user is."""
    picked = ledger.state.request.picks.get(argument.fact)
    replies = ledger.state.said[ledger.state.reader.latest :]
    is_tap = any(e.about == [argument.fact] and e.text == as_text(picked) for e in replies)
    return is_tap and agrees(ledger, argument, picked, value)


def _is_known(ledger: Ledger, argument: Argument, value: object) -> bool:
    """Whether it stands on something besides the user's words, which is all that a reader has."""
    if value is None:
        return False
    if argument.rule.entity:
        return ledger.books[argument.rule.entity].is_given(value)
    picked = ledger.state.request.picks.get(argument.fact)
    return agrees(ledger, argument, picked, value) or ledger.is_given(argument, value)


def without(
    ledger: Ledger, tool: str, read: Sequence[CallValues], rows: Iterable[CallValues]
) -> list[CallValues]:
    """`read`, less one row for each of `rows` that it holds."""
    left = list(read)
    for row in rows:
        if (match := holder(ledger, tool, left, row)) is not None:
            left.remove(match)
    return left


def holder(
    ledger: Ledger, tool: str, read: Sequence[CallValues], row: CallValues
) -> CallValues | None:
    if row in read and None not in row.values():
        return row
    return next((each for each in read if not differing(ledger, tool, each, row)), None)


def closest(
    ledger: Ledger, tool: str, read: Sequence[CallValues], row: CallValues
) -> CallValues | None:
    """The row of a reading that `row` is an attempt at, if that is plain.

    The record counts first: a call is about a record, and its other values follow from that.
    """

    def distance(other: CallValues) -> tuple[int, int, int]:
        differ = differing(ledger, tool, other, row)
        held = [each for each in differ if other.get(each.fact) is not None]
        return sum(bool(each.rule.entity) for each in held), len(held), len(differ)

    distances = [distance(each) for each in read]
    least = min(distances, default=(0, 0, 0))
    best = [each for each, far in zip(read, distances, strict=True) if far == least]
    is_tied = least[1] and any(each != best[0] for each in best)
    return best[0] if best and not is_tied else None
