"""A report's episodes as CSV, for a spreadsheet. `report` and `compare` read it back."""

from askfirst._evaluation.results.report import EpisodeResult, Report
from askfirst._files.sheets import delimited
from askfirst._text import printable

_COLUMNS = (
    *("case", "arm", "repeat", "passed", "error", "should_ask", "should_refuse", "group"),
    *("interruptions", "under_asked", "under_asked_without_gate", "behaviour", "strategy"),
    *("fault", "persona", "prompt", "questions", "answer", "reason", "must_pass"),
)
HEADING = delimited([list(_COLUMNS[: _COLUMNS.index("reason") + 1])], ",").strip()
"""How the file starts in every release."""


def as_csv(report: Report) -> str:
    return "".join(csv_rows(report))


def csv_rows(report: Report) -> list[str]:
    """The heading, and then each episode."""
    rows = ([_cell(episode, column) for column in _COLUMNS] for episode in report.episodes)
    lines = (delimited([row], ",").removeprefix("\ufeff") for row in rows)
    return [delimited([list(_COLUMNS)], ","), *lines]


def _cell(episode: EpisodeResult, column: str) -> str:
    value = getattr(episode, column)
    if column == "questions":
        value = "\n".join(each.text for each in episode.questions)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else printable(str(value))
