"""What the report says of the labels, as plain text."""

from collections.abc import Iterator

from askfirst._evaluation.results.conclusion import some_of
from askfirst._evaluation.results.report import Labels, Reading, Report
from askfirst._text import counted


def label_lines(report: Report) -> Iterator[str]:
    if not (labels := report.labels):
        return
    if count := labels.never_reviewed:
        yield (
            f"{count:,} of {counted(labels.cases, 'case')} "
            f"{'is' if count == 1 else 'are'} model-labelled and never reviewed."
        )
    if labels.agreement is None:
        return
    kappa = "no kappa, since all have one label"
    if labels.kappa is not None:
        kappa = f"kappa {labels.kappa:.2f}"
    names = [each.case for each in labels.disputed]
    yield (
        f"The two labels agree on {labels.labelled_twice - len(names):,} of "
        f"{counted(labels.labelled_twice, 'case')} ({labels.agreement:.0%}, {kappa})."
        + (f" Disputed: {some_of(names)}." if names else "")
    )
    if said := " ".join([*_dependence(labels), *_second_reading(report, labels.by_second_label)]):
        yield said


def _dependence(labels: Labels) -> Iterator[str]:
    if labels.verdict_depends is None or not (without := labels.without_disputed):
        return
    if not labels.verdict_depends:
        yield "The verdict is the same without the disputed cases."
        return
    result = f"it is {without.verdict}" if without.verdict else "there is none"
    lean = f", leaning to {without.lean}" if without.verdict == "inconclusive" else ""
    yield f"The verdict depends on the disputed cases: without them {result}{lean}."


def _second_reading(report: Report, second: Reading | None) -> Iterator[str]:
    if not second:
        return
    rates = {"under-asking": second.under_ask, "over-asking": second.over_ask}
    parts = [f"{name} is {rate:.0%}" for name, rate in rates.items() if rate is not None]
    if second.fix_first != report.fix_first:
        fix = (second.fix_first or "nothing").replace("_asking", "-asking").replace("_", " ")
        parts.append(f"the first thing to fix is {fix}")
    if parts:
        *rest, last = parts
        yield f"By the second label, {' and '.join(filter(None, [', '.join(rest), last]))}."
