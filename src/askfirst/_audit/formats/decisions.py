"""askfirst's own decision log, however the application's logging has wrapped its records."""

import json
import re
from collections.abc import Iterable, Iterator

from askfirst._audit.content import label, role_of
from askfirst._audit.transcript import Json, LoggedDecision, Part, Transcript, Unreadable

NAME = "decisions"
_EVENT, _PREFIX = "askfirst.decision", "askfirst."
_KINDS = ("allow", "ask", "deny", "escalate")
_OPENING = re.compile(rf"\bkind=(?:{'|'.join(_KINDS)})(?= (?:rule|subject)=)")
_PAIR = re.compile(r' ?(\w+)=(?:("(?:[^"\\]|\\.)*")|(\w+))')
_ESCAPED, _DOUBLED = re.compile(r'[^"]*=\\+"'), re.compile(r'[^"]*=""[^\s"]')
"""The first quote of a message that is itself in quotes, as logfmt, JSON or CSV puts it."""


def parts(record: Json, file: str) -> list[Part] | None:
    """The record's mapping, or a JSON logger's line that holds its message."""
    if record.get("kind") in _KINDS and "subject" in record and "enforced" in record:
        return [_part(record, file)]
    if role_of(record.get("role")):
        return None
    texts = (each for each in record.values() if isinstance(each, str))
    return next(filter(None, (in_text(each, file) for each in texts)), None)


def in_text(line: str, file: str) -> list[Part] | None:
    """A formatter may put anything before the pairs, and after them."""
    if not (opening := _OPENING.search(line)):
        return None
    fields: Json = {}
    line, end = _unquoted(line[opening.start() :]), 0
    while pair := _PAIR.match(line, end):
        fields.setdefault(pair[1], pair[3] or json.loads(pair[2]))
        end = pair.end()
    if fields.get("enforced") not in ("true", "false") or line[end:].startswith(" conversation="):
        raise Unreadable("it is a decision that is cut short")
    return [_part(fields, file)]


def _unquoted(text: str) -> str:
    while _ESCAPED.match(text):
        text = re.sub(r'\\(["\\])', r"\1", text)
    return text.replace('""', '"') if _DOUBLED.match(text) else text


def in_events(events: Iterable[tuple[str, Json]], span: str, file: str) -> Iterator[Part]:
    for number, (name, attributes) in enumerate(events):
        if name == _EVENT:
            fields = {key.removeprefix(_PREFIX): value for key, value in attributes.items()}
            yield _part(fields, file, span and f"{span} {number}")


def _part(fields: Json, file: str, id: str = "") -> Part:
    decision = LoggedDecision(
        fields["kind"],
        label(fields.get("rule")),
        label(fields.get("fact")),
        label(fields["tool"]) if fields["subject"] == "call" else None,
        enforced=_is_true(fields["enforced"]),
        again=_is_true(fields.get("again")),
        unlisted=_is_true(fields.get("unlisted")),
        conversation=label(fields.get("conversation")),
        id=id,
    )
    return Part(NAME, decision.conversation or file, decision)


def _is_true(value: object) -> bool:
    return str(value).lower() == "true"


def assemble(rows: list[LoggedDecision]) -> Transcript:
    distinct = {each.id or place: each for place, each in enumerate(rows)}  # Exports overlap.
    return Transcript(NAME, [], decisions=list(distinct.values()))
