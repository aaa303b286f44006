import json

import pytest

from askfirst._errors import InputError
from askfirst._evaluation.results.outcome import EpisodeOutcome
from askfirst._evaluation.results.outcome_table import read_outcomes


@pytest.fixture
def read(tmp_path):
    def read(text, name="runs.csv", **columns):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_outcomes(tmp_path / name, columns)[0]

    return read


def test_a_label_or_group_on_one_row_holds_for_the_case(read):
    outcomes = read("Case,Arm,Passed,Asked,Should Ask,Group\nc1,Guess,0,,,t\nc1,ASK,1,2,yes,")
    shared = {"case": "c1", "should_ask": True, "group": "t"}
    assert outcomes == [
        EpisodeOutcome(arm="guess", passed=False, **shared),
        EpisodeOutcome(arm="ask", passed=True, interruptions=2, informed=True, **shared),
    ]


@pytest.mark.parametrize(
    ("cell", "passed"),
    [("PASS", True), ("failed", False), ("1.0", True), ("0,0", False), ("", None), ("NA", None)],
)
def test_spellings_of_passed(read, cell, passed):
    assert read(f"case;arm;passed\nc;ask;{cell}")[0].passed is passed


@pytest.mark.parametrize(
    ("cells", "count"), [("yes,", 1), ("no,", 0), ("3.0,", 3), ("1.2E+01,", 12), ("yes,4", 4)]
)
def test_asked_gives_the_interruptions_unless_they_are_counted(read, cells, count):
    [outcome] = read(f"case,arm,passed,asked,interruptions\nc,ask,1,{cells}")
    assert (outcome.interruptions, outcome.informed) == (count, count > 0)


def test_the_json_of_a_run_is_a_table(read):
    episodes = [
        {"case": 1, "arm": "ask", "passed": True, "asked": True, "error": False, "questions": [{}]},
        {"case": 1, "arm": "guess", "passed": None, "asked": None, "error": "TimeoutError"},
    ]
    assert read(json.dumps({"arms": {}, "episodes": episodes}), "run.json") == [
        EpisodeOutcome(case="1", arm="ask", passed=True, interruptions=1, informed=True),
        EpisodeOutcome(case="1", arm="guess", passed=None, error=True),
    ]


def test_a_mapped_header_may_be_the_name_of_another_key(read):
    outcomes = read("task,group,ok\nc,ask,1", case="task", group="arm", passed="ok")
    assert outcomes == [EpisodeOutcome(case="c", arm="ask", passed=True)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,base,1", "arm: 'base' is unknown. Use one of 'guess', 'prompted', 'ask', 'informed'"),
        ("c,guess,0.5", "passed: '0.5' is no outcome"),
        ("c,guess,1,-1", "asked: '-1' is no count"),
        (",guess,1", "case: this is empty"),
        ("c,Ask,0", "the case 'c' in the arm 'ask' is a duplicate of .*runs.csv, row 2"),
        ("c,guess,1,0,no", "should_ask: the case 'c' has false here, but true at .*row 2"),
        ("c,guess,1,0,,u", "group: the case 'c' has 'u' here, but 't' at"),
    ],
)
def test_a_bad_row_is_named(read, row, message):
    with pytest.raises(InputError, match=f"runs.csv, row 3: {message}"):
        read(f"case,arm,passed,asked,should_ask,group\nc,ask,1,1,yes,t\n{row}")
