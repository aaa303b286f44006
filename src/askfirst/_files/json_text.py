"""JSON, with the line on which each object starts."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from askfirst._errors import InputError
from askfirst._files.limits import MAX_DEPTH, MAX_DIGITS, MAX_JSON_BRACKETS
from askfirst._files.problems import show
from askfirst._files.text import read_text

_NEXT_BRACKET = re.compile(r'(?:[^][{}"]++|"(?:[^"\\]++|\\.)*+"?)*+([][{}]?)', re.DOTALL)
_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class JsonError(ValueError):
    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


class JsonText:
    """One JSON value, or several in a row as in JSON Lines."""

    def __init__(self, text: str) -> None:
        self._starts = iter(list(_object_lines(text)))
        self._lines: dict[int, int] = {}
        self.values = list(self._values(text))

    def line(self, value: object) -> int | None:
        return self._lines.get(id(value))

    def _values(self, text: str) -> Iterator[Any]:
        decoder = json.JSONDecoder(
            object_pairs_hook=self._object,
            parse_constant=lambda name: None if name == "NaN" else name,
            parse_int=lambda digits: int(digits) if len(digits) <= MAX_DIGITS else digits,
            parse_float=lambda digits: float(digits) if math.isfinite(float(digits)) else digits,
        )
        end = 0
        while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
            try:
                value, end = decoder.raw_decode(text, start)
                if _SURROGATE.search(text, start, end):
                    json.dumps(value, ensure_ascii=False).encode()
            except json.JSONDecodeError as error:
                # A value that is cut short only fails at whatever comes after it.
                cut = "',' delimiter" in error.msg or error.pos == len(text)
                at = len(text[: error.pos].rstrip()) if cut else error.pos
                problem = f"this is not valid JSON ({error.msg.removesuffix(' at')})"
                cure = "Check its double quotes, commas and brackets, and remove any comment."
                raise JsonError(f"{problem}. {cure}", text.count("\n", 0, at) + 1) from None
            except UnicodeEncodeError as error:
                problem = f"{show(error.object[error.start])} is half of a character. Remove it."
                raise JsonError(problem, text.count("\n", 0, start) + 1) from None
            yield value

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        value, line = dict(pairs), next(self._starts)
        if len(value) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise JsonError(f"the key {show(key)} is given twice. Keep one.", line)
        self._lines[id(value)] = line
        return value


def read_json(path: Path) -> JsonText:
    try:
        return JsonText(read_text(path))
    except JsonError as error:
        raise InputError(f"{path}, line {error.line}: {error}") from None


def _object_lines(text: str) -> Iterator[int]:
    """Each object's first line, in the order that they close, which is how `json` builds them."""
    if text.count("{") + text.count("[") > MAX_JSON_BRACKETS:
        limit = f"the limit of {MAX_JSON_BRACKETS:,} opening brackets"
        raise JsonError(f"the file is over {limit}. Split it.", 1)
    line, opened = 1, list[int]()
    for match in _NEXT_BRACKET.finditer(text):
        line += text.count("\n", *match.span())
        if (token := match[1]) in ("[", "{"):
            opened.append(line)
            if len(opened) > MAX_DEPTH:
                raise JsonError(f"this is nested over {MAX_DEPTH} levels deep. Flatten it.", line)
        elif token and opened:
            start = opened.pop()
            if token == "}":
                yield start
