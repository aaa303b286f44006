"""Langfuse's traces and observations, from its download button, its API or a batch export."""

from askfirst._audit.content import first, label
from askfirst._audit.formats.traces.attributes import kind_of, span_of
from askfirst._audit.formats.traces.merge import merged
from askfirst._audit.formats.traces.span import Span, nanoseconds, object_in, present, thread_in
from askfirst._audit.transcript import Json, Part, Transcript

NAME = "langfuse"
_TYPES = (
    *("GENERATION", "TOOL", "SPAN", "AGENT", "CHAIN"),
    *("EVENT", "RETRIEVER", "EMBEDDING", "EVALUATOR", "GUARDRAIL"),
)
_OF_A_TRACE = frozenset({"observations", "bookmarked", "htmlPath", "html_path"})


def parts(record: Json, file: str) -> list[Part] | None:
    if trace := label(first(record, "traceId", "trace_id")):
        if record.get("type") in _TYPES:
            return [_observation(record, trace).as_part(NAME, file)]
        if "dataType" in record or "data_type" in record:  # A score.
            return []
    if "id" not in record or "messages" in record or _OF_A_TRACE.isdisjoint(record):
        return None
    whole = _filled(Span("run"), record, label(record["id"]))
    whole.start = whole.end = nanoseconds(record.get("timestamp"))
    whole.id = ""  # The first observation may have the trace's.
    listed = (each for each in record.get("observations") or () if isinstance(each, dict))
    spans = [whole, *(_observation(each, whole.trace) for each in listed)]
    return [each.as_part(NAME, file) for each in spans]


def assemble(rows: list[Span]) -> Transcript:
    return merged(NAME, rows)


def _observation(row: Json, trace: str) -> Span:
    """One that came in as a span keeps its attributes, which say more than its name and type."""
    name, metadata = label(row.get("name")), object_in(row.get("metadata"))
    span = span_of(object_in(metadata.get("attributes")), name)
    kind = kind_of(row.get("type"))
    if span.kind != "tool" and (span.kind == "other" or kind in ("model", "tool")):
        span.kind, span.name = kind, span.name or name.removeprefix("execute_tool ")
    span.parent = label(first(row, "parentObservationId", "parent_observation_id"))
    span.start = nanoseconds(first(row, "startTime", "start_time"))
    span.end = nanoseconds(first(row, "endTime", "end_time")) or span.start
    span.failed |= row.get("level") == "ERROR"
    if isinstance(tools := metadata.get("tools"), list):
        span.tools = span.tools or tools
    return _filled(span, row, trace)


def _filled(span: Span, row: Json, trace: str) -> Span:
    span.trace, span.id = trace, label(row.get("id"))
    span.inputs += present(row.get("input"))
    span.outputs += present(row.get("output"))
    session = label(first(row, "sessionId", "session_id"))
    span.conversation = session or span.conversation or thread_in(object_in(row.get("metadata")))
    return span
