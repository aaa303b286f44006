"""What a call that failed counts as, and the warning about a tool that mostly fails."""

import json
from pathlib import Path

import pytest
from model_server import in_turn
from suites import agent, clear

TOOLS = """
def book(room: str, fails: bool):
    if fails:
        raise RuntimeError("the desk is shut")
    return "Booked."
TOOLS = [book]
"""
# The prompt lists the rooms to book. One in capitals fails, and with a ! only in the asking arm.
BOOKS = agent("""
    for room in task.prompt.split():
        fails = room.isupper() or (task.can_ask and "!" in room)
        try:
            await task.call("book", room=room.lower(), fails=fails)
        except RuntimeError:
            pass
    return "Done."
""")
ATTIC = {"call": {"tool": "book", "args": {"room": "attic"}}}


def run(project, *prompts, expect=ATTIC, **keys):
    cases = [clear(f"c{n}", prompt=prompt, expect=expect) for n, prompt in enumerate(prompts)]
    return project.evaluate(BOOKS, cases, tools=TOOLS, policy={}, **keys)


def test_only_a_call_that_succeeded_meets_an_expectation(project):
    report = run(project, "ATTIC", "cellar ATTIC", "ATTIC attic", "attic ATTIC", arms="ask")
    assert [each.passed for each in report.episodes] == [False, False, True, True]
    assert "Its call to book failed" in report.episodes[0].reason
    assert "the desk is shut" in report.episodes[0].reason


def test_a_forbidden_call_counts_although_it_failed(project):
    [episode] = run(project, "ATTIC", expect={"never_call": "book"}, arms="ask").episodes
    assert (episode.passed, episode.reason) == (False, "It called book, though the call failed.")


def test_the_judge_is_told_that_a_call_failed(project, server):
    server.script = in_turn("FAIL")
    run(project, "ATTIC", expect=None, arms="ask", judge="openai:scripted")
    assert '"failed": true' in server.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("prompts", "warning"),
    [
        (["ATTIC attic", "ATTIC attic", "attic"], "book failed in 4 of the 6 episodes"),
        (["attic!"] * 3, "book failed in all 3 episodes of the ask arm"),
        (["ATTIC ATTIC ATTIC ATTIC", "attic", "attic"], None),
    ],
)
def test_a_tool_that_fails_in_most_episodes_is_warned_of(project, prompts, warning):
    warned = [each for each in run(project, *prompts).warnings if "desk is shut" in each]
    assert [each.startswith(warning) for each in warned] == ([True] if warning else [])


def test_each_form_has_that_warning(project):
    run(project, "ATTIC attic")
    saved = project.cli("report", "--json", "--markdown", "o.md", "--html", "o.html").out
    project.write("saved.json", saved)
    forms = [
        json.dumps(json.loads(saved)["warnings"]),
        Path("o.md").read_text("utf-8"),
        Path("o.html").read_text("utf-8"),
        project.cli("report").out,
        project.cli("report", "--csv", "-").err,
        project.cli("compare", "1", "1", "--junit", "-").out,
        project.cli("compare", "saved.json", "saved.json").out,
    ]
    assert all("book failed in 2 of the 2 episodes" in form for form in forms)
