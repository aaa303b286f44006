"""The tickets in a help-desk export."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from askfirst._errors import InputError
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.case_files import case_of
from askfirst._files.columns import Layout
from askfirst._files.grid import OTHER, Row
from askfirst._files.problems import refusal, show
from askfirst._files.tables import read_table
from askfirst._files.text import with_line_feeds
from askfirst._files.values import as_text, folded

_LAYOUT = Layout(
    rows="tickets",
    required=("prompt",),
    optional=("id", "subject", "resolution", "should_ask_2"),
    open_ended=("context",),
    usual_names={
        "prompt": (
            *("text", "ticket text", "description", "ticket description"),
            *("body", "message", "request", "question", "query"),
        ),
        "id": ("ticket id", "ticket number", "issue key", "number", "case number"),
        "subject": ("ticket subject", "title", "summary", "short description"),
        "resolution": (
            *("close notes", "closing notes", "closure notes", "resolution notes"),
            *("resolution summary", "solution", "outcome"),
        ),
    },
)
# A help desk's "Group" is a team, and its "Context" is free text.
_ONLY_IF_NAMED = ("context", "group", "persona")


@dataclass(frozen=True)
class Ticket:
    place: str
    cells: dict[str, str]
    """Under the keys of a case. They go into the draft as they are."""
    context: Mapping[str, object]
    resolution: str

    @property
    def id(self) -> str:
        return self.cells["id"]

    @property
    def prompt(self) -> str:
        return self.cells["prompt"]


@dataclass(frozen=True)
class Export:
    tickets: list[Ticket]
    empty: int
    repeated: int
    read: Mapping[str, str] = field(default_factory=dict)
    """The header of each key's column."""
    unread: Sequence[str] = ()


def read_export(path: Path, columns: Mapping[str, str]) -> Export:
    named = {folded(each) for each in columns}
    optional = (*_LAYOUT.optional, *(key for key in _ONLY_IF_NAMED if key in named))
    table = read_table(path, replace(_LAYOUT, optional=optional, renames=columns))
    if not any(map(_is_filled, table.rows)):
        raise InputError(
            f"{path}: every ticket's text is empty. Name the column that holds it, with "
            '--columns "prompt=HEADER".'
        )
    pairs = zip(table.names, table.headers, strict=True)
    read = {name: header for name, header in pairs if not name.startswith(OTHER)}
    return replace(export_of(table.rows), read=read, unread=table.other_columns)


def _is_filled(row: Row) -> bool:
    return bool(row.cells.keys() & {"prompt", "subject"})


def export_of(rows: Sequence[Row]) -> Export:
    filled = list(filter(_is_filled, rows))
    by_request: dict[str, Ticket] = {}
    by_id: dict[str, Ticket] = {}
    problems = []
    for row in filled:
        try:
            request, ticket = _ticket(row)
        except ValueError as error:
            problems.append(f"{row.place}: {error}")
            continue
        if by_request.setdefault(request, ticket) is not ticket:
            continue
        if (first := by_id.setdefault(ticket.id, ticket)) is not ticket:
            problems.append(
                f"{row.place}: the id {show(ticket.id)} is also that of {first.place}. Keep one "
                "row for each ticket, with the customer's first message."
            )
    if problems:
        raise refusal(problems)
    return Export(list(by_id.values()), len(rows) - len(filled), len(filled) - len(by_id))


def _ticket(row: Row) -> tuple[str, Ticket]:
    """The ticket, after a digest that is equal for those that would be the same case."""
    cells = {_sound(name): _sound(as_text(cell)) for name, cell in row.cells.items()}
    subject, body = cells.pop("subject", ""), cells.get("prompt", "")
    # A help desk with no subject to show makes one from the start of the text.
    is_opening = body.startswith(subject.rstrip(".\N{HORIZONTAL ELLIPSIS}"))
    cells["prompt"] = body if body and is_opening else f"{subject}\n\n{body}".strip()
    if resolution := cells.pop("resolution", ""):
        cells[f"{OTHER}resolution"] = resolution
    own_id = cells.pop("id", "")
    case: Case = case_of(Row(row.place, {**cells, "should_ask": "no"}))
    # The letter keeps a spreadsheet from reading a digest such as 12e345 as a number.
    cells["id"] = own_id or f"t{case.id}"
    return case.id, Ticket(row.place, cells, case.context, resolution)


def _sound(text: str) -> str:
    """JSON can hold half of a surrogate pair, and no spreadsheet can."""
    return with_line_feeds(text.encode(errors="replace").decode())


def quoted(text: str) -> str:
    """On one line, so that nothing in a ticket can pass for a part of the request around it."""
    return json.dumps(text, ensure_ascii=False)
