"""Showing a draft as it is made, and what to do with it next."""

from collections import Counter

from rich.console import Console

from askfirst._evaluation.tickets.calls import Settling
from askfirst._evaluation.tickets.drafting import DraftReport
from askfirst._evaluation.tickets.export import Ticket
from askfirst._evaluation.tickets.labelling import Label
from askfirst._evaluation.tickets.twins import Twin
from askfirst._render.console import say
from askfirst._text import counted, one_line

_MOST_LINES, _MOST_NAMED = 200, 10


def show_columns(console: Console, draft: DraftReport) -> None:
    if read := [f'"{one_line(header, 60)}" as {key}' for key, header in draft.columns.items()]:
        say(console, f"Reading {', '.join(read)}.")
    if unread := ", ".join(f'"{one_line(header, 60)}"' for header in draft.unread_columns):
        say(console, f"Copied, and not shown to the model: {unread}.")
        if "resolution" not in draft.columns:
            cure = 'If one says how a ticket ended, add --columns "resolution=HEADER".'
            say(console, f"With no resolution, the model makes up what was meant. {cure}", "yellow")


def show_step(
    console: Console, done: int, total: int, ticket: Ticket, made: Label | Twin | Settling | None
) -> None:
    if done % (total // _MOST_LINES + 1) and done < total:
        return
    word, text = "skipped", ticket.prompt
    if isinstance(made, Twin):
        word, text = "twin", made.prompt
    elif isinstance(made, Settling):
        word, text = "call", f"{made.tool or 'none'}: {text}"
    elif made:
        word = "ambiguous" if made.should_ask else "clear"
    say(console, f"{done:>{len(str(total))}}/{total} {word:<9} {one_line(text, 60)}")


def show_draft(console: Console, draft: DraftReport) -> None:
    clear = draft.cases - draft.ambiguous
    pairs = f", with {counted(draft.pairs, 'matched pair')}" if draft.pairs else ""
    say(
        console,
        f"Wrote {draft.file}: {counted(draft.cases, 'case')} from "
        f"{counted(draft.tickets - len(draft.left_out), 'ticket')}, "
        f"{draft.ambiguous:,} ambiguous and {clear:,} clear{pairs}.",
        "bold",
    )
    for count, kind in [(draft.empty, "with no text"), (draft.repeated, "with an earlier text")]:
        if count:
            say(console, f"Skipped {counted(count, 'row')} {kind}.")
    if draft.left_out:
        say(console, f"Left out {counted(len(draft.left_out), 'ticket')}:", "yellow")
        for each in draft.left_out[:_MOST_NAMED]:
            say(console, f"  {each.place}: {one_line(each.reason, 200)}")
        if (more := len(draft.left_out) - _MOST_NAMED) > 0:
            say(console, f"  and {more:,} more, which --json lists.")
    for reason, count in Counter(each.reason for each in draft.unpaired).most_common(_MOST_NAMED):
        say(console, f"No twin for {counted(count, 'clear ticket')}. {one_line(reason, 200)}")
    for reason, count in Counter(e.reason for e in draft.without_call).most_common(_MOST_NAMED):
        say(console, f"No expect.call for {counted(count, 'ticket')}. {one_line(reason, 200)}")
    if unscored := draft.cases - draft.with_call:
        cure = "" if draft.with_call or draft.without_call else " Or draft again with --tools."
        say(
            console,
            f'Warning: {counted(unscored, "case")} will run as "not scored". Fill in '
            f"expect.call.tool or expect.contains, or give the suite a `judge`.{cure}",
            "yellow",
        )
    if not (clear and draft.ambiguous):
        say(console, "Warning: every case has the same label, and a suite needs both.", "yellow")
    reused = draft.usage.reused_calls
    stored = f", {reused:,} of them reused from the store" if reused else ""
    say(console, f"{counted(draft.usage.calls, 'call')} to {draft.model}{stored}.")
    say(
        console,
        "\nEvery row is model-labelled. Correct should_ask, intent, facts and expect, then change "
        f"label_status.\nTo run it, put `cases: {draft.file}` in a suite.",
    )
