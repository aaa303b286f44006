"""The gate's work grows in step with the text. It is counted in function calls, and not timed."""

import cProfile
import pstats
import runpy
from pathlib import Path

import pytest

AWKWARD = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "gate_growth.py"))


def work(role, unit, times):
    text = "".join(unit.format(number) for number in range(100, 100 + times))
    with cProfile.Profile() as profile:
        role(text)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("role", ["as_user", "as_agent", "as_argument", "as_result"])
def test_four_times_the_text_is_about_four_times_the_work(role):
    play = AWKWARD[role]
    for unit in AWKWARD["UNITS"]:
        work(play, unit, 1)  # Patterns are compiled on first use.
        assert work(play, unit, 80) < 5 * work(play, unit, 20), unit
