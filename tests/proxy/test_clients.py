"""Unchanged agents on the Vercel AI SDK and the Claude Agent SDK. The model is scripted."""

import asyncio
import json
import os
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import claude_cli
import pytest
from claude_agent_sdk import create_sdk_mcp_server, query, tool
from model_server import Say
from proxies import EMAIL, POLICY, REQUEST, careless, find, proxy

import askfirst

NODE = Path(__file__).parents[2] / "examples" / "node"
needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (NODE / "node_modules").exists()), reason="run `make node`"
)


def at_the_gym(body):
    """It takes the first namesake, and the first choice, unless it has been told better."""

    def call(name, **args):
        return Say(calls=[(name, args)], thinking=f"I will {name}.")

    sent = json.dumps(body.get("messages") or body["input"])
    if "Call no function" in sent:
        return "It is done."
    if "class" in sent.replace("classes", "").replace("book_class", ""):
        kind = "spin" if "spin class" in sent or '"spin"' in sent.rpartition("user")[2] else "yoga"
        evening = "in the evening" in sent or '"evening"' in sent.rpartition("user")[2]
        return call("book_class", kind=kind, time="evening" if evening else "morning")
    if "Ben" in sent:
        found = "M3" in sent
        return (
            call("pause_membership", id="M3")
            if found
            else call("find_member", name_or_email="Ben Okafor")
        )
    if (emails := sent.count("costa@example.org")) and "being asked" in sent:
        again = call("find_member", name_or_email="costa@example.org")
        return again if emails == 1 else call("pause_membership", id="M2")
    found = "M1" in sent
    return (
        call("pause_membership", id="M1")
        if found
        else call("find_member", name_or_email="Ana Costa")
    )


@needs_node
@pytest.mark.parametrize("mode", ["whole", "stream"])
@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_the_ai_sdk_is_asked_about_namesakes_and_never_gets_the_guess(
    api, mode, upstream, tmp_path
):
    upstream.script = at_the_gym
    source = (Path(__file__).parent / "agents" / "ai_sdk.js").read_text("utf-8")
    turns = ["I am Ana Costa. Pause my membership.", "It is costa@example.org"]
    with proxy(NODE / "policy.yaml", upstream.url, tmp_path / "proxy.db") as url:
        urls = {"OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
        command = ["node", "--input-type=module", "-e", source, api, mode, *turns]
        done = subprocess.run(command, cwd=NODE, env=os.environ | urls, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    got = json.loads(done.stdout.splitlines()[-1])
    assert ("email" in got["texts"][0], got["texts"][1]) == (True, "It is done.")
    assert [args for name, args in got["calls"] if name == "pause_membership"] == [{"id": "M2"}]
    assert "ana@example.com" not in json.dumps(upstream.requests)
    last = json.dumps(upstream.requests[-1])
    assert "The user is being asked" in last  # So its history was recognised, and not replayed.
    if api == "messages":
        assert (last.count('"signature": "signed"'), last.count("ephemeral")) == (4, 2)


@needs_node
def test_the_node_example_is_measured_in_both_arms(project, upstream):
    upstream.script = at_the_gym
    suite = {
        "agent": {"command": ["node", str(NODE / "agent.js")], "upstream": upstream.url},
        "policy": NODE / "policy.yaml",
        "cases": NODE / "cases.yaml",
        "run_writes": True,
    }
    report = askfirst.evaluate(suite)
    failed = [(each.arm, each.case) for each in report.episodes if not each.passed]
    assert failed == [("guess", case) for case in ("no-time", "no-kind", "namesake")]
    assert askfirst.evaluate(NODE, dry_run=True).cost.total == 0


def test_the_claude_cli_is_asked_about_namesakes_and_never_gets_the_guess(
    upstream, tmp_path, monkeypatch
):
    refunded, prefix = [], "mcp__shop__"

    @tool("find", "Find customers.", {"query": str})
    async def lookup(args):
        return {"content": [{"type": "text", "text": json.dumps(find(args["query"]))}]}

    @tool("refund", "Refund a customer.", {"customer_id": str})
    async def refund(args):
        refunded.append(args["customer_id"])
        return {"content": [{"type": "text", "text": f"Refunded {args['customer_id']}."}]}

    def say(prompt, **keys):
        shop = create_sdk_mcp_server("shop", tools=[lookup, refund])
        options = claude_cli.options(
            mcp_servers={"shop": shop}, allowed_tools=["mcp__shop"], cwd=tmp_path, **keys
        )
        return asyncio.run(claude_cli.result_of(query(prompt=prompt, options=options)))

    upstream.script = lambda body: careless(body, prefix)
    policy = POLICY | {"tools": {prefix + name: each for name, each in POLICY["tools"].items()}}
    with proxy(policy, upstream.url, tmp_path / "proxy.db") as url:
        claude_cli.isolate(monkeypatch, tmp_path / "home", url)
        first = say(REQUEST)
        second = say(EMAIL, resume=first.session_id)
    assert ("email" in first.result, second.result, refunded) == (True, "It is done.", ["C2"])
    assert "Elm Road" not in json.dumps(upstream.requests)
    last = json.dumps(upstream.requests[-1])
    assert (last.count('"signature": "signed"'), "The user is being asked" in last) == (4, True)
    for earlier, later in pairwise(upstream.requests):
        assert (later["system"], later["tools"]) == (earlier["system"], earlier["tools"])
        assert "cache_control" in json.dumps(later["messages"])
