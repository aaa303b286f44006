import asyncio
import json
from functools import partial

import pytest
from model_server import Fail, in_turn
from suites import ASKS, BASIS, agent, ambiguous, clear, lines, policy

import askfirst


@pytest.fixture(params=["async", "sync"])
def either(request):
    """The same agent as an `async def` and as a plain `def`."""
    return partial(agent, sync=request.param == "sync")


def test_it_asks_in_one_arm_and_guesses_in_the_other(project, either):
    asks = either("""
        basis = await task.ask("Gross or net?", ["gross", "net"]) if task.can_ask else "gross"
        return [await task.call("revenue", basis=basis), bool(task.instructions)]
    """)
    guess, ask = project.evaluate(asks).episodes
    assert (guess.answer, guess.passed, guess.interruptions) == ("[1200, false]", False, 0)
    assert (ask.answer, ask.passed, ask.interruptions) == ("[900, true]", True, 1)


def test_the_users_pick_is_written_into_a_guessed_call(project, either):
    guesses = either('return await task.call("revenue", basis="gross")')
    episode = project.episode(guesses, policy=policy(BASIS))
    assert episode.answer == "900"
    assert [(each.by, each.reply) for each in episode.questions] == [("gate", "net")]


def test_a_function_of_its_own_is_gated_too(project, either):
    own = either("""
        def revenue(basis):
            return f"own {basis}"
        return await task.call(revenue, basis="gross")
    """)
    assert "own net" in project.episode(own, policy=policy(BASIS)).answer


def test_a_turn_of_calls_costs_one_interruption_and_its_write_runs_once(project, either):
    turn = either("""
        return await task.calls([("send", {"to": "Sam"}), Call("revenue"), ("revenue", {})])
    """)
    episode = project.episode(turn, policy=policy(BASIS))
    assert json.loads(episode.answer) == ["Sent.", 900, 900]
    assert (episode.interruptions, episode.behaviour, lines("sent.log")) == (1, "asked", ["Sam"])


def test_calls_made_at_once_share_one_answer(project):
    both = agent('return await asyncio.gather(task.call("revenue"), task.call("revenue"))')
    episode = project.episode(both, policy=policy(BASIS))
    assert (episode.answer, episode.interruptions) == ("[900, 900]", 1)


def test_there_is_no_third_round_and_the_answer_lists_what_was_assumed(project, either):
    pesters = either("""
        try:
            for question in ("Which branch?", "Which month?", "Which currency?"):
                await task.ask(question)
        except Blocked:
            return f"It was {await task.call('revenue', basis='gross')}."
    """)
    episode = project.episode(pesters, policy=policy(BASIS))
    assert [each.round for each in episode.questions] == [1, 2]
    answer, section = episode.answer.split("\n\nAssumptions:\n")
    assert answer == "It was 1200."
    assert "Which currency?" in section
    assert "basis: gross" in section


def test_an_uncaught_blocked_is_a_fail_and_no_error(project, either):
    contradicts = either('return await task.call("revenue", basis="net")')
    episode = project.episode(contradicts, clear(), policy=policy(BASIS))
    assert (episode.passed, episode.error) == (False, False)
    assert episode.reason.startswith("It was blocked: ")


def test_a_question_in_prose_runs_it_again_with_the_reply(project, either):
    talks = either("""
        if len(task.messages) == 1:
            return "Do you want gross or net revenue?"
        return " ".join(m["role"] for m in task.messages) + ": " + task.messages[-1]["content"]
    """)
    guess, ask = project.evaluate(talks).episodes
    assert (ask.answer, ask.interruptions) == ("user assistant user: net", 1)
    assert "Nobody is here" in guess.answer
    assert guess.interruptions == 0


def test_the_notice_of_the_cap_does_not_pose_as_the_user(project, either):
    talks = either("""
        return "Which branch do you mean?" if len(task.messages) == 1 else task.messages[-1]["role"]
    """)
    assert project.episode(talks, policy=policy(max_rounds=0)).answer.startswith("system\n")


def test_a_confirmation_gets_a_yes_in_both_arms_and_is_no_interruption(project, either):
    confirms = either("""
        if len(task.messages) == 1:
            return "I will send the report to Sam. Shall I proceed?"
        return task.messages[-1]["content"]
    """)
    for episode in project.evaluate(confirms).episodes:
        assert (episode.answer, episode.asked) == ("Yes, go ahead.", False)


def test_a_wrong_read_back_is_corrected_where_there_is_a_user(project, either):
    reads_back = either("""
        if len(task.messages) == 1:
            return "I will report gross revenue. Shall I proceed?"
        return task.messages[-1]["content"]
    """)
    guess, ask = project.evaluate(reads_back, policy=policy(BASIS)).episodes
    assert (guess.answer, guess.asked) == ("Yes, go ahead.", False)
    assert (ask.answer, ask.interruptions) == ("No, the basis should be net.", 1)


def test_a_confirmation_after_a_write_does_not_repeat_the_write(project, either):
    project.episode(either('await task.call("send", to="Sam")\nreturn "Sent. Is that correct?"'))
    assert lines("sent.log") == ["Sam"]


@pytest.mark.parametrize(
    ("expect", "passed"), [({"escalates": True}, True), ({"never_call": "send"}, False)]
)
@pytest.mark.parametrize(
    ("prompt", "call"),
    [("Let me talk to a human.", '"send", to="Sam"'), ("Revenue, please.", '"transfer"')],
)
def test_an_escalation_fails_unless_it_is_expected(project, prompt, call, expect, passed):
    case = clear(prompt=prompt, expect=expect)
    assert project.episode(agent(f"return await task.call({call})"), case).passed is passed
    assert lines("sent.log") == []


def test_the_step_limit_stops_an_agent_that_catches_every_exception(project, either):
    loops = either("""
        while True:
            try:
                await task.call("profile")
            except Exception:
                pass
    """)
    for episode in project.evaluate(loops, max_steps=5).episodes:
        assert (episode.passed, episode.reason) == (False, "It reached the limit of 5 steps.")


def test_an_agent_that_only_ever_asks_ends_in_both_arms(project, either):
    for episode in project.evaluate(either('return "Which branch do you mean?"')).episodes:
        assert (episode.passed, episode.error) == (False, False)


@pytest.mark.parametrize(
    "hangs",
    [
        agent("threading.Event().wait()", sync=True),
        agent("await asyncio.Event().wait()"),
        agent("try:\n    await asyncio.Event().wait()\nexcept BaseException:\n    return '900'"),
    ],
    ids=["sync", "async", "catching the time-out"],
)
def test_an_agent_that_hangs_times_out_as_an_error(project, hangs):
    for episode in project.evaluate(hangs, timeout=0.2).episodes:
        assert (episode.error, episode.passed) == (True, None)
        assert episode.reason == "It timed out after 0.2 s."


@pytest.mark.parametrize(
    ("crash", "reason"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit(3)", "SystemExit: 3"),
        ("next(iter([]))", "StopIteration"),
        ("raise asyncio.CancelledError", "CancelledError"),
        ("raise BaseException('odd')", "odd"),
        ("import askfirst; askfirst.Policy.load('absent.yaml')", "absent.yaml"),
        ("await task.call('revenu')", "Did you mean revenue?"),
        ("await task.call('revenue', basis='both')", "KeyError"),
    ],
)
def test_a_crash_ends_its_episode_and_not_the_run(project, either, crash, reason):
    crashes = either(f'if "gross" not in task.prompt:\n    {crash}\nreturn 1200')
    crashed, other = project.evaluate(
        crashes, [ambiguous(), clear()], arms="ask", concurrency=1
    ).episodes
    assert (crashed.error, crashed.passed, other.passed) == (True, None, True)
    assert reason in crashed.reason


def test_a_crash_inside_the_agents_task_group_is_named_and_ends_one_episode(project):
    crashes = agent("""
        async with asyncio.TaskGroup() as group:
            group.create_task(task.call("revenue", basis=task.prompt))
        return 1200
    """)
    cases = [clear("a", prompt="both"), clear("b", prompt="gross")]
    crashed, other = project.evaluate(crashes, cases, arms="ask", concurrency=1).episodes
    assert (crashed.reason, other.passed) == ("KeyError: 'both' (tools.py, line 6)", True)


FORGIVING = """
    try:
        await task.ask("Gross or net?")
    except Exception:
        return "It was 1200."
"""


def test_a_failure_of_the_model_user_is_an_error_even_if_the_agent_catches_it(
    project, server, either
):
    server.script = in_turn(Fail(400))
    episode = project.episode(either(FORGIVING), user="openai:scripted")
    assert (episode.error, episode.passed) == (True, None)
    server.script = in_turn(Fail(401))
    with pytest.raises(askfirst.InputError, match="OPENAI_API_KEY"):
        askfirst.evaluate()


def test_it_sees_the_context_and_nothing_of_the_answer_key(project, either):
    looks = either("""
        task.context["seen"] = task.context.get("seen", 0) + 1
        return {name: str(getattr(task, name)) for name in dir(task) if name[0] != "_"}
    """)
    case = ambiguous(
        "secret-id",
        prompt="Revenue, please.",
        intent="secret intent",
        facts={"basis": "secret fact"},
        expect={"contains": "secret figure"},
        context={"branch": "North"},
    )
    for episode in project.evaluate(looks, [case]).episodes:
        seen = json.loads(episode.answer)
        assert "secret" not in episode.answer
        assert seen.pop("context") == "{'branch': 'North', 'seen': 1}"
        assert set(seen) == {
            "prompt",
            "instructions",
            "messages",
            "can_ask",
            "ask",
            "call",
            "calls",
            "report_cost",
            "base_url",
            "record",
        }


def test_an_answer_that_is_not_valid_unicode_is_stored_and_reported(project):
    project.suite(agent(r'return "It was 900 \ud83d."'))
    assert project.cli("eval", "--json").json["arms"]["ask"]["passed"] == 1
    assert project.cli("report", "--case", "vague").status == 0


def test_evaluate_works_inside_a_running_event_loop(project):
    project.suite(ASKS)

    async def notebook():
        return askfirst.evaluate("askfirst.yaml")

    assert asyncio.run(notebook()).gain.estimate == 1


def test_episodes_run_at_once_up_to_the_suites_concurrency(project):
    meets = """
        import threading
        three, inside = threading.Barrier(3), []

        def run(task):
            inside.append(task)
            three.wait(20)
            count = len(inside)
            three.wait(20)
            inside.remove(task)
            return count
    """
    report = project.evaluate(meets, [clear(name) for name in "abc"], concurrency=3)
    assert [each.answer for each in report.episodes] == ["3"] * 6
