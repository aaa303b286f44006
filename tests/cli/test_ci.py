"""What makes a small suite fail a build: cases that must pass, thresholds and a strict compare."""

import json
from pathlib import Path

import pytest
from model_server import in_turn
from suites import ASKS, BASIS, agent, ambiguous, clear, policy

import askfirst

GUESSES = agent("return f\"Revenue was {await task.call('revenue', basis='gross')}.\"")
NAGS = agent("await task.ask('Sure?') if task.can_ask else 0\nreturn '1200'")
CASES = [*(ambiguous(f"vague{n}") for n in range(3)), clear("plain0"), clear("plain1")]
VITAL = [ambiguous("vital", must_pass=True), clear()]


def unmet(project, *flags):
    done = project.cli("eval", "--json", *flags)
    found = json.loads(done.out)["unmet"]
    assert done.status == (1 if found else 0)
    assert all(each[:40] in done.err for each in found)
    return found


def test_a_case_that_must_pass_is_checked_in_the_asking_arm(project):
    assert project.evaluate(ASKS, VITAL).unmet == []
    project.suite(GUESSES, VITAL)
    [line] = unmet(project)
    assert line.startswith("The case vital must pass, and it failed")
    done = project.cli("report", "--markdown", "o.md", "--html", "o.html")
    forms = [done.out, Path("o.md").read_text("utf-8"), Path("o.html").read_text("utf-8")]
    assert (done.status, ["vital must pass" in form for form in forms]) == (0, [True] * 3)
    assert "must_pass" in project.evaluate(GUESSES, VITAL, arms="guess").warnings[-1]


@pytest.mark.parametrize(
    ("body", "expect", "why"),
    [
        ("assert 'gross' in task.prompt\nreturn '1200'", {"contains": "900"}, "ended in an error"),
        ("return '1200'", None, "was not scored"),
    ],
)
def test_only_a_pass_will_do(project, body, expect, why):
    project.suite(agent(body), [ambiguous(must_pass="yes", expect=expect), clear()])
    assert why in unmet(project)[0]


def test_each_repeat_must_pass(project):
    project.write("o.csv", "case,arm,repeat,passed,must_pass\na,ask,0,yes,yes\na,ask,1,no,\n")
    assert "failed in 1 of 2 repeats" in project.cli("report", "o.csv", "--json").json["unmet"][0]


@pytest.mark.parametrize(
    ("source", "flag", "held", "broken", "words"),
    [
        (GUESSES, "--min-pass", "0.4", "0.41", "The pass rate is 40% (2 of 5)"),
        (GUESSES, "--max-under-ask", "1", "0", "Under-asking is 100% (3 of 3)"),
        (NAGS, "--max-over-ask", "1", "0.5", "Over-asking is 100% (2 of 2)"),
    ],
)
def test_a_threshold_on_each_rate(project, source, flag, held, broken, words):
    project.suite(source, CASES)
    assert unmet(project) == unmet(project, flag, held) == []
    assert unmet(project, flag, broken)[0].startswith(words)


def test_the_gates_questions_can_be_left_out(project):
    project.suite(GUESSES, CASES, policy=policy(BASIS))
    assert unmet(project, "--max-under-ask", "0") == []
    assert len(unmet(project, "--max-under-ask-without-gate", "0")) == 1


def test_a_crash_cannot_improve_a_rate(project):
    project.suite(agent("assert 'gross' in task.prompt\nreturn '1200'"), CASES)
    report = askfirst.evaluate(min_pass=0.5, max_under_ask=0.5, max_over_ask=0)
    assert ["3 episodes with no result" in each for each in report.unmet] == [True, True]


def test_nor_can_a_judge_that_gives_no_verdict(project, server):
    server.script = in_turn("Hard to say.")
    project.suite(ASKS, [clear("a"), clear("b", expect=None)], judge="openai:scripted")
    assert "(1 of 2)" in unmet(project, "--min-pass", "1")[0]


def test_a_rate_that_no_case_measures_meets_no_threshold(project):
    project.suite(ASKS, [clear()])
    assert "cannot be checked" in unmet(project, "--max-under-ask", "1")[0]


@pytest.mark.parametrize("flags", ["80", "-0.1", "nan", "1 --arms guess"])
def test_a_bad_threshold_is_refused_before_anything_runs(project, flags):
    project.suite(ASKS)
    done = project.cli("eval", "--min-pass", *flags.split())
    assert (done.status, "--min-pass" in done.err, Path(".askfirst").exists()) == (2, True, False)


def test_a_strict_compare_fails_on_any_case_that_is_worse(project):
    old, new = project.evaluate(ASKS, CASES), project.evaluate(GUESSES, CASES)
    assert project.cli("compare", "1", "2").status == 0
    done = project.cli("compare", "1", "2", "--strict", "--junit", "-")
    assert (done.status, done.out.count("<failure")) == (1, 3)
    assert askfirst.compare(old, new, strict=True).failed
    assert not askfirst.compare(new, old, strict=True).failed
    assert project.cli("compare", "1", "2", "--strict", "--correct").status == 2


def test_compare_fails_on_a_case_that_must_pass_in_each_form_of_the_new_run(project):
    project.suite(GUESSES, VITAL)
    project.write("new.json", project.cli("eval", "--json", "--csv", "new.csv").out)
    for new in ("1", "new.json", "new.csv"):
        done = project.cli("compare", "1", new, "--junit", "-")
        assert (done.status, done.out.count("<failure")) == (1, 1)
        assert "vital must pass" in done.out


def test_compare_from_python_agrees_with_the_command_for_each_source(project):
    old, new = project.evaluate(ASKS, CASES), project.evaluate(GUESSES, CASES)
    project.write("old.json", json.dumps(old.to_dict()))
    wanted = project.cli("compare", "1", "2", "--json").json
    for sides in ((old, new), (1, 2), (Path("old.json"),), ("old.json", new)):
        found = askfirst.compare(*sides).to_dict()
        assert all(found[key] == wanted[key] for key in ("checks", "moved", "warnings"))
    with pytest.raises(askfirst.InputError, match="no such file"):
        askfirst.compare("absent.json", new)
    with pytest.raises(askfirst.InputError, match="Report"):
        askfirst.compare(old.to_dict(), new)


def outcomes(project, name, rows):
    header = "case,arm,passed,asked,should_ask,under_asked_without_gate"
    project.write(name, "\n".join([header, *(f"c{n},ask,{row}" for n, row in enumerate(rows))]))


def test_the_correction_counts_the_distinct_measures_that_moved(project):
    outcomes(project, "old.csv", ["yes,yes,yes,no"] * 6 + ["yes,no,no,"])
    alike = ["no,no,yes,yes"] * 5 + ["yes,yes,yes,no"]
    outcomes(project, "alike.csv", [*alike, "yes,no,no,"])
    outcomes(project, "more.csv", [*alike, "yes,yes,no,"])
    assert askfirst.compare("old.csv", "alike.csv", correct=True).failed
    assert askfirst.compare("old.csv", "more.csv").failed
    found = project.cli("compare", "old.csv", "more.csv", "--correct", "--json").json
    assert [found["checks"]["passes"][key] for key in ("p", "p_corrected")] == [1 / 32, 1 / 16]
    assert found["verdict"] == "inconclusive"
