"""The pieces that log formats have in common: text, a call, a result and a time."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import groupby
from typing import Any

from askfirst._audit.transcript import Garbled, Json, LogEntry
from askfirst._files.problems import show
from askfirst._messages import Call, as_data
from askfirst._results import ToolResult, read_result

_ROLES: dict[str, Any] = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human", "customer"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "agent", "bot"], "assistant"),
    **dict.fromkeys(["tool", "function"], "tool"),
}
_TEXTS = ("text", "input_text", "output_text", "refusal")
# Media, the model's private thoughts, and tools that the provider runs. None meets the gate.
_PASSED_OVER = (
    *("image", "audio", "video", "file", "document", "blob", "uri", "upload", "binary"),
    *("thinking", "reasoning", "compaction", "cache", "citation", "text-plain"),
    *("server_tool", "search", "web_fetch", "code_", "tool_reference", "builtin"),
)
_WRAPPED = re.compile(r'\[?\{\s*"(?:content|_?meta|structured_?[cC]ontent|is_?[eE]rror|type)"')
"""A log holds as text what the gate would have been given as blocks, or in MCP's envelope."""
_LONGEST_LITERAL = 1_000_000


def role_of(name: object) -> Any:
    """An enum may be logged with its class, as `MessageRole.USER`."""
    return _ROLES.get(name.strip().lower().rpartition(".")[2]) if isinstance(name, str) else None


def first(holder: Json, *keys: str) -> Any:
    """The value of the first of `keys` that has one."""
    for key in keys:
        if (value := holder.get(key)) is not None:
            return value
    return None


def label(value: object) -> str:
    """An id or a name as text."""
    return str(value) if isinstance(value, str | int) else ""


def blocks(content: object) -> list[Json]:
    listed = content if isinstance(content, list) else [] if content is None else [content]
    return [each if isinstance(each, dict) else {"type": "text", "text": each} for each in listed]


def has_block(message: Json, kinds: tuple[str, ...]) -> bool:
    content = message.get("content")
    return isinstance(content, list) and any(
        isinstance(each, dict) and each.get("type") in kinds for each in content
    )


def spoken(role: object, content: object, calls: Iterable[Call] = ()) -> Iterator[LogEntry]:
    """A message's words and calls, and a note of each block that is not understood."""
    if not (speaker := role_of(role)):
        yield unknown("role", role)
        return
    texts = [content] if isinstance(content, str) else []
    for block in () if texts else blocks(content):
        if (text := _text(block)) is not None:
            texts.append(text)
        elif not is_passed_over(kind := block.get("type") or next(iter(block), "text")):
            yield unknown("content", kind)
    yield LogEntry(speaker, "\n\n".join(filter(None, texts)), list(calls))


def in_order(role: object, pieces: Iterable[Json | Call | LogEntry]) -> Iterator[LogEntry]:
    """One message's blocks, calls and results. A result is never the words of its sender."""
    for are_results, run in groupby(pieces, lambda each: isinstance(each, LogEntry)):
        listed: list[Any] = list(run)
        calls = (each for each in listed if isinstance(each, Call))
        said = [each for each in listed if isinstance(each, dict)]
        yield from listed if are_results else spoken(role, said, calls)


def is_passed_over(kind: object) -> bool:
    return isinstance(kind, str) and any(word in kind for word in _PASSED_OVER)


def _text(block: Json) -> str | None:
    if block.get("type", "text" if "text" in block else None) not in _TEXTS:
        return None
    text = first(block, "text", "content", "refusal")
    text = text.get("value") if isinstance(text, dict) else text  # The Assistants API nests it.
    return "" if text is None else str(text)


def unknown(what: str, kind: object) -> LogEntry:
    return LogEntry("unknown", f"{what} {show(kind)}")


def call_of(name: object, args: object, id: object) -> Call:
    if not label(name):
        raise KeyError("name")
    given = as_data(args) if args and isinstance(args, str) else args or {}
    return Call(label(name), given if isinstance(given, dict) else Garbled(raw=args), id=label(id))


def result_of(id: object, content: object, name: object = "", *, error: object = False) -> LogEntry:
    """What a tool returned, out of the blocks in which a provider or MCP wraps it."""
    if isinstance(content, str) and _WRAPPED.match(content):
        content = as_data(content)
    content = from_python(content) if isinstance(content, str) else content
    read = ToolResult(content) if isinstance(content, str) else read_result(content)
    result = from_python(read.data) if isinstance(read.data, str) else read.data
    failed = error is True or read.failed
    return LogEntry("tool", call_id=label(id), name=label(name), result=result, error=failed)


def from_python(text: str) -> object:
    """Some frameworks send `str(result)` to the model, where a live gate sees the value."""
    if text.startswith(("{'", "[{'", "['")) and len(text) < _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return json.loads(json.dumps(ast.literal_eval(text), default=str))
    return text


def day_of(stamp: object) -> date | None:
    """The day of an ISO time, or of a Unix time in any unit."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(stamp, str) and not stamp.isdecimal():
            return date.fromisoformat(stamp[:10])
        if isinstance(stamp, str | int | float) and (seconds := float(stamp)) > 1e9:
            seconds /= next((unit for unit in (1, 1e3, 1e6) if seconds / unit < 1e11), 1e9)
            return datetime.fromtimestamp(seconds, UTC).date()
    return None
