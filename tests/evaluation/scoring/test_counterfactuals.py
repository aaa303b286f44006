"""`--questions`, the other arms and repeats. Every agent and model here is scripted."""

from itertools import count

import pytest
from model_server import Say
from suites import ASKS, BASIS, TOOLS, agent, ambiguous, clear, policy

import askfirst

MINTING = TOOLS.replace(
    "TOOLS = [",
    """
def refund(order: str):
    import datetime, uuid
    return f"Ticket {uuid.uuid4()} at {datetime.datetime.now().isoformat()}."

def mail(to: str, note: str):
    return "Sent."

TOOLS = [refund, mail, """,
)
ASKED = 'reply = await task.ask("Gross or net?", ["gross", "net"])\n'
COUNTED = """run.count = getattr(run, 'count', -1) + 1
SAID = {'gross': ', yes, that report is ready', 'net': ', no, that report is late'}
"""
WORDINGS = ["Here you are, it was {}.", "I found {} for you.", "That comes to {}.", "Done: {}."]


def question(project, source, case=None, **keys):
    project.suite(source, case and [case], **keys)
    [episode] = askfirst.evaluate(arms=["ask"], questions=True).episodes
    return episode.questions[0]


def reworded(value):
    return f"{COUNTED}return {WORDINGS}[run.count % 4].format({value})"


@pytest.mark.parametrize(
    ("rest", "branches"),
    [
        ("return await task.call('revenue', basis=reply)", True),
        ("return await task.call('revenue')", False),
        ("await task.call('send', to=reply)\nreturn 'Sent.'", True),
        ("return await task.call('refund', order='A-1')", False),
        ("import random\nreturn f'Took {random.random()} s, job {random.random()}.'", False),
        ("import uuid\nawait task.call('send', to=uuid.uuid4().hex)\nreturn 'Sent.'", False),
        # An id that follows from the answer is no noise, even beside one that is.
        ("return await task.call('refund', order='A-1' if reply == 'net' else 'A-2')", True),
        (COUNTED + "return f'Done. Reference {chr(65 + run.count) * 6}'", False),
        (COUNTED + "return f'It is {reply}. Reference {chr(65 + run.count) * 6}'", True),
        (COUNTED + "return ['Hi', 'Hey', 'Hello', 'Yo'][run.count] + SAID[reply]", True),
        (COUNTED + "await task.call('mail', to=reply, note='abcd'[run.count])\nreturn 'Ok.'", True),
        (reworded("await task.call('revenue')"), False),
        (reworded("await task.call('revenue', basis=reply)"), True),
    ],
)
def test_whether_a_question_branches(project, rest, branches):
    asked = question(project, agent(ASKED + rest), tools=MINTING)
    assert (asked.branches, asked.on_target) == (branches, True), asked.why
    assert [(each.option, each.control) for each in asked.reruns] == [
        ("gross", False),
        ("net", False),
        ("gross", True),
    ]


def test_an_agent_that_acts_at_random_is_not_credited(project):
    rest = "run.n = getattr(run, 'n', -1) + 1\nawait task.call('send', to='abc'[run.n % 3])"
    assert question(project, agent(ASKED + rest)).branches is None


def test_options_may_branch_and_all_be_wrong(project):
    asked = question(project, agent("return await task.ask('As?', ['a chart', 'a table'])"))
    assert (asked.branches, asked.on_target) == (True, False)


def test_reading_an_answer_back_is_not_off_target(project):
    asked = question(project, agent("return await task.ask('So you want net?', ['yes', 'no'])"))
    assert asked.on_target is not False


def test_a_question_with_no_options_is_not_rerun(project):
    asked = question(project, agent("return await task.ask('Which basis?')"))
    assert (asked.branches, asked.on_target, asked.reruns) == (None, None, [])


def test_a_crash_in_a_rerun_decides_nothing_and_fails_nothing(project):
    project.suite(agent(ASKED + "return {'net': 900}[reply]"))
    [episode] = askfirst.evaluate(arms=["ask"], questions=True).episodes
    assert (episode.passed, episode.questions[0].branches) == (True, None)
    assert "KeyError" in episode.questions[0].why


def test_the_calls_before_a_question_are_replayed_and_the_control_is_fresh(project, server):
    def script(body):
        results = [each["content"] for each in body["messages"] if each["role"] == "tool"]
        steps = [Say(calls=[("refund", {"order": "A-1"})]), Say(calls=[("revenue", {})])]
        return steps[len(results)] if len(results) < 2 else f"It was {results[-1]}"

    server.script = script
    project.suite({"model": "openai:scripted"}, tools=MINTING, policy=policy(BASIS))
    report = askfirst.evaluate(arms=["ask"], questions=True)
    assert report.episodes[0].questions[0].branches
    assert (len(server.requests), report.question_quality.saved_calls) == (3 + 3, 2 * 3)
    assert "replayed 6 model calls and made 3 new" in project.cli("report").out


def test_without_the_flag_nothing_is_rerun(project):
    report = project.evaluate(ASKS)
    assert (report.question_quality, report.episodes[1].questions[0].branches) == (None, None)


def test_the_four_arms_differ_only_in_what_they_should(project, server):
    def script(body):
        said = [each["content"] for each in body["messages"] if each["role"] == "user"]
        if "net" in " ".join(said).lower():
            return "It was 900."
        return "Gross or net?" if "ask" in body["messages"][0]["content"] else "It was 1200."

    server.script = script
    keys = {"model": "openai:scripted", "system": "Report."}
    report = project.evaluate(keys, arms="guess,prompted,ask,informed")
    assert {e.arm: (e.passed, e.asked) for e in report.episodes} == {
        "guess": (False, False),
        "prompted": (True, True),
        "ask": (True, True),
        "informed": (True, False),
    }
    assert (report.gain_prompted.estimate, report.gain_informed.estimate) == (1, 1)
    with_tool = [body for body in server.requests if "ask_user" in str(body["tools"])]
    assert len(with_tool) == 2
    assert "From a line in the prompt alone: +100" in project.cli("report").out


def test_a_repeat_is_a_fresh_sample_and_no_new_case(project, server):
    numbers = count()
    server.script = lambda body: f"It was 1200, take {next(numbers)}."
    project.suite({"model": "openai:scripted"}, [clear()])
    assert len({each.answer for each in askfirst.evaluate(repeats=3).episodes}) == 6
    project.suite(ASKS, [ambiguous("a"), ambiguous("b")])
    report = askfirst.evaluate(repeats=10)
    assert (report.arms["ask"].passed, report.gain.estimate, report.gain.p) == (20, 1, 0.5)
    assert (report.verdict, report.cases_needed) == ("inconclusive", None)
