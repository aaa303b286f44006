"""Cells and loosely typed values as text, labels and names."""

import json
import re
import unicodedata
from typing import Any

from askfirst._files.problems import show

_LONGEST_NAME = 500  # Any cell may be tried as a header, and a cell may hold a whole log.
LABELS = {
    **dict.fromkeys(["yes", "y", "true", "1"], True),
    **dict.fromkeys(["no", "n", "false", "0"], False),
}


def as_text(value: object) -> str:
    """A value as a spreadsheet shows it, so that every format gives the same text."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def as_word(value: object) -> str:
    """Text to look up, in lower case. 1.0, 1,0 and 1E+00 are all "1"."""
    word = unicodedata.normalize("NFKC", as_text(value)).casefold()
    is_number = re.fullmatch(r"[0-9]{1,9}(,0{1,2}|\.0+|(\.[0-9]+)?e\+?[0-9]{1,2})", word)
    return as_text(float(word.replace(",", "."))) if is_number else word


def as_label(value: object) -> bool:
    if (label := LABELS.get(as_word(value))) is None:
        raise ValueError(f"{show(value)} is not a label. Write yes or no, true or false, 1 or 0.")
    return label


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def folded(name: str) -> str:
    """A name without its case, spaces and punctuation: "Should Ask?" is `should_ask`."""
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKC", name[:_LONGEST_NAME]).casefold())
    )
