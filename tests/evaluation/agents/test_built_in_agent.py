import asyncio
import json
import threading

import pytest
from model_server import Fail, Say, in_turn
from suites import BASIS, agent, ambiguous, by_turn, clear, lines, policy

import askfirst
from askfirst import Call, Policy
from askfirst._evaluation.agents.conversation import Conversation
from askfirst._evaluation.agents.loop import ToolLoop
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._messages import Message

OPTIONS = [{"label": "gross"}, {"label": "net"}]
ASK = ("ask_user", {"questions": [{"question": "Which basis?", "options": OPTIONS}]})
SEND = ("send", {"to": "Sam"})


def last_told(server):
    """What the last request holds after the model's own last turn."""
    messages = server.requests[-1]["messages"]
    turn = max(place for place, each in enumerate(messages) if each["role"] == "assistant")
    return json.dumps(messages[turn + 1 :])


def test_it_asks_with_the_tool_and_gets_the_reply(project, server, model):
    server.script = by_turn(Say(calls=[ASK]), "It was 900.")
    episode = project.episode({"model": model})
    assert [(each.by, each.text, each.reply) for each in episode.questions] == [
        ("model", "Which basis?", "net")
    ]
    assert "net" in last_told(server)
    assert episode.passed


def test_it_is_told_which_arguments_really_ran(project, server, model):
    server.script = by_turn(Say(calls=[("revenue", {"basis": "gross"})]), "Done.")
    case = ambiguous(expect={"call": {"tool": "revenue", "args": {"basis": "net"}}})
    assert project.episode({"model": model}, case, policy=policy(BASIS)).passed
    assert all(part in last_told(server) for part in ("900", "net"))


@pytest.mark.parametrize(
    "turn",
    [Say(calls=[SEND, ASK]), Say(calls=[ASK, SEND]), Say("Do you mean gross or net?", [SEND])],
    ids=["write first", "question first", "question in prose"],
)
def test_a_write_in_the_same_turn_as_a_question_does_not_run(project, server, model, turn):
    server.script = by_turn(turn, "Done.")
    assert project.episode({"model": model}).interruptions == 1
    assert lines("sent.log") == []
    assert "net" in last_told(server)


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("sned", {}), "There is no such tool"),
        (("send", {}), "to: Missing required argument"),
        (("send", {"to": "Sam", "cc": "Al"}), "cc: Unexpected keyword argument"),
        (("revenue", {"basis": "both"}), "basis: Input should be 'gross' or 'net'"),
        (("ask_user", {"questions": []}), "question"),
    ],
)
def test_a_bad_call_goes_back_to_the_model(project, server, model, call, told):
    server.script = by_turn(Say(calls=[call]), "It was 900.")
    episode = project.episode({"model": model})
    assert (episode.passed, episode.asked, lines("sent.log")) == (True, False, [])
    assert told in last_told(server)


def test_arguments_that_are_not_json_go_back_to_the_model(project, server):
    server.script = by_turn(Say(calls=[("send", '{"to": ')]), "It was 900.")
    assert project.episode({"model": "openai:scripted"}).passed
    assert "send did not run" in last_told(server)


def test_an_ask_tool_that_was_never_offered_reaches_nobody(project, server, model):
    server.script = by_turn(Say(calls=[ASK]), "It was 1200.")
    assert project.episode({"model": model}, arm="guess").interruptions == 0
    assert "Nobody is here" in last_told(server)


def test_it_never_sees_the_answer_key(project, server, model):
    case = ambiguous(intent="secret", facts={"secret": "secret"}, expect={"contains": "secret"})
    project.evaluate({"model": model}, [case | {"context": {"branch": "North"}}])
    assert all("North" in str(each) and "secret" not in str(each) for each in server.requests)
    assert len(server.requests) == 2


def test_a_second_run_pays_only_for_requests_that_changed(project, server, model):
    server.script = by_turn(Say(calls=[SEND], thinking="Hm."), "It was 900.")
    first = project.evaluate({"model": model}).run
    second = askfirst.evaluate().run
    assert (first.usage.reused_calls, second.usage.reused_calls, len(server.requests)) == (0, 4, 4)
    assert (second.id, len(lines("sent.log"))) == (2, 4)
    assert project.evaluate({"model": model, "temperature": 1}).run.usage.reused_calls == 0


@pytest.mark.parametrize("role", ["agent", "user", "judge"])
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_missing_key_is_named_before_anything_runs(project, role, provider):
    sends = agent('await task.call("send", to="Sam")')
    project.suite(**{"agent": sends, role: {"model": f"{provider}:any"}})
    done = project.cli("eval")
    assert (done.status, lines("sent.log")) == (2, [])
    assert f"{provider.upper()}_API_KEY is not set" in done.err


def test_a_wrong_key_stops_the_run_and_is_not_shown(project, server, model):
    server.script = in_turn(Fail(401, "Bad key dummy-key-0123456789"))
    project.suite({"model": model}, [clear(f"c{n}") for n in range(20)], concurrency=2)
    done = project.cli("eval")
    assert done.status == 2
    assert "_API_KEY" in done.err
    assert "dummy-key" not in done.err
    assert len(server.requests) <= 2


def test_one_refused_request_is_one_error(project, server, model):
    server.script = in_turn(Fail(400), "It was 900.")
    report = project.evaluate({"model": model}, concurrency=1)
    assert [(each.error, each.passed) for each in report.episodes] == [(True, None), (False, True)]


def test_a_model_plays_the_user_from_the_intent(project, server, model):
    server.script = in_turn("The net figure.")
    report = project.evaluate(agent('return await task.ask("Which basis?")'), user=model)
    assert (report.episodes[1].answer, report.run.user) == ("The net figure.", model)
    [request] = server.requests
    assert all(part in str(request) for part in ("Net revenue.", "Which basis?"))
    assert "900" not in str(request["messages"])


def test_both_arms_call_the_model_at_once(project, server, model):
    both = threading.Barrier(2)
    server.script = lambda body: f"It was 900, in seat {both.wait(20)}."
    assert [each.passed for each in project.evaluate({"model": model}).episodes] == [True, True]


def test_a_request_for_a_person_is_honoured_though_the_models_call_is_broken(project, server):
    server.script = by_turn(Say(calls=[("function_name", {})]))
    case = clear(prompt="I want to talk to a human.", expect={"escalates": True})
    assert project.episode({"model": "openai:scripted"}, case).passed
    assert len(server.requests) == 1


def test_a_model_that_repeats_itself_gets_a_turn_with_no_tools():
    async def complete(messages, tools):
        return Message("assistant", "", (Call("total"),)) if tools else Message("assistant", "7.")

    def total():
        return 7

    async def run():
        await (toolbox := Toolbox([total], {})).open()
        talk = Conversation(toolbox=toolbox, policy=Policy(), context={}, user=None, max_steps=3)
        talk.request("The total?")
        await ToolLoop(complete, "", repeats_itself=True).run(talk)
        await toolbox.close()
        return talk.answer

    assert asyncio.run(run()) == "7."
