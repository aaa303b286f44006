"""OpenTelemetry's spans, as OTLP, Jaeger, Phoenix or an SDK's own exporter writes them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from askfirst._audit.content import first, label
from askfirst._audit.formats import decisions
from askfirst._audit.formats.traces.attributes import span_of
from askfirst._audit.formats.traces.merge import merged
from askfirst._audit.formats.traces.span import Span, decoded, nanoseconds, object_in
from askfirst._audit.transcript import Json, Part, Transcript

NAME = "otel"
_NESTS = (
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans"),
    *("resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "logRecords", "log_records"),
)
_TRACE = ("traceId", "trace_id", "traceID", "context.trace_id")
_PARENT = ("parentSpanId", "parent_span_id", "parent_id", "parentId")
_FAILED = (2, "ERROR", "STATUS_CODE_ERROR")
_COLUMN = "attributes."


def parts(record: Json, file: str) -> list[Part] | None:
    if not isinstance(first(record, *_NESTS), list) and not (_trace(record) and _is_span(record)):
        return None
    found = []
    for row in _rows(record):
        if "body" in row or "eventName" in row:
            found += _logged(row, file)
            continue
        span = _span(row, events := list(_events(row)))
        found += [span.as_part(NAME, file)] if span.kind != "other" else []
        found += decisions.in_events(events, span.id and f"{span.trace} {span.id}", file)
    return found


class _Logged(NamedTuple):
    """Content that an instrumentation sent as a log record, apart from its span."""

    trace: str
    span: str
    time: int
    name: str
    fields: Json


def _logged(row: Json, file: str) -> list[Part]:
    fields, body = _attributes(row), row.get("body")
    body = _value(body) if isinstance(body, dict) and all("Value" in key for key in body) else body
    name = label(first(row, "eventName", "event_name") or fields.get("event.name"))
    if not name.startswith("gen_ai."):
        return decisions.in_text(label(body), file) or []
    time = first(row, "timeUnixNano", "observedTimeUnixNano", "timestamp", "observed_timestamp")
    span, fields = label(first(row, "spanId", "span_id")), fields | object_in(body)
    event = _Logged(_trace(row), span, nanoseconds(time), name, fields)
    return [Part(NAME, event.trace or file, event, label(fields.get("gen_ai.conversation.id")))]


def assemble(rows: list[Span | _Logged]) -> Transcript:
    spans = [each for each in rows if isinstance(each, Span)]
    known = {(each.trace, each.id): each for each in spans}
    logs: dict[tuple[str, str], list[_Logged]] = {}
    for each in rows:
        if isinstance(each, _Logged):
            logs.setdefault((each.trace, each.span), []).append(each)
    for (trace, id), events in logs.items():
        own = span_of({}, "", [(each.name, each.fields) for each in events])
        times = [each.time for each in events]
        if span := known.get((trace, id)):
            span.inputs, span.outputs = span.inputs + own.inputs, span.outputs + own.outputs
            span.system, span.tools = span.system or own.system, own.tools or span.tools
        else:
            spans.append(replace(own, trace=trace, id=id, start=min(times), end=max(times)))
    return merged(NAME, spans)


def _trace(row: Json) -> str:
    return label(first(object_in(row.get("context")), *_TRACE) or first(row, *_TRACE))


def _is_span(row: Json) -> bool:
    return "attributes" in row or "operationName" in row or "context.span_id" in row


def _rows(record: Json) -> Iterator[Json]:
    if isinstance(inner := first(record, *_NESTS), list):
        for each in inner:
            yield from _rows(each)
    elif _is_span(record) or "body" in record:
        yield record


def _span(row: Json, events: list[tuple[str, Json]]) -> Span:
    values = _attributes(row)
    if "span_kind" in row:  # Phoenix moves it out of the attributes.
        values.setdefault("openinference.span.kind", row["span_kind"])
    span = span_of(values, label(first(row, "name", "operationName")), events)
    span.trace = _trace(row)
    ids = object_in(row.get("context")) | row
    span.id = label(first(ids, "spanId", "span_id", "spanID", "context.span_id"))
    above = (each.get("spanID") for each in row.get("references") or ())
    span.parent = label(first(row, *_PARENT) or next(above, None))
    span.start, span.end = _time(row, "start"), _time(row, "end")
    if "operationName" in row:  # Jaeger counts in microseconds.
        span.start = int(row["startTime"]) * 1000
        span.end = span.start + int(row.get("duration", 0)) * 1000
    status = object_in(row.get("status")) or row
    code = first(status, "code", "status_code") or values.get("otel.status_code")
    span.failed |= code in _FAILED or values.get("error") is True
    return span


def _time(row: Json, side: str) -> int:
    keys = ("TimeUnixNano", "_time_unix_nano", "_time", "Time")
    return nanoseconds(first(row, *(side + key for key in keys)))


def _events(row: Json) -> Iterator[tuple[str, Json]]:
    for event in first(row, "events", "span_events", "logs") or ():
        fields = _attributes(event)
        yield label(first(event, "name", "event_name") or fields.get("event")), fields


def _attributes(holder: Json) -> Json:
    given = decoded(first(holder, "attributes", "tags", "fields"))
    if given is None:  # A data frame has a column for each.
        given = {k.removeprefix(_COLUMN): v for k, v in holder.items() if k.startswith(_COLUMN)}
    return dict(_flat("", given)) if isinstance(given, dict) else _pairs(given)


def _flat(prefix: str, values: Json) -> Iterator[tuple[str, Any]]:
    """Phoenix nests what was dotted. A nested value also stays whole, since it may be data."""
    for key, value in values.items():
        if value is not None:
            yield prefix + key, value
        if isinstance(value, list) and (prefix + key).startswith("llm."):
            value = {str(number): each for number, each in enumerate(value)}
        if isinstance(value, dict):
            yield from _flat(f"{prefix}{key}.", value)


def _pairs(pairs: list[Json]) -> Json:
    return {each["key"]: _value(each.get("value")) for each in pairs}


def _value(typed: Any) -> Any:
    """OTLP wraps each value in its type, and Jaeger does not."""
    if not isinstance(typed, dict):
        return typed
    for kind, value in typed.items():
        if kind.startswith("array"):
            return [_value(each) for each in value.get("values", ())]
        if kind.startswith("int"):  # It is written as text, since it may be long.
            return int(value)
        return _pairs(value.get("values", ())) if kind.startswith("kvlist") else value
    return None
