"""An audit in a terminal, and as JSON."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from askfirst._audit.findings import Finding
from askfirst._audit.interruptions import Interruptions, ToolDecisions
from askfirst._audit.kept import KeptFinding, KeptStep
from askfirst._audit.result import Audited
from askfirst._audit.summary import Summary, Tally
from askfirst._messages import as_data, as_text
from askfirst._render.console import say
from askfirst._render.reader import use_in_words
from askfirst._text import counted, one_line

_MOST_EXAMPLES, _MOST_TOOLS, _MOST_SKIPPED = 5, 10, 10
_WOULD = {"ask": "asked the user", "deny": "stopped it", "escalate": "handed over"}
_ROUNDS = ("no round of questions", "one round", "two rounds", "three or more rounds")
_THE_GATE = (
    "The gate is askfirst's set of rules, which can stop an agent's call or message before it "
    "goes out. A write is a call that changes something."
)


class Stream:
    """Takes each conversation as it ends. The JSON waits on disk, so an error prints none of it."""

    def __init__(self, progress: Console, *, as_json: bool) -> None:
        self._status, self._count = progress.status("Reading the logs"), 0
        self._file = TemporaryFile("w+", encoding="ascii") if as_json else None  # noqa: SIM115

    def __enter__(self) -> Self:
        self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()
        if self._file:
            self._file.close()

    def add(self, audited: Audited) -> None:
        if self._file:
            self._file.write(f"{',' if self._count else ''}\n{json.dumps(audited.to_dict())}")
        self._count += 1
        if self._count % 100 == 0:
            self._status.update(f"Replayed {self._count:,} conversations")

    def finish(self, summary: Summary) -> None:
        self._status.stop()
        if self._file:
            print(
                f'{{"summary": {json.dumps(summary.to_dict(), indent=2)},\n"transcripts": [', end=""
            )
            self._file.seek(0)
            shutil.copyfileobj(self._file, sys.stdout)
            print("\n]}")


def show_problems(console: Console, summary: Summary) -> None:
    if summary.skipped:
        say(console, f"Skipped {counted(summary.skipped_count, 'record')}:", "yellow")
    for each in summary.skipped[:_MOST_SKIPPED]:
        say(console, f"  {one_line(each.place, 300)}: {one_line(each.reason, 300)}.")
    if (more := summary.skipped_count - _MOST_SKIPPED) > 0:
        say(console, f"  and {more:,} more. --json lists the first {len(summary.skipped):,}.")
    for warning in summary.warnings:
        say(console, f"Warning: {warning}", "yellow")


def show_audit(console: Console, summary: Summary, saved: Path | None, page: Path | None) -> None:
    """The conclusion comes last, where the eye is when the output stops."""
    if summary.speaking:
        _show_replays(console, summary, saved, page)
    if summary.decisions.conversations:
        _show_decisions(console, summary.decisions)
    say(console, summary.conclusion, "bold")


def _show_decisions(console: Console, log: Interruptions) -> None:
    say(console, f"Read the gate's decisions in {counted(log.conversations, 'conversation')}.")
    for enforced, head in [(False, "Would interrupt"), (True, "Interrupted")]:
        rows = [
            (_subject(each), f"{each.calls:,}", share_of(each), "\n".join(reasons_of(each)))
            for each in log.tools
            if each.enforced == enforced
        ]
        if rows:
            _table(
                console,
                (f"{'Enforced' if enforced else 'Watched'} tool", "Calls", head, "Why"),
                rows,
            )


def _subject(row: ToolDecisions) -> str:
    return "(messages)" if row.tool is None else one_line(row.tool, 50)


def share_of(row: ToolDecisions) -> str:
    """A share that is not none or all never rounds to it."""
    percent = min(max(round(100 * row.share), 1), 99) if 0 < row.share < 1 else 100 * row.share
    return f"{row.interrupted:,} ({percent:.0f}%)"


def reasons_of(row: ToolDecisions) -> list[str]:
    reasons = [
        one_line(f"{count:,} {kind}: {rule}{f' ({fact})' if fact else ''}", 100)
        + "".join(f", as in {one_line(id, 80)}" for id in row.examples[rule, fact, kind][:1])
        for (rule, fact, kind), count in row.reasons.most_common()
    ]
    return reasons + ["not in the policy"] * row.unlisted


def _show_replays(
    console: Console, summary: Summary, saved: Path | None, page: Path | None
) -> None:
    for line in overview(summary):
        say(console, line)
    if summary.findings:
        rules = [
            (rule, f"{each.findings:,}", f"{each.writes:,}", gate_would(each))
            for rule, each in summary.by_rule.items()
        ]
        _table(console, ("Rule", "Findings", "On writes", "The gate would have"), rules)
        say(console, _THE_GATE, "dim")
    if tools := summary.by_tool.most_common(_MOST_TOOLS):
        rows = [(one_line(n, 50), f"{found:,}", f"{summary.calls[n]:,}") for n, found in tools]
        _table(console, ("Tool", "Findings", "Calls"), rows)
    for number, example in enumerate(_examples(summary)):
        if not number:
            say(console, "The worst first:", "bold")
        _show_example(console, example)
    console.print()
    if summary.drafted:
        cure = (
            f"Correct {saved}, and pass it"
            if saved
            else "Save it with --save-policy FILE, correct it, and pass it"
        )
        say(console, f"{about_draft(summary)} {cure} as --policy.", "yellow")
    if summary.findings and not page:
        say(console, "To read each finding in its conversation, add --html FILE.")


def overview(summary: Summary) -> Iterator[str]:
    formats = ", ".join(name for name, _ in summary.formats.most_common())
    calls = counted(summary.calls.total(), "tool call")
    yield f"Read {counted(summary.conversations, 'conversation')} ({formats}), with {calls}."
    if kinds := [f"{kind} {count:,}" for kind, count in summary.kinds.items() if count]:
        yield f"The agent's turns: {', '.join(kinds)}."
    if requests := summary.rounds.total():
        few = [summary.rounds[count] for count in range(3)]
        shares = zip(_ROUNDS, (*few, requests - sum(few)), strict=True)
        listed = ", ".join(f"{count:,} took {name}" for name, count in shares if count)
        yield f"Of {counted(requests, 'request')} by users, {listed}."
    yield from use_in_words(summary.reader) if summary.reader else ()
    if summary.asked_afterwards:
        yield f"It acted first and asked afterwards {counted(summary.asked_afterwards, 'time')}."


def about_draft(summary: Summary) -> str:
    drafted = "No policy (the rules for your tools) was given, so one was drafted from the logs"
    if not summary.findings:
        return f"{drafted}."
    share = f"{summary.from_draft:,} of {summary.findings:,}"
    return f"{drafted}. Findings that rest on that draft: {share}."


def gate_would(tally: Tally) -> str:
    return " or ".join(_WOULD[kind] for kind, _ in tally.gate.most_common())


def what_gate_would_do(finding: Finding) -> str:
    asks = f": {' '.join(finding.questions)}" if finding.questions else "."
    return f"The gate would have {_WOULD[finding.gate]}{asks}"


def written(step: KeptStep) -> str:
    args = as_data(step.text) if step.kind == "call" else None
    if isinstance(args, dict):
        return f"{step.tool}({', '.join(f'{k}={as_text(value)}' for k, value in args.items())})"
    return f"{step.tool}({step.text})" if step.tool else step.text


def _examples(summary: Summary) -> list[KeptFinding]:
    """The worst of each rule, and then the next worst of all."""
    kept = summary.kept.findings
    firsts = {id(each) for each in {e.finding.rule: e for e in reversed(kept)}.values()}
    chosen = sorted(kept, key=lambda each: id(each) not in firsts)[:_MOST_EXAMPLES]
    return sorted(chosen, key=lambda each: each.rank)


def _show_example(console: Console, kept: KeptFinding) -> None:
    finding, conversation = kept.finding, kept.conversation
    named = f" ({one_line(conversation.id, 60)})" if conversation.id else ""
    draft = ", by the drafted policy" if finding.from_draft else ""
    where = f"{one_line(conversation.place, 300)}{named}, message {finding.index}"
    say(console, f"\n{finding.rule}{draft}: {where}", "cyan")
    for text in kept.said[-1:]:
        say(console, f"  user   {one_line(text, 160)}")
    say(console, f"  agent  {one_line(written(conversation.steps[kept.at]), 160)}")
    say(console, f"  {one_line(finding.message, 400)}")
    say(console, f"  {one_line(what_gate_would_do(finding), 200)}", "dim")


def _table(console: Console, head: tuple[str, ...], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, name in enumerate(head):
        table.add_column(name, justify="right" if place in (1, 2) else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console.print(table)
