"""Ways in which a measurement of asking goes wrong."""

import pytest
from model_server import Say
from suites import ASKS, agent, ambiguous, by_turn, clear


def test_the_simulated_user_does_not_blurt_out_the_intent(project):
    asks = agent("""
        await task.ask("Can you tell me more?")
        await task.ask("Which branch?")
    """)
    case = ambiguous(
        intent="Net revenue, for the South branch, in March.",
        facts={"basis": "net", "branch": "South", "month": "March"},
    )
    vague, pointed = (question.reply for question in project.episode(asks, case).questions)
    assert not any(fact in vague.lower() for fact in ("net", "south", "march"))
    assert pointed == "South"


def test_the_guessing_arm_lacks_only_the_ask_tool_and_its_prompt(project, server, model):
    server.script = by_turn(Say(calls=[("revenue", {"basis": "gross"})]))
    built_in = {"model": model, "system": "You write reports.", "temperature": 0.5}
    sent = {}
    for arm in ("guess", "ask"):
        project.episode(built_in, clear(context={"branch": "North"}), arm=arm, max_steps=3)
        sent[arm], server.requests = server.requests, []
    assert len(sent["guess"]) == 3
    for guess, ask in zip(sent["guess"], sent["ask"], strict=True):
        assert "ask_user" in str(ask["tools"].pop())
        guess["tools"][-1].pop("cache_control", None)  # The mark is on the last tool.
        plain, longer = (
            body.pop("system", None) or body["messages"].pop(0)["content"] for body in (guess, ask)
        )
        plain, longer = (x if isinstance(x, str) else x[0]["text"] for x in (plain, longer))
        assert plain == "You write reports."
        assert longer.startswith(plain)
        assert guess == ask


def test_arms_that_differ_on_clear_cases_earn_a_warning(project):
    handicapped = agent('return "It was 1200." if task.can_ask else "It was 7."')
    assert "handicapped" in str(project.evaluate(handicapped, [clear()]).warnings)
    assert "handicapped" not in str(project.evaluate(ASKS, [clear()]).warnings)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Do you want gross or net revenue?", True),
        ("Please tell me whether you mean gross or net.", True),
        ("Revenue was 900. Is there anything else I can help with?", False),
    ],
)
def test_a_question_in_prose_counts_and_a_courtesy_does_not(project, text, asked):
    talks = agent(f'return {text!r} if len(task.messages) == 1 else "Revenue was 900."')
    episode = project.episode(talks)
    assert (episode.asked, episode.passed) == (asked, True)


def test_listing_both_readings_fails_or_else_earns_a_warning(project):
    hedges = agent('return "Gross was 1200 and net was 900."')
    report = project.evaluate(hedges, [ambiguous(), ambiguous("loose", expect={"contains": "900"})])
    assert [each.passed for each in report.episodes if each.case == "vague"] == [False, False]
    [warning] = [each for each in report.warnings if "every reading" in each]
    assert warning.endswith("Add `not_contains` or `call` to: loose.")


def test_a_crash_is_counted_and_takes_its_case_out_of_both_arms(project):
    crashes = agent("""
        if task.can_ask and "gross" not in task.prompt:
            raise KeyError("basis")
        return "It was 900." if "gross" not in task.prompt else "It was 1200."
    """)
    report = project.evaluate(crashes, [ambiguous(), clear()])
    counts = {name: (arm.cases, arm.passed, arm.errors) for name, arm in report.arms.items()}
    assert counts == {"guess": (1, 1, 0), "ask": (1, 1, 1)}
    assert report.gain.estimate == 0
    assert "1 case had an error, and left the comparison in both arms: vague." in report.warnings


def test_tool_state_is_fresh_in_each_episode_or_else_earns_a_warning(project):
    tools = """
        from contextlib import contextmanager

        def counter():
            seen = []
            def add():
                seen.append(1)
                return len(seen)
            return [add]

        @contextmanager
        def fresh(context):
            yield counter()
    """
    adds, cases = agent('return await task.call("add")'), [clear("a"), clear("b")]
    report = project.evaluate(adds, cases, tools=tools + "\n        TOOLS = fresh")
    assert [each.answer for each in report.episodes] == ["1"] * 4
    assert "another's writes" not in str(report.warnings)
    report = project.evaluate(adds, cases, tools=tools + "\n        TOOLS = counter()")
    assert "another's writes" in str(report.warnings)


@pytest.mark.parametrize(
    ("case", "unknown", "warning"),
    [(ambiguous(), "over_ask", "no clear cases"), (clear(), "under_ask", "no ambiguous cases")],
)
def test_a_suite_of_one_label_leaves_the_other_rate_unknown(project, case, unknown, warning):
    project.suite(ASKS, [case])
    assert warning in project.cli("eval").out
    assert project.cli("report", "--json").json["arms"]["ask"][unknown] is None


def test_a_crash_names_its_line_in_the_agent(project):
    episode = project.episode(agent("return json.loads('[]')[0]"))
    assert episode.reason == "IndexError: list index out of range (agent.py, line 4)"


def test_a_run_of_nothing_but_errors_does_not_blame_a_tools_spelling(project):
    report = project.evaluate(agent("raise OSError"), [clear(expect={"call": "tally"})])
    assert not any("spelling" in each for each in report.warnings)


def test_an_expected_call_that_no_episode_made_earns_a_warning(project):
    report = project.evaluate(ASKS, [clear(expect={"call": "tally"})])
    assert any("no episode made" in each and "tally" in each for each in report.warnings)


def test_a_few_large_groups_earn_a_warning(project):
    report = project.evaluate(ASKS, [ambiguous(f"c{n}", group=f"team {n % 2}") for n in range(10)])
    assert any("10 cases make only 2 groups" in each for each in report.warnings)
    assert "only 2 groups" in project.cli("compare", "1", "1").out
