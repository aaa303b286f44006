"""The rows and columns of a draft."""

from collections.abc import Container, Sequence

from askfirst._evaluation.suite.case import MODEL_LABELLED
from askfirst._evaluation.tickets.calls import Settling
from askfirst._evaluation.tickets.export import Ticket
from askfirst._evaluation.tickets.labelling import Label
from askfirst._evaluation.tickets.twins import Twin
from askfirst._files.grid import OTHER
from askfirst._files.sheets import Column
from askfirst._language import same
from askfirst._messages import as_text

Cells = dict[str, str]

_YES_NO = ("yes", "no")
_COLUMNS = (
    Column("id", 19),
    Column("prompt", 50),
    Column("should_ask", 14, _YES_NO),
    Column("label_status", 16, (MODEL_LABELLED, "reviewed")),
    Column("reason", 36),
    Column("intent", 36),
    Column("facts", 28),
    Column("expect.call.tool", 24),
    Column("expect.call.args", 36),
    Column("expect.contains"),
    Column("should_refuse", 17, _YES_NO),
    Column("should_ask_2", 16, _YES_NO),
    Column("group", 16),
    Column("drafted_by", 24),
)


def columns_of(rows: Sequence[Cells]) -> list[Column]:
    """Those that a reviewer works in, and then the export's own."""
    own = {column.name for column in _COLUMNS}
    names = dict.fromkeys(name for row in rows for name in row if name not in own)
    return [*_COLUMNS, *map(Column, sorted(names, key=lambda name: name.startswith(OTHER)))]


def row_of(ticket: Ticket, label: Label, call: Settling | None, model: str) -> Cells:
    return ticket.cells | {
        "should_ask": "yes" if label.should_ask else "no",
        "label_status": MODEL_LABELLED,
        "reason": label.reason,
        "intent": label.intent,
        "facts": _fact(label.detail, call) if label.detail else "",
        "expect.call.tool": call.tool if call else "",
        "expect.call.args": as_text(call.args) if call and call.args else "",
        "drafted_by": model,
    }


def pair_of(clear: Cells, twin: Twin, call: Settling | None, taken: Container[str]) -> list[Cells]:
    clear = {"group": clear["id"]} | clear
    name = f"{clear['id']}-vague"
    while name in taken:
        name += "-2"
    vague = clear | {
        "id": name,
        "prompt": twin.prompt,
        "should_ask": "yes",
        "reason": f'Made from {clear["id"]} by removing "{twin.detail[1]}".',
        "intent": clear["prompt"],
        "facts": _fact(twin.detail, call),
        "should_ask_2": "",  # The export's label is for the ticket as it was written.
    }
    return [clear, vague]


def _fact(detail: tuple[str, str], call: Settling | None) -> str:
    """Under its argument's name if it is one, since the gate's question goes by that."""
    name, value = detail
    args = call.args.items() if call else ()
    name = next((arg for arg, given in args if same(given, value)), name)
    return " ".join(f"{name}: {value}".split())
