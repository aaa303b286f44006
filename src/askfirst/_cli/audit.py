"""`askfirst audit`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from askfirst._cli import options
from askfirst._errors import InputError, nearest

if TYPE_CHECKING:
    from askfirst._audit.read_replay import AuditReader
    from askfirst._audit.summary import Summary
    from askfirst._policy import ReaderKeys

_ANY = "any"


def command(
    logs: Annotated[list[Path], Argument(help="Files or folders, or - for standard input.")],
    *,
    policy: Annotated[
        Path | None,
        Option(metavar="FILE", help="The policy. Default: one drafted from the logged tools."),
    ] = None,
    format: Annotated[
        str | None, Option(metavar="NAME", help="The logs' format. Default: told from the content.")
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        Option(metavar="RULE,...", help="Exit with 1 if one of these rules fires, or with any."),
    ] = None,
    save_policy: Annotated[
        Path | None, Option(metavar="FILE", help="Write the drafted policy, for you to correct.")
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Processes. Default: one a core, up to four.")
    ] = None,
    reader: options.Reader = None,
    max_cost: options.MaxCost = None,
    store: options.Store = None,
    json: options.Json = False,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write one page, with each finding in its conversation."),
    ] = None,
) -> None:
    """Find where an agent guessed in the logs that you have. It needs no model."""
    from rich.console import Console

    from askfirst._audit.audit import audit, draft_of, open_logs
    from askfirst._cli.files import STDOUT, check_files, write
    from askfirst._policy import Policy
    from askfirst._reader import reader_keys
    from askfirst._render import audit as report

    failing = _rules(fail_on or [])
    check_files({"--html": html}, as_json=json)
    _check_draft(save_policy, policy)
    given = Policy.load(policy) if policy else None
    keys = reader_keys(given.reader if given else None, reader)
    with (
        _opened(keys, max_cost, store) as second,
        open_logs(logs, format, jobs) as opened,
        report.Stream(Console(stderr=True), as_json=json) as stream,
    ):
        draft = None if given else draft_of(opened)
        rules = draft.policy if draft else given or Policy()
        summary = audit(opened, rules, stream.add, drafted=not given, reader=second)
        stream.finish(summary)
    if draft and save_policy:
        write(save_policy, draft.text)
    report.show_problems(Console(stderr=True), summary)
    if html:  # First, since a reader such as `head` may close the pipe.
        from askfirst._render.audit_page import as_page

        write(html, as_page(summary))
    if not json and html != STDOUT:
        report.show_audit(Console(), summary, saved=save_policy, page=html)
    _check(summary, failing)


@contextmanager
def _opened(
    keys: "ReaderKeys | None", limit: float | None, store: str | None
) -> Iterator["AuditReader | None"]:
    if not keys:
        if limit is not None or store:
            raise InputError("--max-cost and --store are for a reader. Name one with --reader.")
        yield None
        return
    from askfirst._audit.read_replay import AuditReader
    from askfirst._reader import open_reader
    from askfirst._store import Store

    reader = open_reader(keys)
    with Store(store) as replies:
        yield AuditReader(replace(reader, cache=replies), limit)


def _rules(given: list[str]) -> set[str]:
    from askfirst._audit.findings import RULES

    names = {name.strip().lower().replace("-", "_") for each in given for name in each.split(",")}
    for name in sorted(names - {*RULES, _ANY}):
        close = nearest(name, RULES)
        cure = f"Did you mean {close}?" if close else f"Name any, or some of {', '.join(RULES)}."
        raise InputError(f"--fail-on: no finding has the rule {name!r}. {cure}")
    return set(RULES) if _ANY in names else names


def _check_draft(file: Path | None, policy: Path | None) -> None:
    if file and policy:
        raise InputError("With --policy nothing is drafted. Leave out --save-policy.")
    if file and (file.exists() or not file.parent.is_dir() or str(file) == "-"):
        raise InputError(
            f"--save-policy cannot write {file}. Name a new file in a folder that exists."
        )


def _check(summary: "Summary", failing: set[str]) -> None:
    counts = summary.decisions.by_rule
    counts.update({rule: each.findings for rule, each in summary.by_rule.items()})
    if fired := [f"{rule} ({count:,})" for rule, count in counts.items() if rule in failing]:
        print(f"askfirst: failed on {', '.join(fired)}.", file=sys.stderr)
        raise Exit(1)
    if summary.over_cost:
        raise Exit(1)
    if failing and summary.is_inconclusive:
        raise InputError(f"--fail-on has too little to check. {summary.conclusion}")
