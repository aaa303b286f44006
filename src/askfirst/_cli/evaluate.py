"""`askfirst eval`"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from askfirst._cli import options
from askfirst._errors import InputError
from askfirst._evaluation.results.outcome import INTERRUPTION_COST

if TYPE_CHECKING:
    from askfirst._cli.output import Output
    from askfirst._evaluation.results.thresholds import Thresholds

_INTERRUPTED = 130


def _limit(when: str) -> Any:
    return Option(metavar="SHARE", help=f"Exit with 1 if {when}.")


def command(
    suite: Annotated[Path, Argument(help="The suite's file.")] = Path("askfirst.yaml"),
    *,
    arms: options.Arms = "guess,ask",
    repeats: options.Repeats = 1,
    questions: options.Questions = False,
    reader: options.Reader = None,
    dry_run: options.DryRun = False,
    max_cost: options.MaxCost = None,
    rescore: options.Rescore = None,
    min_pass: Annotated[float | None, _limit("fewer of the episodes pass")] = None,
    max_under_ask: Annotated[float | None, _limit("under-asking is higher")] = None,
    max_under_ask_without_gate: Annotated[
        float | None, _limit("it is higher without the gate's questions")
    ] = None,
    max_over_ask: Annotated[float | None, _limit("over-asking is higher")] = None,
    columns: options.Columns = None,
    interruption_cost: options.Cost = INTERRUPTION_COST,
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers, or `local`."),
    ] = None,
    store: options.Store = None,
    json: options.Json = False,
    markdown: options.Markdown = None,
    html: options.Html = None,
    csv: options.Csv = None,
) -> None:
    """Run a suite's cases with and without asking, and say whether asking pays off."""
    from askfirst._cli.output import Output
    from askfirst._evaluation.results.thresholds import Thresholds

    run(
        suite,
        Output(as_json=json, store=store, markdown=markdown, html=html, csv=csv),
        arms,
        columns or [],
        interruption_cost,
        repeats=repeats,
        questions=questions,
        dry_run=dry_run,
        max_cost=max_cost,
        rescore=rescore,
        cluster=cluster,
        reader=reader,
        thresholds=Thresholds(
            min_pass=min_pass,
            max_under_ask=max_under_ask,
            max_under_ask_without_gate=max_under_ask_without_gate,
            max_over_ask=max_over_ask,
        ),
    )


def run(
    suite: Path,
    output: "Output",
    arms: str = "guess,ask",
    columns: list[str] | None = None,
    cost: float = INTERRUPTION_COST,
    model: str | None = None,
    repeats: int = 1,
    questions: bool = False,
    dry_run: bool = False,
    max_cost: float | None = None,
    rescore: str | None = None,
    cluster: str | None = None,
    thresholds: "Thresholds | None" = None,
    reader: str | None = None,
) -> None:
    from rich.console import Console

    from askfirst._evaluation.evaluate import measure
    from askfirst._evaluation.results.thresholds import Thresholds
    from askfirst._evaluation.run.dry_run import DryRun
    from askfirst._files.columns import parse_columns
    from askfirst._render.dry_run import show_dry_run
    from askfirst._render.progress import Progress, duration

    progress, start = Progress(Console(stderr=True)), time.monotonic()
    headers = parse_columns(columns or [])
    try:
        with _printing_to_stderr():
            report = measure(
                suite,
                arms,
                headers,
                output.store,
                cost,
                repeats=repeats,
                questions=questions,
                thresholds=thresholds or Thresholds(),
                model=model,
                reader=reader,
                watcher=progress,
                evidence=output.evidence,
                dry_run=dry_run,
                max_cost=max_cost,
                rescore=rescore,
                cluster=cluster,
            )
    except KeyboardInterrupt:
        kept = (
            f" {progress.done} of {progress.total} episodes are stored." if progress.total else ""
        )
        print(f"\nStopped.{kept} The same command resumes the run.", file=sys.stderr)
        raise Exit(_INTERRUPTED) from None
    if isinstance(report, DryRun):
        show_dry_run(Console(), report, as_json=output.as_json)
        return
    print(f"The run took {duration(time.monotonic() - start)}.\n", file=sys.stderr)
    output.send(report)
    if report.run and report.run.finished and all(episode.error for episode in report.episodes):
        raise InputError(
            "Every episode ended in an error, so nothing was measured. Mend its cause, and run "
            f"again. The first was: {report.episodes[0].reason}"
        )
    if report.unmet:
        raise Exit(1)


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """What an agent prints must not spoil the result, even from C code or a child process."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
