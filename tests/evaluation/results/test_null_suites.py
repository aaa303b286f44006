"""A short, seeded run of benchmarks/null_suites.py."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "null_suites.py"))
Design, measure, error = BENCHMARK["Design"], BENCHMARK["measure"], BENCHMARK["error"]
SUITES = 60


@pytest.mark.parametrize(
    "design",
    [Design(20), Design(10, repeats=6, swing=0.5), Design(10, cases=(6, 6), swing=0.5)],
    ids=["cases", "repeats", "groups"],
)
def test_with_no_true_gain_keep_is_rare_and_the_interval_holds(design):
    found = measure(design, SUITES, seed=0)
    assert found.keep <= 0.025 + error(0.025, SUITES)
    assert found.covered >= 0.95 - error(0.05, SUITES)


def test_the_simulation_catches_a_report_that_takes_a_group_for_independent_cases(monkeypatch):
    real = measure.__globals__["compare"]

    def careless(outcomes, cost):
        return real([replace(each, group=None) for each in outcomes], cost)

    monkeypatch.setitem(measure.__globals__, "compare", careless)
    assert measure(Design(10, cases=(6, 6), swing=0.5), 30, seed=0).covered < 0.8


def test_the_correction_brings_false_alarms_down():
    plain, corrected = BENCHMARK["false_alarms"](Design(100, gate=0.3), 100, seed=0)
    assert corrected <= 0.05 + error(0.05, 100)
    assert corrected < plain


def test_a_true_gain_is_found():
    assert measure(Design(60, gain=0.5), 10, seed=0).keep >= 0.9
