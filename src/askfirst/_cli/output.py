"""Sending a report where the flags say."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from rich.console import Console

from askfirst._cli.files import STDOUT, check_files, write
from askfirst._cli.options import store_again
from askfirst._evaluation.results.report import Report
from askfirst._evaluation.results.run_report import Evidence
from askfirst._render.console import say
from askfirst._render.export import as_csv
from askfirst._render.markdown import as_markdown
from askfirst._render.terminal import show_report
from askfirst._store.encoding import fields_of


@dataclass(frozen=True, kw_only=True)
class Output:
    as_json: bool
    store: str | None
    markdown: Path | None
    html: Path | None
    csv: Path | None

    def __post_init__(self) -> None:
        check_files(self.files, as_json=self.as_json)

    @property
    def files(self) -> dict[str, Path | None]:
        return {"--markdown": self.markdown, "--html": self.html, "--csv": self.csv}

    @cached_property
    def evidence(self) -> Evidence | None:
        """For the report to fill, since only the page shows conversations."""
        return Evidence() if self.html else None

    def send(self, report: Report) -> None:
        if self.as_json or STDOUT in self.files.values():  # A build's log must say why it failed.
            for line in report.unmet:
                say(Console(stderr=True), f"Not met: {line}", "red")
        if self.as_json:
            _print_json(report)
        elif STDOUT not in self.files.values():
            run = f" {report.run.id}" if report.run else ""
            store = store_again(self.store)
            show_report(Console(), report, f"askfirst report{run}{store}")
        elif self.csv == STDOUT:  # Its rows have no place for them.
            for warning in report.warnings:
                say(Console(stderr=True), f"Warning: {warning}", "yellow")
        forms: list[tuple[Path | None, Callable[[Report], str]]]
        forms = [(self.markdown, as_markdown), (self.html, self._page), (self.csv, as_csv)]
        for file, draw in forms:
            if file:
                write(file, draw(report))

    def _page(self, report: Report) -> str:
        from askfirst._render.page import as_page

        return as_page(report, self.evidence if report.run else None)


def _print_json(report: Report) -> None:
    """A part at a time, since the whole text of a large run would double its memory."""
    pieces = json.JSONEncoder(indent=2, default=fields_of).iterencode(report)
    while part := "".join(islice(pieces, 10_000)):
        print(part, end="")
    print()
