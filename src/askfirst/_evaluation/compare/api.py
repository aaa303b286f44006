"""Checking a run against an earlier one, from start to end."""

from collections.abc import Mapping
from os import PathLike, fspath

from askfirst._errors import InputError
from askfirst._evaluation.compare.check import Comparison, compare_runs
from askfirst._evaluation.compare.load import ComparedRun, read_report, read_side
from askfirst._evaluation.results.report import Report

Source = Report | int | str | PathLike[str]


def compare(
    old: Source,
    new: Source = "latest",
    *,
    arm: str | None = None,
    margin: float = 0.05,
    correct: bool = False,
    strict: bool = False,
    columns: Mapping[str, str] | None = None,
    store: str | PathLike[str] | None = None,
) -> Comparison:
    """Check a new run as `askfirst compare` does. Its `failed` says whether that exits with 1."""

    def read(source: Source, name: str) -> ComparedRun:
        if isinstance(source, Report):
            return read_report(source, f"the {name} report")
        if not isinstance(source, int | str | PathLike):
            raise InputError(
                f"The {name} run is of the type {type(source).__name__}. Give a Report, a run's "
                "number or a file's path."
            )
        text = str(source) if isinstance(source, int) else fspath(source)
        return read_side(text, None if store is None else fspath(store), columns or {})

    sides = read(old, "old"), read(new, "new")
    return compare_runs(*sides, arm and arm.strip().lower(), margin, correct=correct, strict=strict)
