"""The GenAI spans in an export, in one shape whichever way they were written."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from askfirst._audit.content import first, label
from askfirst._audit.transcript import Json, Part
from askfirst._messages import as_data

NAME = "otel"
_NESTS = (
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans"),
)
_PREFIXES = ("gen_ai.", "llm.request.functions.", "tool_arguments", "tool_response", "error.type")
_FAILED = (2, "ERROR", "STATUS_CODE_ERROR")
_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"


def parts(record: Json, file: str) -> list[Part] | None:
    if not isinstance(first(record, *_NESTS), list) and not _is_span(record):
        return None
    found = []
    for span in _spans(record):
        values = _attributes(span)
        values = {key: value for key, value in values.items() if key.startswith(_PREFIXES)}
        conversation = label(values.get("gen_ai.conversation.id"))
        data = _reduced(span, values) | {"trace": _trace(span), "conversation": conversation}
        if data["input"] or data["output"] or values.get("gen_ai.operation.name"):
            found.append(Part(NAME, data["trace"] or file, data, conversation))
    return found


def _trace(span: Json) -> str:
    context = span.get("context")
    return label(first(context if isinstance(context, dict) else span, "traceId", "trace_id"))


def _is_span(record: Json) -> bool:
    return "attributes" in record and bool(_trace(record))


def _spans(record: Json) -> Iterator[Json]:
    if isinstance(inner := first(record, *_NESTS), list):
        for each in inner:
            yield from _spans(each)
    elif "attributes" in record:
        yield record


def _attributes(holder: Json) -> Json:
    given = holder.get("attributes") or {}
    return given if isinstance(given, dict) else _pairs(given)


def _pairs(pairs: list[Json]) -> Json:
    return {each["key"]: _value(each.get("value")) for each in pairs}


def _value(typed: Json | None) -> Any:
    """OTLP wraps each value in its type."""
    for kind, value in (typed or {}).items():
        if kind.startswith("array"):
            return [_value(each) for each in value.get("values", ())]
        return _pairs(value.get("values", ())) if kind.startswith("kvlist") else value
    return None


def _reduced(span: Json, values: Json) -> Json:
    inputs, outputs = [], []
    for event in first(span, "events", "span_events") or ():
        name, fields = label(first(event, "name", "event_name")), _attributes(event)
        values = fields | values if _INPUT in fields or _OUTPUT in fields else values
        if name == "gen_ai.choice":  # The older conventions have an event for each message.
            outputs.append(_from_event("assistant", fields))
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            inputs.append(_from_event(name.split(".")[1], fields))
    operation = values.get("gen_ai.operation.name")
    status = span.get("status") or {}
    failed = first(status, "code", "status_code") in _FAILED or "error.type" in values
    return {
        "start": _time(first(span, "startTimeUnixNano", "start_time_unix_nano", "start_time")),
        "end": _time(first(span, "endTimeUnixNano", "end_time_unix_nano", "end_time")),
        "whole_run": operation in ("invoke_agent", "invoke_workflow"),
        "system": as_data(values.get("gen_ai.system_instructions")),
        "input": _messages(values, "input", "prompt", "user") or inputs,
        "output": (_messages(values, "output", "completion", "assistant") or outputs),
        "tools": as_data(values.get("gen_ai.tool.definitions"))
        or _numbered(values, "llm.request.functions."),
        "tool": _tool(values, failed=failed) if "gen_ai.tool.name" in values else None,
    }


def _tool(values: Json, *, failed: bool) -> Json:
    return {
        "name": values["gen_ai.tool.name"],
        "id": values.get("gen_ai.tool.call.id"),
        "args": first(values, "gen_ai.tool.call.arguments", "gen_ai.tool.input", "tool_arguments"),
        "result": first(values, "gen_ai.tool.call.result", "gen_ai.tool.output", "tool_response"),
        "failed": failed,
    }


def _from_event(role: str, fields: Json) -> Json:
    message = as_data(fields.get("message"))
    if not isinstance(message, dict):
        message = fields | ({"content": fields["message"]} if message else {})
    return {**message, "role": role, "tool_call_id": message.get("id")}


def _messages(values: Json, side: str, older: str, role: str) -> list[Any]:
    given = as_data(first(values, f"gen_ai.{side}.messages", f"gen_ai.{older}"))
    if isinstance(given, list):
        return given
    if given is None and (text := values.get(f"gen_ai.{side}.content")):
        data = as_data(text)
        given = next(iter(data.values())) if isinstance(data, dict) and len(data) == 1 else text
    if isinstance(given, str) and given.startswith("[{"):
        return [{"role": "cut short"}]  # By the SDK's limit on an attribute's length.
    if given:
        return [{"role": role, "content": given}]
    return [
        {"role": role, **each, "tool_calls": _numbered(each, "tool_calls.")}
        for each in _numbered(values, f"gen_ai.{older}.")
    ]


def _numbered(values: Json, prefix: str) -> list[Json]:
    """A list that is spelt out as `prefix.0.role`, `prefix.0.content` and so on."""
    items: dict[int, Json] = {}
    for key, value in values.items():
        if key.startswith(prefix):
            number, _, field = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                items.setdefault(int(number), {})[field] = value
    return [items[number] for number in sorted(items)]


def _time(stamp: Any) -> int:
    if isinstance(stamp, str) and not stamp.isdecimal():
        return round(datetime.fromisoformat(stamp).timestamp() * 1e6) * 1000
    return int(stamp or 0)
