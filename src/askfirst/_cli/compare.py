"""`askfirst compare`"""

from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from askfirst._cli import options

_SOURCES = "a run's number, `latest`, a store's file, saved --json output or a table of outcomes"


def command(
    old: Annotated[str, Argument(help=f"The baseline: {_SOURCES}.")],
    new: Annotated[str, Argument(help="The run to check, in any of those forms.")] = "latest",
    *,
    arm: Annotated[
        str | None, Option(metavar="NAME", help="The arm to compare. Default: ask")
    ] = None,
    margin: Annotated[
        float, Option(metavar="SHARE", help="The largest loss that a pass leaves possible.")
    ] = 0.05,
    correct: Annotated[
        bool, Option("--correct", help="Keep false alarms to 5% over all the measures together.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail if any one case is worse on any measure.")
    ] = False,
    columns: options.Columns = None,
    store: options.Store = None,
    json: options.Json = False,
    markdown: options.Markdown = None,
    junit: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the result as JUnit XML. With -, print it."),
    ] = None,
) -> None:
    """Check whether a new run is worse than an old one. Exits with 1 if it is."""
    from rich.console import Console

    from askfirst._cli.files import STDOUT, check_files, write
    from askfirst._evaluation.compare.api import compare
    from askfirst._files.columns import parse_columns
    from askfirst._render.comparison import comparison_as_markdown, show_comparison
    from askfirst._render.junit import as_junit

    check_files({"--markdown": markdown, "--junit": junit}, as_json=json)
    headers = parse_columns(columns or [])
    comparison = compare(
        old,
        new,
        arm=arm,
        margin=margin,
        correct=correct,
        strict=strict,
        columns=headers,
        store=store,
    )
    for file, draw in ((markdown, comparison_as_markdown), (junit, as_junit)):
        if file:
            write(file, draw(comparison))
    if json:
        print(dumps(comparison.to_dict(), indent=2))
    elif STDOUT not in (markdown, junit):
        show_comparison(Console(), comparison)
    if comparison.failed:
        raise Exit(1)
