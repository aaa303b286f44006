"""Writing a new spreadsheet, in which every cell is text."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryFile

from xlsxwriter import Workbook

from askfirst._errors import InputError
from askfirst._files.formulas import escaped
from askfirst._files.writing import write_whole

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_WORKBOOK = ".xlsx"
_LONGEST_WORKBOOK_CELL = 32_767
_MOST_WORKBOOK_ROWS, _MOST_WORKBOOK_COLUMNS = 1_048_576, 16_384


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    width: int = 20
    choices: tuple[str, ...] = ()
    """A workbook offers them in a list, and takes other text too."""


def check_new(path: Path) -> None:
    """Before slow work, so that it does not end at a file that cannot be written."""
    if path.suffix.lower() not in (_WORKBOOK, *_SEPARATORS):
        raise InputError(f"{path} cannot be written. Name a file that ends in .xlsx, .csv or .tsv.")
    try:
        if path.is_symlink() or path.exists():
            raise _taken(path)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None


def check_fits(path: Path, cells: Mapping[str, str], place: str) -> None:
    if path.suffix.lower() == _WORKBOOK:
        for name, cell in cells.items():
            if len(escaped(cell).encode("utf-16-le")) > 2 * _LONGEST_WORKBOOK_CELL:
                raise InputError(
                    f"{place}: {name} is over the {_LONGEST_WORKBOOK_CELL:,} characters that a "
                    "workbook's cell holds. Shorten it, or give --out a .csv file."
                )


def write_new(path: Path, columns: Sequence[Column], rows: Sequence[Mapping[str, str]]) -> None:
    """Never over a file, even one that appeared after `check_new`."""
    grid = [[column.name for column in columns]]
    grid += [[row.get(column.name, "") for column in columns] for row in rows]
    if separator := _SEPARATORS.get(path.suffix.lower()):
        data = delimited(grid, separator).encode()
    elif len(grid) > _MOST_WORKBOOK_ROWS or len(columns) > _MOST_WORKBOOK_COLUMNS:
        raise InputError(f"{path}: the table is too large for a workbook. Give --out a .csv file.")
    else:
        for number, row in enumerate(rows, 2):
            check_fits(path, row, f"{path}, row {number}")
        data = _workbook(grid, columns)
    try:
        write_whole(path, data, replace=False)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as error:
        raise _unwritable(path, error) from None


def _taken(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and may hold somebody's review, so it is left as it is. "
        "Name another file with --out, or delete this one."
    )


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path} cannot be written: {error.strerror}. Name another with --out.")


def delimited(grid: list[list[str]], separator: str) -> str:
    text = StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows(map(escaped, cells) for cells in grid)
    return "\ufeff" + text.getvalue()  # Excel takes a file with no mark for ANSI.


def _workbook(grid: list[list[str]], columns: Sequence[Column]) -> bytes:
    data = BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet("cases")
        # The text format also holds for what a person types, so "007" and "3/4" stay as they are.
        text = {"num_format": "@", "text_wrap": True, "valign": "top", "quote_prefix": True}
        body, heading = book.add_format(text), book.add_format(text | {"bold": True, "bottom": 1})
        for index, column in enumerate(columns):
            sheet.set_column(index, index, column.width, body)
            if column.choices:
                rule = {"validate": "list", "source": list(column.choices), "show_error": False}
                sheet.data_validation(1, index, len(grid) - 1, index, rule)
        for number, cells in enumerate(grid):
            for index, cell in enumerate(cells):
                # A typed cell needs no escape, unless it looks as if it had one.
                value = escaped(cell) if cell.startswith("'") else cell
                style = body if number else heading
                if value.startswith("<r>") and value.endswith("</r>"):
                    # XlsxWriter would take such a string for its own XML. In pieces, it is text.
                    sheet.write_rich_string(number, index, "<", "r", value[2:], style)
                elif value:
                    sheet.write_string(number, index, value, style)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(grid) - 1, len(columns) - 1)
    return data.getvalue()
