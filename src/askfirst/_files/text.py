"""A user's file as bytes or text."""

import json
import os
from pathlib import Path

from askfirst._errors import InputError
from askfirst._files.limits import MAX_FILE_BYTES

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""Of a ZIP archive, as XLSX and ODS are, and of an OLE file, as XLS is."""


def read_bytes(path: Path) -> bytes:
    if "\0" in str(path):  # In a double-quoted YAML string, "data\01.csv" has one.
        raise InputError(f"{str(path)!r} is no file's name. Write a path with / and not \\.")
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # A pipe's is 0.
            data = b"" if size > MAX_FILE_BYTES else file.read(-1 if size else MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if max(size, len(data)) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return data


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a line feed."""
    data = read_bytes(path)
    try:
        text = with_line_feeds(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        if data.startswith(WORKBOOK_STARTS):
            raise InputError(f"{path} looks like a workbook. Rename it to end in .xlsx.") from None
        before = error.object[: error.start].decode(error.encoding, "replace")
        line = with_line_feeds(before).count("\n") + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8 "
            '(in Excel, "CSV UTF-8").'
        ) from None
    if text[:100].lstrip().startswith("```"):
        raise InputError(f"{path} is wrapped in a Markdown code fence. Remove both lines of ```.")
    return text


def with_line_feeds(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
