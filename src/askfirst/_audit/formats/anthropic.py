"""Anthropic's Messages API."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, has_block, in_order, result_of
from askfirst._audit.transcript import Json, LogEntry
from askfirst._messages import Call

NAME = "anthropic"
_CALLS, _RESULTS = ("tool_use", "mcp_tool_use"), ("tool_result", "mcp_tool_result")
_OWN = (*_CALLS, *_RESULTS, "thinking", "redacted_thinking", "server_tool_use")


def recognises(message: Json) -> bool:
    is_reply = "stop_reason" in message and not message.get("tool_calls")  # LangSmith moves them.
    return "role" in message and (is_reply or has_block(message, _OWN))


def entries(message: Json) -> Iterator[LogEntry]:
    return in_order(message["role"], map(_read, blocks(message.get("content"))))


def _read(block: Json) -> Json | Call | LogEntry:
    if block.get("type") in _CALLS:
        return call_of(block["name"], block.get("input"), block.get("id"))
    if block.get("type") in _RESULTS:
        id, failed = block.get("tool_use_id"), block.get("is_error")
        return result_of(id, block.get("content"), error=failed)
    return block
