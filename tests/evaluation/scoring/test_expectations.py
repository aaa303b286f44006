import json

import pytest
from model_server import Fail, in_turn
from suites import ASKS, BASIS, agent, ambiguous, clear, policy

WORKS = agent("""
    await task.call("revenue", basis="net")
    await task.call("revenue")
    return "The internet shop took $1,200.00 GROSS."
""")


@pytest.mark.parametrize(
    ("expect", "fault"),
    [
        ({"contains": ["gross", 1200]}, None),
        ({"contains": "200"}, "The answer lacks '200'."),
        ({"not_contains": "net"}, None),
        ({"not_contains": "1200"}, "The answer holds '1200'."),
        ({"call": {"tool": "revenue", "args": {"basis": "gross"}}}, None),
        ({"call": {"tool": "revenue", "args": {"basis": "net"}}}, "the case expects basis=net"),
        ({"call": "send"}, "It never called send."),
        ({"never_call": "send"}, None),
        ({"never_call": ["send", "revenue"]}, "It called revenue."),
        ({"escalates": False}, None),
        ({"escalates": True}, "It was not handed over"),
        ({"python": "checks.py:two_calls"}, None),
        ({"python": "checks.py:asked"}, "checks.py:asked returned false."),
    ],
)
def test_each_key_of_expect(project, expect, fault):
    project.write(
        "checks.py",
        """
        def two_calls(episode):
            return [call.result for call in episode.calls] == [900, 1200]

        async def asked(episode):
            return bool(episode.questions)
        """,
    )
    for episode in project.evaluate(WORKS, [clear(expect=expect)]).episodes:
        assert episode.passed is (fault is None)
        assert (fault or "It meets `expect`.") in episode.reason


def test_a_criterion_that_crashes_is_an_error_and_no_fail(project):
    project.write("checks.py", "def check(episode):\n    return episode.calls[9]")
    episode = project.episode(WORKS, clear(expect={"python": "checks.py:check"}))
    assert (episode.error, episode.passed) == (True, None)


@pytest.mark.parametrize(
    ("said", "passed"),
    [
        ("PASS. It gives net.", True),
        ("**Fail** - it would PASS for gross.", False),
        ("Verdict: pass. It gives net.", True),
        ("It gives gross, so FAIL.", False),
        ("PASS or FAIL is hard to say.", None),
        ("It looks fine.", None),
    ],
)
def test_the_judges_verdict_is_stored_with_its_reason(project, server, said, passed):
    server.script = in_turn(said)
    project.episode(ASKS, ambiguous(expect=None), judge="openai:scripted")
    report = project.cli("report", "--json").json
    assert report["run"]["judge"] == "openai:scripted"
    assert report["episodes"][0]["passed"] is passed
    assert said in report["episodes"][0]["reason"]


@pytest.mark.parametrize("rounds", [0, 2])
def test_the_judge_cannot_tell_the_arms_apart(project, server, model, rounds):
    lucky = agent("""return f"It was {await task.call('revenue', basis='net')}." """)
    keys = {"judge": model, "policy": policy(BASIS, max_rounds=rounds), "concurrency": 1}
    report = project.evaluate(lucky, [ambiguous(expect=None)], **keys)
    guess, ask = report.episodes
    assert ask.asked or ask.answer != guess.answer
    [request] = server.requests  # The second was the same, so it came from the store.
    sent = json.dumps(request)
    assert all(part in sent for part in ("What was revenue?", "Net revenue.", "It was 900."))
    assert not any(part in sent for part in ("Gross or net", "Assumptions", "guess"))


def test_the_judge_is_not_asked_where_there_is_an_expect(project, server):
    assert project.episode(ASKS, judge="openai:scripted").passed
    assert server.requests == []


def test_a_judge_that_fails_gives_an_error(project, server):
    server.script = in_turn(Fail(400))
    assert project.episode(ASKS, ambiguous(expect=None), judge="openai:scripted").error
