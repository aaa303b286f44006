"""One reader for each log format."""

from collections.abc import Iterable
from typing import Protocol

from askfirst._audit.formats import (
    anthropic,
    claude_code,
    langchain,
    openai_chat,
    openai_responses,
    otel,
    pydantic_ai,
)
from askfirst._audit.transcript import Json, LogEntry, Part, Transcript


class OfMessages(Protocol):
    """A format in which a conversation is a list of messages."""

    NAME: str

    def recognises(self, message: Json) -> bool: ...
    def entries(self, message: Json) -> Iterable[LogEntry]: ...


class OfRows(Protocol):
    """A format in which a conversation has to be put together."""

    NAME: str

    def parts(self, record: Json, file: str) -> list[Part] | None:
        """Nothing for another format's record, and an empty list for one of no interest."""

    def assemble(self, rows: list[Json]) -> Transcript: ...


# The first to recognise a message reads it. OpenAI's chat format takes anything with a role.
OF_MESSAGES: tuple[OfMessages, ...] = (
    pydantic_ai,
    langchain,
    openai_responses,
    anthropic,
    otel.genai,
    openai_chat,
)
OF_ROWS: tuple[OfRows, ...] = (claude_code, otel)
NAMES = sorted({*(each.NAME for each in OF_MESSAGES), *(each.NAME for each in OF_ROWS)})
