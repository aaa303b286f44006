"""A table's rows, whatever format it was saved in."""

from pathlib import Path

from askfirst._errors import InputError
from askfirst._files.columns import Layout
from askfirst._files.delimited import read_delimited
from askfirst._files.grid import Table, empty
from askfirst._files.records import read_json_table, read_yaml_table
from askfirst._files.workbooks import read_workbook

_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json_table),
    **dict.fromkeys([".yaml", ".yml"], read_yaml_table),
}


def read_table(path: Path, layout: Layout) -> Table:
    """At least one row, in a table that has the layout's required columns."""
    if (reader := _READERS.get(path.suffix.lower())) is None:
        found = f"the extension {path.suffix!r} is unknown" if path.suffix else "no extension"
        problem = "this is a folder" if path.is_dir() else found
        raise InputError(f"{path}: {problem}. Use a file that ends in {', '.join(_READERS)}.")
    table = reader(path, layout)
    if not table.rows:
        raise empty(path, layout)
    return table
