"""From a grid of cells to rows under a header."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from askfirst._errors import InputError
from askfirst._files import limits
from askfirst._files.columns import Layout, check_distinct
from askfirst._files.problems import refusal, show

OTHER = "metadata."
"""The prefix of a column that stands for no key."""


class Line(NamedTuple):
    place: str
    cells: list[str]


class Row(NamedTuple):
    place: str
    cells: dict[str, Any]
    """By key, without the empty ones."""


@dataclass(frozen=True)
class Table:
    place: str
    other_columns: list[str]
    rows: list[Row]
    names: Sequence[str]
    """What each column's cells go under, even where all are empty."""
    headers: Sequence[str]
    separator: str | None = None


class Header(NamedTuple):
    """The line of a grid that is most like the header."""

    fits: bool
    keys_found: int
    has_usual_width: bool
    earliness: int
    line: Line


def find_header(lines: Iterable[Line], layout: Layout) -> Header | None:
    """Reads no further than the first line that has the required columns."""
    seen: list[tuple[Line, int]] = []
    filled = (line for line in islice(lines, limits.MAX_HEADER_ROWS_WITH_EMPTY) if any(line.cells))
    for line in islice(filled, limits.MAX_HEADER_ROWS):
        found = len(set(layout.keys(line.cells)) - {None})
        if layout.fits(line.cells):
            return Header(True, found, True, -len(seen), line)
        seen.append((line, found))
    widths = Counter(len(line.cells) for line, _ in seen)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    guesses = (
        Header(False, found, len(line.cells) == usual and any(line.cells[1:]), -index, line)
        for index, (line, found) in enumerate(seen)
    )
    return max(guesses, default=None)


def column_names(headers: Sequence[str], layout: Layout) -> tuple[list[str], list[str]]:
    """The name that each column's cells go under, and the headers that stand for no key."""
    pairs = list(zip(headers, layout.keys(headers), strict=True))
    names = [key or OTHER + (h or f"column {n}") for n, (h, key) in enumerate(pairs, 1)]
    seen = Counter[str]()
    for place, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1 and name.startswith(OTHER):  # Jira has a "Comment" for each comment.
            names[place] = f"{name} ({seen[name]})"
    return names, [header for header, key in pairs if header and not key]


def under_header(header: Line, lines: Iterable[Line], layout: Layout) -> Table:
    check_width(len(header.cells), header.place)
    layout.check(header.cells, header.place)
    width = max(index for index, cell in enumerate(header.cells, 1) if cell)
    names, others = column_names(header.cells[:width], layout)
    check_distinct(header.cells[:width], names, header.place)
    rows: list[Row] = []
    problems: list[str] = []
    for place, cells in lines:
        check_height(len(rows) + len(problems) + any(cells), place)
        if stray := next(filter(None, cells[width:]), None):
            problems.append(
                f"{place}: {show(stray)} lies beyond the header's last column. Give its column a "
                "header or, in a text file, put quotes around a cell that holds the separator."
            )
        elif any(cells) and cells != header.cells:
            rows.append(checked_row(place, {n: c for n, c in zip(names, cells, strict=False) if c}))
    if problems:
        raise refusal(problems)
    return Table(header.place, others, rows, names, header.cells[:width])


def check_height(rows: int, place: str) -> None:
    if rows > limits.MAX_ROWS:
        raise InputError(f"{place}: this is over the limit of {limits.MAX_ROWS:,} rows. Split it.")


def check_width(columns: int, place: str) -> None:
    if columns > limits.MAX_COLUMNS:
        limit = f"the limit of {limits.MAX_COLUMNS:,} columns"
        raise InputError(f"{place}: this is over {limit}. Remove those that are not needed.")


def checked_row(place: str, cells: dict[str, Any]) -> Row:
    for name, cell in cells.items():
        if _longest_text(cell) > limits.MAX_CELL_CHARS:
            limit = f"the limit of {limits.MAX_CELL_CHARS:,} characters"
            raise InputError(f"{place}: {show(name)} is over {limit}. Shorten it.")
    return Row(place, cells)


def _longest_text(cell: object) -> int:
    if isinstance(cell, str):
        return len(cell)
    parts = cell.values() if isinstance(cell, dict) else cell if isinstance(cell, list) else ()
    return max(map(_longest_text, parts), default=0)


def empty(source: object, layout: Layout) -> InputError:
    columns = ", ".join(layout.required)
    return InputError(f"{source} has no {layout.rows}. Add at least one, with {columns}.")
