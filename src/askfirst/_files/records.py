"""Tables that are lists of objects: JSON, JSON Lines and YAML."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from askfirst._errors import InputError
from askfirst._files.columns import Layout, check_distinct
from askfirst._files.documents import Document, read_yaml
from askfirst._files.grid import Table, check_height, check_width, checked_row, column_names, empty
from askfirst._files.json_text import read_json
from askfirst._files.problems import Loc, refusal, show
from askfirst._files.values import is_blank


def read_json_table(path: Path, layout: Layout) -> Table:
    parsed = read_json(path)
    data = parsed.values[0] if len(parsed.values) == 1 else parsed.values
    _, items = _find_list(data, str(path), layout)
    check_height(len(items), str(path))
    lines = [parsed.line(item) for item in items]
    lines_suffice = None not in lines and len(set(lines)) == len(lines)
    places = (
        f"{path}, line {line}" if lines_suffice else f"{path}, item {number}"
        for number, line in enumerate(lines, 1)
    )
    return _table(str(path), zip(places, items, strict=True), layout)


def read_yaml_table(path: Path, layout: Layout) -> Table:
    document = read_yaml(path)
    return listed_table(document, *_find_list(document.data, str(path), layout), layout)


def listed_table(document: Document, loc: Loc, items: list[Any], layout: Layout) -> Table:
    """The `items` at `loc` in a document."""
    places = [document.where(*loc, index) for index in range(len(items))]
    if len(set(places)) < len(places):
        places = [f"{place}, item {number}" for number, place in enumerate(places, 1)]
    source = document.where(*loc) if loc else document.source
    return _table(source, zip(places, items, strict=True), layout)


def _find_list(data: Any, source: str, layout: Layout) -> tuple[Loc, list[Any]]:
    if data is None or isinstance(data, list):
        return (), data or []
    if isinstance(data, dict):
        if isinstance(data.get(layout.rows), list):
            return (layout.rows,), data[layout.rows]
        if set(layout.keys(list(data))) & set(layout.required):
            return (), [data]
        lists = [k for k, v in data.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(lists) == 1:
            return (lists[0],), data[lists[0]]
    raise InputError(
        f"{source}: expected a list of {layout.rows} with the keys {', '.join(layout.required)}, "
        f"at the top or under {layout.rows!r}, but found {show(data)}."
    )


def _table(source: str, items: Iterable[tuple[str, Any]], layout: Layout) -> Table:
    records = [(place, item) for place, item in items if item not in (None, {})]
    if wrong := [(place, item) for place, item in records if not isinstance(item, dict)]:
        wanted = f"expected keys and values ({', '.join(layout.required)})"
        raise refusal([f"{place}: {wanted}, but found {show(item)}." for place, item in wrong])
    if not records:
        raise empty(source, layout)
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    check_width(len(keys), source)
    headers = [str(key).strip() for key in keys]
    layout.check(headers, source)
    names, others = column_names(headers, layout)
    name_of = dict(zip(keys, names, strict=True))
    rows = []
    for place, record in records:
        cells = {name_of[key]: value for key, value in record.items()}
        if len(cells) < len(record):
            check_distinct(list(record), [name_of[key] for key in record], place)
        rows.append(checked_row(place, {name: v for name, v in cells.items() if not is_blank(v)}))
    return Table(source, others, rows, names, headers)
