"""Outcomes from a table that any harness can write."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from askfirst._evaluation.results.outcome import ARMS, EpisodeOutcome
from askfirst._evaluation.suite.case_files import slip_for
from askfirst._files.columns import Layout
from askfirst._files.formulas import unescaped_row
from askfirst._files.grid import Row, Table
from askfirst._files.problems import listed, refusal, show
from askfirst._files.tables import read_table
from askfirst._files.values import LABELS, as_label, as_text, as_word

T = TypeVar("T")

_PASSED = LABELS | {"pass": True, "passed": True, "fail": False, "failed": False}
_NOT_KNOWN = {"na", "n/a", "nan", "null", "none"}
_UNDER_ASKED = ("under_asked", "under_asked_without_gate")
_PER_CASE = ("should_ask", "should_refuse", "must_pass", "group")
_LAYOUT = Layout(
    rows="episodes",
    required=("case", "arm", "passed"),
    optional=("asked", "interruptions", "error", "repeat", *_UNDER_ASKED, *_PER_CASE),
)

_Given = dict[tuple[str, str], tuple[Any, str]]
"""By case and key, a value and the place that first gave it."""


def read_outcomes(
    path: Path, columns: Mapping[str, str] = {}
) -> tuple[list[EpisodeOutcome], list[str]]:
    """The outcomes, and warnings about the table."""
    table = read_table(path, replace(_LAYOUT, renames=columns))
    outcomes, problems = [], []
    places: dict[tuple[str, str, int], str] = {}
    given: _Given = {}
    exported = {"strategy", "fault"} <= {*table.other_columns}
    for row in map(unescaped_row, table.rows) if exported else table.rows:
        try:
            outcome = _outcome(row)
            if first := places.get((outcome.case, outcome.arm, outcome.repeat)):
                raise ValueError(
                    f"the case {show(outcome.case)} in the arm {outcome.arm!r} is a duplicate of "
                    f"{first}. Keep one. For repeats, number them in a column named 'repeat'."
                )
            places[outcome.case, outcome.arm, outcome.repeat] = row.place
            _note_per_case(row, outcome.case, given)
            outcomes.append(outcome)
        except ValueError as error:
            problems.append(f"{row.place}: {error}")
    if problems:
        raise refusal(problems)
    outcomes = [
        replace(each, **{k: given[each.case, k][0] for k in _PER_CASE if (each.case, k) in given})
        for each in outcomes
    ]
    return outcomes, list(_misspelt(table))


def _misspelt(table: Table) -> Iterator[str]:
    absent = [key for key in _LAYOUT.optional if not any(key in row.cells for row in table.rows)]
    for header in table.other_columns:
        if not _LAYOUT.key(header) and (meant := slip_for(header, absent)):
            yield f"{table.place}: the column {show(header)} is ignored. Did you mean {meant!r}?"


def _outcome(row: Row) -> EpisodeOutcome:
    for key in ("case", "arm"):
        if key not in row.cells:
            raise ValueError(f"{key}: this is empty. Fill it in, or remove the row.")
    if (arm := as_word(row.cells["arm"])) not in ARMS:
        raise ValueError(f"arm: {show(row.cells['arm'])} is unknown. Use one of {listed(ARMS)}.")
    asked, counted = _read(row, "asked", _count), _read(row, "interruptions", _count)
    interruptions = asked if counted is None else counted
    under, unaided = (_read(row, key, as_label) for key in _UNDER_ASKED)
    if under is None and interruptions is not None:
        under = interruptions == 0
    return EpisodeOutcome(
        case=as_text(row.cells["case"]),
        arm=arm,
        repeat=_read(row, "repeat", _count) or 0,
        passed=_read(row, "passed", _passed),
        error=bool(_read(row, "error", lambda cell: cell and LABELS.get(as_word(cell), True))),
        interruptions=interruptions,
        informed=None if under is None else not under,
        informed_unaided=None if unaided is None else not unaided,
    )


def _note_per_case(row: Row, case: str, given: _Given) -> None:
    values: dict[str, Any] = {
        "should_ask": _read(row, "should_ask", as_label),
        "should_refuse": _read(row, "should_refuse", as_label),
        "must_pass": _read(row, "must_pass", as_label),
        "group": as_text(row.cells.get("group")) or None,
    }
    for key, value in values.items():
        if value is not None:
            first, place = given.setdefault((case, key), (value, row.place))
            if first != value:
                raise ValueError(
                    f"{key}: the case {show(case)} has {show(value)} here, but {show(first)} at "
                    f"{place}. Make them agree."
                )


def _read(row: Row, key: str, parse: Callable[[Any], T]) -> T | None:
    if key not in row.cells or as_word(row.cells[key]) in _NOT_KNOWN:
        return None
    try:
        return parse(row.cells[key])
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _passed(cell: object) -> bool:
    if (passed := _PASSED.get(as_word(cell))) is None:
        raise ValueError(f"{show(cell)} is no outcome. Write pass or fail, yes or no, 1 or 0.")
    return passed


def _count(cell: object) -> int:
    word = as_word(cell)
    if word not in LABELS and not re.fullmatch(r"[0-9]{1,9}", word):
        raise ValueError(f"{show(cell)} is no count. Write yes, no or a whole number.")
    return int(LABELS.get(word, word))
