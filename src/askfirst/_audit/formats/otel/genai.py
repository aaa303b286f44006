"""Messages as OpenTelemetry's GenAI conventions write them: a role and typed parts."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, first, result_of, spoken
from askfirst._audit.transcript import Json, LogEntry

NAME = "otel"
_CALL, _RESULT = "tool_call", "tool_call_response"


def recognises(message: Json) -> bool:
    return "role" in message and isinstance(message.get("parts"), list)


def entries(message: Json) -> Iterator[LogEntry]:
    parts = blocks(message["parts"])
    for each in parts:
        if each.get("type") == _RESULT:
            yield result_of(each.get("id"), first(each, "response", "result"), each.get("name"))
    uses = (each for each in parts if each.get("type") == _CALL)
    calls = [call_of(each["name"], each.get("arguments"), each.get("id")) for each in uses]
    said = [each for each in parts if each.get("type") not in (_CALL, _RESULT)]
    if calls or said:
        yield from spoken(message["role"], said, calls)
