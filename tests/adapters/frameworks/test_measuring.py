"""`askfirst eval` on an agent of each framework, as it ships."""

import json
from collections import Counter
from pathlib import Path

import pytest
from frameworks.shop import POLICY
from readers import reading

AGENT = """
from frameworks import Script, app_on, shop
from frameworks.shop import *

def careless(body):
    said = str(body["messages"])
    assert ("ask_user" in body["tools"]) == ("never pick one" in body["system"])
    if "Refunded." in said or "Exported" in said:
        return "Done."
    if "report" in said:
        return "Is it for March or April?" if len(body["messages"]) == 1 else f"Here: {said}"
    if "summary" in said:
        asks = "ask_user" in body["tools"] and len(body["messages"]) == 1
        return asking("Which month?", "March", "April") if asks else f"Here: {said[-20:]}"
    if "forever" in said:
        return call("check")
    if "Export" in said:
        return WIDE
    if len(body["messages"]) == 1:
        return FIND
    if "C2" in body["messages"][-1]["content"] and "C1" not in body["messages"][-1]["content"]:
        return RIGHT_SAM[1]
    return RIGHT_SAM[0] if "said" in said else call("refund", customer_id="C1")

class Log:
    def append(self, line):
        with open("ran.log", "a") as file:
            print(line, file=file)

tools, own, RUN_KEYS = shop.tools(Log()), {}, {}
exec(OWN)
app = app_on(FRAMEWORK)(Script(careless), tools, POLICY, own=own, **KEYS)

async def run(task):
    return await app.measure(task, app.agent, **RUN_KEYS)
"""


def case(id, prompt, expect, **facts):
    intent = {"intent": " ".join(facts.values()), "facts": facts} if facts else {}
    return {"id": id, "prompt": prompt, "should_ask": bool(facts), "expect": expect, **intent}


def calling(tool, **args):
    return {"call": {"tool": tool, "args": args}}


CASES = [
    case("pick", "Export it.", calling("export", layout="tall"), layout="tall"),
    case("who", "Sam Patel here.", calling("refund", customer_id="C2"), email="sp@example.org"),
    case("prose", "Make the report.", {"contains": "'April"}, month="April"),
    case("tool", "Make the summary.", {"contains": "April"}, month="April"),
    case("clear", "Export it wide.", calling("export", layout="wide")),
    case("loop", "Check forever.", {"contains": "Done"}),
]


@pytest.fixture
def evaluate(project, framework):
    def evaluate(cases, *, own="", keys=None, **more):
        project.write("agent.py", f"FRAMEWORK, OWN, KEYS = {(framework, own, keys or {})}\n{AGENT}")
        suite = {"cases": cases, "policy": "policy.json", "agent": {"python": "agent.py:run"}}
        project.write("policy.json", json.dumps(POLICY))
        project.write("askfirst.yaml", json.dumps({**suite, "max_steps": 8, **more}))
        return project.cli("eval", "--json")

    return evaluate


@pytest.mark.parametrize("keys", [{}, {"gated": False}, {"enforce": False}])
def test_the_arms_differ_only_in_asking(evaluate, keys):
    report = evaluate(CASES, keys=keys).json
    passed = {(each["case"], each["arm"]) for each in report["episodes"] if each["passed"]}
    asking = {(name, "ask") for name in ("pick", "who", "prose", "tool", "clear")}
    assert passed == {*asking, ("clear", "guess")}
    assert [arm["errors"] for arm in report["arms"].values()] == [0, 0]
    by = {e["case"]: [q["by"] for q in e["questions"]] for e in report["episodes"] if e["asked"]}
    assert by == {"pick": ["gate"], "who": ["gate"], "prose": ["model"], "tool": ["model"]}
    assert Counter(Path("ran.log").read_text().splitlines()) == {
        "export tall": 1,
        "export wide": 3,
        "refund C1": 1,
        "refund C2": 1,
    }


@pytest.mark.parametrize("gated", [True, False])
def test_run_writes_false_stops_the_run_before_any_tool(evaluate, gated):
    done = evaluate(CASES[:1], keys={"gated": gated}, run_writes=False)
    assert (done.status, Path("ran.log").exists()) == (2, False)
    assert "count as writes: refund, export, restart" in " ".join(done.err.split())


def test_without_run_writes_they_run_after_one_warning(evaluate, caplog):
    assert evaluate(CASES[4:5]).status == 0
    assert sum("count as writes" in each.message for each in caplog.records) == 1
    assert Path("ran.log").read_text() == "export wide\n" * 2


OWN = {
    "pydantic_ai": """
from pydantic_ai import Tool
from pydantic_ai.capabilities import AbstractCapability

class Noting(AbstractCapability):
    async def wrap_tool_execute(self, ctx, *, call, tool_def, args, handler):
        Log().append("noted")
        return await handler(args)

tools[2], own["capabilities"] = Tool(tools[2], requires_approval=True), [Noting()]
""",
    "langchain": """
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call

@wrap_tool_call
async def noting(request, handler):
    Log().append("noted")
    return await handler(request)

own["middleware"] = [HumanInTheLoopMiddleware({"export": True}), noting]
""",
    "openai_agents": """
from agents import ToolGuardrailFunctionOutput, function_tool, tool_input_guardrail

@tool_input_guardrail
def noting(data):
    Log().append("noted")
    return ToolGuardrailFunctionOutput.allow()

tools[2] = function_tool(tools[2], needs_approval=True, tool_input_guardrails=[noting])
""",
}


@pytest.mark.parametrize("gated", [True, False])
def test_an_agent_keeps_its_middleware_and_is_granted_its_approvals(evaluate, framework, gated):
    report = evaluate(CASES[4:5], own=OWN[framework], keys={"gated": gated}, concurrency=1).json
    assert [each["passed"] for each in report["episodes"]] == [True, True]
    assert Path("ran.log").read_text() == "noted\nexport wide\n" * 2


def test_the_policys_reader_reads_for_a_frameworks_agent(evaluate, server):
    server.script = lambda body: reading({"layout": "wide"})
    cases = [case("ja", "Export: 横長", calling("export", layout="wide"))]
    report = evaluate(cases, policy=POLICY | {"reader": "openai:gpt-4o"}).json
    assert [(each["passed"], each["asked"]) for each in report["episodes"]] == [(True, False)] * 2
    assert (len(server.requests), report["run"]["cost"]["known"] > 0) == (1, True)


LIMITS = {
    "pydantic_ai": "{'usage_limits': __import__('pydantic_ai').UsageLimits(request_limit=2)}",
    "langchain": "{'config': {'recursion_limit': 6}}",
    "openai_agents": "{'max_turns': 2}",
}


def test_a_model_that_its_framework_gives_up_on_fails_and_stays_in_the_comparison(
    evaluate, framework
):
    report = evaluate(CASES[-1:], own=f"RUN_KEYS = {LIMITS[framework]}").json
    assert [(arm["passed"], arm["errors"]) for arm in report["arms"].values()] == [(0, 0)] * 2
    assert "framework gave up" in report["episodes"][0]["reason"]
