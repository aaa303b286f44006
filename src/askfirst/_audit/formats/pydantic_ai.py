"""pydantic-ai's histories, as `all_messages_json` writes them."""

from collections.abc import Iterator

from askfirst._audit.content import call_of, is_passed_over, result_of, spoken, unknown
from askfirst._audit.transcript import Json, LogEntry

NAME = "pydantic-ai"
_SPEAKERS = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}


def recognises(message: Json) -> bool:
    return (
        "role" not in message
        and isinstance(message.get("parts"), list)
        and any(isinstance(each, dict) and "part_kind" in each for each in message["parts"])
    )


def entries(message: Json) -> Iterator[LogEntry]:
    if instructions := message.get("instructions"):
        yield from spoken("system", instructions)
    for part in message["parts"]:
        kind, content = part["part_kind"], part.get("content")
        id, tool = part.get("tool_call_id"), part.get("tool_name")
        if kind in _SPEAKERS:
            listed = content if isinstance(content, list) else [content]
            yield from spoken(_SPEAKERS[kind], [each for each in listed if isinstance(each, str)])
        elif kind == "tool-call":
            yield LogEntry("assistant", calls=[call_of(tool, part.get("args"), id)])
        elif kind == "tool-return":
            yield result_of(id, content, tool, error=part.get("outcome") in ("failed", "denied"))
        elif kind == "retry-prompt":  # The framework's words, even where no tool is named.
            yield result_of(id, content, tool, error=True) if tool else LogEntry("system")
        elif not is_passed_over(kind):
            yield unknown("part", kind)
