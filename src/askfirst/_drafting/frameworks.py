"""Reading the tools of a framework's agent, toolset or server. No tool is called."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, suppress
from copy import copy
from dataclasses import asdict, replace
from functools import partial, wraps
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from askfirst._drafting.definitions import read_only_in, spec_of
from askfirst._drafting.mcp_servers import tools_of_server
from askfirst._drafting.returns import result_schema
from askfirst._messages import FullSpec

Function = Callable[..., Any]
Specs = AsyncIterator[FullSpec | Function]
"""A function stands for itself, since `eval` has its own way to describe one."""

_PACKAGES = {"pydantic_ai", "agents", "mcp", "fastmcp", "langchain", "langchain_core", "langgraph"}
_INJECTED = {"RunContext", "RunContextWrapper", "Context", "ToolRuntime", "RunnableConfig"}
_INJECTED |= {"InjectedToolArg", "BaseRunManager"}


class NotATool(TypeError):
    """Holds the object."""


def is_plain(source: object) -> bool:
    """Whether `eval` can run these tools by itself: plain functions, or what yields them."""
    if isinstance(source, list | tuple):
        return all(is_plain(each) and without_injected(each) is each for each in source)
    return callable(source) and _reader_of(source) is None


async def tools_in(source: Any) -> Specs:
    if isinstance(source, Mapping) and source.get("type") == "sdk":  # The Claude Agent SDK's.
        source = source["instance"]
    if reader := _reader_of(source):
        async for each in reader(source):
            yield each
    elif isinstance(source, Mapping) and ("name" in source or "type" in source):
        if spec := spec_of(dict(source), "--tools"):
            yield spec
    elif isinstance(source, list | tuple | Mapping):
        for member in source.values() if isinstance(source, Mapping) else source:
            async for each in tools_in(member):
                yield each
    elif callable(source):
        yield without_injected(source)
    else:
        raise NotATool(source)


def without_injected(function: Function) -> Function:
    """`function` as a model sees it, without the arguments that a framework fills in."""
    try:
        signature, hints = inspect.signature(function), _hints(function)
    except (ValueError, TypeError):
        return function
    every = signature.parameters.values()
    kept = [each for each in every if not _is_injected(hints.get(each.name), each.default)]
    if len(kept) == len(every):
        return function

    @wraps(function)
    def seen() -> None: ...

    names = {"return", *(each.name for each in kept)}
    seen.__annotations__ = {name: hint for name, hint in hints.items() if name in names}
    seen.__signature__ = signature.replace(parameters=kept)  # type: ignore[attr-defined]
    return seen


def _hints(function: Function) -> dict[str, Any]:
    with suppress(NameError):  # A name that is imported only for the type checker.
        return get_type_hints(function, include_extras=True)
    return dict(function.__annotations__)


def _is_injected(hint: object, default: object) -> bool:
    if isinstance(hint, str):
        return hint.partition("[")[0].split(" |")[0].rpartition(".")[2] in _INJECTED
    if hasattr(default, "__aenter__"):  # FastMCP's Depends(...) and CurrentContext().
        return True
    marks = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    kinds = [get_origin(each) or each for each in (hint, *marks, *get_args(hint)[:1])]
    return any(
        package in _PACKAGES and name in _INJECTED
        for kind in kinds
        for package, name in _ancestry(kind if isinstance(kind, type) else type(kind))
    )


def _ancestry(kind: type) -> Iterator[tuple[str, str]]:
    """By name, so that no framework is imported which the user's own file does not import."""
    return ((each.__module__.partition(".")[0], each.__name__) for each in kind.__mro__)


def _reader_of(source: object) -> Callable[[Any], Specs] | None:
    return next(filter(None, map(_READERS.get, _ancestry(type(source)))), None)


def _holding(members: Callable[[Any], object]) -> Callable[[Any], Specs]:
    return lambda source: tools_in(members(source))


def _result_of(function: Function | None) -> dict[str, Any] | None:
    return result_schema(function) if function else None


def _pydantic_spec(definition: Any, function: Function | None = None) -> FullSpec:
    return FullSpec(
        definition.name,
        definition.description or "",
        definition.parameters_json_schema,
        _result_of(function) or definition.return_schema,
        read_only_in(definition.annotations and asdict(definition.annotations)),
    )


async def _pydantic_tool(tool: Any) -> Specs:
    """Without its `prepare`, which needs a run's dependencies and may hide the tool."""
    yield _pydantic_spec(tool.tool_def, tool.function)


async def _pydantic_toolset(toolset: Any) -> Specs:
    from pydantic_ai import RunContext, RunUsage
    from pydantic_ai.models.test import TestModel

    context = RunContext(deps=None, model=TestModel(), usage=RunUsage())
    toolset = await _unhidden(toolset).for_run(context)
    async with toolset:
        offered = await (await toolset.for_run_step(context)).get_tools(context)
    for tool in offered.values():
        yield _pydantic_spec(tool.tool_def)


def _unhidden(toolset: Any) -> Any:
    """With every tool that some run may be offered."""
    from pydantic_ai import toolsets

    if isinstance(toolset, toolsets.FunctionToolset):
        return toolsets.ExternalToolset([each.tool_def for each in toolset.tools.values()])
    if isinstance(toolset, toolsets.CombinedToolset):
        return toolsets.CombinedToolset([*map(_unhidden, toolset.toolsets)])
    if isinstance(toolset, toolsets.DynamicToolset):
        return toolsets.DynamicToolset(partial(_built, toolset.toolset_func))
    if isinstance(toolset, toolsets.FilteredToolset):
        toolset = replace(toolset, filter_func=partial(_without_a_run, toolset.filter_func))
    elif isinstance(toolset, toolsets.PreparedToolset):
        toolset = replace(toolset, prepare_func=partial(_without_a_run, toolset.prepare_func))
    if isinstance(toolset, toolsets.WrapperToolset):
        toolset = copy(toolset)
        toolset.wrapped = _unhidden(toolset.wrapped)
    return toolset


async def _without_a_run(choose: Function, _: object, offered: object) -> Any:
    """A choice of tools that reads the run's context keeps them all."""
    try:
        return await _awaited(choose(None, offered))
    except AttributeError:
        return offered


async def _built(build: Function, context: object) -> Any:
    if (toolset := await _awaited(build(context))) is None:
        raise LookupError(f"{getattr(build, '__name__', build)} gives no toolset")
    return _unhidden(toolset)


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


async def _langchain_tool(tool: Any) -> Specs:
    schema = tool.tool_call_schema  # It leaves out what LangChain injects.
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool._run
    metadata = tool.metadata or {}
    yield FullSpec(
        tool.name,
        tool.description,
        schema if isinstance(schema, dict) else schema.model_json_schema(),
        _result_of(function) if tool.response_format == "content" else None,
        read_only_in(metadata.get("mcp", {}).get("tool", {}).get("annotations") or metadata),
    )


def _tool_nodes(graph: Any) -> list[object]:
    nodes = (getattr(node, "bound", None) for node in graph.nodes.values())
    return [node for node in nodes if _reader_of(node)]


async def _openai_tool(tool: Any) -> Specs:
    yield FullSpec(
        tool.name,
        tool.description,
        tool.params_json_schema,
        tool.output_json_schema or _result_of(getattr(tool, "__wrapped__", None)),
        read_only_in(tool.mcp_annotations and tool.mcp_annotations.model_dump()),
    )


async def _openai_agent(agent: Any) -> Specs:
    """With the agents that it hands over to, since one policy guards them all."""
    from agents import AgentBase, FunctionTool, RunContextWrapper

    agents, tools = [agent], dict[str, object]()
    for each in agents:
        targets = (getattr(h, "_agent_ref", None) or (lambda h=h: h) for h in each.handoffs)
        reached = (target() for target in targets)
        agents += [a for a in reached if isinstance(a, AgentBase) and id(a) not in map(id, agents)]
        async with AsyncExitStack() as connections:
            for server in each.mcp_servers:
                await server.connect()
                connections.push_async_callback(server.cleanup)
            served = await each.get_mcp_tools(RunContextWrapper(None))
        # The provider runs any other kind, which never meets the gate.
        tools |= {t.name: t for t in (*each.tools, *served) if isinstance(t, FunctionTool)}
    async for spec in tools_in(list(tools.values())):
        yield spec


async def _mcp_tool(tool: Any) -> Specs:
    listed: BaseModel = tool.to_mcp_tool() if hasattr(tool, "to_mcp_tool") else tool
    async for spec in tools_in(listed.model_dump(by_alias=True)):
        yield spec


async def _fast_mcp(server: Any) -> Specs:
    """Without a session, which would run the server's start-up code."""
    async for spec in tools_in(list(await server.list_tools())):
        yield spec


async def _mcp_server(server: Any) -> Specs:
    for spec in await tools_of_server(server):
        yield spec


async def _claude_tool(tool: Any) -> Specs:
    from claude_agent_sdk import create_sdk_mcp_server

    async for spec in tools_in(create_sdk_mcp_server("tools", tools=[tool])):
        yield spec


_READERS: dict[tuple[str, str], Callable[[Any], Specs]] = {
    ("pydantic_ai", "AbstractAgent"): _holding(lambda agent: list(agent.toolsets)),
    ("pydantic_ai", "CombinedToolset"): _holding(lambda toolset: list(toolset.toolsets)),
    ("pydantic_ai", "FunctionToolset"): _holding(lambda toolset: list(toolset.tools.values())),
    ("pydantic_ai", "AbstractToolset"): _pydantic_toolset,
    ("pydantic_ai", "Tool"): _pydantic_tool,
    ("langchain_core", "BaseTool"): _langchain_tool,
    ("langchain_core", "BaseToolkit"): _holding(lambda toolkit: toolkit.get_tools()),
    ("langgraph", "ToolNode"): _holding(lambda node: list(node.tools_by_name.values())),
    ("langgraph", "Pregel"): _holding(_tool_nodes),
    ("agents", "Agent"): _openai_agent,
    ("agents", "FunctionTool"): _openai_tool,
    ("fastmcp", "FastMCP"): _fast_mcp,
    ("fastmcp", "Tool"): _mcp_tool,
    ("mcp", "MCPServer"): _fast_mcp,
    ("mcp", "FastMCP"): _fast_mcp,
    ("mcp", "Server"): _mcp_server,
    ("mcp_types", "Tool"): _mcp_tool,
    ("mcp", "Tool"): _mcp_tool,
    ("claude_agent_sdk", "SdkMcpTool"): _claude_tool,
}
