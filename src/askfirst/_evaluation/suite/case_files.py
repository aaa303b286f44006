"""Cases from a file, or from a list in a suite."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from askfirst._errors import InputError, nearest
from askfirst._evaluation.suite.case import Case, Expect
from askfirst._files.columns import Layout
from askfirst._files.documents import Document
from askfirst._files.formulas import unescaped_row
from askfirst._files.grid import OTHER, Row, Table
from askfirst._files.json_text import JsonError, JsonText
from askfirst._files.limits import MAX_DEPTH
from askfirst._files.problems import explain, listed, refusal, show
from askfirst._files.records import listed_table
from askfirst._files.tables import read_table
from askfirst._files.values import is_blank

_ARGS = "expect.call.args"
_TODAY = "context.today"
_LISTS = ("expect.contains", "expect.not_contains", "expect.never_call")
_EXPECT = (*(f"expect.{key}" for key in Expect.model_fields), "expect.call.tool", _ARGS)
_OBJECTS = {
    "facts": "facts.NAME",
    "context": "context.NAME",
    "expect": "expect.contains",
    _ARGS: f"{_ARGS}.NAME",
}
_LAYOUT = Layout(
    rows="cases",
    required=("prompt", "should_ask"),
    optional=(*(key for key, f in Case.model_fields.items() if not f.is_required()), *_EXPECT),
    open_ended=("facts", "context", "metadata", _ARGS),
)


@dataclass(frozen=True)
class CaseList:
    cases: list[Case]
    warnings: list[str]
    places: dict[str, str]
    """Where each case was written, by its id."""


def read_cases(path: Path, columns: Mapping[str, str] = {}) -> CaseList:
    return _cases(read_table(path, replace(_LAYOUT, renames=columns)))


def inline_cases(document: Document) -> CaseList:
    key = _LAYOUT.rows
    items = document.data.get(key) if isinstance(document.data, dict) else None
    if not isinstance(items, list):
        raise InputError(f"{document.where(key)}: {key}: expected a list, but found {show(items)}.")
    return _cases(listed_table(document, (key,), items, _LAYOUT))


def _cases(table: Table) -> CaseList:
    warnings = [w for header in table.other_columns if (w := _check_column(header, table.place))]
    cases, problems = [], []
    places: dict[str, str] = {}
    for row in table.rows:
        try:
            case = case_of(unescaped_row(row) if "label_status" in table.names else row)
        except ValueError as error:
            problems.append(f"{row.place}: {error}")
            continue
        if case.id in places:
            problems.append(_duplicate(case, row, places[case.id]))
        places.setdefault(case.id, row.place)
        cases.append(case)
    if problems:
        # A misspelt column is often why the rows are wrong.
        raise InputError("\n".join([str(refusal(problems)), *warnings[:5]]))
    unread = (f"{places[case.id]}: {text}" for case in cases if (text := _check_today(case)))
    return CaseList(cases, [*warnings, *islice(unread, 1), *islice(_two_ways(table), 1)], places)


def _two_ways(table: Table) -> Iterator[str]:
    """A spreadsheet that writes a decimal comma separates its cells with semicolons."""
    for row in table.rows if table.separator == ";" else ():
        for key, cell in row.cells.items():
            number = re.fullmatch(r"(-?[1-9]\d{0,2})([.,])(\d{3})", cell)
            if number and key.startswith(("expect.", "facts.")):
                whole, fraction = number[1] + number[3], f"{number[1]}.{number[3]}"
                read, other = (whole, fraction) if number[2] == "," else ("a fraction", whole)
                yield (
                    f"{row.place}: {key} is {cell}, which is read as {read}. If you mean {other}, "
                    "write that, here and in cells like it."
                )


def _check_today(case: Case) -> str | None:
    """A spreadsheet rewrites dates when it saves, and the gate reads this one."""
    for name, value in case.context.items():
        is_iso = re.match(r"\d{4}-\d\d-\d\d", str(value))
        if name.casefold() == "today" and not (name == "today" and is_iso):
            return (
                f"context.{name} is {show(value)}. Relative dates need it as context.today, "
                "written as YYYY-MM-DD."
            )
    return None


def _duplicate(case: Case, row: Row, first: str) -> str:
    if "id" in row.cells:
        return f"{row.place}: the id {show(case.id)} is a duplicate of {first}. Change one of them."
    return (
        f"{row.place}: {show(case.prompt)} is a duplicate of {first}, with the same prompt, "
        "context and persona. Remove one, or give each its own id."
    )


def _check_column(header: str, place: str) -> str | None:
    """A warning for a column that is close to a key. Under `expect`, a slip would pass cases."""
    if _LAYOUT.key(header):
        return None
    head, *name = re.split(r"[\W_]+", header, maxsplit=1)
    if head.casefold() == "expect" and name:
        meant = nearest(name[0], [key.removeprefix("expect.") for key in _EXPECT])
        cure = f"Did you mean 'expect.{meant}'?" if meant else f"The keys are {listed(_EXPECT)}."
        raise InputError(f"{place}: the column {show(header)} is no key under expect. {cure}")
    if name and (parent := slip_for(head, ["facts", "context"])):
        meant = f"{parent}.{name[0]}"
    elif not (meant := slip_for(header, _LAYOUT.known)):
        return None
    return f"{place}: the column {show(header)} is kept as metadata. Did you mean {show(meant)}?"


def slip_for(header: str, keys: Sequence[str]) -> str | None:
    """Strict, since "comment" and "contact" are fine columns, not `context`."""
    return nearest(header, keys, cutoff=0.75)


def case_of(row: Row) -> Case:
    """Raises `ValueError`, with a message that lacks only the row's place."""
    if absent := [key for key in _LAYOUT.required if key not in row.cells]:
        raise ValueError(f"{absent[0]}: this is empty. Fill it in, or remove the row.")
    data: dict[str, Any] = {}
    for key, cell in row.cells.items():
        # Headers are often in capitals, and the gate reads this one name.
        key = _TODAY if key.casefold() == _TODAY else key
        path = key.split(".", 1 if key.startswith(OTHER) else -1)
        if len(path) > MAX_DEPTH:
            raise ValueError(f"{show(key)} is nested over {MAX_DEPTH} levels deep. Flatten it.")
        value = _from_cell(key, cell.strip()) if isinstance(cell, str) else cell
        if key == "expect" and isinstance(value, dict):
            value = {name: each for name, each in value.items() if not is_blank(each)}
        for part in reversed(path):
            value = {part: value}
        _merge(data, value, key)
    try:
        return Case.model_validate(data)
    except ValidationError as error:
        raise ValueError(" ".join(text for _, text in explain(error, Case, data)[:5])) from None


def _merge(into: Any, new: Any, key: str) -> None:
    """Mappings are copied, since YAML aliases let cases share one."""
    if not (isinstance(into, dict) and isinstance(new, dict)):
        raise ValueError(f"{key} is also set by another column. Keep one.")
    for name, value in new.items():
        if name in into or isinstance(value, dict):
            _merge(into.setdefault(name, {}), value, key)
        else:
            into[name] = value


def _from_cell(key: str, cell: str) -> Any:
    if key == "facts" and not cell.startswith("{"):
        return _named_lines(cell)
    if key in _OBJECTS and not cell.startswith("{"):
        raise ValueError(
            f'{key}: {show(cell)} is not a JSON object. Write {{"name": "value"}}, or use a '
            f"dotted column such as {_OBJECTS[key]!r}."
        )
    if key in _OBJECTS or (key == "expect.call" and cell.startswith("{")):
        return _json(key, cell)
    if key == "expect.call":
        return {"tool": cell}
    if key == "metadata":
        return _json(key, cell) if re.match(r'\{\s*["}]', cell) else {key: cell}
    is_arg = key.startswith(f"{_ARGS}.")
    if key in _LISTS or is_arg or key.startswith(("facts.", "context.")):
        return _list_or_text(key, cell, by_line=is_arg or key in _LISTS)
    return cell


def _named_lines(cell: str) -> dict[str, str]:
    """The facts in a cell that has "name: value" on each line."""
    lines = [
        re.fullmatch(r"(\w[^:]*):(.+)", line.strip()) for line in cell.split("\n") if line.strip()
    ]
    named = [(line[1].strip(), line[2].strip()) for line in lines if line]
    if len(dict(named)) < len(lines):
        raise ValueError(
            f"facts: {show(cell)} does not name each fact once. Write name: value on each line, "
            "or use a dotted column such as 'facts.NAME'."
        )
    return dict(named)


def _list_or_text(key: str, cell: str, *, by_line: bool) -> Any:
    if cell.startswith("["):
        try:
            return _json(key, cell)
        except ValueError:
            # "[draft]" is text, but a quote after the bracket shows that a list was meant.
            if re.match(r"""\[\s*["'\u201c\u2018]""", cell):
                raise
    lines = [line.strip() for line in cell.split("\n") if line.strip()]
    return lines if by_line and len(lines) > 1 else cell


def _json(key: str, cell: str) -> Any:
    try:
        value, *rest = JsonText(cell).values
    except JsonError as error:
        raise ValueError(f"{key}: in {show(cell)}, {error}") from None
    if rest:
        raise ValueError(f"{key}: {show(cell)} holds several JSON values. Make them one.")
    return value
