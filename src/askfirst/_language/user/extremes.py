"""The record that a word such as "next" or "cheapest" picks out, where the fields can tell."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from askfirst._language.english import records as words
from askfirst._language.text.tokens import name_words
from askfirst._language.text.values import read_value

Fields = Mapping[str, Mapping[str, Any]]
"""By record, its fields."""


def extreme(word: str, records: Fields, today: date | None) -> str | None:
    """Nothing unless each field that the word can mean points at the same one."""
    scale, highest = words.EXTREMES[word]
    if scale in ("price", "size"):
        columns = _amounts(records, words.PRICES if scale == "price" else None)
    else:
        columns = _moments(records)
        days = [each.date() for column in columns for each in column.values()]
        if scale == "age" and not (today and all(day <= today for day in days)):
            return None  # "My latest booking" may be the last to be made, or the last to come.
        if scale == "coming":
            columns = [
                {id: each for id, each in column.items() if today and each.date() >= today}
                for column in columns
            ]
    found: set[str] = set()
    for column in filter(None, columns):
        best = (max if highest else min)(column.values())
        found.update(id for id, value in column.items() if value == best)
    return found.pop() if len(found) == 1 else None


def _columns(records: Fields, kind: type) -> dict[str, dict[str, Any]]:
    """By field, each record's quantities, for the fields where all have one of this kind."""
    columns = defaultdict[str, dict[str, Any]](dict)
    for id, fields in records.items():
        for name, value in fields.items():
            found = read_value(value).quantities if isinstance(value, str | int | float) else ()
            if found and isinstance(found[0], kind) and str(value) != id:
                columns[name][id] = found
    return {name: column for name, column in columns.items() if len(column) == len(records)}


def _amounts(records: Fields, names: Collection[str] | None) -> list[dict[str, Any]]:
    return [
        column
        for name, column in _columns(records, Decimal).items()
        if len(set(column.values())) > 1
        and (names is None or any(word in names for word in name_words(name).split()))
    ]


def _moments(records: Fields) -> list[dict[str, Any]]:
    """A day with no time of its own takes the record's first."""
    hours = next(iter(_columns(records, time).values()), {})
    return [
        {
            id: datetime.combine(day, (*own, *hours.get(id, ()), time())[0])
            for id, (day, *own) in column.items()
        }
        for column in _columns(records, date).values()
    ]
