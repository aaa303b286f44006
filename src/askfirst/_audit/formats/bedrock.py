"""Amazon Bedrock's Converse API, whose messages Strands keeps too."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, first, in_order, result_of
from askfirst._audit.transcript import Json, LogEntry
from askfirst._messages import Call

NAME = "bedrock"


def recognises(message: Json) -> bool:
    content = message.get("content")
    return (
        "role" in message
        and isinstance(content, list)
        and any("toolUse" in each or "toolResult" in each for each in blocks(content))
    )


def entries(message: Json) -> Iterator[LogEntry]:
    return in_order(message["role"], map(_read, blocks(message["content"])))


def _read(block: Json) -> Json | Call | LogEntry:
    if use := block.get("toolUse"):
        return call_of(use["name"], use.get("input"), use.get("toolUseId"))
    if result := block.get("toolResult"):
        values = [first(each, "json", "text") for each in blocks(result.get("content"))]
        content, failed = values[0] if len(values) == 1 else values, result.get("status") == "error"
        return result_of(result.get("toolUseId"), content, error=failed)
    return block
