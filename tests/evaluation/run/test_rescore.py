"""New criteria and new labels for a stored run, and how far labels can be trusted."""

import pytest
from suites import ASKS, ambiguous, clear

import askfirst

BROKEN = "raise SystemExit('The agent was imported.')"


def test_a_new_criterion_and_new_labels_need_no_agent(project):
    first = project.evaluate(ASKS, [ambiguous(), clear()])
    project.suite(BROKEN, [ambiguous(should_ask=False), clear(expect={"contains": "77"})])
    second = askfirst.evaluate(rescore=1)
    assert (first.arms["ask"].passed, first.arms["ask"].over_ask) == (2, 0)
    assert (second.arms["ask"].passed, second.arms["ask"].over_ask) == (1, 0.5)
    assert (second.run.id, second.run.rescored_from) == (2, 1)
    assert project.cli("report", "1", "--json").json == first.to_dict()


def test_a_judge_can_score_a_run_that_had_none(project, server):
    cases = [ambiguous(expect=None)]
    assert project.evaluate(ASKS, cases).arms["ask"].passed is None
    server.script = lambda body: "PASS" if "900" in str(body["messages"]) else "FAIL"
    project.suite(BROKEN, cases, judge="openai:scripted")
    report = askfirst.evaluate(rescore="latest")
    assert [each.passed for each in report.episodes] == [False, True]


def test_a_case_that_was_reworded_is_left_out_and_named(project):
    project.evaluate(ASKS, [ambiguous(), clear()])
    project.suite(BROKEN, [ambiguous(prompt="And the takings?"), clear()])
    report = askfirst.evaluate(rescore=1)
    assert {each.case for each in report.episodes} == {"plain"}
    assert any("Left out" in each and "vague" in each for each in report.warnings)


def test_the_reruns_of_a_question_are_scored_again_too(project):
    project.suite(ASKS)
    askfirst.evaluate(questions=True)
    project.suite(BROKEN, [ambiguous(expect={"contains": "1200"})])
    reruns = askfirst.evaluate(rescore=1).episodes[1].questions[0].reruns
    assert [each.passed for each in reruns] == [True, False, True]


@pytest.mark.parametrize("run", ["7", "first"])
def test_a_run_that_is_not_there(project, run):
    project.evaluate(ASKS)
    assert project.cli("eval", "--rescore", run).status == 2


def labelled(disputed, agreed):
    cases = [ambiguous(f"d{n}", should_ask_2=False) for n in range(disputed)]
    cases += [ambiguous(f"a{n}", should_ask_2=True) for n in range(agreed)]
    return cases + [clear(f"c{n}", should_ask_2=n < 1) for n in range(10)]


def test_agreement_kappa_and_the_disputed_cases(project):
    labels = project.evaluate(ASKS, labelled(2, 8)).labels
    assert (labels.agreement, labels.kappa, labels.verdict_depends) == (0.85, 0.7, False)
    assert [each.case for each in labels.disputed] == ["d0", "d1", "c0"]
    assert "agree on 17 of 20 cases (85%, kappa 0.70)" in project.cli("report").out


def test_a_verdict_that_rests_on_disputed_cases_says_so(project):
    report = project.evaluate(ASKS, labelled(7, 3))
    assert (report.verdict, report.labels.without_disputed.verdict) == ("keep", "inconclusive")
    assert "verdict depends on the disputed cases" in project.cli("report").out
