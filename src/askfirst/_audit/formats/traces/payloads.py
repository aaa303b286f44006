"""Reading a span's input and output, which hold whatever the traced function took and gave."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from askfirst._audit.content import call_of, first, from_python, result_of, role_of, spoken, unknown
from askfirst._audit.formats import gemini
from askfirst._audit.formats.messages import INPUT, OUTPUT, entries_of, messages_in
from askfirst._audit.formats.traces.span import Span, decoded, object_in
from askfirst._audit.transcript import MISSHAPEN, Json, LogEntry
from askfirst._messages import Call

_REQUEST = (
    *("input", "prompt", "query", "question", "message", "user_message", "user_input"),
    *("task", "text", "new_message", "kwargs", "args"),
)
_ANSWER = ("output", "answer", "response", "result", "final_output", "content", "text")
_SPEAKER = re.compile(r"^(system|user|human|assistant|ai|tool): ", re.I | re.M)
_BLOCKS = re.compile(r'\[\s*\{\s*"(?:type|text|id|citations|tool_use_id|toolUse|toolResult)"')
_RETOLD = ("tool-call", "tool-response")
"""The roles under which smolagents tells the model in prose what its tools' spans hold."""
_CUT_SHORT = re.compile(r'\s*(?:\[\s*)*\{\s*"')
"""JSON that is still text was cut at a limit on its length."""


@dataclass(slots=True)
class Exchange:
    """What a model or a whole run was given, and what it gave."""

    span: Span
    sent: list[LogEntry]
    replied: list[LogEntry]
    tools: list[Any] = field(default_factory=list)

    def texts(self, role: str) -> set[str]:
        return {each.text for each in self.sent if each.role == role and each.text}

    @property
    def is_state(self) -> bool:
        """A graph returns every message, with those that it was given."""
        return any(each.role == "user" for each in self.replied)


def exchange_of(span: Span) -> Exchange:
    inputs = [decoded(each) for each in span.inputs]
    requests = [each for each in inputs if isinstance(each, dict)]
    requests += [object_in(first(each, "config", "kwargs")) for each in requests]
    prompts = (
        first(each, "system", "instructions") or gemini.instruction(each) for each in requests
    )
    system = span.system or next(filter(None, prompts), None)
    sent = _fullest(inputs, _sent)
    # Langfuse's LangChain handler lists the definitions as if they were results.
    listed = [each.result for each in sent if _is_definition(each)]
    sent = [each for each in sent if not _is_definition(each)]
    if isinstance(system, str | list) and not any(each.role == "system" for each in sent):
        sent = [*spoken("system", system), *sent]
    given = (each["tools"] for each in requests if isinstance(each.get("tools"), list))
    tools = map(decoded, span.tools or listed or next(given, []))
    replied = _fullest([decoded(each) for each in span.outputs], _replied)
    return Exchange(span, sent, replied, [each for t in tools for each in gemini.definitions(t)])


def request_in(span: Span) -> list[LogEntry]:
    """The user's words, where the input is no list of messages."""
    texts = (_text_in(each, _REQUEST) for each in span.inputs)
    return [LogEntry("user", text)] if (text := next(filter(None, texts), "")) else []


def _is_definition(entry: LogEntry) -> bool:
    data = entry.result
    return (
        isinstance(data, dict)
        and not entry.call_id
        and (data.get("type") == "function" or data.keys() >= {"name", "input_schema"})
    )


def _fullest(forms: list[Any], read: Callable[[Any], list[LogEntry]]) -> list[LogEntry]:
    readings = []
    for form in forms:
        try:
            readings.append(read(form))
        except MISSHAPEN:  # One span does not cost the conversation.
            readings.append([unknown("message", form)])
    return max(readings, key=_fullness, default=[])


def _fullness(entries: list[LogEntry]) -> tuple[int, int]:
    known = [each for each in entries if each.role not in ("unknown", "system")]
    count = sum(bool(e.text) + len(e.calls) + (e.role == "tool") for e in known)
    return count, -sum(each.role == "unknown" for each in entries)


def _sent(value: Any) -> list[LogEntry]:
    if isinstance(value, str) and _CUT_SHORT.match(value):
        return [unknown("role", "cut short")]
    if _SPEAKER.match(flat := _text_in(value, ("prompts", "prompt"))):
        _, *pieces = _SPEAKER.split(flat)
        value = list(map(_from_flat, pieces[::2], pieces[1::2]))
    listed = value.get("messages") if isinstance(value, dict) else value
    if isinstance(listed, list) and any(map(_is_pair, listed)):
        value = [
            {"role": each[0], "content": each[1]} if _is_pair(each) else each for each in listed
        ]
    return _entries(messages_in(value, (*INPUT, "prompt", "new_message", "kwargs", "args")))


def _from_flat(role: str, text: str) -> Json:
    """LangChain can print a whole prompt as one text, with each message's calls after its words."""
    words, opening, rest = text.strip().partition("[{'name': ")
    calls = from_python(opening + rest)
    if role_of(role) == "assistant" and isinstance(calls, list):
        return {"role": role, "content": words, "tool_calls": calls}
    return {"role": role, "content": text.strip()}


def _is_pair(message: Any) -> bool:
    return isinstance(message, list | tuple) and len(message) == 2 and bool(role_of(message[0]))


def _replied(value: Any) -> list[LogEntry]:
    if isinstance(value, str) and _CUT_SHORT.match(value):
        return [unknown("role", "cut short")]
    if messages := messages_in(value, OUTPUT):
        return _entries(messages)
    if isinstance(value, dict) and first(value, "tool_calls", "toolCalls", "content"):
        return _entries([value | {"role": "assistant"}])
    if value and isinstance(value, list) and all(isinstance(each, dict) for each in value):
        key = "tool_calls" if value[0].keys() & {"toolName", "function"} else "content"
        return _entries([{"role": "assistant", key: value}])
    if isinstance(value, dict) and value.keys() >= {"messages", "tools"}:
        return []  # A step that only prepares a request.
    if text := _text_in(value, (*_ANSWER, "generations", "choices", "completion")):
        return [LogEntry("assistant", text)]
    return [unknown("output", list(value)[:4])] if value and isinstance(value, dict) else []


def _entries(messages: list[Any]) -> list[LogEntry]:
    told = (
        each for each in messages if not isinstance(each, dict) or each.get("role") not in _RETOLD
    )
    return entries_of([_with_blocks(each) for each in told])


def _with_blocks(message: Any) -> Any:
    """An attribute is text, so a list of content blocks is logged as JSON."""
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, str) and _BLOCKS.match(content):
        said = role_of(message.get("role")) in ("user", "assistant")
        if said or '"toolResult"' in content[:20]:
            return message | {"content": decoded(content)}
    return message


def _text_in(value: Any, keys: tuple[str, ...], depth: int = 4) -> str:
    value = decoded(value)
    if isinstance(value, str):
        return "" if _CUT_SHORT.match(value) else value
    inner: list[Any] = []
    if isinstance(value, dict):
        inner = [value[key] for key in keys if key in value]
        if len(value) == 1 and "content" not in value:
            inner = list(value.values())
    elif isinstance(value, list) and len(value) == 1:
        inner = value
    return next(filter(None, (_text_in(each, keys, depth - 1) for each in inner if depth)), "")


def call_in(span: Span) -> Call:
    """The arguments may be inside the tracer's own wrapping."""
    args: Any = next((decoded(each) for each in span.inputs), {})
    if isinstance(args, dict) and args.get("type") == "tool_call":
        return call_of(span.name, args.get("args"), args.get("id"))
    if isinstance(args, dict) and ("kwargs" in args or args.keys() == {"input"}):
        inner = first(args, "inputs", "kwargs", "input")
        args = object_in(result_of("", inner).result) or args
    elif not isinstance(args, dict):
        args = object_in(result_of("", args).result) or {"input": args}
    return call_of(span.name, args, span.call_id)


def results_in(span: Span) -> Iterator[LogEntry]:
    """One, unless the span says nothing of how the call ended."""
    output = next((decoded(each) for each in span.outputs), None)
    if isinstance(output, dict) and output.keys() - {"kwargs"} == {"output"}:
        output = output["output"]
    elif isinstance(output, dict) and output.keys() - {"id"} == {"name", "response"}:
        output = output["response"]  # A part of one of Gemini's messages.
    elif isinstance(output, dict) and output.keys() >= {"tool_name", "raw_output"}:
        output = output["raw_output"]  # LlamaIndex's.
    fields: Json = output if isinstance(output, dict) else {}
    fields = object_in(first(fields, "kwargs", "data")) or fields
    if "tool_call_id" in fields and "content" in fields:  # One of LangChain's messages.
        failed = span.failed or fields.get("status") == "error"
        yield result_of("", fields["content"], error=failed)
    elif output is not None or span.failed:
        yield result_of("", output, error=span.failed)
