"""A report as Markdown, for a pull request or a wiki."""

import re
from collections.abc import Sequence

from askfirst._evaluation.results.report import Report
from askfirst._render import summary
from askfirst._text import one_line

_MOST_FAILURES = 100
_MARKUP = re.compile(r"[\\`*_\[\]|~#$]|(?<=\w):(?=//)|(?<=www)\.")


def as_markdown(report: Report) -> str:
    blocks = [
        "# Does asking pay off?",
        f"**{escape(report.conclusion)}**",
        *(f"**Not met:** {escape(line)}" for line in report.unmet),
        table(summary.table(report)),
    ]
    blocks.append("\n".join(f"- {escape(line)}" for line in summary.findings(report)))
    if report.warnings:
        blocks += ["## Warnings", "\n".join(f"- {escape(line)}" for line in report.warnings)]
    if failed := summary.failures(report):
        rows = [[each.case, each.arm, each.prompt or "", each.reason or ""] for each in failed]
        blocks += ["## Failed", table([["case", "arm", "request", "why"], *rows[:_MOST_FAILURES]])]
        if len(rows) > _MOST_FAILURES:
            blocks.append(f"And {len(rows) - _MOST_FAILURES:,} more, which the JSON report lists.")
    blocks.append(escape(" ".join(filter(None, [summary.set_up(report), summary.usage(report)]))))
    return "\n\n".join(filter(None, blocks)) + "\n"


def table(rows: Sequence[Sequence[str]]) -> str:
    head, *body = ([escape(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body])


def escape(text: str) -> str:
    escaped = one_line(text, 500).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", escaped)
