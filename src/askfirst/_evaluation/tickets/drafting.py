"""Drafting from start to end. Every reply is stored, which is all that resuming needs."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from askfirst._errors import InputError
from askfirst._evaluation.episode import Usage
from askfirst._evaluation.run import cache
from askfirst._evaluation.run.executor import at_once
from askfirst._evaluation.run.isolation.worker import Worker
from askfirst._evaluation.tickets.calls import CallDrafter, Settling
from askfirst._evaluation.tickets.export import Ticket, read_export
from askfirst._evaluation.tickets.forms import Unusable
from askfirst._evaluation.tickets.labelling import Label, label
from askfirst._evaluation.tickets.logs import are_logs, read_logs
from askfirst._evaluation.tickets.sheet import Cells, columns_of, pair_of, row_of
from askfirst._evaluation.tickets.twins import Twin, twin_of
from askfirst._files.problems import refusal
from askfirst._files.sheets import check_fits, check_new, write_new
from askfirst._messages import ToolSpec
from askfirst._models import Model, ModelError
from askfirst._store import Store

T = TypeVar("T", bound=Label | Twin | Settling)
Watch = Callable[[int, int, Ticket, Label | Twin | Settling | None], None]
"""Told how many are done, of how many, and what came of the latest."""

_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class LeftOut:
    id: str
    place: str
    reason: str


@dataclass(kw_only=True)
class DraftReport:
    """Its fields are the keys of `draft --json`."""

    file: str
    model: str
    tickets: int
    empty: int
    repeated: int
    columns: dict[str, str]
    """The header that each key was read from."""
    unread_columns: list[str]
    cases: int = 0
    with_call: int = 0
    ambiguous: int = 0
    pairs: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    unpaired: list[LeftOut] = field(default_factory=list)
    without_call: list[LeftOut] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True, slots=True)
class _Wanted:
    about: str
    pairs: bool
    tools: Sequence[ToolSpec]


def draft(
    source: Path,
    out: Path,
    model: Model,
    *,
    columns: Mapping[str, str],
    about: str,
    pairs: bool,
    sample: int | None,
    tools: Sequence[ToolSpec],
    location: str | None,
    begin: Callable[[DraftReport], None],
    watch: Watch,
) -> DraftReport:
    from_logs = not columns and are_logs(source)
    export, unread = read_logs(source) if from_logs else (read_export(source, columns), [])
    check_new(out)
    tickets = _sampled(export.tickets, sample) if sample else export.tickets
    for ticket in tickets:
        check_fits(out, ticket.cells, ticket.place)
    result = DraftReport(
        file=str(out),
        model=model.name,
        tickets=len(tickets),
        empty=export.empty,
        repeated=export.repeated,
        columns=dict(export.read),
        unread_columns=list(export.unread),
    )
    begin(result)
    with Store(location) as store:
        rows = asyncio.run(
            _rows(tickets, model, store, _Wanted(about, pairs, tools), result, watch)
        )
    result.left_out += [LeftOut("", each.place, f"Not read: {each.reason}.") for each in unread]
    result.tickets += len(unread)
    if not rows:
        reasons = refusal([f"{each.place}: {each.reason}" for each in result.left_out])
        raise InputError(f"{model.name} labelled no ticket. Try another --model.\n{reasons}")
    result.cases, result.ambiguous = len(rows), sum(row["should_ask"] == "yes" for row in rows)
    write_new(out, columns_of(rows), rows)
    return result


def _sampled(tickets: list[Ticket], size: int) -> list[Ticket]:
    """A larger sample holds every smaller one, whose replies are then in the store."""
    order = sorted(tickets, key=lambda ticket: random.Random(ticket.id).random())
    chosen = {ticket.id for ticket in order[:size]}
    return [ticket for ticket in tickets if ticket.id in chosen]


async def _rows(
    tickets: list[Ticket],
    model: Model,
    store: Store,
    wanted: _Wanted,
    result: DraftReport,
    watch: Watch,
) -> list[Cells]:
    complete = partial(cache.complete, model, store, result.usage, "")
    workers = 1 if model.serial else _AT_ONCE
    loader = Worker()
    try:
        await loader.run(model.load)  # Off the loop, so that Ctrl-C stops a download.
        # Labels first and twins after, so that each kind of request keeps its prefix cached.
        labels, result.left_out = await _for_each(
            tickets, partial(label, complete, about=wanted.about), workers, watch
        )
        labelled = [ticket for ticket in tickets if ticket.id in labels]
        settle = partial(CallDrafter(wanted.tools).draft, complete, labels)
        calls, result.without_call = await _for_each(
            labelled if wanted.tools else [], settle, workers, watch
        )
        clear = [t for t in labelled if wanted.pairs and not labels[t.id].should_ask]
        twins, result.unpaired = await _for_each(clear, partial(twin_of, complete), workers, watch)
    finally:
        loader.close()
        await model.close()
    result.pairs = len(twins)
    rows, taken = [], {ticket.id for ticket in tickets}
    for ticket in labelled:
        call = calls.get(ticket.id)
        if call and not call.tool:
            result.without_call.append(LeftOut(ticket.id, ticket.place, "No tool settles it."))
        row = row_of(ticket, labels[ticket.id], call, model.name)
        rows += pair_of(row, twins[ticket.id], call, taken) if ticket.id in twins else [row]
    result.with_call = sum(bool(row["expect.call.tool"]) for row in rows)
    return rows


async def _for_each(
    tickets: Sequence[Ticket], job: Callable[[Ticket], Awaitable[T]], workers: int, watch: Watch
) -> tuple[dict[str, T], list[LeftOut]]:
    made: dict[str, T] = {}
    failed: dict[str, str] = {}
    waiting = iter(tickets)

    async def work() -> None:
        for ticket in waiting:
            try:
                made[ticket.id] = await job(ticket)
            except Unusable as problem:
                failed[ticket.id] = f"The reply could not be used: {problem}."
            except ModelError as error:
                failed[ticket.id] = str(error)
            watch(len(made) + len(failed), len(tickets), ticket, made.get(ticket.id))
            await asyncio.sleep(0)  # Stored replies never wait, and would keep Ctrl-C out.

    await at_once(workers, work)
    return made, [LeftOut(t.id, t.place, failed[t.id]) for t in tickets if t.id in failed]
