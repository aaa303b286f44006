"""Finding the conversations in a record, under whichever keys a logger has put them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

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
from askfirst._audit.transcript import MISSHAPEN, Json, LogEntry, NoMessages, Part, Transcript
from askfirst._files.problems import listed, show
from askfirst._messages import as_data

MESSAGES, CHAIN = "messages", "chain"
"""The kinds of part for a message on a row of its own, and for a link of `previous_response_id`."""
_SESSIONS = ("conversation_id", "session_id", "thread_id", "conversationId", "sessionId")
_TIMES = ("timestamp", "created_at", "created", "date")
_DEPTH = 8
_DUMPED = re.compile(r"\{|\w\(\w+=")
"""JSON or a printed object, either of which may hold a call. Plain words hold none."""
_NO_RESPONSE = "the model's response cannot be read. Log it whole, as JSON, and not as a stream"


class Unread(NamedTuple):
    """An item that spoils no other item of its list."""

    value: Any
    error: Exception
    item: int = 0
    """Its place in the list, from 1, or 0 if it is in none."""


Found = Transcript | Part | Unread


def found_in(value: Any, file: str, within: int, only: str | None) -> Iterator[Found]:
    """`within` tells the lists of one file apart, and `only` is the format that the user named."""
    found = _found(value, file, f"{file}:{within}", only, _DEPTH)
    if found is None:
        raise _no_messages(value)
    return iter(found)


def _no_messages(value: Any) -> NoMessages:
    keys = f"has the keys {listed(value, 6)}" if value and isinstance(value, dict) else ""
    return NoMessages(f"it {keys or f'is {show(value)}'}, and holds no messages")


def _found(value: Any, file: str, key: str, only: str | None, depth: int) -> list[Found] | None:
    """Each item of a list is a record. An object may have other things beside its records."""
    if isinstance(value, dict) and (found := _in_object(value, file, key, only)) is not None:
        return found
    if isinstance(value, list) and is_conversation(value):
        return _read_apart({}, _by_session(value), only)
    if not isinstance(value, dict | list) or not depth:
        return None
    items = enumerate(value, 1) if isinstance(value, list) else zip(repeat(0), value.values())
    inner: list[tuple[int, Any, list[Found] | None]] = []
    for number, each in items:
        try:
            inner.append((number, each, _found(each, file, key, only, depth - 1)))
        except MISSHAPEN as error:
            inner.append((number, each, [Unread(each, error, number)]))
    if all(held is None for *_, held in inner):
        return None
    found = []
    for number, each, held in inner:
        is_lost = number and held is None
        found += [Unread(each, _no_messages(each), number)] if is_lost else held or []
    return found


def _by_session(messages: list[Any]) -> dict[str, list[Any]]:
    """A message that names no conversation stays with the one before it."""
    named = [label(first(each, *_SESSIONS)) if isinstance(each, dict) else "" for each in messages]
    session = next(filter(None, named), "")
    groups: dict[str, list[Any]] = {}
    for name, message in zip(named, messages, strict=True):
        groups.setdefault(session := name or session, []).append(message)
    return groups


def _read_apart(record: Json, groups: dict[str, list[Any]], only: str | None) -> list[Found]:
    found: list[Found] = []
    for session, messages in groups.items():
        try:
            found.append(read(record | {"conversation_id": session, "messages": messages}, only))
        except MISSHAPEN as error:
            found.append(Unread(messages, error))
    return found


def _in_object(record: Json, file: str, key: str, only: str | None) -> list[Found] | None:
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
    is_page = not (session or outputs or "id" in record)
    if is_page and len(groups := _by_session(inputs)) > 1:
        return _read_apart(record, groups, only)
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
        whole.unjudged = whole.unjudged or each.unjudged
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
    awaits_reply = not entries or entries[-1].role != "assistant"
    is_step = "id" not in record or bool(outputs) or awaits_reply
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
        unjudged=_NO_RESPONSE if awaits_reply and not outputs and _has_response(record) else "",
    )


def _has_response(record: Json) -> bool:
    """A request that failed has none."""
    response = first(record, "response", "output", "outputs", "choices")
    if isinstance(response, str) and not _DUMPED.search(response):
        return False
    holders = _holders(record | {"response": as_data(response)})
    return (
        bool(response)
        and isinstance(response, str | list | dict)
        and not _setting(holders, "error")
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
            # A piece that repeats the history has what the one before it lacked.
            whole.unjudged = piece.unjudged or ("" if shared else whole.unjudged)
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
