"""One real MCP server and one policy, over stdio, through each stack's own client."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from claude_agent_sdk import query
from claude_cli import StreamingServer, isolate, options, result_of
from frameworks import NAMES, QUIET, Script, app_on, shop
from frameworks.shop import SAM, call, replying
from loops import AnthropicLoop, OpenAILoop
from mcp import Client, StdioServerParameters
from model_server import ModelServer, Say

from askfirst.adapters.claude_sdk import guard

SERVER = Path(shop.__file__).with_name("mcp_shop.py")
FORMS = ["find_dict", "find_list", "find_prose", "find_resource", "find_link"]
POLICY = {
    "entities": shop.POLICY["entities"],
    "tools": {
        **dict.fromkeys(FORMS, shop.POLICY["tools"]["find"]),
        "find_list": {"effect": "read", "finds": {"entity": "customer", "id": "id"}},
        **{name: shop.POLICY["tools"][name] for name in ("refund", "check", "restart")},
    },
}
STEPS = [
    *(call(name, query="Sam Patel") for name in FORMS),
    call("refund", customer_id="C1"),
    call("find_list", query="sp@example.org"),
    call("refund", customer_id="C2"),
    call("check"),
    call("restart"),
    "That is all.",
]


@asynccontextmanager
async def served(framework, start):
    """The agent's tools, and its other keyword arguments."""
    if framework == "openai_agents":
        from agents.mcp import MCPServerStdio

        async with MCPServerStdio(start, client_session_timeout_seconds=120) as server:
            yield [], {"mcp_servers": [server]}
        return
    from fastmcp.client.transports import StdioTransport

    transport = StdioTransport(**start, keep_alive=False)
    if framework == "langchain":
        from langchain.mcp import MCPAdapter

        async with MCPAdapter(transport) as adapter:
            yield await adapter.list_tools(), {}
    else:
        from pydantic_ai.mcp import MCPToolset

        async with MCPToolset(transport, init_timeout=120) as toolset:
            yield [], {"toolsets": [toolset]}


async def on_framework(name, start, user, _):
    async with served(name, start) as (tools, own):
        script = Script(*STEPS)
        await app_on(name)(script, tools, POLICY, own=own, ask=user).run(SAM)
    return script.requests[-1]


def scripted(prefix=""):
    def script(body):
        step = STEPS[sum(message["role"] == "assistant" for message in body["messages"])]
        return step if isinstance(step, str) else Say("", [(prefix + n, a) for n, a in step.calls])

    return script


async def on_loop(name, start, user, _):
    """The one gives `tool_result` the client's object, and the other its `model_dump()`."""
    with ModelServer(scripted(), strict=True) as server:
        loop = {"anthropic": AnthropicLoop, "openai": OpenAILoop}[name](server.url, [])
        chat = loop.start(SAM, POLICY, ask=user)
        loop.tools = dict.fromkeys(POLICY["tools"], lambda query, customer_id: None)
        async with Client(StdioServerParameters(**start)) as client:
            while chat.state == "working":
                for each in chat.tool_use(loop.create(chat)):
                    result = await client.call_tool(each.name, each.args)
                    chat.tool_result(each, result if name == "openai" else result.model_dump())
        loop.client.close()
    return server.requests[-1]


async def on_claude(_, start, user, folder):
    with StreamingServer() as server, pytest.MonkeyPatch.context() as monkeypatch:
        server.script = scripted("mcp__shop__")
        isolate(monkeypatch, folder / "home", server.url)
        own = options(cwd=folder, mcp_servers={"shop": start}, allowed_tools=["mcp__shop__*"])
        await result_of(query(prompt=SAM, options=guard(own, POLICY, ask=user)))
    return server.requests[-1]


STACKS = {"anthropic": on_loop, "openai": on_loop, "claude_sdk": on_claude}
STACKS |= dict.fromkeys(NAMES, on_framework)


@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
@pytest.mark.parametrize("stack", STACKS)
def test_each_form_of_result_is_read_and_a_failed_check_meets_no_precondition(stack, tmp_path):
    log, user = tmp_path / "ran.log", replying("sp@example.org")
    env = {"PYTHONPATH": str(SERVER.parents[1]), **QUIET}
    start = {"command": sys.executable, "args": [str(SERVER), str(log)], "env": env}
    seen = json.dumps(asyncio.run(STACKS[stack](stack, start, user, tmp_path))["messages"])
    assert log.read_text() == "refund C2\n"
    assert [each.fact for each in user.asked] == ["email"]
    assert "withheld" not in seen
    assert "9 Mill Lane" in seen
    assert "4 Elm Road" not in seen
