"""A program that takes a workbook on standard input, and writes its cells out as a pickle.

The Rust reader ends its process when it cannot allocate, and a file of a few kilobytes can ask it
for gigabytes. So it gets a process of its own. For a quick start, this imports nothing of ours.
"""

import pickle
import sys
from contextlib import suppress
from io import BytesIO
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

Rows = dict[int, list[Any]]
"""The rows that are not empty, by their numbers from 0."""
Outcome = dict[str, Rows] | str | tuple[int, ...]
"""The sheets by name, or why they cannot be read, or the arguments of `TooLarge`."""


class TooLarge(Exception):
    """With a sheet's last row and column, where its cells are too many."""


def visible_sheets(data: bytes, most_cells: int, most_chars: int) -> dict[str, Rows]:
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    sheets = {}
    for each in book.sheets_metadata:
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(each.name)
            if (most_cells := most_cells - sheet.height * sheet.width) < 0:
                raise TooLarge(*sheet.end or ())
            rows = sheets[each.name] = _rows(sheet)
            texts = (cell for cells in rows.values() for cell in cells if isinstance(cell, str))
            if (most_chars := most_chars - sum(map(len, texts))) < 0:
                raise TooLarge
    return sheets


def _rows(sheet: CalamineSheet) -> Rows:
    if sheet.start is None:
        return {}
    top, left = sheet.start
    rows = {
        n: cells for n, cells in enumerate(sheet.to_python(), top) if cells.count("") < len(cells)
    }
    # A cell that is merged down several rows shows on each, but is stored on the first.
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if 0 <= column - left < len(rows.get(first, ())):
            for number in range(first + 1, min(last + 1, top + sheet.height)):
                if number in rows:
                    rows[number][column - left] = rows[first][column - left]
    return rows


def main() -> None:
    memory, most_cells, most_chars = map(int, sys.argv[1:])
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # A lower cap is in force, or the system has none.
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    outcome: Outcome
    try:
        outcome = visible_sheets(sys.stdin.buffer.read(), most_cells, most_chars)
    except (TooLarge, MemoryError) as error:
        outcome = error.args if isinstance(error, TooLarge) else ()
    except BaseException as error:  # A panic in the Rust reader is not an `Exception`.
        outcome = () if "limit exceeded" in str(error) else str(error)
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    main()
