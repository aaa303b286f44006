import random

import pytest

from askfirst._evaluation.results import statistics


def near(expected):
    return pytest.approx(expected, abs=6e-5)


@pytest.mark.parametrize(
    ("count", "interval"), [(4, (0.1682, 0.6873)), (2, (0.0567, 0.5098)), (0, (0, 0.2775))]
)
def test_wilson_intervals(count, interval):
    assert statistics.wilson(count, 10) == near(interval)


@pytest.mark.parametrize(
    ("better", "worse", "cases", "p", "low", "high"),
    [
        (4, 0, 20, 0.1250, -0.0448, 0.4366),
        (5, 1, 20, 0.2188, -0.0921, 0.4646),
        (6, 0, 20, 0.0312, 0.0196, 0.5428),
        (0, 0, 20, 1, -0.1684, 0.1684),
        (20, 0, 20, 0, 0.6209, 1),
        (20, 5, 100, 0.0041, 0.0433, 0.2541),
        (2, 12, 100, 0.0129, -0.1852, -0.0180),
        (0, 0, 200, 1, -0.0183, 0.0183),
    ],
)
def test_the_paired_gain(better, worse, cases, p, low, high):
    gain = statistics.paired_gain(better, worse, cases)
    assert (gain.estimate, gain.p) == near(((better - worse) / cases, p))
    assert (gain.low, gain.high) == near((low, high))


def assert_consistent(gain):
    assert -1 <= gain.low <= gain.estimate <= gain.high <= 1
    assert (gain.low > 0 or gain.high < 0) == (gain.p < 0.05)


@pytest.mark.parametrize("cases", [1, 2, 6, 17, 5000])
def test_the_interval_and_the_test_never_disagree(cases):
    for better in range(min(cases, 17) + 1):
        for worse in range(min(better, cases - better, 5) + 1):
            assert_consistent(statistics.paired_gain(better, worse, cases))


def test_the_sign_flip_test_over_groups():
    gain = statistics.grouped_gain([(total, 3) for total in (3, 2, 2, 1, 1, -1, 3, 0, 0, -2)])
    assert (gain.estimate, gain.p) == near((0.3, 0.1719))


@pytest.mark.parametrize("groups", [1, 5, 6, 12, 60])
def test_nor_do_they_disagree_over_groups(groups):
    draw = random.Random(groups)
    for _ in range(8):
        sizes = [draw.randint(1, 4) for _ in range(groups)]
        sums = [sum(draw.choices([1, 0, -1], [3, 2, 1], k=size)) for size in sizes]
        assert_consistent(statistics.grouped_gain(list(zip(sums, sizes, strict=True))))


@pytest.mark.parametrize(
    ("better", "worse", "needed"),
    [(0.2, 0, 39), (0.25, 0.05, 61), (0.15, 0.05, 168), (0.2, 0.1, 249), (1, 0, 6), (0, 0, None)],
)
def test_cases_needed(better, worse, needed):
    assert statistics.cases_needed(better, worse) == needed


@pytest.mark.parametrize(
    ("counts", "result", "p"),
    [((1, 8, 100), "fail", 0.0195), ((0, 0, 100), "pass", 1), ((0, 0, 20), "inconclusive", 1)],
)
def test_regression(counts, result, p):
    assert statistics.regression(*counts) == (result, near(p))


@pytest.mark.parametrize(
    ("table", "kappa"),
    [([[8, 2], [1, 9]], 0.7), ([[1, 2], [2, 45]], 0.2908), ([[5, 0], [0, 0]], None)],
)
def test_kappa(table, kappa):
    assert statistics.kappa(table) == near(kappa)


@pytest.mark.parametrize("groups", [[(0, 2)] + [(0, 1)] * 6, [(1, 2)] + [(0, 1)] * 6])
def test_a_group_adds_no_certainty(groups):
    gain, ungrouped = statistics.grouped_gain(groups), statistics.paired_gain(0, 0, 8)
    assert gain.high - gain.low >= ungrouped.high - ungrouped.low


def test_groups_that_all_gain_alike_still_leave_a_range():
    gain = statistics.grouped_gain([(1, 2)] * 10)
    assert 0 < gain.low < gain.estimate < gain.high


def test_holm():
    among = [0.01, 0.04, 0.03, 0.005]
    assert [statistics.holm(p, among) for p in among] == pytest.approx([0.03, 0.06, 0.06, 0.02])
