"""OpenTelemetry's GenAI spans. Each model call repeats the history, so they have to be merged."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from askfirst._audit.content import call_of, day_of, result_of, spoken, unknown
from askfirst._audit.formats import openai_chat
from askfirst._audit.formats.otel import genai
from askfirst._audit.formats.otel.spans import NAME, parts
from askfirst._audit.transcript import Json, LogEntry, Transcript, Unreadable

__all__ = ["NAME", "assemble", "genai", "parts"]


def assemble(rows: list[Json]) -> Transcript:
    spans = sorted(rows, key=lambda span: (span["start"], -span["end"]))
    speaking = (each for each in spans if each["input"] or each["output"])
    detailed = {each["trace"] for each in speaking if not (each["whole_run"] or each["tool"])}
    tools = [each for each in spans if each["tool"]]
    starts = [each["start"] for each in tools]
    ends = list(accumulate((each["end"] for each in tools), max))
    steps = []
    for span in spans:
        if span["tool"]:
            steps.append((span["start"], "call", span))
            steps.append((span["end"], "result", span))
        elif not (span["whole_run"] and span["trace"] in detailed):
            steps.append((span["start"], "input", span))
            steps.append((span["end" if span["whole_run"] else "start"], "output", span))
    merged = _Merged()
    for _, step, span in sorted(steps, key=lambda each: each[0]):
        if span["tool"]:
            merged.add_tool(span["tool"], step)
        else:  # A model that runs inside a tool is a subagent.
            before = bisect_left(starts, span["start"])
            merged.add_messages(
                span, step, subagent=bool(before) and ends[before - 1] > span["end"]
            )
    if not any(each.text for each in merged.entries if each.role != "system"):
        raise Unreadable("its spans hold no text. Turn on the capture of message content")
    for index, entry in enumerate(merged.entries):
        entry.index = index
    conversation = next((each["conversation"] for each in spans if each["conversation"]), "")
    return Transcript(
        NAME,
        merged.entries,
        conversation or spans[0]["trace"],
        tools=next(
            (each["tools"] for each in spans if isinstance(each["tools"], list) and each["tools"]),
            [],
        ),
        today=day_of(spans[0]["start"]),
        snapshot=not conversation,
    )


class _Merged:
    def __init__(self) -> None:
        self.entries: list[LogEntry] = []
        self._ever: set[tuple[str, ...]] = set()
        self._lately: set[tuple[str, ...]] = set()
        """From the assistant's latest turn on."""
        self._requests: set[tuple[str, str]] = set()
        self._unrun: list[tuple[str, str]] = []

    def _add(self, entry: LogEntry) -> None:
        if entry.role == "assistant" and not entry.subagent:
            self._lately, self._unrun = set(), []
        self._unrun += [(each.name, each.id) for each in entry.calls]
        self._ever.add(entry.signature)
        self._lately.add(entry.signature)
        self.entries.append(entry)

    def add_messages(self, span: Json, side: str, *, subagent: bool) -> None:
        system = spoken("system", span["system"]) if span["system"] and side == "input" else ()
        entries = [*system, *_entries(span[side])]
        turns = (place for place, each in enumerate(entries) if each.role == "assistant")
        history = max(turns, default=-1) if side == "input" else -1
        for place, entry in enumerate(entries):
            entry.subagent = subagent
            is_old = place <= history or entry.role in ("system", "unknown")
            if entry.role == "user" and history < 0:  # Each agent of a run may be sent it again.
                is_old = (span["trace"], entry.text) in self._requests
                self._requests.add((span["trace"], entry.text))
            repeated = entry.signature in (self._ever if is_old else self._lately)
            if not repeated and not (subagent and entry.role in ("user", "system")):
                self._add(entry)

    def add_tool(self, tool: Json, step: str) -> None:
        call = call_of(tool["name"], tool["args"], tool["id"])
        if step == "call":
            asked = (each for each in self._unrun if each[0] == call.name)
            if not (found := next((e for e in asked if call.id in ("", e[1])), None)):
                self._add(LogEntry("assistant", calls=[call]))
            self._unrun.remove(found or (call.name, call.id))
            tool["id"] = found[1] if found else call.id
        elif tool["result"] is not None or tool["failed"]:
            self._add(result_of(call.id, tool["result"], call.name, error=tool["failed"]))


def _entries(messages: Iterable[Json]) -> Iterator[LogEntry]:
    for message in messages:
        reader = genai if genai.recognises(message) else openai_chat
        known = openai_chat.recognises(message)
        yield from reader.entries(message) if known else [unknown("message", list(message))]
