"""A report as one HTML file, which needs no network."""

from askfirst._evaluation.results.cost import cost_in_words
from askfirst._evaluation.results.report import Report
from askfirst._evaluation.results.run_report import Evidence
from askfirst._render import summary
from askfirst._render.export import csv_rows
from askfirst._render.frame import render
from askfirst._render.labels import label_lines
from askfirst._render.page import words
from askfirst._render.page.cases import cases_of
from askfirst._render.page.figures import Figures


def as_page(report: Report, evidence: Evidence | None) -> str:
    """The figures are in the markup. The cases are data, which a script shows a page at a time."""
    return render(
        __name__,
        report=report,
        figures=Figures(report),
        cases=cases_of(report, evidence),
        csv=csv_rows(report),
        words=words,
        cost_in_words=cost_in_words,
        label_lines=list(label_lines(report)),
        usage=summary.usage(report),
    )
