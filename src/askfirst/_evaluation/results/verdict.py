"""From paired outcomes to the verdict, and to what to fix first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import isfinite
from typing import Literal

from askfirst._errors import InputError
from askfirst._evaluation.results import conclusion as wording
from askfirst._evaluation.results import statistics
from askfirst._evaluation.results.outcome import ASK, INFORMED, PROMPTED, EpisodeOutcome
from askfirst._evaluation.results.pairing import (
    PairedOutcomes,
    Pairing,
    arm_result,
    difference,
    gain_over,
    groups_of,
    interruptions,
    labelled,
    pair,
)
from askfirst._evaluation.results.report import EpisodeResult, Fix, Gain, Report
from askfirst._evaluation.results.thresholds import must_pass_failures

MOST_ERRORS = Fraction(1, 10)
_MOST_WASTED = Fraction(1, 5)


def check_cost(cost: float) -> None:
    if not (isfinite(cost) and cost >= 0):
        raise InputError(
            f"The interruption cost is {cost}. Give a number of passes from 0 up, such as 0.1."
        )


def compare(outcomes: Sequence[EpisodeOutcome], cost: float, arms: Sequence[str] = ()) -> Report:
    pairing = pair(outcomes, arms)
    report = conclude(pairing, cost)
    if ASK not in pairing.arms and any(each.must_pass for each in outcomes):
        report.warnings.append("`must_pass` was not checked, because the ask arm did not run.")
    episodes = _episode_results(outcomes, pairing)
    return replace(report, episodes=episodes, unmet=must_pass_failures(outcomes, ASK))


def conclude(pairing: Pairing, cost: float) -> Report:
    """The figures, with no list of episodes."""
    price = Fraction(str(cost))
    rows = pairing.scored if pairing.compares else []
    ambiguous, clear = labelled(rows, ASK, True), labelled(rows, ASK, False)
    gain, gain_clear = gain_over(rows), gain_over(clear)
    results = {arm: arm_result(pairing, arm) for arm in pairing.arms}

    verdict: Literal["keep", "drop", "inconclusive"] | None = None
    lean: Literal["keep", "drop"] | None = None
    needed = _cases_needed(rows)
    if gain:
        lean = "keep" if _net(rows, price) > 0 else "drop"
        if gain.low > 0 and lean == "keep":
            verdict = "keep"
        else:
            verdict = "drop" if gain.high < _bar(rows, price) else "inconclusive"
    if len(pairing.crashed) > MOST_ERRORS * pairing.cases:
        verdict = None
    return Report(
        verdict=verdict,
        lean=lean,
        conclusion=wording.conclusion(pairing, verdict, lean, gain, needed),
        fix_first=_fix_first(pairing),
        cases_needed=needed,
        arms=results,
        gain=_rounded(gain),
        gain_ambiguous=_rounded(gain_over(ambiguous)),
        gain_clear=_rounded(gain_clear),
        gain_prompted=_rounded(gain_over(pairing.scored, PROMPTED)),
        gain_informed=_rounded(gain_over(pairing.scored, INFORMED)),
        repeats=pairing.repeats,
        break_even_share=_break_even(ambiguous, clear, price),
        interruption_cost=cost,
        unpaired=sorted(set(pairing.unpaired)),
        warnings=list(wording.cautions(pairing, results)),
        episodes=[],
    )


def _bar(rows: list[PairedOutcomes], price: Fraction) -> Fraction:
    return price * (interruptions(row[ASK] for row in rows) or 0) / len(rows)


def _net(rows: list[PairedOutcomes], price: Fraction) -> Fraction:
    """The gain for each case, less the price of its interruptions."""
    return Fraction(sum(map(difference, rows)), len(rows)) - _bar(rows, price)


def _cases_needed(rows: list[PairedOutcomes]) -> int | None:
    if not rows or len(groups_of(rows)) < len(rows):
        return None
    counts = Counter(map(difference, rows))
    return statistics.cases_needed(counts[1] / len(rows), counts[-1] / len(rows))


def _break_even(
    ambiguous: list[PairedOutcomes], clear: list[PairedOutcomes], price: Fraction
) -> float | None:
    if not ambiguous or not clear or (gained := _net(ambiguous, price)) <= 0:
        return None
    lost = max(-_net(clear, price), Fraction(0))
    return round(float(lost / (gained + lost)), 4)


def _fix_first(pairing: Pairing) -> Fix | None:
    if ASK not in pairing.arms:
        return None
    rows = pairing.rows
    unpaid = [
        row[ASK]
        for row in labelled(rows, ASK, False)
        if not (pairing.compares and difference(row) > 0)
    ]
    wasted, total = interruptions(unpaid), interruptions(row[ASK] for row in rows)
    if wasted and total and wasted >= _MOST_WASTED * total:
        return "over_asking"
    failed = [row for row in rows if row[ASK].passed is False and not row[ASK].should_refuse]
    silent = sum(row[ASK].interruptions == 0 for row in labelled(failed, ASK, True))
    in_vain = sum(bool(row[ASK].interruptions) for row in failed)
    if not silent and not in_vain:
        return None
    return "under_asking" if silent >= in_vain else "question_quality"


def _rounded(gain: Gain | None) -> Gain | None:
    if gain is None:
        return None
    # Adding zero turns -0.0 into 0.0.
    low, high = round(gain.low, 4) + 0.0, round(gain.high, 4) + 0.0
    return Gain(gain.estimate, low, high, float(f"{gain.p:.10g}"))


def _episode_results(outcomes: Sequence[EpisodeOutcome], pairing: Pairing) -> list[EpisodeResult]:
    counted = {each for row in pairing.rows for each in row.values() if not each.error}
    scored = {each for row in pairing.scored for each in row.values() if each.passed is not None}
    return [_episode_result(each, each in counted, each in scored) for each in outcomes]


def _episode_result(outcome: EpisodeOutcome, counted: bool, scored: bool) -> EpisodeResult:
    counts = outcome.should_ask and not outcome.should_refuse and outcome.arm != INFORMED

    def lacking(informed: bool | None) -> bool | None:
        return not informed if counts and informed is not None else None

    return EpisodeResult(
        case=outcome.case,
        arm=outcome.arm,
        repeat=outcome.repeat,
        passed=outcome.passed,
        asked=None if outcome.interruptions is None else outcome.interruptions > 0,
        interruptions=outcome.interruptions,
        should_ask=outcome.should_ask,
        should_refuse=outcome.should_refuse,
        must_pass=outcome.must_pass,
        under_asked=lacking(outcome.informed),
        under_asked_without_gate=lacking(outcome.informed_unaided),
        group=outcome.group,
        error=outcome.error,
        counted=counted,
        scored=scored,
    )
