"""One reader for each log format."""

from typing import Any, Protocol

from askfirst._audit.formats import claude_code, codex, decisions
from askfirst._audit.formats.messages import OF_MESSAGES
from askfirst._audit.formats.traces import langfuse, langsmith, otel
from askfirst._audit.transcript import Json, Part, Transcript


class OfRows(Protocol):
    """A format in which a conversation has to be put together."""

    NAME: str

    def parts(self, record: Json, file: str) -> list[Part] | None:
        """Nothing for another format's record, and an empty list for one of no interest."""

    def assemble(self, rows: list[Any]) -> Transcript: ...


OF_ROWS: tuple[OfRows, ...] = (codex, langsmith, langfuse, claude_code, otel, decisions)
CARRIERS: tuple[OfRows, ...] = (codex, langsmith, langfuse)
"""They hold another format's messages, which would be misread if taken out row by row."""
NAMES = sorted({*(each.NAME for each in OF_MESSAGES), *(each.NAME for each in OF_ROWS)})
