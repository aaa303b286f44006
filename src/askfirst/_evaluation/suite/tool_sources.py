"""The tools that `--tools` names: in Python, in a JSON file or on an MCP server."""

import asyncio
import os
from collections import Counter
from pathlib import Path

from askfirst._drafting.definitions import read_definitions
from askfirst._drafting.frameworks import NotATool, is_plain, tools_in
from askfirst._drafting.mcp_servers import is_server, read_server
from askfirst._errors import InputError, describe
from askfirst._evaluation.agents.tools import Tool, Toolbox
from askfirst._evaluation.suite.imports import UserCode, located, open_tools
from askfirst._messages import FullSpec

_SECONDS = 60
_SOURCES = "Name an agent, a toolset, an MCP server, or a list of tools or functions."


def read_tools(tools: str) -> tuple[list[FullSpec], bool]:
    """With whether a suite can run them by itself. No tool is called."""
    file = tools.rpartition(":")[0].strip()
    is_python = file.endswith(".py")
    if is_server(tools) and not (is_python and os.path.lexists(file)):
        return read_server(tools), False
    if is_python:
        return _python_tools(tools)
    if " " in tools and not (os.path.lexists(tools) or tools.endswith((".json", ".jsonl"))):
        raise InputError(
            f"--tools: there is no such file, and no program named {tools.split(' ')[0]}. "
            "Check the name and the folder."
        )
    if tools.endswith(".py"):
        raise InputError(
            f"--tools: name the agent, the server or the list of tools too, as in {tools}:TOOLS."
        )
    return read_definitions(Path(tools)), False


def _python_tools(reference: str) -> tuple[list[FullSpec], bool]:
    file = Path(reference.rpartition(":")[0])
    if not file.is_file():
        raise InputError(f"--tools: there is no file {file}. Check the name and the folder.")
    with UserCode(Path()) as code:
        plain = is_plain(source := code.load(reference, "--tools"))
        specs = asyncio.run((_plain_tools if plain else _framework_tools)(source, reference))
    if not specs:
        raise InputError(f"--tools: {reference} holds no tools. {_SOURCES}")
    for name, count in Counter(spec.name for spec in specs).most_common(1):
        if count > 1:
            raise InputError(f"--tools: two tools in {reference} are named {name}. Rename one.")
    return specs, plain


async def _plain_tools(source: object, reference: str) -> list[FullSpec]:
    toolbox = Toolbox(source, {})
    try:
        await open_tools(toolbox, reference, "--tools, with an empty context", _SECONDS)
        return toolbox.full_specs()
    finally:
        try:
            await toolbox.close(hung=True)
        except Exception as error:
            raise InputError(
                f"--tools: {reference} fails to close: {describe(error)}. Mend its clean-up."
            ) from None


async def _framework_tools(source: object, reference: str) -> list[FullSpec]:
    try:
        async with asyncio.timeout(_SECONDS):
            found = [each async for each in tools_in(source)]
    except NotATool as error:
        raise InputError(
            f"--tools: {error.args[0]!r:.80}, in {reference}, is not a tool. {_SOURCES}"
        ) from None
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"--tools: {reference} fails to list its tools outside a run: {located(error)}. "
            "Name a list of its tools or toolsets instead."
        ) from None
    return [each if isinstance(each, FullSpec) else Tool(each).full_spec for each in found]
