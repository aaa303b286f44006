"""Finding a list of messages under whichever keys hold it, and reading each in its own format."""

import re
from collections.abc import Iterable
from typing import Any, Protocol

from askfirst._audit.content import has_block, role_of, unknown
from askfirst._audit.formats import (
    ai_sdk,
    anthropic,
    bedrock,
    gemini,
    genai,
    langchain,
    openai_chat,
    openai_responses,
    pydantic_ai,
)
from askfirst._audit.transcript import Json, LogEntry, Unreadable
from askfirst._messages import as_data


class OfMessages(Protocol):
    """A format in which a conversation is a list of messages."""

    NAME: str

    def recognises(self, message: Json) -> bool: ...
    def entries(self, message: Json) -> Iterable[LogEntry]: ...


# The first to recognise a message reads it. OpenAI's chat format takes anything with a role.
OF_MESSAGES: tuple[OfMessages, ...] = (
    pydantic_ai,
    langchain,
    openai_responses,
    anthropic,
    ai_sdk,
    bedrock,
    gemini,
    genai,
    openai_chat,
)
INPUT = (
    *("messages", "input", "request", "body", "inputs", "traj", "trajectory", "conversation"),
    *("history", "chat_history", "message_history", "all_messages", "transcript", "items"),
    *("contents", "events"),
)
OUTPUT = (
    *("output", "outputs", "response", "choices", "generations", "candidates"),
    *("message", "payload"),
)
DEPTH = 5
_SAMPLES = ("choices", "generations", "candidates")
_AS_TEXT = re.compile(r'\s*(?:\[\s*)?\{\s*"')
"""JSON in a column of a database."""
_OF_ANOTHER_FORMAT = frozenset({"type", "lc", "parts", "stop_reason"})


def reader_of(message: Json, only: str | None = None) -> OfMessages | None:
    is_flat = not isinstance(message.get("content"), list | dict)
    if is_flat and not only and "role" in message and _OF_ANOTHER_FORMAT.isdisjoint(message):
        return openai_chat if openai_chat.recognises(message) else None  # Most are, so it is quick.
    for format in OF_MESSAGES:
        if only in (None, format.NAME) and format.recognises(message):
            return format
    return None


def is_conversation(items: list[Any]) -> bool:
    return any(isinstance(each, dict) and reader_of(each) for each in items[:5])


def messages_under(record: Json, keys: tuple[str, ...]) -> list[Any]:
    for key in keys:
        if key in record and (messages := messages_in(record[key], keys, DEPTH, key)):
            return messages
    return []


def messages_in(value: Any, keys: tuple[str, ...], depth: int = DEPTH, key: str = "") -> list[Any]:
    if isinstance(value, str) and _AS_TEXT.match(value):
        value = as_data(value)
    if isinstance(value, list):
        if is_conversation(value):
            return value
        # Other choices are other samples, and a batch of one is a conversation.
        one = value and (len(value) == 1 or key in _SAMPLES)
        return messages_in(value[0], keys, depth - 1) if one and depth else []
    if isinstance(value, dict) and reader_of(value):
        return [value]
    if not isinstance(value, dict) or not depth:
        return []
    inner = (name for name in (*keys, "messages", "body") if name in value)
    return next(filter(None, (messages_in(value[n], keys, depth - 1, n) for n in inner)), [])


def entries_of(
    messages: list[Any], start: int = 0, only: str | None = None, used: list[str] | None = None
) -> list[LogEntry]:
    """`only` is the format that the user named, and `used` gets those that were met."""
    entries = []
    for index, message in enumerate(map(_with_known_blocks, messages), start):
        reader = reader_of(message) if isinstance(message, dict) else None
        if reader and only and only != reader.NAME:
            reader = _named(message, reader, only)
        if reader and used is not None and reader.NAME not in used:
            used.append(reader.NAME)
        shape = list(message)[:4] if not reader and isinstance(message, dict) else message
        for entry in reader.entries(message) if reader else [unknown("message", shape)]:
            entry.index = index
            entries.append(entry)
    return entries


def _with_known_blocks(message: Any) -> Any:
    """A list of blocks may be saved as text. Any other JSON is what the speaker wrote."""
    content = message.get("content") if isinstance(message, dict) else None
    is_json = isinstance(content, str) and _AS_TEXT.match(content)
    if is_json and role_of(message.get("role")) != "tool":
        decoded = message | {"content": (listed := as_data(content))}
        is_known = has_block(decoded, ("text",)) or reader_of(decoded) is not reader_of(message)
        if isinstance(listed, list) and is_known:
            return decoded
    return message


def _named(message: Json, likely: OfMessages, only: str) -> OfMessages:
    """The user's format, unless reading the message that way would lose its calls."""
    if likely is openai_chat and openai_chat.is_plain(message):
        return likely
    named = reader_of(message, only)
    if named and (named is not openai_chat or "tool_calls" in message):
        return named
    raise Unreadable(f"it holds {likely.NAME} messages, and --format says {only}")
