"""One step of a trace, in one shape whichever tool recorded it."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from askfirst._audit.content import first, label
from askfirst._audit.transcript import Json, Part
from askfirst._messages import as_data

Kind = Literal["model", "tool", "run", "other"]
"""A `run` is an agent's or a chain's whole work, with its request and its answer."""
_HIDDEN = ("__REDACTED__", "<elided>", "<not specified>")
"""What OpenInference and ADK log in place of content that they were told to hide."""


@dataclass(slots=True)
class Span:
    kind: Kind
    name: str = ""
    """The tool's."""
    inputs: list[Any] = field(default_factory=list)
    """Each form in which the span records its input. The fullest one is read."""
    outputs: list[Any] = field(default_factory=list)
    system: Any = None
    tools: list[Any] = field(default_factory=list)
    """The definitions that the model was sent."""
    call_id: str = ""
    failed: bool = False
    wraps_results: bool = False
    """It is from Google's ADK, which puts a result that is no object into one."""
    conversation: str = ""
    trace: str = ""
    id: str = ""
    parent: str = ""
    start: int = 0
    """In nanoseconds."""
    end: int = 0

    def as_part(self, format: str, file: str) -> Part:
        return Part(format, self.trace or file, self, self.conversation)

    def is_inside(self, other: "Span") -> bool:
        """Times may be rounded, so the two may start or end together."""
        return (
            other.start <= self.start < other.end
            and other.start < self.end <= other.end
            and self.end - self.start < other.end - other.start
        )


def present(*values: Any) -> list[Any]:
    return [each for each in values if each not in (None, "", [], *_HIDDEN)]


def decoded(value: Any) -> Any:
    """An export may hold JSON as text, and that text as JSON once more."""
    for _ in range(2):
        if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"')):
            value = as_data(value)
    return value


def object_in(value: Any) -> Json:
    return data if isinstance(data := decoded(value), dict) else {}


def thread_in(metadata: Json) -> str:
    return label(first(metadata, "thread_id", "session_id", "conversation_id"))


def nanoseconds(stamp: Any) -> int:
    """Of an ISO time, in UTC unless it says otherwise, or of a Unix time in any unit."""
    if isinstance(stamp, str):
        with suppress(ValueError):
            return nanoseconds(int(stamp))
        time = datetime.fromisoformat(stamp)
        return round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1e6) * 1000
    number = stamp or 0
    unit = next((10 ** (9 - 3 * n) for n in range(3) if 1 <= number / 10 ** (9 + 3 * n) < 100), 1)
    return int(number * unit)
