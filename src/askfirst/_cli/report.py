"""`askfirst report`"""

from dataclasses import asdict, replace
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askfirst._cli import options
from askfirst._errors import InputError
from askfirst._evaluation.results.outcome import INTERRUPTION_COST


def command(
    source: Annotated[
        str, Argument(metavar="[RUN|FILE]", help="A stored run's number, or a table of outcomes.")
    ] = "latest",
    *,
    case: Annotated[
        list[str] | None, Option(metavar="ID", help="Show this case's conversations instead.")
    ] = None,
    columns: options.Columns = None,
    interruption_cost: options.Cost = INTERRUPTION_COST,
    store: options.Store = None,
    json: options.Json = False,
    markdown: options.Markdown = None,
    html: options.Html = None,
    csv: options.Csv = None,
) -> None:
    """Report on a stored run, or on a table of outcomes from any harness."""
    from askfirst._cli.output import Output
    from askfirst._evaluation.results.outcome_table import read_outcomes
    from askfirst._evaluation.results.run_report import report_run
    from askfirst._evaluation.results.verdict import check_cost, compare
    from askfirst._files.columns import parse_columns
    from askfirst._store import Store
    from askfirst._store.location import is_url

    output = Output(as_json=json, store=store, markdown=markdown, html=html, csv=csv)
    check_cost(interruption_cost)
    for flag, file in output.files.items():
        if case and file:
            raise InputError(f"--case shows conversations, which have no {flag}. Leave one out.")
    if source != "latest" and not (source.isdecimal() and len(source) < 18):
        if is_url(source):
            raise InputError("That is a store's URL. Give it with --store.")
        if case:
            raise InputError("A table of outcomes holds no conversations. Leave out --case.")
        outcomes, warnings = read_outcomes(Path(source), parse_columns(columns or []))
        report = compare(outcomes, interruption_cost)
        output.send(replace(report, warnings=[*warnings, *report.warnings]))
        return
    run = None if source == "latest" else int(source)
    if case:
        _show_cases(store, run, case, as_json=json)
        return
    with Store(store, create=False) as opened:
        report = report_run(opened, run, interruption_cost, output.evidence)
    output.send(report)


def _show_cases(store: str | None, run: int | None, wanted: list[str], *, as_json: bool) -> None:
    from rich.console import Console

    from askfirst._evaluation.run.stored import load_case, load_run
    from askfirst._policy import Policy
    from askfirst._render.terminal import show_case
    from askfirst._store import Store

    with Store(store, create=False) as opened:
        stored = load_run(opened, run)
        found = [load_case(opened, stored, case) for case in wanted]
    if as_json:
        print(dumps({"episodes": [asdict(e) for _, episodes in found for e in episodes]}, indent=2))
        return
    for case, episodes in found:
        show_case(Console(), case, episodes, Policy.load(stored.about.policy))
