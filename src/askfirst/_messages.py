"""A conversation, as plain data."""

import json
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import jmespath
from pydantic_core import to_jsonable_python


@dataclass(frozen=True, slots=True)
class Call:
    """A model's request to run a tool. `id` is the provider's, and pairs it with its result."""

    name: str
    args: dict[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    id: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    """What an assistant message asks to run."""
    answers: Call | None = None
    """The call whose result a tool message holds."""
    native: str | None = None
    """The provider's own form of an assistant message, when it must be sent back as it came."""


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as a model sees it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True, slots=True)
class FullSpec(ToolSpec):
    """A tool with what its author declares and no model is sent."""

    result: dict[str, Any] | None = None
    """The JSON Schema of what it returns."""
    read_only: bool | None = None


def leaves(value: object) -> Iterator[object]:
    """The single values inside `value`. Nothing, and empty text, are not values."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    elif value is not None and value != "":
        yield value


def search(path: str, data: object) -> Any:
    """What `path` gives, or nothing where the data is of another shape than it expects."""
    try:
        return jmespath.search(path, data)
    except (ValueError, TypeError):
        return None


def plain_data(value: object) -> Any:
    """`value` as JSON data, whatever classes it is made of."""
    return to_jsonable_python(value, fallback=str, inf_nan_mode="strings", bytes_mode="base64")


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(plain_data(value), ensure_ascii=False)


def as_data(result: object) -> Any:
    """A result as JSON data. A string that holds JSON is read as JSON."""
    if not isinstance(result, str):
        return plain_data(result)
    try:
        return json.loads(result)
    except (ValueError, RecursionError):
        return result
