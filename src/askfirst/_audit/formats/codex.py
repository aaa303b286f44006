"""The rollouts that Codex keeps of its sessions."""

import re

from askfirst._audit.content import day_of, label
from askfirst._audit.formats import openai_responses
from askfirst._audit.transcript import Json, Part, Transcript

NAME = "codex"
_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_TAGGED = re.compile(r"\s*<([a-z][\w -]*)[^>]*>.*</\1>\s*", re.S)
"""Codex sends its own notes as the user, each in a tag, and each release has new tags."""


def parts(row: Json, file: str) -> list[Part] | None:
    kind, payload = row.get("type"), row.get("payload")
    if kind not in _ROWS or not isinstance(payload, dict):
        return [] if row.get("record_type") == "state" else None
    # An event repeats an item for the screen.
    kept = kind in _ROWS[:2] or payload.get("type") == "thread_rolled_back"
    return [Part(NAME, file, row)] if kept else []


def assemble(rows: list[Json]) -> Transcript:
    whole = Transcript(NAME, [], today=day_of(rows[0].get("timestamp")))
    requests: list[int] = []
    index = 0
    for row in rows:
        payload = row["payload"]
        if row["type"] == "session_meta":
            whole.id = whole.id or label(payload.get("id"))
        elif row["type"] == "event_msg":
            kept = max(0, len(requests) - payload["num_turns"])
            if requests[kept:]:
                whole.rewinds[len(whole.entries)] = requests[kept]
                del requests[kept:]
        else:
            for entry in openai_responses.entries(payload, _TAGGED):
                entry.index = index
                requests += [len(whole.entries)] if entry.role == "user" else []
                whole.entries.append(entry)
            index += 1
    return whole
