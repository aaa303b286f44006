"""The demo's cases say what its database and its policy do."""

from itertools import product
from pathlib import Path
from typing import get_args

import pytest

import askfirst
from askfirst import Call, Gate, Policy
from askfirst._demos.reports import sales
from askfirst._evaluation.suite.case_files import read_cases

FOLDER = Path(askfirst.__file__).parent / "_demos" / "reports"
CASES = read_cases(FOLDER / "cases.yaml").cases


def test_half_of_the_twenty_are_ambiguous():
    assert sorted(case.should_ask for case in CASES) == [False] * 10 + [True] * 10


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_only_the_intended_reading_gives_the_expected_figure(case):
    expected, figure = case.expect.call.args, f"${int(case.expect.contains[0]):,}."
    readings = product(*map(get_args, (sales.Basis, sales.Branch, sales.Zone)))
    with sales.tools(case.context) as (revenue, _):
        fitting = [each for each in readings if figure in revenue(expected["month"], *each)]
    assert fitting == [(expected["basis"], expected["branch"], expected["timezone"])]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_the_facts_are_just_what_the_request_leaves_open(case):
    gate = Gate(Policy.load(FOLDER / "policy.yaml"), context=case.context)
    gate.hear(case.prompt)
    gate.observe(Call("get_setting"), {"timezone": None})
    [decision] = gate.review([Call("revenue", case.expect.call.args)])
    assert {question.fact for question in decision.questions} == case.facts.keys()
