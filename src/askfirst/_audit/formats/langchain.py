"""LangChain's messages, as `model_dump`, `messages_to_dict` or `dumpd` writes them."""

from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, first, result_of, role_of, spoken
from askfirst._audit.formats import anthropic, openai_chat
from askfirst._audit.transcript import Json, LogEntry

NAME = "langchain"
_KINDS = ("human", "ai", "system", "tool", "function", "chat", "remove")
_CALLS = ("tool_use", "tool_call", "function_call", "tool_call_chunk", "invalid_tool_call")


def recognises(message: Json) -> bool:
    if "lc" not in message and "type" not in message and "kwargs" not in message:
        return False
    kind, fields = _unwrapped(message)
    return kind in _KINDS and "content" in fields


def _unwrapped(message: Json) -> tuple[str, Json]:
    kind, fields = message.get("type"), first(message, "kwargs", "data")
    if "lc" in message and isinstance(path := message.get("id"), list) and path:
        kind = path[-1]
    elif kind is None and isinstance(fields, dict):
        kind = fields.get("type")
    name = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    return name, fields if isinstance(fields, dict) else message


def entries(message: Json) -> Iterator[LogEntry]:
    kind, fields = _unwrapped(message)
    role, content = fields.get("role") if kind == "chat" else kind, fields["content"]
    if role_of(role) == "tool":
        id, failed = first(fields, "tool_call_id", "id"), fields.get("status") == "error"
        yield result_of(id, content, fields.get("name"), error=failed)
    elif role_of(role) == "user":
        yield from anthropic.entries({"role": role, "content": content})
    elif kind != "remove":
        # A call may stand three times: in `tool_calls`, in the content, and in its raw form.
        uses = (each for each in blocks(content) if each.get("type") in _CALLS[:2])
        calls = openai_chat.calls_in(fields) or [
            call_of(use["name"], first(use, "input", "args"), use.get("id")) for use in uses
        ]
        yield from spoken(role, [b for b in blocks(content) if b.get("type") not in _CALLS], calls)
