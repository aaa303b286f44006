"""The same two tools give the same policy, whichever framework or server holds them."""

import shlex
import socket
import sys
import threading
from pathlib import Path

import pytest

from askfirst import Policy

TYPES = """
from dataclasses import dataclass
from typing import Annotated, Literal

@dataclass
class Borrower:
    borrower_id: str
    name: str
    email: str
"""
TOOLS = '''
{decorator}
def search_register({injected}name: str, email: str | None = None) -> list[Borrower]:
    """Search for people."""
    raise AssertionError
{decorator}
def lend({injected}borrower_id: str, period: Literal["week", "month"], copies: int = 1) -> str:
    """Lend."""
    raise AssertionError
'''
BOTH = "[search_register, lend]"
PYDANTIC = "from pydantic_ai import Agent, FunctionToolset, RunContext, Tool\n"
LANGCHAIN = "from langchain.tools import InjectedToolArg, ToolRuntime, tool\n"
OPENAI = "from agents import Agent, RunContextWrapper, WebSearchTool, function_tool, handoff\n"
FASTMCP = "from fastmcp import Context, FastMCP\nit = FastMCP()"
MCP = "from mcp.server.mcpserver import Context, MCPServer\nit = MCPServer()"
SOURCES = {
    "pydantic-ai agent": (PYDANTIC + "it = Agent()", "@it.tool", "ctx: RunContext[int], ", ""),
    "a tool that is hidden by its dependencies": (
        PYDANTIC + "it = FunctionToolset()",
        "@it.tool(prepare=lambda ctx, tool: tool if ctx.deps.admin else None)",
        "ctx: RunContext, ",
        "",
    ),
    "a wrapped toolset": (
        PYDANTIC,
        "",
        "",
        f"it = Agent(toolsets=[FunctionToolset({BOTH}).approval_required()])",
    ),
    "a toolset that is filtered by its dependencies": (
        PYDANTIC + "async def allowed(ctx, tool): return ctx.deps.admin",
        "",
        "",
        f"it = Agent(toolsets=[FunctionToolset({BOTH}).filtered(allowed).approval_required()])",
    ),
    "a toolset that is prepared by its dependencies": (
        PYDANTIC,
        "",
        "",
        f"it = FunctionToolset({BOTH}).prepared(lambda ctx, tools: tools if ctx.deps else [])",
    ),
    "a hidden tool in a wrapped toolset": (
        PYDANTIC + "inner = FunctionToolset()",
        "@inner.tool_plain(prepare=lambda ctx, tool: tool if ctx.deps else None)",
        "",
        "it = inner.approval_required()",
    ),
    "a guarded agent": (
        PYDANTIC
        + "from askfirst import Policy\nfrom askfirst.adapters.pydantic_ai import AskFirst",
        "",
        "",
        f"it = Agent(tools={BOTH}, capabilities=[AskFirst(Policy())])",
    ),
    "functions with a context": (PYDANTIC, "", "ctx: RunContext[int], ", f"it = {BOTH}"),
    "a context for the type checker": ("", "", "ctx: 'RunContext[Deps]', ", f"it = {BOTH}"),
    "langchain tools": (LANGCHAIN, "@tool", "runtime: ToolRuntime, ", f"it = {BOTH}"),
    "langchain functions": (LANGCHAIN, "", "db: Annotated[str, InjectedToolArg], ", f"it = {BOTH}"),
    "langchain agent": (
        LANGCHAIN + "from langchain.agents import create_agent\n"
        "from langchain_core.language_models import FakeListChatModel",
        "@tool",
        "db: Annotated[str, InjectedToolArg], ",
        f"it = create_agent(FakeListChatModel(responses=[]), {BOTH})",
    ),
    "function tools": (OPENAI, "@function_tool", "ctx: RunContextWrapper[int], ", f"it = {BOTH}"),
    "openai agents": (
        OPENAI,
        "@function_tool",
        "",
        "desk = Agent('desk', tools=[lend])\n"
        "it = Agent('door', tools=[search_register, WebSearchTool()], handoffs=[handoff(desk)])\n"
        "desk.handoffs = [it]",
    ),
    "fastmcp": (FASTMCP, "@it.tool", "ctx: Context, ", ""),
    "the mcp package's server": (MCP, "@it.tool()", "ctx: Context, ", ""),
    "an agent with a server": (
        PYDANTIC + "from pydantic_ai.mcp import MCPToolset\n" + FASTMCP,
        "@it.tool",
        "",
        "it = Agent(toolsets=[MCPToolset(it)])",
    ),
}


def source(before, decorator, injected, after):
    return "\n".join([TYPES, before, TOOLS.format(decorator=decorator, injected=injected), after])


def check_draft(done):
    assert done.status == 0, done.err
    assert "Warning" not in done.err
    tools = Policy.load("policy.yaml").tools
    assert (tools["search_register"].effect, tools["lend"].effect) == ("read", "write")
    assert [(each.entity, each.id) for each in tools["search_register"].finds] == [
        ("borrower", "borrower_id")
    ]
    assert list(tools["lend"].args) == ["borrower_id", "period"]
    assert list(tools["lend"].args["period"].choices) == ["week", "month"]
    assert not Path("askfirst.yaml").exists()  # The built-in agent could not run these tools.


@pytest.mark.parametrize("parts", SOURCES.values(), ids=SOURCES)
def test_a_frameworks_tools_are_drafted_without_injected_arguments(project, parts):
    project.write("library.py", source(*parts))
    check_draft(project.cli("init", "--tools", "library.py:it"))


def test_a_filter_that_needs_no_run_is_kept(project):
    after = f"it = FunctionToolset({BOTH}).filtered(lambda _, tool: tool.name == 'lend')"
    project.write("library.py", source(PYDANTIC, "", "", after))
    assert project.cli("init", "--tools", "library.py:it").status == 0
    assert list(Policy.load("policy.yaml").tools) == ["lend"]


def test_a_toolset_that_only_a_run_builds_is_not_left_out_in_silence(project):
    after = "it = Agent(tools=[lend], toolsets=[lambda ctx: ctx.deps and FunctionToolset()])"
    project.write("library.py", source(PYDANTIC, "", "", after))
    done = project.cli("init", "--tools", "library.py:it")
    assert (done.status, "outside a run" in done.err) == (2, True)


def test_a_rule_for_an_injected_argument_fails_the_check(project):
    project.write("library.py", source(*SOURCES["functions with a context"]))
    project.write("old.yaml", "tools: {lend: {args: {ctx: {stated: true}}}}")
    done = project.cli("init", "--tools", "library.py:it", "--check", "old.yaml")
    assert (done.status, "lend has no argument ctx" in done.err) == (2, True)


@pytest.mark.parametrize(
    "holder",
    [
        "it",
        "Agent(toolsets=[MCPToolset(it)])",
        "[sdk_tool('frob', '', {}, annotations=A(read_only_hint=True))(frob), "
        "sdk_tool('get_token', '', {}, annotations=A(destructive_hint=True))(frob)]",
    ],
)
def test_annotations_reach_the_draft(project, holder):
    project.write(
        "tools.py",
        f"""{PYDANTIC}{FASTMCP}
from claude_agent_sdk import tool as sdk_tool
from mcp.types import ToolAnnotations as A
from pydantic_ai.mcp import MCPToolset
@it.tool(annotations=A(read_only_hint=True))
def frob(): ...
@it.tool(annotations=A(destructive_hint=True))
def get_token(): ...
held = {holder}""",
    )
    assert project.cli("init", "--tools", "tools.py:held").status == 0
    assert [each.effect for each in Policy.load("policy.yaml").tools.values()] == ["read", "write"]


def test_a_server_is_started_by_its_command(project, monkeypatch):
    monkeypatch.setenv("LIBRARY_KEY", "k")
    starts = "import os\nos.environ['LIBRARY_KEY']\nit.run()"
    project.write("library.py", source(MCP, "@it.tool()", "", starts))
    done = project.cli(
        "init", "--tools", shlex.join([sys.executable, "library.py", "--key=s3cret"])
    )
    check_draft(done)
    assert "s3cret" not in done.out + done.err


@pytest.fixture(params=["mcp", "sse"])
def url(request):
    """A server on loopback that wants the token `s3cret`."""
    import uvicorn
    from starlette.responses import Response

    names = {"__name__": __name__}
    exec(source(MCP, "@it.tool()", "", ""), names)
    app = names["it"].sse_app() if request.param == "sse" else names["it"].streamable_http_app()

    async def guarded(scope, *streams):
        known = (b"authorization", b"Bearer s3cret") in scope.get("headers", ())
        await (app if known or scope["type"] != "http" else Response(b"", 401))(scope, *streams)

    server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/{request.param}"
        server.should_exit = True
        thread.join()


def test_a_server_is_reached_by_its_url_with_a_token(project, monkeypatch, url):
    refused = project.cli("init", "--tools", f"{url}?key=hidden")
    assert (refused.status, "set ASKFIRST_MCP_TOKEN" in refused.err) == (2, True)
    assert "hidden" not in refused.err
    monkeypatch.setenv("ASKFIRST_MCP_TOKEN", "s3cret")
    check_draft(project.cli("init", "--tools", url))


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ("tools.py:number", "7, in tools.py:number, is not a tool"),
        ("tools.py:twice", "two tools in tools.py:twice are named lend"),
        ("tools.py", "as in tools.py:TOOLS"),
        ("no-such-program serve.py", "no program named no-such-program"),
        (shlex.join([sys.executable, "-c", "print('Hello')"]), "did not list its tools"),
    ],
)
def test_what_holds_no_tools_is_refused_with_the_cause(project, tools, message):
    after = "number, twice = [lend, 7], [Tool(lend), lend]"
    project.write("tools.py", source(PYDANTIC, "", "", after))
    done = project.cli("init", "--tools", tools)
    assert (done.status, Path("policy.yaml").exists()) == (2, False)
    assert message in " ".join(done.err.split())
