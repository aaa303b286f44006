"""A suite that is given to `evaluate` as a mapping."""

from copy import deepcopy
from datetime import date
from pathlib import Path

import pytest
import yaml
from suites import ASKS, ambiguous, clear

import askfirst


def test_a_mapping_gives_what_its_file_does(project):
    from_file = project.evaluate(ASKS, [ambiguous(), clear()])
    suite = yaml.safe_load(Path("askfirst.yaml").read_text("utf-8"))
    Path("askfirst.yaml").unlink()
    before = deepcopy(suite)
    assert askfirst.evaluate(suite).episodes == from_file.episodes
    assert askfirst.evaluate(suite, dry_run=True).episodes == 4
    suite["cases"][1]["expect"] = {"contains": "nothing"}
    assert askfirst.evaluate(suite, rescore=1).arms["ask"].passed == 1
    assert suite["cases"][0] == before["cases"][0]


def test_it_may_hold_python_objects(project):
    watered = []

    def water(bed: str):
        watered.append(bed)

    def gardener(task):
        task.call("water", bed=task.ask("Which bed?", ["roses", "herbs"]))
        return task.context["today"]

    case = {
        "prompt": "Water the bed.",
        "should_ask": True,
        "facts": {"bed": "herbs"},
        "context": {"today": date(2030, 1, 2)},
        "expect": {"python": lambda episode: episode.answer == "2030-01-02"},
    }
    policy = askfirst.Policy.load({"tools": {"water": {"args": {"bed": {"stated": True}}}}})
    suite = {"cases": (case,), "agent": gardener, "tools": [water], "policy": policy}
    report = askfirst.evaluate(suite | {"run_writes": True}, arms=["ask"])
    assert (report.arms["ask"].passed, watered) == (1, ["herbs"])
    assert "gardener" in report.run.agent


def test_paths_start_at_the_working_directory(project):
    project.write("cases.csv", "prompt,should_ask,expect.contains\nHello,no,hi\n")
    suite = {"cases": Path("cases.csv"), "agent": {"python": lambda task: "Hi."}}
    assert askfirst.evaluate(suite).arms["ask"].passed == 1


def test_a_stopped_run_is_not_resumed_with_another_function(project):
    def costly(answer):
        def run(task):
            task.report_cost(1)
            return answer

        return {"cases": [clear("a"), clear("b")], "agent": run}

    assert askfirst.evaluate(costly("0"), max_cost=1.5).unmet
    assert {each.answer for each in askfirst.evaluate(costly("1200")).episodes} == {"1200"}


CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    ("keys", "options", "words"),
    [
        ({"polcy": {}}, {}, "policy"),
        ({"cases": [clear(), {"prompt": "Hi"}]}, {}, "item 2: should_ask"),
        ({"cases": [clear(context={"db": object()})]}, {}, "cases.0.context.db"),
        ({"cases": CYCLE}, {}, "nested"),
        ({}, {"cluster": "local"}, "file"),
    ],
)
def test_a_bad_mapping_is_refused_with_its_place(project, keys, options, words):
    with pytest.raises(askfirst.InputError, match=words):
        askfirst.evaluate({"cases": [clear()], "agent": lambda task: "", **keys}, **options)
