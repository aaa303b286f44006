"""Finding the conversations in a record, under whichever keys a logger has put them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from askfirst._audit import formats
from askfirst._audit.content import day_of, first, label, spoken
from askfirst._audit.formats import decisions, gemini, openai_chat, openai_responses
from askfirst._audit.formats.messages import (
    INPUT,
    OUTPUT,
    entries_of,
    is_conversation,
    messages_under,
    reader_of,
)
from askfirst._audit.formats.traces import otel
from askfirst._audit.transcript import Json, LogEntry, NoMessages, Part, Transcript
from askfirst._files.problems import listed, show

MESSAGES, CHAIN = "messages", "chain"
"""The kinds of part for a message on a row of its own, and for a link of `previous_response_id`."""
_SESSIONS = ("conversation_id", "session_id", "thread_id", "conversationId", "sessionId")
_TIMES = ("timestamp", "created_at", "created", "date")
_DEPTH = 8


def found_in(value: Any, file: str, within: int, only: str | None) -> Iterator[Transcript | Part]:
    """`within` tells the lists of one file apart, and `only` is the format that the user named."""
    found = _found(value, file, f"{file}:{within}", only, _DEPTH)
    if found is None:
        keys = f"has the keys {listed(value, 6)}" if value and isinstance(value, dict) else ""
        raise NoMessages(f"it {keys or f'is {show(value)}'}, and holds no messages")
    return iter(found)


def _found(
    value: Any, file: str, key: str, only: str | None, depth: int
) -> list[Transcript | Part] | None:
    if isinstance(value, dict):
        if (found := _in_object(value, file, key, only)) is not None:
            return found
        value = [each for each in value.values() if isinstance(each, dict | list)]
    elif isinstance(value, list) and is_conversation(value):
        return [read({"messages": value}, only)]
    if not isinstance(value, list) or not depth:
        return None
    inner = [_found(each, file, key, only, depth - 1) for each in value]
    if all(each is None for each in inner):
        return None
    return [item for each in inner for item in each or ()]


def _in_object(
    record: Json, file: str, key: str, only: str | None
) -> list[Transcript | Part] | None:
    for format in formats.OF_ROWS:
        is_tried = only in (None, format.NAME) or format in formats.CARRIERS
        is_tried |= only == decisions.NAME and format is otel
        if is_tried and (parts := format.parts(record, file)) is not None:
            return [*parts]
    session = label(first(record, *_SESSIONS))
    inputs, outputs = messages_under(record, INPUT), messages_under(record, OUTPUT)
    lone = first(record, "message", "payload") if not inputs and outputs else record
    if isinstance(lone, dict) and reader_of(lone) and not inputs:
        return [Part(MESSAGES, session or key, {"message": lone, "id": session})]
    if not inputs and not outputs:
        return [read({"messages": [record]}, only)] if reader_of(record) else None
    holders = _holders(record)
    responses = (label(each.get("id")) for each in holders if each.get("object") == "response")
    if response := next(responses, ""):
        before = label(_setting(holders, "previous_response_id"))
        return [Part(CHAIN, response, record, before)]
    return [read(record, only)]


def assemble(kind: str, rows: list[Any], only: str | None) -> Transcript:
    for format in formats.OF_ROWS:
        if kind == format.NAME:
            return format.assemble(rows)
    if kind == MESSAGES:
        return read({"id": rows[0]["id"], "messages": [row["message"] for row in rows]}, only)
    whole, *later = (read(row, only) for row in rows)
    for each in later:
        extend(whole, each.entries)
    return whole


def read(record: Json, only: str | None) -> Transcript:
    holders = _holders(record)
    inputs, outputs = messages_under(record, INPUT), messages_under(record, OUTPUT)
    request = _setting(holders, "input")
    if not inputs and isinstance(request, str):
        inputs = [{"role": "user", "content": request}]
    used: list[str] = []
    entries, reply = entries_of(inputs, 0, only, used), entries_of(outputs, len(inputs), only, used)
    said = [each.signature for each in entries if each.role != "system"]
    returned = [each.signature for each in reply if each.role != "system"]
    if said and said == returned[: len(said)]:
        entries, reply = [], entries_of(outputs, 0, only, used)  # A graph returns its whole state.
    system = _setting(holders, "system") or _setting(holders, "instructions")
    system = system or next(filter(None, map(gemini.instruction, holders)), None)
    opening = list(spoken("system", system)) if isinstance(system, str | list) else []
    context, tools = record.get("context"), _setting(holders, "tools") or record.get("functions")
    is_call = len(holders) > 1 or "model" in record or bool(inputs and outputs)
    session = label(first(record, *_SESSIONS))
    # The id of a request, or of a response, is not that of its conversation.
    is_step = "id" not in record or bool(outputs) or not entries or entries[-1].role != "assistant"
    dated = (each for each in [*holders, *inputs[:3]] if isinstance(each, dict))
    return Transcript(
        only or next((name for name in used if name != openai_chat.NAME), _plain(record)),
        opening + entries + reply,
        session or label(record.get("id")),
        tools=[*chain(*map(gemini.definitions, tools))] if isinstance(tools, list) else [],
        context=context if isinstance(context, dict) else {},
        today=next(filter(None, (day_of(first(each, *_TIMES)) for each in dated)), None),
        snapshot=bool(session) or (is_call and is_step),
        session=session,
    )


def _plain(record: Json) -> str:
    responses = "instructions" in record or ("input" in record and "model" in record)
    return openai_responses.NAME if responses else openai_chat.NAME


def _holders(record: Json) -> list[Json]:
    """The record, and the request and the response inside it."""
    outer = [record, *(record.get(key) for key in ("request", "response"))]
    inner = [each.get("body") for each in outer if isinstance(each, dict)]
    return [each for each in outer + inner if isinstance(each, dict)]


def _setting(holders: list[Json], key: str) -> Any:
    return next((each[key] for each in holders if each.get(key)), None)


_MOST_OPEN = 20
"""Conversations of one session that a piece is tried on, so that the time stays linear."""


def joined(pieces: Iterable[Transcript]) -> list[Transcript]:
    """A piece stays apart if it starts over, or has its own prompt, as a call for a title does."""
    wholes: list[Transcript] = []
    prompts: list[set[str]] = []
    for piece in pieces:
        steps = [each for each in piece.entries if each.role != "system"]
        prompt = {each.text for each in piece.entries if each.role == "system"}
        recent = list(zip(wholes[-_MOST_OPEN:], prompts[-_MOST_OPEN:], strict=True))
        fitting = [
            (shared, prompt == known, whole)
            for whole, known in recent
            if (shared := _overlap(whole.entries, steps))
            or ((not prompt or prompt == known) and not _starts_over(whole, steps))
        ]
        if fitting:
            shared, _, whole = max(fitting, key=lambda each: each[:2])
            extend(whole, steps[shared:])
        else:
            wholes.append(piece)
            prompts.append(prompt)
    return wholes


def extend(whole: Transcript, entries: list[LogEntry]) -> None:
    """Their indexes go on from the last of `whole`."""
    start = whole.entries[-1].index + 1 if whole.entries else 0
    shift = start - entries[0].index if entries else 0
    for entry in entries:
        entry.index += shift
    whole.entries += entries


def _overlap(before: list[LogEntry], steps: list[LogEntry]) -> int:
    """How many of the first `steps` are the last of `before`."""
    new = [each.signature for each in steps]
    old = [each.signature for each in before[-2 * len(new) :] if each.role != "system"]
    sizes = range(min(len(old), len(new)), 0, -1)
    return next((n for n in sizes if old[-n] == new[0] and old[-n:] == new[:n]), 0)


def _starts_over(whole: Transcript, steps: list[LogEntry]) -> bool:
    opening = next((each.signature for each in whole.entries if each.role != "system"), None)
    return bool(steps) and steps[0].signature == opening
