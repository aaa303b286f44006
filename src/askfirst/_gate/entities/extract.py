"""Reading the records out of a lookup's result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from askfirst._gate.limits import MOST_RECORDS
from askfirst._language import as_number, name_words
from askfirst._messages import leaves, search
from askfirst._policy import Finds, is_path

_TOTALS = {"match count", "total count", "total results", "total matches", "count"}
_MORE = {"has more", "has next", "has next page", "truncated", "next", "next cursor"}
_MORE |= {"next page", "next page token", "next token"}
_LIMITS = {"limit", "page size", "per page", "max results", "top", "top k", "k", "n", "first"}
_OFFSETS = {"offset": 0, "skip": 0, "start": 0, "page": 1, "cursor": 0, "page token": 0}
_NOTHING = {"none", "null", "nil", "not found", "no match", "no results", "unknown", "n/a"}


class UnexpectedShape(ValueError):
    """The policy's paths do not fit the result."""


@dataclass(frozen=True, slots=True)
class Page:
    records: dict[str, dict[str, Any]]
    """Each one's fields, by its id."""
    ids: list[Any]
    """As the tool gave them."""
    total: int | None
    partial: bool
    """There may be more matches than `records`, whatever `total` says."""


def read_page(finds: Finds, private: Sequence[str], args: dict[str, Any], data: Any) -> Page:
    listed = search(finds.records, data) if finds.records else data
    total = _total(finds, data, is_identity=bool(private))
    if listed is None and not _is_empty(data) and total != 0:
        raise UnexpectedShape(f"`records: {finds.records}` finds nothing in it")
    if isinstance(listed, list):
        rows = [each for row in listed for each in (row if _is_group(finds, row) else [row])]
    else:
        rows = [] if _is_empty(listed) or _is_nothing(listed) else [listed]
    if len(rows) > MOST_RECORDS:
        raise UnexpectedShape(f"it has more than {MOST_RECORDS:,} records")
    ids = [search(finds.id, row) if finds.id else row for row in rows]
    is_prose = isinstance(data, str) and len(data.split()) > 1
    if is_prose or not all(map(_is_id, ids)):
        raise UnexpectedShape(f"`id: {finds.id or '@'}` finds no id in one of its records")
    pairs = zip(map(id_text, ids), rows, strict=True)
    records = {id: row if isinstance(row, dict) else {} for id, row in pairs}
    # Rows of a join repeat an id, and so do namesakes under a path that is no id.
    for id, row in zip(ids, rows, strict=True) if len(records) < len(rows) else ():
        kept = records[id_text(id)]
        if any([*field_values(row, name)] != [*field_values(kept, name)] for name in private):
            raise UnexpectedShape(f"`id: {finds.id}` is the same for records that differ")
    if total is not None and total == len(rows):
        total = len(records)
    untold = total is None and bool(rows) and (bool(finds.total) or _is_cut(args, len(rows)))
    more = finds.records is not None and _has_more(data)
    return Page(records, list(dict.fromkeys(ids)), total, partial=untold or more)


def _is_group(finds: Finds, row: object) -> bool:
    """A search may return its records in groups, such as the legs of each journey."""
    return isinstance(row, list) and search(finds.id or "@", row) is None


def id_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def is_paging(arg: str) -> bool:
    return name_words(arg) in _LIMITS or name_words(arg) in _OFFSETS


def field_values(record: object, name: str) -> Iterator[object]:
    """The values at a path, or under that name at any depth and in any spelling."""
    if is_path(name):
        yield from leaves(search(name, record))
    elif isinstance(record, list):
        for item in record:
            yield from field_values(item, name)
    elif isinstance(record, dict):
        for key, value in record.items():
            named = name_words(key) == name_words(name)
            yield from leaves(value) if named else field_values(value, name)


def _total(finds: Finds, data: object, *, is_identity: bool) -> int | None:
    if finds.total:
        given = [search(finds.total, data)]
    elif finds.records and isinstance(data, dict):
        names = _TOTALS | {"total"} if is_identity else _TOTALS  # Beside orders it may be a price.
        given = [value for key, value in data.items() if name_words(key) in names]
    else:
        given = []
    return max((int(n) for each in given if (n := as_number(each)) is not None), default=None)


def _has_more(data: object) -> bool:
    wrappers = [data, *data.values()] if isinstance(data, dict) else []
    return any(
        name_words(key) in _MORE and bool(value) and not (isinstance(value, str) and " " in value)
        for each in wrappers
        if isinstance(each, dict)
        for key, value in each.items()
    )


def _is_cut(args: dict[str, Any], rows: int) -> bool:
    """Whether the call itself may have left matches out."""
    for arg, value in args.items():
        name, number = name_words(arg), as_number(value)
        if name in _LIMITS and number is not None and 0 < number <= rows:
            return True
        if name in _OFFSETS and value and (number is None or number > _OFFSETS[name]):
            return True
    return False


def _is_empty(data: object) -> bool:
    return data is None or data in ("", [], {})


def _is_nothing(value: object) -> bool:
    return isinstance(value, str) and name_words(value) in _NOTHING


def _is_id(value: object) -> bool:
    return (
        isinstance(value, str | int | float)
        and not isinstance(value, bool)
        and value != ""
        and not _is_nothing(value)
    )
