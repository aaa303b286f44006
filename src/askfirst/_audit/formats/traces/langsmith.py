"""LangSmith's runs, from its API or a bulk export."""

from collections.abc import Iterator

from askfirst._audit.content import first, label
from askfirst._audit.formats.traces.attributes import kind_of
from askfirst._audit.formats.traces.merge import merged
from askfirst._audit.formats.traces.span import Span, nanoseconds, object_in, present, thread_in
from askfirst._audit.transcript import Json, Part, Transcript

NAME = "langsmith"


def parts(record: Json, file: str) -> list[Part] | None:
    is_run = "dotted_order" in record or ("run_type" in record and "messages" not in record)
    return [each.as_part(NAME, file) for each in _spans(record, "")] if is_run else None


def assemble(rows: list[Span]) -> Transcript:
    return merged(NAME, rows)


def _spans(run: Json, trace: str) -> Iterator[Span]:
    """A run's own `session_id` is its project. Only its metadata names a conversation."""
    extra, id = object_in(run.get("extra")), label(first(run, "id", "run_id"))
    metadata = object_in(extra.get("metadata") or first(run, "metadata", "custom_metadata"))
    root = label(run.get("dotted_order")).partition(".")[0].partition("Z")[2]
    parent, start = label(run.get("parent_run_id")), nanoseconds(run.get("start_time"))
    trace = label(run.get("trace_id")) or root or trace or parent or id
    tools = object_in(extra.get("invocation_params")).get("tools")
    yield Span(
        kind_of(run.get("run_type", "chain")),
        label(run.get("name")),
        present(run.get("inputs")),
        present(run.get("outputs")),
        tools=tools if isinstance(tools, list) else [],
        call_id=label(extra.get("tool_call_id")),
        failed=bool(run.get("error")),
        conversation=thread_in(metadata) or label(run.get("thread_id")),
        trace=trace,
        id=id,
        parent=parent,
        start=start,
        end=nanoseconds(run.get("end_time")) or start,
    )
    for child in run.get("child_runs") or ():
        yield from _spans(child, trace)
