"""Tools on a real MCP server, over stdio, through each framework's own client."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from frameworks import QUIET, Script, app_on, shop
from frameworks.shop import FIND, POLICY, RIGHT_SAM, SAM, WIDE, call

SERVER = str(Path(shop.__file__).with_name("mcp_shop.py"))


@asynccontextmanager
async def served(framework, log):
    """The agent's tools, and its other keyword arguments."""
    env = {"PYTHONPATH": str(Path(SERVER).parents[1]), **QUIET}
    start = {"command": sys.executable, "args": [SERVER, str(log)], "env": env}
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


@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
def test_an_mcp_servers_results_are_redacted_and_its_writes_wait(framework, tmp_path):
    script = Script(FIND, call("refund", customer_id="C1"), *RIGHT_SAM, WIDE, "Done.")
    log = tmp_path / "ran.log"

    async def converse():
        async with served(framework, log) as (tools, own):
            app = app_on(framework)(script, tools, POLICY, own=own)
            chat = await app.run(SAM)
            assert (chat.outcome.state, log.exists()) == ("paused", False)
            return await app.answer(chat, "sp@example.org")

    [question] = asyncio.run(converse()).outcome.questions
    assert (question.fact, log.read_text()) == ("layout", "refund C2\n")
    assert "9 Mill Lane" in script.seen
    assert "4 Elm Road" not in script.seen
