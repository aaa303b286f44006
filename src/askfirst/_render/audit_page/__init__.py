"""An audit as one HTML file, with each finding in its conversation."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from askfirst._audit.findings import Finding
from askfirst._audit.result import Audited
from askfirst._audit.summary import Summary
from askfirst._gate import WORDING
from askfirst._render.audit import about_draft, gate_would, overview, what_gate_would_do
from askfirst._render.frame import render
from askfirst._text import printable

_TITLES = {rule: words.title for rule, words in WORDING.items()}
_KINDS = {
    "user": ("user", "User"),
    "assistant": ("agent", "Agent"),
    "subagent": ("agent", "Subagent"),
    "call": ("call", "Call"),
    "subagent's call": ("call", "Subagent's call"),
    "result": ("call", "Result"),
    "failure": ("call", "Result, failed"),
}


def as_page(summary: Summary) -> str:
    worst = summary.worst
    places: dict[tuple[str, str], dict[int, None]] = {}
    for place, audited in enumerate(worst):
        for finding in audited.replayed.findings:
            for key in (("rule", finding.rule), ("tool", finding.tool or "")):
                places.setdefault(key, {})[place] = None
    titles = (_TITLES[name] if kind == "rule" else f"Findings on {name}" for kind, name in places)
    return render(
        __name__,
        summary=summary,
        overview=list(overview(summary)),
        about_draft=about_draft(summary),
        gate_would=gate_would,
        names=_TITLES,
        links={key: number for number, key in enumerate(places)},
        selections=[(printable(t), [*p]) for t, p in zip(titles, places.values(), strict=True)],
        conversations=[_conversation(each) for each in worst],
    )


def _conversation(audited: Audited) -> dict[str, Any]:
    about = {"Conversation": audited.id, "From": audited.place, "Format": audited.format}
    findings = sorted(audited.replayed.findings, key=lambda each: each.rank)
    return {
        "prompt": printable(audited.request[:300] or audited.id),
        "about": [(name, printable(text)) for name, text in about.items()],
        "rules": list(dict.fromkeys(_TITLES[each.rule] for each in findings)),
        "lines": [(kind, who, printable(text)) for kind, who, text in _lines(audited)],
    }


def _lines(audited: Audited) -> Iterator[tuple[str, str, str]]:
    findings: dict[int, list[Finding]] = {}
    for finding in audited.replayed.findings:
        findings.setdefault(finding.place, []).append(finding)
    for place, lines in groupby(audited.lines, lambda each: each.place):
        for line in lines:
            if line.role == "gap":
                yield "gap", "", line.text
            else:
                kind, who = _KINDS[line.role]
                yield kind, f"{who}, message {line.position}", line.text
        for finding in findings.get(place, ()):
            draft = ", by the drafted policy" if finding.from_draft else ""
            again = ", ".join(map(str, finding.also_at))
            parts = (
                finding.message,
                again and f"It also shows at message {again}.",
                what_gate_would_do(finding),
            )
            title = f"Finding: {_TITLES[finding.rule]} ({finding.rule}{draft})"
            yield "finding", title, "\n".join(filter(None, parts))
