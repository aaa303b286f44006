"""The forms in which values are stored, which every database takes whatever the values hold."""

import json
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from hashlib import sha256
from typing import Any

from sqlalchemy import Dialect, Text, TypeDecorator

_LONGEST_KEY = 200
_DIGEST = "sha256:"


def fields_of(value: Any) -> dict[str, Any]:
    """For JSON's `default`. Unlike `asdict` it copies nothing, which makes it ten times as fast."""
    kind: type = type(value)
    return {name: getattr(value, name) for name in _names(kind)}


@cache
def _names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


encode: Callable[[object], str] = json.JSONEncoder(default=fields_of, separators=(",", ":")).encode
"""JSON data and dataclasses as ASCII, with any NUL or lone surrogate escaped."""


class JsonText(TypeDecorator[Any]):
    """PostgreSQL's own JSON types refuse NaN, which a tool may return."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else encode(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def key_of(id: str) -> str:
    """A user's id as a key. PostgreSQL's text holds no NUL, and its indexes no long value."""
    if len(id) <= _LONGEST_KEY and id.isprintable() and not id.startswith(_DIGEST):
        return id
    return _DIGEST + sha256(id.encode(errors="surrogatepass")).hexdigest()
