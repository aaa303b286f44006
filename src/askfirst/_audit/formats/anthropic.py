"""Anthropic's Messages API."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, has_block, result_of, spoken
from askfirst._audit.transcript import Json, LogEntry

NAME = "anthropic"
_CALLS, _RESULTS = ("tool_use", "mcp_tool_use"), ("tool_result", "mcp_tool_result")
_OWN = (*_CALLS, *_RESULTS, "thinking", "redacted_thinking", "server_tool_use")


def recognises(message: Json) -> bool:
    return "role" in message and ("stop_reason" in message or has_block(message, _OWN))


def entries(message: Json) -> Iterator[LogEntry]:
    """Results travel in a user's message, and are never the user's words."""
    run: list[Json] = []
    for block in blocks(message.get("content")):
        if block.get("type") in _RESULTS:
            yield from _said(message["role"], run)
            run = []
            id, failed = block.get("tool_use_id"), block.get("is_error")
            yield result_of(id, block.get("content"), error=failed)
        else:
            run.append(block)
    yield from _said(message["role"], run)


def _said(role: object, run: list[Json]) -> Iterator[LogEntry]:
    uses = (each for each in run if each.get("type") in _CALLS)
    calls = [call_of(each["name"], each.get("input"), each.get("id")) for each in uses]
    if run:
        yield from spoken(role, [each for each in run if each.get("type") not in _CALLS], calls)
