"""Messages as OpenTelemetry's GenAI conventions write them: a role and typed parts."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, first, in_order, result_of
from askfirst._audit.transcript import Json, LogEntry
from askfirst._messages import Call

NAME = "otel"


def recognises(message: Json) -> bool:
    return "role" in message and isinstance(message.get("parts"), list)


def entries(message: Json) -> Iterator[LogEntry]:
    return in_order(message["role"], map(_read, blocks(message["parts"])))


def _read(part: Json) -> Json | Call | LogEntry:
    if part.get("type") == "tool_call":
        return call_of(part["name"], part.get("arguments"), part.get("id"))
    if part.get("type") == "tool_call_response":
        return result_of(part.get("id"), first(part, "response", "result"), part.get("name"))
    return part
