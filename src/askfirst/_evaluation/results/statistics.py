"""Intervals and tests. `docs/reference/statistics.md` gives the reasons for each."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import isclose, prod, sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

from askfirst._evaluation.results.report import Gain

Floats = NDArray[np.float64]
Result = Literal["fail", "pass", "inconclusive"]

_ALPHA = 0.05
_POWER = 0.8
_GRID = (np.arange(1000) + 0.5) / 1000
_MOST_EXACT, _DRAWS = 200_000, 100_000
_FEWEST_TO_REJECT = 6
_MOST_CASES = 10_000_000


def wilson(count: int, total: int) -> tuple[float, float]:
    interval = stats.binomtest(count, total).proportion_ci(1 - _ALPHA, method="wilson")
    return float(interval.low), float(interval.high)


def paired_gain(better: int, worse: int, cases: int) -> Gain:
    """The exact McNemar test, with the melded interval of Fay and Lumbard (2021)."""
    p = min(1.0, 2 * _at_most(min(better, worse), better + worse))
    low, high = _melded_low(better, worse, cases), -_melded_low(worse, better, cases)
    return Gain((better - worse) / cases, low, high, p)


def _at_most(count: int, tosses: int) -> float:
    return float(special.bdtr(count, tosses, 0.5)) if tosses else 1.0


@lru_cache(4096)
def _melded_low(better: int, worse: int, cases: int) -> float:
    """The 2.5% quantile of T·(2B - 1), by integrating T's distribution over B's quantiles."""
    moved = better + worse
    if better == 0:
        return (
            -1.0 if moved == cases else -float(stats.beta.isf(_ALPHA / 2, moved + 1, cases - moved))
        )
    # Each side of zero has its own grid, so that the interval and the test agree exactly there.
    below = _at_most(worse, moved)
    losses = 2 * special.betaincinv(better, worse + 1, below * _GRID) - 1
    gains = 2 * special.betaincinv(better, worse + 1, below + (1 - below) * _GRID) - 1

    def excess(x: float) -> float:
        if x >= 0:
            share = special.betainc(moved, cases - moved + 1, np.minimum(x / gains, 1))
            return float(below + (1 - below) * share.mean() - _ALPHA / 2)
        ratio = np.minimum(x / losses, 1)
        share = ratio < 1 if moved == cases else special.betaincc(moved + 1, cases - moved, ratio)
        return float(below * share.mean() - _ALPHA / 2)

    return float(optimize.brentq(excess, *((0, 1) if below < _ALPHA / 2 else (-1, 0))))


def grouped_gain(groups: Sequence[tuple[int, int]]) -> Gain:
    """The sign-flip test over groups, each given as its summed difference and its size.

    Flipping a subset's signs gives a total as extreme as the one seen exactly when the subset's
    mean lies on the far side of the tested gain. So the subsets' means give both the p-value and
    the set of gains that the test does not reject.
    """
    sums, sizes, weights = _subsets(Counter(groups))
    p = min(1.0, 2 * float(min(weights[sums <= 0].sum(), weights[sums >= 0].sum())))

    def low(signed: Floats) -> float:
        means = np.where(sizes > 0, signed / np.maximum(sizes, 1), -1.0)
        order = np.argsort(means)
        return float(means[order][np.searchsorted(weights[order].cumsum(), _ALPHA / 2, "right")])

    total, cases = map(sum, zip(*groups, strict=True))
    gain, lowest, highest = total / cases, low(sums), -low(-sums)
    # Flipping signs sees only the spread that there is. This share of groups may be unlike those.
    unseen = -_melded_low(0, 0, len(groups))
    if sum(bool(moved) for moved, _ in groups) < _FEWEST_TO_REJECT:
        lowest, highest = min(lowest, gain - unseen), max(highest, gain + unseen)
    elif isclose(lowest, highest):
        lowest, highest = gain - unseen * abs(gain), gain + unseen * abs(gain)
    return Gain(gain, max(lowest, -1.0), min(highest, 1.0), p)


def _subsets(kinds: Counter[tuple[int, int]]) -> tuple[Floats, Floats, Floats]:
    """The sum, size and probability of a random subset: all of them, or else a seeded sample."""
    if prod(count + 1 for count in kinds.values()) > _MOST_EXACT:
        random, sums, sizes = np.random.default_rng(0), np.zeros(_DRAWS), np.zeros(_DRAWS)
        for (total, size), count in sorted(kinds.items()):
            taken = np.append(random.binomial(count, 0.5, _DRAWS - 1), 0)  # The last is as seen.
            sums, sizes = sums + total * taken, sizes + size * taken
        return sums, sizes, np.full(_DRAWS, 1 / _DRAWS)
    sums, sizes, weights = np.zeros(1), np.zeros(1), np.ones(1)
    for (total, size), count in sorted(kinds.items()):
        taken = np.arange(count + 1)
        sums = np.add.outer(sums, total * taken).ravel()
        sizes = np.add.outer(sizes, size * taken).ravel()
        weights = np.outer(weights, stats.binom.pmf(taken, count, 0.5)).ravel()
    return sums, sizes, weights


def cases_needed(better: float, worse: float) -> int | None:
    """The first number of cases at which the exact test has 80% power for these two shares."""
    if better <= worse:
        return None

    def enough(cases: int) -> bool:
        return _power(cases, min(better + worse, 1), better / (better + worse)) >= _POWER

    upper = 8
    while not enough(upper):
        upper *= 2
        if upper > _MOST_CASES:
            return None
    found = bisect_left(range(upper), True, lo=upper // 2, key=enough)
    # An exact test's power rises in a sawtooth, so the first may lie a little before.
    return next(cases for cases in range(max(1, found - 25), found + 1) if enough(cases))


def _power(cases: int, moving: float, better: float) -> float:
    reach = 6 * sqrt(cases * moving) + 10
    moved = np.arange(
        max(1, int(cases * moving - reach)), min(cases, int(cases * moving + reach)) + 1
    )
    fewest = stats.binom.ppf(_ALPHA / 2, moved, 0.5) - 1
    rejects = stats.binom.cdf(fewest, moved, 1 - better) + stats.binom.cdf(fewest, moved, better)
    return float(stats.binom.pmf(moved, cases, moving) @ rejects)


def regression(better: int, worse: int, cases: int, margin: float = 0.05) -> tuple[Result, float]:
    """Whether a new run is worse than an old one, with the one-sided p-value."""
    p = _at_most(better, better + worse)
    return result_of(p, _melded_low(better, worse, cases), margin), p


def regression_over(
    groups: Sequence[tuple[int, int]], margin: float
) -> tuple[Result, float, float]:
    """The same for groups as `grouped_gain` takes them, and the gain's lower limit too."""
    kinds = Counter(groups)
    if all(size == 1 for _, size in kinds):
        counts = kinds[1, 1], kinds[-1, 1], len(groups)
        return *regression(*counts, margin), _melded_low(*counts)
    sums, _, weights = _subsets(kinds)
    p, gain = min(1.0, float(weights[sums >= 0].sum())), grouped_gain(groups)
    # A pass must allow for groups unlike those seen, however many of these moved.
    low = max(-1.0, min(gain.low, gain.estimate + _melded_low(0, 0, len(groups))))
    return result_of(p, low, margin), p, low


def holm(p: float, among: Sequence[float]) -> float:
    """One of several p-values, corrected for the others by Holm's method."""
    ranked = enumerate(sorted(among))
    return min(1.0, max([p, *((len(among) - rank) * each for rank, each in ranked if each <= p)]))


def result_of(p: float, low: float, margin: float) -> Result:
    if p <= _ALPHA:
        return "fail"
    return "pass" if low >= -margin else "inconclusive"


def kappa(table: Sequence[Sequence[int]]) -> float | None:
    """Cohen's kappa for two sets of labels, from the square table of their counts."""
    shares = np.array(table) / np.sum(table)
    by_chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - by_chance) / (1 - by_chance)) if by_chance < 1 else None
