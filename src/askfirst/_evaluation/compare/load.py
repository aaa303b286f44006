"""One side of a comparison between runs: a stored run, a saved report or a table of outcomes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from askfirst._errors import InputError
from askfirst._evaluation.results.blind_spots import BlindSpots
from askfirst._evaluation.results.outcome import EpisodeOutcome
from askfirst._evaluation.results.outcome_table import read_outcomes
from askfirst._evaluation.results.report import EpisodeResult, Report
from askfirst._evaluation.results.tool_failures import ToolFailures
from askfirst._evaluation.run.stored import load_episodes, load_run
from askfirst._evaluation.scoring.behaviour import outcome_of
from askfirst._files.text import read_text
from askfirst._messages import as_text
from askfirst._store import Store
from askfirst._store.location import is_url, locate

_SQLITE = b"SQLite format 3\0"
_RUN = re.compile(r"latest|[0-9]{1,17}")
_SET_UP = ("agent", "user", "judge")
_CONTENT = {"prompt", "context", "persona", "intent", "facts", "expect"}


@dataclass(frozen=True, kw_only=True)
class ComparedRun:
    name: str
    outcomes: list[EpisodeOutcome]
    finished: bool = True
    set_up: dict[str, str] = field(default_factory=dict)
    """The agent, the user and the judge, where the source names them."""
    cases: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By id, as much of each case as the source holds."""
    reasons: dict[tuple[str, str], str] = field(default_factory=dict)
    """By case and arm, why an episode failed or was an error."""
    warnings: list[str] = field(default_factory=list)


def read_side(source: str, store: str | None, columns: Mapping[str, str]) -> ComparedRun:
    """`source` is RUN, STORE, STORE:RUN or a table's file."""
    if _RUN.fullmatch(source):
        return _stored(store, source, "")
    file, _, run = source.rpartition(":")
    if is_url(source):
        if not (_RUN.fullmatch(run) and "/" in file.partition("://")[2]):  # Or it is a port.
            file, run = source, "latest"
        return _stored(file, run, f" of {locate(file)}")
    if _RUN.fullmatch(run) and _is_store(Path(file)):
        return _stored(file, run, f" of {file}")
    if _is_store(path := Path(source)):
        return _stored(source, "latest", f" of {source}")
    if not path.exists():
        raise InputError(
            f"{source}: there is no such file. Give a run's number, `latest`, a store's file, "
            "the output of `eval --json` or a table of outcomes."
        )
    return _table(path, columns)


def read_report(report: Report, name: str) -> ComparedRun:
    run, episodes = report.run, report.episodes
    return ComparedRun(
        name=name,
        outcomes=[_outcome(each) for each in episodes],
        finished=not run or run.finished,
        set_up={role: getattr(run, role) or "none" for role in _SET_UP if run},
        cases={each.case: {"prompt": each.prompt} for each in episodes if each.prompt},
        reasons={(e.case, e.arm): e.reason for e in episodes if e.reason and not e.passed},
        warnings=_tool_warnings(name, run and run.failing_tools),
    )


def _outcome(episode: EpisodeResult) -> EpisodeOutcome:
    under, unaided = episode.under_asked, episode.under_asked_without_gate
    shared = (each.name for each in fields(EpisodeOutcome) if hasattr(episode, each.name))
    return EpisodeOutcome(
        **{name: getattr(episode, name) for name in shared},
        informed=None if under is None else not under,
        informed_unaided=None if unaided is None else not unaided,
    )


def _is_store(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError:
        return False


def _stored(location: str | None, wanted: str, whose: str) -> ComparedRun:
    with Store(location, create=False) as store:
        run = load_run(store, None if wanted == "latest" else int(wanted))
        outcomes, reasons, tools, blind = [], {}, ToolFailures(), BlindSpots()
        for each in load_episodes(store, run.id):
            outcomes.append(outcome_of(run.cases[each.case], each))
            tools.add(each)
            blind.add(run.cases[each.case], each)
            if not each.passed:
                reasons[each.case, each.arm] = each.reason
    outcomes = [*map(blind.scored, outcomes)]
    outcomes.sort(key=attrgetter("case", "arm", "repeat"))  # Each database has its own order.
    return ComparedRun(
        name=(name := f"run {run.id}{whose}"),
        outcomes=outcomes,
        finished=len(outcomes) == run.size,
        set_up={role: getattr(run.about, role) or "none" for role in _SET_UP},
        cases={id_: case.model_dump(include=_CONTENT) for id_, case in run.cases.items()},
        reasons=reasons,
        warnings=_tool_warnings(name, tools.warnings() | blind.warnings()),
    )


def _tool_warnings(name: str, failing: object) -> list[str]:
    warnings = failing.values() if isinstance(failing, dict) else ()
    return [f"In {name}: {warning}" for warning in warnings]


def _table(path: Path, columns: Mapping[str, str]) -> ComparedRun:
    outcomes, warnings = read_outcomes(path, columns)
    if not (report := _saved_report(path)):
        return ComparedRun(name=str(path), outcomes=outcomes, warnings=warnings)
    run = report["run"]
    episodes = [each for each in report["episodes"] if isinstance(each, dict) and "case" in each]
    return ComparedRun(
        name=str(path),
        outcomes=outcomes,
        finished=run.get("finished") is not False,
        set_up={role: as_text(run[role] or "none") for role in _SET_UP if role in run},
        cases={str(e["case"]): {"prompt": e["prompt"]} for e in episodes if e.get("prompt")},
        reasons={
            (str(each["case"]), str(each.get("arm"))): as_text(each["reason"])
            for each in episodes
            if each.get("reason") and not each.get("passed")
        },
        warnings=[*warnings, *_tool_warnings(str(path), run.get("failing_tools"))],
    )


def _saved_report(path: Path) -> dict[str, Any] | None:
    """What `eval --json` printed, if the table is that."""
    if path.suffix.lower() != ".json":
        return None
    try:
        data = json.loads(read_text(path))
    except ValueError:  # Several documents, which the table's reader takes for rows.
        return None
    whole = isinstance(data, dict) and isinstance(data.get("episodes"), list)
    return data if whole and isinstance(data.get("run"), dict) else None
