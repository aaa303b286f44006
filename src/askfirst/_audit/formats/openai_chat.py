"""OpenAI's chat completions."""

from collections.abc import Iterator

from askfirst._audit.content import call_of, first, result_of, role_of, spoken
from askfirst._audit.transcript import Json, LogEntry
from askfirst._messages import Call, as_data

NAME = "openai-chat"


def recognises(message: Json) -> bool:
    return isinstance(message.get("role"), str)


def is_plain(message: Json) -> bool:
    """Whether it is only words, as a message of any other format may be."""
    return recognises(message) and not calls_in(message) and role_of(message["role"]) != "tool"


def entries(message: Json) -> Iterator[LogEntry]:
    content = first(message, "content", "refusal", "text", "parts", "blocks")
    if role_of(message["role"]) == "tool":
        id, failed = first(message, "tool_call_id", "toolCallId"), message.get("status") == "error"
        yield result_of(id, content, message.get("name"), error=failed)
    else:
        yield from spoken(message["role"], content or message.get("refusal"), calls_in(message))


def calls_in(message: Json) -> list[Call]:
    """LangChain and LlamaIndex may keep them under `additional_kwargs`."""
    listed = message.get("tool_calls") or message.get("toolCalls") or []
    calls = [_call(each) for each in (as_data(listed) if isinstance(listed, str) else listed)]
    if older := message.get("function_call"):
        calls.append(_call(older))
    return calls_in(more) if not calls and (more := message.get("additional_kwargs")) else calls


def _call(call: Json) -> Call:
    if custom := call.get("custom"):
        return call_of(custom["name"], {"input": custom.get("input")}, call.get("id"))
    function = call.get("function") or call
    name, id = first(function, "name", "toolName"), first(call, "id", "toolCallId")
    return call_of(name, first(function, "arguments", "args", "input"), id)
