"""Measuring a suite from start to end."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

from askfirst._errors import InputError
from askfirst._evaluation.results.outcome import ASK, GUESS, INTERRUPTION_COST
from askfirst._evaluation.results.report import Report
from askfirst._evaluation.results.run_report import Evidence, report_run
from askfirst._evaluation.results.thresholds import Thresholds
from askfirst._evaluation.results.verdict import check_cost
from askfirst._evaluation.run import rescore as rescoring
from askfirst._evaluation.run.arms import check_plan
from askfirst._evaluation.run.budget import Budget
from askfirst._evaluation.run.cluster.connection import LOCAL, check_cluster
from askfirst._evaluation.run.dry_run import DryRun, dry_rescore, dry_suite
from askfirst._evaluation.run.executor import here
from askfirst._evaluation.run.runner import Staging, Watcher, run_suite
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.load import load_suite, no_keys_needed
from askfirst._evaluation.suite.mapping import from_mapping
from askfirst._store import Store

Source = str | PathLike[str] | Mapping[str, Any]
_DEFAULT = "askfirst.yaml"
_UNFINISHED = "The cost limit stopped the run before its end."


class _Options(TypedDict, total=False):
    arms: Sequence[str]
    repeats: int
    questions: bool
    columns: Mapping[str, str] | None
    store: str | PathLike[str] | None
    interruption_cost: float
    reader: str | None
    max_cost: float | None
    cluster: str | None
    rescore: int | Literal["latest"] | None
    min_pass: float | None
    max_under_ask: float | None
    max_under_ask_without_gate: float | None
    max_over_ask: float | None


@overload
def evaluate(
    path: Source = ..., *, dry_run: Literal[False] = ..., **options: Unpack[_Options]
) -> Report: ...
@overload
def evaluate(
    path: Source = ..., *, dry_run: Literal[True], **options: Unpack[_Options]
) -> DryRun: ...
def evaluate(
    path: Source = _DEFAULT,
    *,
    arms: Sequence[str] = (GUESS, ASK),
    repeats: int = 1,
    questions: bool = False,
    columns: Mapping[str, str] | None = None,
    store: str | PathLike[str] | None = None,
    interruption_cost: float = INTERRUPTION_COST,
    max_cost: float | None = None,
    cluster: str | None = None,
    rescore: int | Literal["latest"] | None = None,
    dry_run: bool = False,
    min_pass: float | None = None,
    max_under_ask: float | None = None,
    max_under_ask_without_gate: float | None = None,
    max_over_ask: float | None = None,
    reader: str | None = None,
) -> Report | DryRun:
    """Run a suite as `askfirst eval` does, printing nothing. Raises `InputError` for bad input.

    `path` is the suite's file, or a mapping with the same keys. Paths in a mapping start at the
    working directory. It may hold a `Policy`, and the object itself wherever a file has
    `FILE.py:NAME`, though such a run is never resumed. A cluster needs a file.

    The keywords are the flags of `askfirst eval`. With `dry_run` it returns the estimate.
    """
    thresholds = Thresholds(
        min_pass=min_pass,
        max_under_ask=max_under_ask,
        max_under_ask_without_gate=max_under_ask_without_gate,
        max_over_ask=max_over_ask,
    )
    location = None if store is None else fspath(store)
    work = partial(measure, path, arms, columns or {}, location, interruption_cost)
    work = partial(work, repeats=repeats, questions=questions, thresholds=thresholds, reader=reader)
    work = partial(work, max_cost=max_cost, cluster=cluster, rescore=rescore, dry_run=dry_run)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # A notebook or an async test, whose loop cannot be entered twice.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    return work()


def measure(
    suite: Source,
    arms: Sequence[str],
    columns: Mapping[str, str],
    location: str | None,
    cost: float,
    *,
    repeats: int = 1,
    questions: bool = False,
    thresholds: Thresholds,
    model: str | None = None,
    reader: str | None = None,
    watcher: Watcher | None = None,
    evidence: Evidence | None = None,
    max_cost: float | None = None,
    cluster: str | None = None,
    rescore: int | str | None = None,
    dry_run: bool = False,
) -> Report | DryRun:
    check_cost(cost)
    chosen = check_plan(arms, repeats, questions)
    thresholds.check(chosen.arms)
    path = Path() if isinstance(suite, Mapping) else Path(suite)
    path = path / _DEFAULT if path.is_dir() else path
    budget = Budget(max_cost)
    if rescore is not None and chosen != check_plan((GUESS, ASK), 1, False):
        raise InputError("--rescore plays nothing. Leave out --arms, --repeats and --questions.")
    if rescore is not None and reader:
        raise InputError("--rescore plays nothing, so nothing is read. Leave out --reader.")
    if cluster is not None:
        _check_cluster(cluster, suite, rescore)
    with UserCode(path.parent) as code:
        document = from_mapping(suite, code) if isinstance(suite, Mapping) else None
        if rescore is None:
            load = partial(load_suite, path, code, columns=columns, model=model, document=document)
            load = partial(load, reader=reader)
            if dry_run:
                return dry_suite(load, chosen, location, max_cost)
            staging = _staging(cluster, path, columns)
            # Only the workers call a model, and those on other machines have keys of their own.
            with nullcontext() if cluster in (None, LOCAL) else no_keys_needed():
                play = partial(run_suite, budget.metered(load()), chosen, staging, watcher=watcher)
        else:
            source = rescoring.run_number(rescore)
            read = partial(rescoring.load_criteria, path, code, columns, document)
            if dry_run:
                return dry_rescore(read, source, location, max_cost)
            play = partial(rescoring.rescore, read(), source)
        with Store(location, create=rescore is None) as store:
            run = asyncio.run(play(store=store, budget=budget))
            del play  # A large suite's cases would take up memory twice.
            report = report_run(store, run, cost, evidence)
            # Only now, so that a kill during a long report does not make the next run start afresh.
            if report.run and report.run.finished:
                store.finish_run(run)
    stopped = [_UNFINISHED] if report.run and not report.run.finished else []
    return replace(
        report,
        warnings=[*report.warnings, *budget.cautions()],
        unmet=[*stopped, *report.unmet, *thresholds.unmet(report)],
    )


def _check_cluster(cluster: str, suite: Source, rescore: int | str | None) -> None:
    check_cluster(cluster)
    if rescore is not None:
        raise InputError("--rescore plays nothing, so it needs no cluster. Leave out --cluster.")
    if isinstance(suite, Mapping):
        raise InputError("A cluster's workers load the suite from its file. Give that file's path.")


def _staging(cluster: str | None, path: Path, columns: Mapping[str, str]) -> Staging:
    if cluster is None:
        return here
    from askfirst._evaluation.run.cluster.executor import on_cluster  # It needs an extra.

    return partial(on_cluster, cluster, path, columns)
