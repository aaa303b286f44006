"""The model messages of Vercel's AI SDK."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, first, has_block, in_order, result_of
from askfirst._audit.transcript import Json, LogEntry
from askfirst._messages import Call

NAME = "ai-sdk"


def recognises(message: Json) -> bool:
    return "role" in message and has_block(message, ("tool-call", "tool-result"))


def entries(message: Json) -> Iterator[LogEntry]:
    return in_order(message["role"], map(_read, blocks(message["content"])))


def _read(part: Json) -> Json | Call | LogEntry:
    id = part.get("toolCallId")
    if part.get("type") == "tool-call":
        return call_of(part["toolName"], first(part, "input", "args"), id)
    if part.get("type") != "tool-result":
        return part
    output, failed = first(part, "output", "result"), part.get("isError")
    if isinstance(output, dict) and output.keys() == {"type", "value"}:
        output, failed = output["value"], str(output["type"]).startswith("error")
    return result_of(id, output, part.get("toolName"), error=failed)
