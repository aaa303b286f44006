"""What a run must meet, however few its cases: those that must pass, and limits on the rates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

from askfirst._errors import InputError
from askfirst._evaluation.results.outcome import ASK, EpisodeOutcome
from askfirst._evaluation.results.report import EpisodeResult, Report
from askfirst._text import counted

_MOST_NAMED = 20


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """Limits on the asking arm's rates."""

    min_pass: float | None = None
    max_under_ask: float | None = None
    max_under_ask_without_gate: float | None = None
    max_over_ask: float | None = None

    def check(self, arms: Sequence[str]) -> None:
        for name, limit in asdict(self).items():
            flag = f"--{name.replace('_', '-')}"
            if limit is not None and not 0 <= limit <= 1:
                raise InputError(f"{flag} is {limit:g}. Give a share from 0 to 1: 0.8 is 80%.")
            if limit is not None and ASK not in arms:
                raise InputError(f"{flag} is a limit on the ask arm. Add that to --arms.")

    def unmet(self, report: Report) -> Iterator[str]:
        episodes = [each for each in report.episodes if each.arm == ASK]
        # With a judge, every case should have a score. Without one, some are not meant to.
        judged = report.run and report.run.judge
        scored = [each for each in episodes if judged or each.error or each.passed is not None]
        ambiguous, clear = _labelled(episodes, True), _labelled(episodes, False)
        yield from _rate("The pass rate", scored, "passed", self.min_pass, good=True)
        yield from _rate("Under-asking", ambiguous, "under_asked", self.max_under_ask)
        yield from _rate(
            "Under-asking without the gate's questions",
            ambiguous,
            "under_asked_without_gate",
            self.max_under_ask_without_gate,
        )
        yield from _rate("Over-asking", clear, "asked", self.max_over_ask)


def _labelled(episodes: list[EpisodeResult], should_ask: bool) -> list[EpisodeResult]:
    return [each for each in episodes if each.should_ask is should_ask and not each.should_refuse]


def _rate(
    name: str, episodes: list[EpisodeResult], key: str, limit: float | None, *, good: bool = False
) -> Iterator[str]:
    """An episode with no result counts as a bad one, or crashing would be a way to pass."""
    if limit is None:
        return
    if not episodes:
        yield f"{name} cannot be checked, because no case measures it."
        return
    values = [None if each.error else getattr(each, key) for each in episodes]
    unknown = values.count(None)
    count = values.count(True) + (0 if good else unknown)
    rate = count / len(values)
    if rate < limit if good else rate > limit:
        yield (
            f"{name} is {rate * 100:.3g}% ({count:,} of {len(values):,}), and must be "
            f"{'at least' if good else 'at most'} {limit * 100:g}%."
            + (f" That counts {counted(unknown, 'episode')} with no result as bad." * bool(unknown))
        )


def must_pass_failures(outcomes: Iterable[EpisodeOutcome], arm: str) -> list[str]:
    by_case = defaultdict[str, list[EpisodeOutcome]](list)
    for each in outcomes:
        if each.must_pass and each.arm == arm:
            by_case[each.case].append(each)
    lines = []
    for case, repeats in sorted(by_case.items()):
        if bad := [each for each in repeats if each.error or not each.passed]:
            how = " or ".join(sorted({*map(_how, bad)}))
            often = f" in {len(bad):,} of {len(repeats):,} repeats" if len(repeats) > 1 else ""
            lines.append(f"The case {case} must pass, and it {how}{often}.")
    if (more := len(lines) - _MOST_NAMED) > 0:
        lines[_MOST_NAMED:] = [f"The same holds for {counted(more, 'more case')}."]
    return lines


def _how(outcome: EpisodeOutcome) -> str:
    if outcome.error:
        return "ended in an error"
    return "was not scored" if outcome.passed is None else "failed"
