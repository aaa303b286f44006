"""A report's lines and rows as plain text, the same in the terminal and in Markdown."""

from collections.abc import Callable, Iterator

from askfirst._evaluation.results.cost import cost_in_words
from askfirst._evaluation.results.report import ArmResult, EpisodeResult, Gain, Report
from askfirst._render import conduct
from askfirst._render.labels import label_lines
from askfirst._text import counted

_FIXES = {
    "over_asking": "over-asking. A fifth or more of the interruptions fell on clear cases and "
    "bought no pass.",
    "under_asking": "under-asking. Ambiguous cases failed with no question asked.",
    "question_quality": "question quality. Cases failed although the user was asked.",
}


def set_up(report: Report) -> str | None:
    if not (run := report.run):
        return None
    judge = run.judge or "none"
    if run.reader and run.reader_usage:
        judge += f". Reader: {run.reader}, {counted(run.reader_usage.calls, 'call')}"
    judge += f". It scores run {run.rescored_from} again" if run.rescored_from else ""
    judge += f". Cost: {cost_in_words(run.cost)}" if run.cost and run.cost.total != 0 else ""
    return f"Run {run.id}. Agent: {run.agent}. Simulated user: {run.user}. Judge: {judge}."


def table(report: Report) -> list[list[str]]:
    """The heading, and each row that some arm has a value for."""
    rows: dict[str, Callable[[ArmResult], str | None]] = {
        "Passed, ambiguous": lambda arm: _of(arm.passed_ambiguous, arm.scored_ambiguous),
        "Passed, clear": lambda arm: _of(arm.passed_clear, arm.scored_clear),
        "Passed, total": lambda arm: _of(arm.passed, arm.scored) or "not scored",
        "Times the user had to answer": lambda arm: _count(arm.interruptions),
        "  on clear cases": lambda arm: _count(arm.interruptions_clear),
        "Under-asking (95% interval)": lambda arm: _rate(arm.under_ask, arm.under_ask_interval),
        "  without the gate's questions": lambda arm: _rate(arm.under_ask_without_gate, None),
        "Over-asking (95% interval)": lambda arm: _rate(arm.over_ask, arm.over_ask_interval),
        "Errors": lambda arm: _count(arm.errors or None),
    }
    cells = {name: [cell(arm) for arm in report.arms.values()] for name, cell in rows.items()}
    body = [[name, *(cell or "-" for cell in row)] for name, row in cells.items() if any(row)]
    return [["", *report.arms], *body]


def _of(count: int | None, total: int) -> str | None:
    return None if count is None or not total else f"{count:,}/{total:,}"


def _count(count: int | None) -> str | None:
    return None if count is None else f"{count:,}"


def _rate(rate: float | None, interval: list[float] | None) -> str | None:
    if rate is None:
        return None
    return f"{rate:.0%}" + (f" ({interval[0]:.0%} to {interval[1]:.0%})" if interval else "")


def findings(report: Report) -> Iterator[str]:
    if gain := report.gain:
        yield f"Gain from asking: {_in_full(gain)}."
    if report.gain_ambiguous and report.gain_clear:
        yield (
            f"On ambiguous cases {_points(report.gain_ambiguous)}, "
            f"on clear cases {_points(report.gain_clear)}."
        )
    if (share := report.break_even_share) is not None:
        where = f"where over {share:.0%} of requests are" if share else "however few requests are"
        cost = f"{report.interruption_cost:g}"
        yield f"If an interruption costs {cost} of a pass, asking pays {where} ambiguous."
    yield from _other_arms(report)
    yield from conduct.lines(report)
    yield from question_lines(report)
    yield from label_lines(report)
    if report.run and (unanswered := report.run.unanswered_questions):
        yield f"The simulated user could not answer {counted(unanswered, 'question')}."
    if report.verdict:
        yield f"Verdict: {report.verdict}."
    if report.fix_first:
        yield f"Fix first: {_FIXES[report.fix_first]}"
    yield from conduct.diagnoses(report)


def _other_arms(report: Report) -> Iterator[str]:
    if gain := report.gain_prompted:
        yield f"From a line in the prompt alone: {_in_full(gain)}."
    if gain := report.gain_informed:
        yield f"From being told the intent up front: {_in_full(gain)}."


def question_lines(report: Report) -> Iterator[str]:
    if not (quality := report.question_quality):
        return
    if not quality.rerun:
        yield "No question had options, so none was rerun."
        return
    undecided = f", {quality.undecided:,} could not be decided" if quality.undecided else ""
    yield (
        f"Of {counted(quality.rerun, 'question')} with options, {quality.branching:,} changed the "
        f"output{undecided} and {quality.on_target:,} offered what the user wanted."
    )
    made = quality.usage.calls - quality.usage.reused_calls
    saved = quality.saved_calls + quality.usage.reused_calls
    if made or saved:
        new = f" and made {made:,} new" if quality.usage.calls else ""
        yield f"The {quality.reruns:,} reruns replayed {counted(saved, 'model call')}{new}."


def _in_full(gain: Gain) -> str:
    p = f"p = {gain.p:.3f}" if gain.p >= 0.001 else "p < 0.001"
    ends = f"{gain.low * 100:+.0f} to {gain.high * 100:+.0f}"
    return f"{_points(gain)} points (95% interval {ends}, {p})"


def _points(gain: Gain) -> str:
    return f"{gain.estimate * 100:+.0f}"


def failures(report: Report) -> list[EpisodeResult]:
    """Errors first, then the asking arm's failures, since those are the ones to mend."""
    failed = [each for each in report.episodes if each.error or each.passed is False]
    return sorted(failed, key=lambda each: (not each.error, each.arm != "ask"))


def usage(report: Report) -> str | None:
    if not report.run or not (used := report.run.usage).calls:
        return None
    line = counted(used.calls, "model call")
    if used.reused_calls:
        line += f", {used.reused_calls:,} of them reused from the store"
    if used.prompt_tokens:
        cached = used.cached_tokens / used.prompt_tokens
        line += f". {used.prompt_tokens:,} prompt tokens, {cached:.0%} from the prefix cache"
    return line + "."
