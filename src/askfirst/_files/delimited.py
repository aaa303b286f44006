"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from askfirst._errors import InputError
from askfirst._files.columns import Layout
from askfirst._files.grid import Line, Table, check_width, empty, find_header, under_header
from askfirst._files.limits import MAX_COLUMNS, MAX_CSV_LINES, MAX_FILE_BYTES
from askfirst._files.problems import show
from askfirst._files.text import read_text

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\n" ])"?[,;\t ]*\n', re.IGNORECASE)


def read_delimited(path: Path, layout: Layout) -> Table:
    text = read_text(path)
    if text.count("\n") > MAX_CSV_LINES:
        raise InputError(f"{path} is over the limit of {MAX_CSV_LINES:,} lines. Split it.")
    # The module's own limit is process-wide, and below the size of a pasted log.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = re.findall(r".*\n|.+", text)
    declared = _SEPARATOR_LINE.match(text)
    separators = declared[1] if declared else _SEPARATORS
    cursors = [_Cursor(path, lines, separator, 1 if declared else 0) for separator in separators]
    found = [(h, each) for each in cursors if (h := find_header(each.read(), layout))]
    if not found:
        raise empty(path, layout)
    header, cursor = max(found, key=lambda pair: pair[0][:-1])
    table = under_header(header.line, cursor.read(below=header.line), layout)
    return replace(table, separator=cursor.separator)


class _Cursor:
    """A position in the file, as read with one separator."""

    def __init__(self, path: Path, lines: list[str], separator: str, start: int) -> None:
        self.path, self.lines, self.separator = path, lines, separator
        self.line = start
        self.row = 0
        self.padded = False

    def read(self, below: Line | None = None) -> Iterator[Line]:
        """Notes above the header may use quotes as they like. The rows `below` it may not."""
        start = self.line
        rest = (self.lines[index] for index in range(start, len(self.lines)))
        reader = csv.reader(
            rest, delimiter=self.separator, skipinitialspace=True, strict=below is not None
        )
        try:
            for cells in reader:
                place, first = self.place(), self.line
                self.row, self.line = self.row + 1, start + reader.line_num
                if below is None:
                    self.padded = f"{self.separator} " in self.lines[first]
                elif len(cells) > len(below.cells):
                    check_width(len(cells), place)
                    if not self.padded:
                        self.check_not_split(self.lines[first : self.line], place)
                yield Line(place, [cell.strip() for cell in cells[: MAX_COLUMNS + 1]])
        except csv.Error:
            raise InputError(
                f"{self.place()}: a cell's opening quote is not closed at the end of the cell, in "
                f'{show(self.lines[self.line].strip())}. Close it, and write a quote inside as "".'
            ) from None

    def place(self) -> str:
        """The row as a spreadsheet counts, and the line where an editor counts otherwise."""
        line = f" (line {self.line + 1})" if self.line != self.row else ""
        return f"{self.path}, row {self.row + 1}{line}"

    def check_not_split(self, lines: list[str], place: str) -> None:
        """A comma in a sentence shifts the cells, unseen when only empty ones are pushed out."""
        text = "".join(lines)
        for cell in next(csv.reader(lines, delimiter=self.separator))[1:]:
            if cell.startswith(" ") and cell.strip() and self.separator + cell in text:
                raise InputError(
                    f"{place}: there are more cells than the header has, and {show(cell.strip())} "
                    f"looks cut off. Put quotes around a cell that holds {self.separator!r}."
                )
