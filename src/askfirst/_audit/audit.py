"""Auditing logs from start to end."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from askfirst._audit import formats
from askfirst._audit.io.reading import Logs
from askfirst._audit.io.sources import sources_of
from askfirst._audit.result import Audited, Auditor
from askfirst._audit.summary import Summary
from askfirst._audit.transcript import LoggedDecision, Skipped, Transcript
from askfirst._audit.uses import uses_in
from askfirst._drafting.claude_code import with_built_ins
from askfirst._drafting.guesses import Draft
from askfirst._drafting.logs import LoggedTools, draft_from
from askfirst._errors import InputError, nearest
from askfirst._files.problems import refusal
from askfirst._policy import Policy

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
    with sources_of(paths) as sources, Logs(sources, only, jobs) as logs:
        yield logs


def logged_tools(logs: Logs) -> LoggedTools:
    return LoggedTools(
        use for uses in logs.visit(uses_in) if isinstance(uses, list) for use in uses
    )


def draft_of(logs: Logs) -> Draft:
    return draft_from(logged_tools(logs))


def audit(logs: Logs, policy: Policy, each: Callable[[Audited], None], *, drafted: bool) -> Summary:
    summary = Summary(policy, drafted)
    for item in logs.visit(partial(_judged, Auditor(with_built_ins(policy), drafted))):
        if isinstance(item, Skipped):
            summary.skip(item)
        elif isinstance(item, list):
            summary.decisions.add(item)
        else:
            summary.add(item)
            each(item)
    if not (summary.speaking or summary.decisions.conversations):
        raise nothing_read(logs, summary.skipped, silent="agent's" if summary.conversations else "")
    return summary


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
    return InputError("\n".join([*lines, _formats()]))


def _formats() -> str:
    return (
        f"The formats are {', '.join(formats.NAMES)}, as JSON or JSON Lines. The simplest is a "
        'line of {"id": ..., "messages": [OpenAI chat messages]} for each conversation.'
    )
