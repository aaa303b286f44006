"""`askfirst eval` with a scripted reader."""

from pathlib import Path

import pytest
from model_server import Fail, Say
from readers import is_for_reader, reading
from suites import agent, by_turn, clear, lines, policy

RULES = policy()
RULES["tools"]["send"] = {"args": {"to": {"choices": ["sales", "legal"]}}}
CASE = clear(prompt="法務部に送って", expect={"call": {"tool": "send", "args": {"to": "legal"}}})
SENDS = "await task.call('send', to='legal')\nreturn 'Sent.'"
AGENTS = {
    "built in": {"model": "openai:scripted"},
    "async": agent(SENDS),
    "plain": agent(SENDS, sync=True),
}


@pytest.fixture
def suite(project, server):
    acts = by_turn(Say(calls=[("send", {"to": "legal"})]), "Sent.")
    server.script = lambda body: reading({"to": "legal"}) if is_for_reader(body) else acts(body)
    return lambda agent=AGENTS["async"], **keys: project.suite(agent, [CASE], policy=RULES | keys)


def readings(server):
    return [each for each in server.requests if is_for_reader(each)]


@pytest.mark.parametrize("kind", AGENTS)
def test_only_the_asking_arm_reads_and_the_run_pays_for_it(project, server, suite, kind):
    suite(AGENTS[kind], reader="openai:gpt-4o")
    report = project.cli("eval", "--json").json
    assert (report["arms"]["ask"]["passed"], report["arms"]["ask"]["interruptions"]) == (1, 0)
    assert (report["run"]["reader"], report["run"]["reader_usage"]["calls"]) == ("openai:gpt-4o", 1)
    assert report["run"]["cost"]["known"] > 0
    [request] = readings(server)
    assert "Send the report." in str(request)


def test_the_flag_adds_a_reader_whose_calls_are_stored_and_shown(project, server, suite):
    suite()
    assert project.cli("eval", "--json").json["arms"]["ask"]["interruptions"] == 2  # The cap.
    for _ in range(2):
        done = project.cli("eval", "--reader", "openai:gpt-4o", "--html", "page.html")
    assert ("Reader: openai:gpt-4o, 1 call" in done.out, len(readings(server))) == (True, 1)
    assert "send(to=legal)" in project.cli("report", "--case", "plain").out
    assert "The reader" in Path("page.html").read_text("utf-8")


def test_a_cost_limit_and_a_dry_run_count_the_reader(project, suite):
    suite({"model": "openai:gpt-4o"})
    flags = [(), ("--reader", "openai:gpt-4o")]
    plain, read = (project.cli("eval", "--dry-run", "--json", *each).json for each in flags)
    assert read["cost"]["known"] > plain["cost"]["known"]
    done = project.cli("eval", "--reader", "openai:unlisted", "--max-cost", "1")
    assert (done.status, "openai:unlisted" in done.err) == (2, True)


def test_a_wrong_key_stops_the_run_and_nonsense_gets_a_warning(project, server, suite):
    suite(reader="openai:scripted")
    server.script = lambda body: Fail(401)
    done = project.cli("eval", "--arms", "ask")
    assert (done.status, "OPENAI_API_KEY" in done.err, lines("sent.log")) == (2, True, [])
    server.script = lambda body: "nonsense"
    report = project.cli("eval", "--arms", "ask", "--json").json
    assert any("not a JSON object" in each for each in report["warnings"])
    assert report["episodes"][0]["questions"][0]["reply"].lower().startswith("yes")


@pytest.mark.parametrize(
    ("to", "reply", "passed"), [("legal", "yes", 1), ("sales", "No, legal", 0)]
)
def test_the_simulated_user_confirms_only_a_call_that_fits_the_facts(
    project, server, to, reply, passed
):
    rules = RULES | {"reader": "openai:scripted"}
    case = CASE | {"should_ask": True, "intent": "Send it to legal.", "facts": {"to": "legal"}}
    project.suite(agent(SENDS.replace("legal", to)), [case], policy=rules)
    server.script = lambda body: "nonsense"
    report = project.cli("eval", "--arms", "ask", "--json").json
    assert report["episodes"][0]["questions"][0]["reply"] == reply
    assert report["arms"]["ask"]["passed"] == passed
