"""Excel and OpenDocument workbooks."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import python_calamine

from askfirst._errors import InputError
from askfirst._files import limits, sheet_reader
from askfirst._files.columns import Layout
from askfirst._files.grid import Line, Table, empty, find_header, under_header
from askfirst._files.problems import listed
from askfirst._files.text import WORKBOOK_STARTS, read_bytes
from askfirst._files.values import as_text


def read_workbook(path: Path, layout: Layout) -> Table:
    found = _visible_sheets(path)
    sheets = {
        name: _lines(rows, f"{path}, sheet {name!r}" if len(found) > 1 else str(path))
        for name, rows in found.items()
    }
    headers = {name: h for name, lines in sheets.items() if (h := find_header(lines, layout))}
    if not headers:
        raise empty(path, layout)
    fitting = [name for name, header in headers.items() if header.fits]
    names = fitting or [max(headers, key=lambda name: headers[name][:-1])]
    tables = {name: under_header(headers[name].line, sheets[name], layout) for name in names}
    filled = [name for name in names if tables[name].rows]
    if len(filled) > 1:
        raise InputError(
            f"{path}: the sheets {listed(filled)} all hold {layout.rows}. Put them on one sheet, "
            "or hide the sheets that should not be read."
        )
    return tables[(filled or names)[0]]


def _visible_sheets(path: Path) -> dict[str, sheet_reader.Rows]:
    if not (data := read_bytes(path)):
        return {}
    if not data.startswith(WORKBOOK_STARTS):
        raise InputError(
            f"{path} cannot be read as a workbook. It may be CSV or HTML under a workbook's name, "
            "as some exports are. Open it, and save it again as XLSX or CSV."
        )
    if _unpacked_size(data) > limits.MAX_UNPACKED_BYTES:
        limit = f"the limit of {limits.MAX_UNPACKED_BYTES // 10**6} MB"
        raise InputError(f"{path} unpacks to more than {limit}. Save the table alone, as CSV.")
    outcome = _read_apart(data, path)
    if isinstance(outcome, tuple):
        far = (
            f" A sheet reaches to row {outcome[0] + 1}, column {outcome[1] + 1}." if outcome else ""
        )
        raise InputError(
            f"{path} is over the limit of {limits.MAX_SHEET_CELLS:,} cells, counting the empty "
            f"ones between, or of {limits.MAX_WORKBOOK_CHARS:,} characters.{far} Delete any cell "
            "far from the table, or save the table alone, as CSV."
        )
    if isinstance(outcome, str):
        raise InputError(
            f"{path} cannot be read as a workbook ({outcome}). Open it, and save it again as XLSX "
            "or CSV with no password."
        )
    return outcome


def _unpacked_size(data: bytes) -> int:
    """As the archive declares it. The cap on the reader's memory holds one that lies."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError):  # XLS is no archive.
        return 0


def _read_apart(data: bytes, path: Path) -> sheet_reader.Outcome:
    caps = (limits.MAX_WORKBOOK_MEMORY, limits.MAX_SHEET_CELLS, limits.MAX_WORKBOOK_CHARS)
    # It finds the library where we did, and with -P no file of ours shadows a standard module.
    library = Path(python_calamine.__file__).parents[1]
    try:
        done = subprocess.run(
            [sys.executable, "-P", sheet_reader.__file__, *map(str, caps)],
            input=data,
            capture_output=True,
            timeout=limits.MAX_WORKBOOK_SECONDS,
            env=os.environ | {"PYTHONPATH": str(library)},
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{path} was not read within the limit of {limits.MAX_WORKBOOK_SECONDS} seconds. "
            "Save the table alone, as CSV."
        ) from None
    if done.returncode == 0:
        return pickle.loads(done.stdout)  # type: ignore[no-any-return]
    said = done.stderr.decode(errors="replace").strip()
    if "memory" in said.lower():
        return ()
    return said.rpartition("\n")[2] or f"the reader ended with status {done.returncode}"


def _lines(rows: sheet_reader.Rows, source: str) -> Iterator[Line]:
    for number, cells in rows.items():
        yield Line(f"{source}, row {number + 1}", [_text(cell) for cell in cells])


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # Spreadsheets show 15 digits, so that 0.1 + 0.2 is 0.3.
        return as_text(cell if cell.is_integer() else float(f"{cell:.15g}"))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, timedelta) and cell >= timedelta():
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return as_text(cell).replace("\r\n", "\n")
