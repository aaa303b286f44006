import pytest
from suites import ASKS, agent, ambiguous, clear

SCRIPTED = agent("""
    number = int(task.prompt.split()[1])
    if task.can_ask and number in (1, 2, 3, 4, 5, 6, 11, 12):
        await task.ask("Gross or net revenue?", ["gross", "net"])
    passes = number <= (7 if task.can_ask else 3) or 11 <= number <= 19
    return "Revenue was 900." if passes else "Revenue was 1200."
""")


def test_the_example_of_the_design(project):
    cases = [ambiguous(f"c{n}", prompt=f"Report {n}", should_ask=n <= 10) for n in range(1, 21)]
    project.suite(SCRIPTED, cases)
    report = project.cli("eval", "--json").json
    top = {"verdict": "inconclusive", "lean": "keep", "fix_first": "over_asking"}
    assert report.items() >= {**top, "cases_needed": 39}.items()
    assert report["conclusion"] == (
        "Keep asking for now: 4 more passes for 8 interruptions, which 20 cases cannot tell from "
        "chance. About 39 would."
    )
    expected = {
        "cases": (20, 20),
        "passed": (16, 12),
        "passed_ambiguous": (7, 3),
        "passed_clear": (9, 9),
        "errors": (0, 0),
        "interruptions": (8, 0),
        "under_ask": (0.4, 1.0),
        "over_ask": (0.2, 0.0),
    }
    ask, guess = report["arms"]["ask"], report["arms"]["guess"]
    assert {key: (ask[key], guess[key]) for key in expected} == expected
    assert ask["under_ask_interval"] == [0.1682, 0.6873]
    assert ask["over_ask_interval"] == [0.0567, 0.5098]
    assert report["gain"] == {"estimate": 0.2, "low": -0.0448, "high": 0.4366, "p": 0.125}
    [episode] = [e for e in report["episodes"] if (e["case"], e["arm"]) == ("c1", "ask")]
    assert episode.items() >= {"passed": True, "asked": True, "behaviour": "asked"}.items()
    [question] = episode["questions"]
    asked = {"text": "Gross or net revenue?", "by": "model", "branches": None, "on_target": True}
    assert question.items() >= asked.items()


@pytest.fixture
def report_on(project):
    """Each kind is (cases, passed by guessing, passed with asking, asked, should_ask, group)."""

    def report_on(*kinds, flags=()):
        rows = ["case,arm,passed,asked,should_ask,group"]
        for kind, (count, guess, ask, *rest) in enumerate(kinds):
            for n in range(count):
                rows += [f"{kind}-{n},guess,{guess},0", f"{kind}-{n},ask,{ask},"]
                rows[-1] += ",".join(map(str, rest))
        project.write("outcomes.csv", "\n".join(rows))
        return project.cli("report", "outcomes.csv", "--json", *flags).json

    return report_on


@pytest.mark.parametrize(
    ("kinds", "verdict", "lean", "opening"),
    [
        ([(6, 0, 1, 1), (14, 1, 1, 0)], "keep", "keep", "Keep asking: 6 more passes for 6 "),
        ([(200, 1, 1, 1)], "drop", "drop", "Drop asking: no more passes for 200 "),
        ([(8, 1, 0, 0), (12, 1, 1, 0)], "drop", "drop", "Drop asking: 8 fewer passes"),
        ([(20, 1, 1, 1)], "inconclusive", "drop", "Drop asking for now: no more passes"),
        ([(2, 0, 1, 1), (18, 1, 1, 1)], "inconclusive", "drop", "Drop asking for now: 2 more"),
        ([(1, 0, 1), (19, 1, 1)], "inconclusive", "keep", "Keep asking for now: 1 more pass, "),
    ],
)
def test_the_verdict_weighs_the_gain_against_the_interruptions(
    report_on, kinds, verdict, lean, opening
):
    report = report_on(*kinds)
    assert (report["verdict"], report["lean"]) == (verdict, lean)
    assert report["conclusion"].startswith(opening)


def test_a_dearer_interruption_turns_the_verdict(report_on):
    report = report_on((6, 0, 1, 1), (14, 1, 1, 0), flags=["--interruption-cost", "2"])
    assert report["verdict"] == "drop"


@pytest.mark.parametrize(
    ("kinds", "fix"),
    [
        ([(4, 0, 1, 1, "yes"), (1, 1, 1, 1, "no"), (9, 0, 0, 0, "yes")], "over_asking"),
        ([(5, 0, 1, 1, "yes"), (1, 1, 1, 1, "no")], None),
        ([(3, 0, 1, 1, "no")], None),
        ([(3, 0, 0, 0, "yes"), (2, 0, 0, 1, "yes")], "under_asking"),
        ([(2, 0, 0, 0, "yes"), (3, 0, 0, 1, "yes")], "question_quality"),
    ],
)
def test_what_to_fix_first(report_on, kinds, fix):
    assert report_on(*kinds)["fix_first"] == fix


def test_cases_from_one_ticket_are_not_independent_evidence(report_on):
    report = report_on((10, 0, 1, 1, "yes", "t1"), (10, 0, 1, 1, "yes", "t2"))
    assert (report["verdict"], report["cases_needed"]) == ("inconclusive", None)
    assert report["gain"]["p"] == 0.5


def test_the_share_of_ambiguous_requests_above_which_asking_pays(report_on):
    report = report_on((10, 0, 1, 1, "yes"), (10, 1, 1, 1, "no"))
    assert (report["gain_ambiguous"]["estimate"], report["gain_clear"]["estimate"]) == (1, 0)
    assert report["break_even_share"] == 0.1


CRASHES = agent('return f"Revenue was {1200 // int(task.prompt)}."')


@pytest.mark.parametrize(("crashes", "verdict"), [(1, "inconclusive"), (2, None)])
def test_errors_on_over_a_tenth_of_the_cases_leave_no_verdict(project, crashes, verdict):
    report = project.evaluate(
        CRASHES, [clear(f"c{n}", prompt=int(n >= crashes)) for n in range(10)]
    )
    assert report.verdict == verdict
    assert ("2 of 10 cases ended in an error" in report.conclusion) == (verdict is None)


def test_one_arm_gives_its_rates_and_says_why_there_is_no_verdict(project):
    cases = [clear(f"c{n}", prompt=min(n, 1)) for n in range(20)]
    report = project.evaluate(CRASHES, cases, arms="ask")
    assert (report.gain, report.arms["ask"].over_ask) == (None, 0)
    assert report.conclusion == "No verdict: the gain needs both the guess and the ask arm."


def test_with_no_expect_and_no_judge_a_case_is_not_scored(project):
    report = project.evaluate(ASKS, [ambiguous(expect=None)])
    assert (report.verdict, report.arms["ask"].passed, report.arms["ask"].under_ask) == (
        None,
        None,
        0,
    )
    assert "give the cases an `expect`, or the suite a `judge`" in report.conclusion
