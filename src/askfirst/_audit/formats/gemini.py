"""Gemini's contents, and the events of Google's ADK, each of which holds one."""

from collections.abc import Iterator
from typing import Any

from askfirst._audit.content import blocks, call_of, first, in_order, result_of
from askfirst._audit.transcript import Json, LogEntry
from askfirst._messages import Call

NAME = "gemini"
_RELAYED = "For context:"
"""ADK passes on what another agent did in a user's message that opens with this."""


def recognises(message: Json) -> bool:
    content = _content(message)
    if isinstance(parts := content.get("parts"), list):
        untyped = all(isinstance(each, dict) and "type" not in each for each in parts)
        return untyped and ("role" in content or content is not message)
    return "author" in message and ("invocationId" in message or "invocation_id" in message)


def _content(message: Json) -> Json:
    return content if isinstance(content := message.get("content"), dict) else message


def entries(message: Json) -> Iterator[LogEntry]:
    content = _content(message)
    parts = [each for each in blocks(content.get("parts")) if not each.get("thought")]
    if parts and not message.get("partial") and parts[0].get("text") != _RELAYED:
        role = content.get("role") or ("user" if message.get("author") == "user" else "model")
        yield from in_order(role, map(_read, parts))


def _read(part: Json) -> Json | Call | LogEntry:
    if (call := first(part, "function_call", "functionCall")) is not None:
        return call_of(call["name"], call.get("args"), call.get("id"))
    if (result := first(part, "function_response", "functionResponse")) is not None:
        return result_of(result.get("id"), returned(result.get("response")), result.get("name"))
    return {"text": part.get("text")}  # The other parts are media, and code that Google runs.


def returned(response: Any) -> Any:
    """Gemini takes only an object, so what else a tool returns is wrapped in one."""
    wrapped = isinstance(response, dict) and response.keys() in ({"result"}, {"output"})
    return next(iter(response.values())) if wrapped else response


def instruction(request: Json) -> Any:
    given = first(request, "system_instruction", "systemInstruction")
    if isinstance(given, dict):
        return [each.get("text") for each in blocks(given.get("parts"))]
    return given


def definitions(tool: Any) -> list[Any]:
    """One of Gemini's tools declares several functions."""
    listed = isinstance(tool, dict) and first(tool, "function_declarations", "functionDeclarations")
    if not isinstance(listed, list):
        return [tool]
    schemas = ("parameters_json_schema", "parametersJsonSchema", "parameters")
    return [each | {"parameters": first(each, *schemas)} for each in blocks(listed)]
