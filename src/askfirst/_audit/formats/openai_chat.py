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
    calls = message.get("tool_calls") or message.get("function_call")
    return recognises(message) and not calls and role_of(message["role"]) != "tool"


def entries(message: Json) -> Iterator[LogEntry]:
    content = first(message, "content", "refusal", "text", "parts")
    if role_of(message["role"]) == "tool":
        yield result_of(message.get("tool_call_id"), content, message.get("name"))
    else:
        yield from spoken(message["role"], content or message.get("refusal"), calls_in(message))


def calls_in(message: Json) -> list[Call]:
    listed = message.get("tool_calls") or []
    calls = [_call(each) for each in (as_data(listed) if isinstance(listed, str) else listed)]
    return [*calls, _call(older)] if (older := message.get("function_call")) else calls


def _call(call: Json) -> Call:
    if custom := call.get("custom"):
        return call_of(custom["name"], {"input": custom.get("input")}, call.get("id"))
    function = call.get("function") or call
    return call_of(function["name"], first(function, "arguments", "args"), call.get("id"))
