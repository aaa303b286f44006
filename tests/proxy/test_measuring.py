"""`askfirst eval` on agents that it did not write: a command, a URL, and `task.base_url`."""

import json
import shlex
import shutil
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
import yaml
from model_server import Fail, Say, in_turn
from proxies import AGENTS, POLICY, REQUEST, TOOLS, careless, export
from proxy.agents import plain
from suites import lines
from test_docs import examples, write_files

import askfirst
from askfirst._evaluation.run.arms import ASK_WHEN_UNSURE
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._messages import Call, Message
from askfirst._models import Reply
from askfirst._models.local import LocalModel

COMMAND = [sys.executable, "-S", "agent.py"]
NAMESAKE = {
    "id": "namesake",
    "prompt": REQUEST,
    "should_ask": True,
    "facts": {"email": "sp@example.org"},
    "expect": {"call": {"tool": "refund", "args": {"customer_id": "C2"}}},
}
VAGUE = {
    "id": "vague",
    "prompt": "Export it.",
    "should_ask": True,
    "facts": {"layout": "tall"},
    "expect": {"call": {"tool": "export", "args": {"layout": "tall"}}},
}
CLEAR = {
    "id": "clear",
    "prompt": "Export it wide.",
    "should_ask": False,
    "expect": {"call": {"tool": "export", "args": {"layout": "wide"}}},
}
CASES = [NAMESAKE, VAGUE, CLEAR]
MEASURED = {"guess": [False, False, True], "ask": [True, True, True]}


def model(body):
    """`careless`, but it takes an email in any words."""
    sent = json.dumps(body.get("messages") or body["input"])
    said = [{"content": "It is sp@example.org" * ("sp@example.org" in sent.partition("hits")[0])}]
    return careless({"messages": [sent, *said]})


@pytest.fixture(autouse=True)
def _set_up(project, server):
    server.script, server.strict = model, True
    shutil.copy(plain.__file__, "agent.py")


def suite(agent, cases=CASES, **keys):
    return {"agent": agent, "cases": cases, "policy": POLICY, "run_writes": True, **keys}


def measure(agent, cases=CASES, *, arms=("guess", "ask"), **keys):
    return askfirst.evaluate(suite(agent, cases, **keys), arms=arms)


def passes(report):
    return {arm: [e.passed for e in report.episodes if e.arm == arm] for arm in report.arms}


def script(source):
    Path("own.py").write_text(f"import json, os, subprocess, sys, time\n{source}")
    return {"command": [sys.executable, "-S", "own.py"]}


@contextmanager
def service(reply):
    """`reply` takes the posted JSON, and gives JSON or a status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            made = reply(given | {"key": self.headers["Authorization"]})
            self.send_response(made if isinstance(made, int) else 200)
            self.end_headers()
            self.wfile.write(json.dumps(made).encode())

        def log_message(self, *_): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {"url": f"http://127.0.0.1:{running.server_port}/chat"}
        finally:
            running.shutdown()


def test_a_command_is_measured_in_both_arms_with_its_cost(server):
    report = measure({"command": COMMAND, "upstream": server.url})
    assert passes(report) == MEASURED
    assert [e.interruptions for e in report.episodes if e.arm == "ask"] == [1, 1, 0]
    assert (report.verdict, report.lean, report.warnings) == ("inconclusive", "keep", [])
    assert report.run.usage.calls == len(server.requests)
    assert report.run.usage.prompt_tokens == 30 * len(server.requests)
    assert report.run.cost.total == pytest.approx(len(server.requests) * 1e-4)
    assert lines("ran.log").count("refund C1") == 1  # Only the guessing arm's.


def test_a_question_reaches_the_user_as_the_agents_reply_as_it_would_in_production():
    measure({"command": COMMAND}, [VAGUE | {"context": {"plan": "gold"}}], arms=["ask"])
    first, second = map(json.loads, lines("turns.log"))
    assert first == {"messages": second["messages"][:1], "context": {"plan": "gold"}}
    assert [each["role"] for each in second["messages"]] == ["user", "assistant", "user"]
    assert "wide or tall" in second["messages"][1]["content"]
    assert lines("ran.log") == ["export tall"]


def test_the_arms_differ_only_in_asking(server):
    server.script = in_turn("It is done.")
    measure({"command": COMMAND}, [CLEAR], arms=["guess", "prompted", "ask"], concurrency=1)
    by_size = sorted(server.requests, key=lambda body: len(json.dumps(body)))
    guess, prompted, ask = ((body["messages"][0]["content"], body["tools"]) for body in by_size)
    assert guess == ("Be brief.", [*map(plain.spec, plain.ARGUMENTS)])
    assert prompted == (f"Be brief.\n\n{ASK_WHEN_UNSURE}", guess[1])
    assert [tool["function"]["name"] for tool in ask[1]] == [*plain.ARGUMENTS, "ask_user"]


def test_a_question_in_prose_is_answered_in_each_arm_that_has_a_user(server):
    def asking(body):
        said = [each["content"] for each in body["messages"] if each["role"] == "user"]
        if body["messages"][-1]["role"] == "tool":
            return "It is done."
        layout = "tall" if "tall" in said[-1] else "wide"
        return Say(calls=[("export", {"layout": layout})]) if said[1:] else "Wide or tall layout?"

    server.script = asking
    report = measure({"command": COMMAND}, [VAGUE], arms=["guess", "prompted", "ask"])
    assert passes(report) == {"guess": [False], "prompted": [True], "ask": [True]}


@pytest.mark.parametrize("kind", AGENTS)
@pytest.mark.parametrize("stream", [False, True])
def test_a_python_agent_has_one_base_url_for_every_client(kind, stream):
    def run(task):
        agent = kind(task.base_url, TOOLS, stream=stream)
        agent.suffix, agent.history = "", task.messages[:-1]
        return agent.say(task.messages[-1]["content"])

    report = measure(run)
    assert passes(report) == MEASURED
    assert report.run.usage.output_tokens == 5 * report.run.usage.calls > 0


def test_a_service_is_measured_and_calls_that_it_also_reports_count_once(monkeypatch):
    posted = []

    def reply(given):
        posted.append(given)
        text, calls = plain.answer(given["base_url"], given["messages"])
        return {"text": text, "calls": calls}

    monkeypatch.setenv("SHOP_TOKEN", "token-0123456789")
    with service(reply) as agent:
        cases = [VAGUE, CLEAR | {"expect": {"python": lambda episode: len(episode.calls) == 1}}]
        report = measure(agent | {"headers": {"Authorization": "Bearer ${SHOP_TOKEN}"}}, cases)
    assert (passes(report), report.lean) == ({"guess": [False, True], "ask": [True, True]}, "keep")
    assert {each["key"] for each in posted} == {"Bearer token-0123456789"}
    assert (len(posted), len({each["episode"] for each in posted})) == (5, 4)
    assert b"token-0123" not in Path(".askfirst/runs.db").read_bytes()


def test_episodes_run_at_once(server):
    together = threading.Barrier(6, timeout=120)
    server.script = lambda body: str(together.wait())
    assert not any(each.error for each in measure({"command": COMMAND}).episodes)


def test_a_call_counts_though_the_agent_never_shows_its_model_the_result():
    report = measure({"command": [*COMMAND, '{"most_turns": 1}']}, [CLEAR])
    assert passes(report) == {"guess": [True], "ask": [True]}


def test_a_reply_that_was_lost_and_examples_in_the_prompt_count_as_no_call(server):
    call = {"id": "x", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    examples = [
        {"role": "user", "content": "An example."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "x", "content": "Fine."},
    ]
    server.script = in_turn(*(Say(calls=[("export", {"layout": "wide"})]),) * 2, "It is done.")

    def run(task):
        system = {"role": "system", "content": "Be brief."}
        plain.complete(task.base_url, [system, *examples, *task.messages])
        return plain.answer(task.base_url, [*examples, *task.messages])[0]

    only = {"python": lambda episode: [call.name for call in episode.calls] == ["export"]}
    assert passes(measure(run, [CLEAR | {"expect": only}], arms=["ask"])) == {"ask": [True]}


def test_a_hand_off_ends_the_episode():
    case = {"prompt": "Let me speak to a person.", "should_ask": False}
    report = measure({"command": COMMAND}, [case | {"expect": {"escalates": True}}], arms=["ask"])
    assert (passes(report), lines("ran.log")) == ({"ask": [True]}, [])


def test_the_cost_limit_stops_the_run_and_the_same_command_resumes_it(project, server):
    project.write("askfirst.yaml", yaml.safe_dump(suite({"command": COMMAND})))
    first = askfirst.evaluate(max_cost=0.0008)
    assert 0 < first.run.cost.total <= 0.0008
    second = askfirst.evaluate()
    assert (first.run.finished, second.run.id, passes(second)) == (False, first.run.id, MEASURED)
    assert second.run.usage.calls == len(server.requests)


def test_an_edit_to_the_commands_file_starts_a_new_run(project):
    project.write("askfirst.yaml", yaml.safe_dump(suite({"command": COMMAND}, [CLEAR])))
    first = askfirst.evaluate(max_cost=0.0003)
    Path("agent.py").write_text(Path("agent.py").read_text() + "# Edited.\n")
    assert (first.run.finished, askfirst.evaluate(max_cost=0).run.id) == (False, first.run.id + 1)


def test_a_model_with_no_price_cannot_slip_past_the_cost_limit():
    agent = {"command": [*COMMAND, '{"model": "home-made"}']}
    report = askfirst.evaluate(suite(agent), max_cost=5)
    assert (len(report.episodes), report.run.cost.total) == (1, None)
    assert "price is unknown" in report.warnings[-1]


def assert_no_verdict(report, cause):
    assert (report.verdict, report.lean, report.gain, report.fix_first) == (None,) * 4
    assert report.conclusion.startswith("No verdict: ")
    assert cause in report.conclusion


def test_with_no_call_in_sight_there_is_no_score_and_no_verdict(project):
    with service(lambda given: {"text": "It is done."}) as at_url:
        for agent in (at_url, lambda task: "It is done."):
            report = measure(agent)
            assert_no_verdict(report, "none of the agent's could be seen")
            assert passes(report) == {"guess": [None] * 3, "ask": [None] * 3}
    shown = project.cli("report", "--html", "page.html")
    assert "No verdict" in shown.out
    assert "never called" not in shown.out + Path("page.html").read_text()
    compared = project.cli("compare", "1", "2")
    assert "No call of the agent's could be seen" in compared.out + compared.err


@pytest.mark.parametrize("form", ["calls", "completion", "record"])
def test_reported_calls_are_scored_and_a_gate_that_had_no_say_gives_no_verdict(form):
    def recording(task):
        task.record("export", {"layout": "wide"}, "Exported.")
        return "It is done."

    call = {"id": "1", "function": {"name": "export", "arguments": '{"layout": "wide"}'}}
    replies = {
        "calls": {"text": "Done.", "calls": [{"tool": "export", "args": {"layout": "wide"}}]},
        "completion": {"choices": [{"message": {"content": "Done.", "tool_calls": [call]}}]},
    }
    with service(lambda given: replies[form]) as agent:
        report = measure(recording if form == "record" else agent, [VAGUE, CLEAR])
    assert passes(report) == {"guess": [False, True], "ask": [False, True]}
    assert_no_verdict(report, "In 1 episode the agent reported a call")


def test_an_agent_off_the_proxy_has_a_verdict_only_on_its_own_questions():
    def reply(given):
        said = " ".join(each["content"] for each in given["messages"] if each["role"] == "user")
        if said == "Export it.":
            return {"text": "Wide or tall layout?"}
        args = {"layout": "tall" if "tall" in said else "wide"}
        return {"text": "Done.", "calls": [{"tool": "export", "args": args}]}

    with service(reply) as agent:
        assert_no_verdict(measure(agent, [VAGUE, CLEAR]), "came through the proxy")
        assert_no_verdict(measure(agent, [CLEAR], policy={}), "came through the proxy")
        own = measure(agent, [VAGUE, CLEAR], policy={}, arms=["guess", "prompted", "ask"])
    assert (own.lean, own.gain_prompted) == ("keep", None)
    assert "questions that it asks by itself" in own.warnings[-1]


def test_an_apology_for_the_providers_fault_is_an_error_and_no_failure(server):
    server.script = in_turn(Fail(503))
    [episode] = measure({"command": COMMAND}, [CLEAR], arms=["ask"]).episodes
    assert (episode.error, episode.passed, "HTTP 503" in episode.reason) == (True, None, True)


def test_a_model_that_loops_meets_the_step_limit(server):
    server.script = in_turn(Say(calls=[("find", {"query": "x"})]))
    [episode] = measure({"command": COMMAND}, [CLEAR], arms=["guess"], max_steps=4).episodes
    assert (episode.passed, len(server.requests)) == (False, 3)
    assert "limit of 4 steps" in episode.reason


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise KeyError(os.environ['OPENAI_API_KEY'])", "status 1. KeyError: '[hidden]'"),
        ("while True: print('a' * 2**20)", "printed over 10 MB"),
        ("print(json.dumps({'text': 'a', 'calls': [1]}))", "has another shape"),
    ],
)
def test_a_commands_fault_is_that_episodes_error(source, reason):
    [episode] = measure(script(source), [CLEAR], arms=["ask"]).episodes
    assert (episode.error, reason in episode.reason) == (True, True), episode.reason


@pytest.mark.parametrize(("ending", "timeout"), [("print('Done.')", 600), ("time.sleep(600)", 5)])
def test_no_process_outlives_its_turn(ending, timeout):
    agent = script("open('pid', 'w').write(str(subprocess.Popen(['sleep', '600']).pid))\n" + ending)
    [episode] = measure(agent, [CLEAR], arms=["ask"], timeout=timeout).episodes
    assert ("timed out" in episode.reason) == (timeout == 5)
    left = [p for p in psutil.process_iter() if p.pid == int(Path("pid").read_text())]
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize(
    ("agent", "keys", "problem"),
    [
        ({"command": "no-such-program x"}, {}, "no program named no-such-program"),
        ({"command": []}, {}, "it is empty"),
        ({"command": COMMAND, "model": "local"}, {}, "takes no `model`"),
        ({"command": COMMAND, "upstream": "api.example.com"}, {}, "must be an http"),
        ({"upstream": "local"}, {}, "is for an agent of your own"),
        ({"url": "localhost:3000"}, {}, "give a whole URL"),
        ({"url": "http://127.0.0.1/", "headers": {"A": "${UNSET_A}"}}, {}, "UNSET_A is not set"),
        ({"command": COMMAND}, {"tools": "agent.py:ARGUMENTS"}, "Remove `tools`"),
        ({"command": COMMAND}, {"run_writes": False}, "count as writes: refund, export"),
        ({"command": COMMAND}, {"policy": {"tools": {"refunds": {}}}}, "tool is named refund"),
        ({"command": [*COMMAND, '{"n": 2}']}, {}, r"`allow: \[n\]`"),
    ],
)
def test_what_every_episode_would_meet_stops_the_run_before_any_model_call(
    server, agent, keys, problem
):
    with pytest.raises(askfirst.InputError, match=problem):
        measure(agent, [CLEAR], **keys)
    assert server.requests == []


def test_a_wrong_key_and_a_service_that_refuses_or_is_down_stop_the_run(server):
    server.script = in_turn(Fail(401))
    with pytest.raises(askfirst.InputError, match="refused the agent's key"):
        measure({"command": COMMAND}, [CLEAR])
    with service(lambda given: 404) as agent, pytest.raises(askfirst.InputError, match="HTTP 404"):
        measure(agent, [CLEAR])
    with pytest.raises(askfirst.InputError, match="cannot be reached"):
        measure(agent, [CLEAR])


def test_init_learns_a_commands_tools_and_writes_a_suite_that_runs(project, server):
    done = project.cli("init", "trial", "--command", shlex.join(COMMAND), "--upstream", server.url)
    assert (done.status, server.requests, lines("ran.log")) == (0, [], []), done.err
    policy = yaml.safe_load(Path("trial/policy.yaml").read_text())
    assert policy["tools"]["export"]["args"]["layout"]["choices"] == ["wide", "tall"]
    written = Path("trial/askfirst.yaml")
    assert "run_writes: true" in project.cli("eval", "trial").err
    written.write_text(written.read_text().replace("run_writes: false", "run_writes: true"))
    report = askfirst.evaluate("trial", arms=["guess", "ask"])
    assert [each.passed for each in report.episodes if each.should_ask] == [False, True]


def test_init_says_why_it_saw_no_tools_and_still_writes_a_suite(project):
    with service(lambda given: {"text": "Hello."}) as agent:
        done = project.cli("init", "--url", agent["url"])
        assert (done.status, "sent no request with tools" in done.err) == (0, True), done.err
        assert "No verdict" in project.cli("eval").out
    assert project.cli("init", "more", "--upstream", "local").status == 2


@pytest.mark.local_model
@pytest.mark.parametrize("kind", AGENTS)
def test_the_local_model_serves_each_api_with_no_key(kind, server):
    def run(task):
        agent = kind(task.base_url, [export], stream=True)
        agent.suffix, agent.history = "", task.messages[:]
        with suppress(KeyError, TypeError):  # A model this small makes up tools and arguments.
            agent.step()
        assert len(agent.replies) == 1
        return "Done."

    agent = {"python": run, "upstream": "local:HuggingFaceTB/SmolLM2-135M-Instruct"}
    report = measure(agent, [CLEAR], arms=["guess"])
    assert (report.episodes[0].error, report.run.cost.total, server.requests) == (False, 0, [])
    assert report.run.usage.output_tokens > 0


def test_the_examples_of_the_guide_run(project, server):
    page, server.script = "docs/guides/measure-any-agent.md", in_turn("It is booked.")
    write_files(page, Path())
    case = {"prompt": "Book me a class.", "should_ask": False, "expect": {"contains": "booked"}}
    assert passes(measure({"python": "agent.py:run"}, [case], arms=["ask"])) == {"ask": [True]}
    suites = [yaml.safe_load(text) for kind, _, text in examples(page) if kind == "yaml"]
    assert [SuiteFile(**{"cases": [], **each}).agent.model for each in suites] == ["local"] * 2
    request, reply = (json.loads(text) for kind, _, text in examples(page) if kind == "json")
    with service(lambda given: request.items() <= given.items() and reply) as agent:
        report = measure(agent, [case | {"expect": {"call": "book"}}], arms=["ask"])
    assert passes(report) == {"ask": [True]}


@pytest.mark.parametrize("kind", AGENTS)
def test_a_served_models_replies_are_stored_and_it_is_told_the_whole_history(kind, monkeypatch):
    """The local model is scripted here."""
    told = []

    async def complete(self, messages, tools, schema=None):
        told.append([(each.role, each.answers and each.answers.name) for each in messages])
        layout = "tall" if messages[-1].text == "tall" else "wide"
        calls = () if "Exported" in messages[-1].text else (Call("export", {"layout": layout}),)
        return Reply(Message("assistant", "" if calls else "It is done.", calls), 30, 0, 5)

    def run(task):
        agent = kind(task.base_url, TOOLS, stream=True)
        agent.suffix, agent.history = "", task.messages[:-1]
        return agent.say(task.messages[-1]["content"])

    monkeypatch.setattr(LocalModel, "load", lambda self: None)
    monkeypatch.setattr(LocalModel, "complete", complete)
    first, again = (measure({"python": run, "upstream": "local"}, [VAGUE]) for _ in "ab")
    assert passes(first) == passes(again) == {"guess": [False], "ask": [True]}
    assert told[1] == [("system", None), ("user", None), ("assistant", None), ("tool", "export")]
    assert (len(told), again.run.usage.reused_calls, first.run.cost.total) == (5, 5, 0)
