"""Cutting a file of any size into JSON records, each with its line."""

import json
import re
from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import Any, NamedTuple, TextIO

from askfirst._audit.io.sources import READ_ERRORS, Source
from askfirst._audit.transcript import Skipped, Unreadable

MAX_RECORD = 100_000_000
"""The characters in one line, in one item of a list, or in one conversation."""
TOO_LARGE = f"it is over the limit of {MAX_RECORD // 10**6} MB for one conversation"
_CHUNK = 1 << 20
_HEAD = 20
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_OPENS = re.compile(r'\s*(?:\{|\[\s*(?:[\[\]{"]|$))', re.M)
"""A list or an object. A line of a text log may open with a time in brackets."""
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_DECODER = json.JSONDecoder(strict=False)


class JsonRecord(NamedTuple):
    line: int
    text: str
    within: int = 0
    """The line of the list that it is an item of."""


def parse(text: str) -> list[Any]:
    """The values in a record. A writer that was killed may leave two on one line."""
    if not text.isascii() and _ESCAPED_BYTE.search(text):
        raise Unreadable("it is not UTF-8 text. Save the file as UTF-8")
    values, end = [], 0
    try:
        while (start := _skip(text, end)) < len(text):
            value, end = _DECODER.raw_decode(text, start)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why(error)) from None
    return values


def _skip(text: str, start: int) -> int:
    return match.end() if (match := _BETWEEN.match(text, start)) else start


def _why(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if not isinstance(error, json.JSONDecodeError):
        return "it holds a number that is too long"
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "it is JSON that is cut short"
    return f"it is not valid JSON ({error.msg.removesuffix(' at')})"


def records_in(source: Source) -> Iterator[JsonRecord | Skipped]:
    line = 0
    try:
        with source.open() as text:
            by_line = _is_json_lines(text)
        with source.open() as text:
            for each in _lines(text) if by_line else _Document(text).records():
                line = each.line or line
                yield (
                    each
                    if isinstance(each, JsonRecord)
                    else Skipped(source.name, line, each.reason)
                )
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or "it is damaged or cut short"
        rest = "the rest of the file" if line else "the file"
        yield Skipped(source.name, line and line + 1, f"{rest} cannot be read: {reason}")


def _is_json_lines(text: TextIO) -> bool:
    """Not if it opens as a printed list or object does. Its first line may be broken, though."""
    try:
        lines = (each for each in iter(lambda: text.readline(_CHUNK), "") if each.strip())
        # A title may stand above it.
        below = dropwhile(lambda each: not _OPENS.match(each), islice(lines, _HEAD))
        head = [each.rstrip() for each in islice(below, 2)]
    except READ_ERRORS:
        return True
    if not head:
        return True
    opening = head[0].lstrip()
    if opening.startswith("[") and (len(opening) == 1 or len(head[0]) > _CHUNK - _HEAD):
        return False
    try:
        parse(opening)
    except Unreadable:
        indented = len(head) > 1 and head[1][0].isspace()
        listed = opening.startswith("[{") and (len(head) == 1 or opening.endswith(","))
        return not (opening == "{" or indented or listed or opening.endswith("["))
    return True


def _lines(text: TextIO) -> Iterator[JsonRecord | Skipped]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD), ""), 1):
        if len(line) == MAX_RECORD and not line.endswith("\n"):
            while (rest := text.readline(_CHUNK)) and not rest.endswith("\n"):
                pass
            yield Skipped("", number, TOO_LARGE)
        elif not line.isspace():
            yield JsonRecord(number, line)


class _Document:
    """Printed JSON, and any lines of text around it.

    A list is read item by item, so a long one takes no more memory.
    """

    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._at, self._line = text, "", 0, 1

    def records(self) -> Iterator[JsonRecord | Skipped]:
        within = 0
        while sign := self._next_sign():
            is_item = within and self._buffer[self._at - 1] != "\n"
            is_text = not (is_item or _OPENS.match(self._buffer, self._at))
            if sign == "]" or (sign == "[" and not within and not is_text):
                within = self._line if sign == "[" else 0
                self._advance(self._at + 1)
                continue
            line = self._line
            try:
                yield JsonRecord(line, self._rest_of_line() if is_text else self._value(), within)
            except Unreadable as problem:
                yield Skipped("", line, str(problem))
                self._recover()

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> bool:
        kept = max(0, self._at - _HEAD)  # With the indentation.
        more = self._text.read(max(_CHUNK, len(self._buffer) - self._at))
        self._buffer, self._at = self._buffer[kept:] + more, self._at - kept
        return bool(more)

    def _next_sign(self) -> str:
        self._advance(_skip(self._buffer, self._at))
        while self._at + _HEAD > len(self._buffer) and self._fill():
            self._advance(_skip(self._buffer, self._at))
        return self._buffer[self._at : self._at + 1]

    def _rest_of_line(self) -> str:
        while (end := self._buffer.find("\n", self._at)) < 0:
            if len(self._buffer) - self._at > MAX_RECORD:
                raise Unreadable(TOO_LARGE)
            if not self._fill():
                end = len(self._buffer)
                break
        start, self._at = self._at, end
        return self._buffer[start:end]

    def _value(self) -> str:
        while True:
            try:
                start, (_, end) = self._at, _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(error.doc) - _HEAD
                if cut and len(self._buffer) - self._at > MAX_RECORD:
                    raise Unreadable(TOO_LARGE) from None
                at = self._line + self._buffer.count("\n", self._at, error.pos)
                if not (cut and self._fill()):
                    raise Unreadable(f"{_why(error)}, on line {at}") from None
            except (ValueError, RecursionError) as error:
                raise Unreadable(_why(error)) from None
            else:
                self._advance(end)
                return self._buffer[start:end]

    def _recover(self) -> None:
        """Go on at the next line that opens a value with the same indentation, or is text."""
        before = self._buffer[max(0, self._at - _HEAD) : self._at].rpartition("\n")[2]
        indent = before if before.isspace() else ""
        opening = re.compile(rf'\n(?:{indent}(?=[{{\[])|(?=[^\s\]}}"]))')
        while not (found := opening.search(self._buffer, self._at)):
            self._advance(max(self._at, len(self._buffer) - _HEAD - 1))
            if not self._fill():
                self._advance(len(self._buffer))
                return
        self._advance(found.end())
