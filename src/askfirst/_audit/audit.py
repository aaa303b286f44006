"""Auditing logs from start to end."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import TypeVar

from askfirst._audit import formats
from askfirst._audit.io.reading import Logs, visited
from askfirst._audit.io.sources import sources_of
from askfirst._audit.read_replay import AuditReader
from askfirst._audit.result import Audited, Auditor
from askfirst._audit.summary import Summary, of_passed_over
from askfirst._audit.transcript import LoggedDecision, Skipped, Transcript
from askfirst._audit.uses import uses_in
from askfirst._drafting.claude_code import with_built_ins
from askfirst._drafting.guesses import Draft
from askfirst._drafting.logs import LoggedTools, draft_from
from askfirst._errors import InputError, nearest
from askfirst._files.problems import refusal
from askfirst._policy import Policy

T = TypeVar("T")
_MOST_JOBS = 4
"""By default. Each takes some 50 MB."""


@contextmanager
def open_logs(paths: Sequence[Path], only: str | None, jobs: int | None) -> Iterator[Logs]:
    if only is not None:
        named, only = only, only.lower().replace("_", "-")
        if only not in formats.NAMES:
            close = nearest(only, formats.NAMES)
            cure = f"Did you mean {close}? " if close else ""
            raise InputError(f"There is no format {named!r}. {cure}{_formats()}")
    jobs = jobs or min(os.cpu_count() or 1, _MOST_JOBS)
    with sources_of(paths) as (sources, others), Logs(sources, others, only, jobs) as logs:
        yield logs


def logged_tools(logs: Logs) -> LoggedTools:
    return LoggedTools(
        use for uses in logs.visit(uses_in) if isinstance(uses, list) for use in uses
    )


def draft_of(logs: Logs) -> Draft:
    return draft_from(logged_tools(logs))


def audit(
    logs: Logs,
    policy: Policy,
    each: Callable[[Audited], None],
    *,
    drafted: bool,
    reader: AuditReader | None = None,
) -> Summary:
    """The caller opens the policy's `reader`, if it has one."""
    summary = Summary(policy, drafted, logs.passed_over)
    rules = policy.model_copy(update={"reader": None})
    judge = partial(_judged, Auditor(with_built_ins(rules), drafted, reader))
    for item in _read_by(reader, logs, judge) if reader else logs.visit(judge):
        if isinstance(item, Skipped):
            summary.skip(item)
        elif isinstance(item, list):
            summary.decisions.add(item)
        else:
            summary.add(item)
            each(item)
    if reader:
        summary.reader, summary.over_cost = reader.use, reader.stopped
    if not (summary.speaking or summary.decisions.conversations):
        raise nothing_read(logs, summary.skipped, silent="agent's" if summary.conversations else "")
    return summary


def _read_by(
    reader: AuditReader, logs: Logs, judge: Callable[[Transcript], T]
) -> Iterator[T | Skipped]:
    """Other processes only parse, since the reader's calls are counted and cached in this one."""
    parsed = logs.visit(copy)
    return reader.map(lambda e: e if isinstance(e, Skipped) else visited(judge, e), parsed)


def _judged(auditor: Auditor, transcript: Transcript) -> Audited | list[LoggedDecision]:
    return transcript.decisions or auditor(transcript)


def nothing_read(logs: Logs, skipped: Sequence[Skipped], *, silent: str) -> InputError:
    """`silent` is whose turns are lacking, where there were messages."""
    lines = [f"No conversation with an agent could be read from {logs.name}."]
    if silent:
        lines.append(f"There are messages, but none is a turn of the {silent}.")
    if skipped:
        lines.append(str(refusal([f"{each.place}: {each.reason}." for each in skipped])))
    elif not silent:
        lines.append("The records hold no messages. For spans, turn on the capture of content.")
    return InputError("\n".join([*lines, *of_passed_over(logs.passed_over), _formats()]))


def _formats() -> str:
    return (
        f"The formats are {', '.join(formats.NAMES)}, as JSON or JSON Lines. The simplest is a "
        'line of {"id": ..., "messages": [OpenAI chat messages]} for each conversation.'
    )
