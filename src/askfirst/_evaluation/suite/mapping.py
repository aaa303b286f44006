"""A suite that is given as a mapping, which may hold functions where a file has FILE.py:NAME."""

from collections.abc import Mapping
from datetime import date
from os import PathLike, fspath
from typing import Any

from askfirst._errors import InputError
from askfirst._evaluation.suite.imports import UserCode
from askfirst._files.documents import Document
from askfirst._files.limits import MAX_DEPTH
from askfirst._policy import Policy

_SOURCE = "the suite's mapping"
_CODE = {("tools",), ("agent", "python"), ("agent", "claude_sdk")}


def from_mapping(suite: Mapping[str, Any], code: UserCode) -> Document:
    """Plain data, as a file would give. Each function becomes a reference that `code` loads."""

    def plain(value: Any, *keys: str) -> Any:
        if len(keys) > MAX_DEPTH:
            raise InputError(f"{_SOURCE} is nested over {MAX_DEPTH} levels deep. Flatten it.")
        if value is None or isinstance(value, str | int | float):
            return value
        if keys == ("agent",) and callable(value):
            value = {"python": value}
        if keys in _CODE or (callable(value) and ".".join(keys).endswith(".expect.python")):
            return code.hold(value)
        if isinstance(value, Mapping):
            return {key: plain(each, *keys, str(key)) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [plain(each, *keys, str(place)) for place, each in enumerate(value)]
        return _as_data(value, ".".join(keys))

    return Document(plain(suite), _SOURCE)


def _as_data(value: object, place: str) -> object:
    if isinstance(value, Policy):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, date):
        return value.isoformat()
    raise InputError(
        f"{_SOURCE}: {place} is of the type {type(value).__name__}, which a run cannot store. "
        "Give text, a number, a list or a mapping."
    )
