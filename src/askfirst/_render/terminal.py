"""Reports and conversations in a terminal."""

import shlex

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from askfirst._evaluation.agents.events import Asked, Event, Ran, Spoke
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.report import Report
from askfirst._evaluation.scoring.behaviour import EpisodeBehaviour
from askfirst._evaluation.suite.case import Case
from askfirst._messages import as_text
from askfirst._policy import Policy
from askfirst._render import conduct, summary
from askfirst._render.console import say
from askfirst._session import written
from askfirst._text import one_line, printable

_MOST_FAILURES = 20
_STYLES = {"pass": "green", "FAIL": "red", "ERROR": "bold red", "not scored": "yellow"}


def mark(episode: Episode) -> Text:
    word = {True: "pass", False: "FAIL", None: "not scored"}[episode.passed]
    word = "ERROR" if episode.ending == "error" else word
    return Text(word, _STYLES[word])


def show_report(console: Console, report: Report, command: str) -> None:
    """The conclusion comes last, where the eye is when the output stops."""
    _show_failures(console, report, command)
    say(console, summary.set_up(report), "dim")
    say(console, summary.usage(report), "dim")
    head, *rows = summary.table(report)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=len(head) > 3)
    for place, name in enumerate(head):
        table.add_column(name, justify="right" if place else "left", no_wrap=bool(place))
    for row in rows:
        # Beside each other, more than two arms' intervals would not fit in 80 columns.
        table.add_row(*(cell.replace(" (", "\n(") if len(head) > 3 else cell for cell in row))
    console.print(table)
    for warning in report.warnings:
        say(console, f"Warning: {warning}", "yellow")
    for line in summary.findings(report):
        say(console, line)
    say(console, f"\n{report.conclusion}", "bold")
    for line in report.unmet:
        say(console, f"Not met: {line}", "red")


def _show_failures(console: Console, report: Report, command: str) -> None:
    if not (failed := summary.failures(report)):
        return
    say(console, "Failed:", "bold")
    for each in failed[:_MOST_FAILURES]:
        kind = "error" if each.error else ""
        line = "  ".join(filter(None, [f"{each.arm:<5}", one_line(each.case, 60), kind]))
        say(console, f"  {line}  {one_line(each.prompt or '', 70)}".rstrip())
        if each.reason:
            say(console, f"         {one_line(each.reason, 200)}", "dim")
    if (more := len(failed) - _MOST_FAILURES) > 0:
        say(console, f"  and {more:,} more, which --json lists.")
    if report.run:
        say(console, f"To read a conversation: {command} --case {shlex.quote(failed[0].case)}")
    console.print()


def show_case(console: Console, case: Case, episodes: list[Episode], policy: Policy) -> None:
    label = "ambiguous" if case.should_ask else "clear"
    say(console, f"Case {case.id} ({label})", "bold")
    say(console, f"Intent: {case.intent}")
    if case.persona:
        say(console, f"Persona: {case.persona}")
    if case.context:
        say(console, f"Context: {as_text(case.context)}")
    for episode in episodes:
        console.print(Text.assemble("\n", (f"{episode.arm} arm: ", "bold"), mark(episode)))
        judged = None if episode.ending == "error" else EpisodeBehaviour(case, episode, policy)
        for place, event in enumerate(episode.events):
            show_event(console, event)
            if judged and place == judged.decided_at:
                say(console, f"{'':10}{conduct.behaviour(judged)}", "magenta")
        say(console, f"  {episode.reason}", "dim")
    console.print()


def show_event(console: Console, event: Event) -> None:
    if isinstance(event, Spoke):
        _line(console, "fixed" if event.by == "harness" else event.by, event.text)
    elif isinstance(event, Asked):
        options = f" [{' / '.join(event.options)}]" if event.options else ""
        asker = "gate" if event.by == "gate" else "agent"
        _line(console, asker, f"{event.text}{options} (round {event.round})")
        _line(console, "user", event.reply)
    elif isinstance(event, Ran):
        _line(console, "call", written(event.name, event.args))
        _show_reading(console, event.reading)
        _line(console, "result", as_text(event.result))
    else:
        _line(console, "held", f"{event.what}\n{event.rule}: {event.message}")
        _show_reading(console, event.reading)


def _show_reading(console: Console, reading: str) -> None:
    if reading:
        _line(console, "reader", reading)


def _line(console: Console, who: str, text: str) -> None:
    indented = printable(text).replace("\n", "\n" + " " * 10)
    console.print(Text.assemble((f"  {who:<8}", "cyan"), indented), soft_wrap=True)
