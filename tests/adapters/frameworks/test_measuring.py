"""`askfirst eval` on an agent of each framework, as it ships."""

import json

import pytest
from frameworks.shop import POLICY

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

app = app_on(FRAMEWORK)(Script(careless), shop.tools([]), POLICY, gated=GATED)

async def run(task):
    return await app.measure(task, app.agent)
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
    def evaluate(cases, *, gated=True):
        project.write("agent.py", f"FRAMEWORK, GATED = {framework!r}, {gated}\n{AGENT}")
        suite = {"cases": cases, "policy": "policy.json", "agent": {"python": "agent.py:run"}}
        project.write("policy.json", json.dumps(POLICY))
        project.write("askfirst.yaml", json.dumps({**suite, "max_steps": 8}))
        return project.cli("eval", "--json")

    return evaluate


@pytest.mark.parametrize("gated", [True, False])
def test_the_arms_differ_only_in_asking(evaluate, gated):
    report = evaluate(CASES, gated=gated).json
    passed = {(each["case"], each["arm"]) for each in report["episodes"] if each["passed"]}
    asking = {(name, "ask") for name in ("pick", "who", "prose", "tool", "clear")}
    assert passed == {*asking, ("clear", "guess")}
    assert [arm["errors"] for arm in report["arms"].values()] == [0, 0]
    by = {e["case"]: [q["by"] for q in e["questions"]] for e in report["episodes"] if e["asked"]}
    assert by == {"pick": ["gate"], "who": ["gate"], "prose": ["model"], "tool": ["model"]}
