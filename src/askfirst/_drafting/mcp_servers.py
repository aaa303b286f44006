"""Asking an MCP server for its tools."""

import asyncio
import logging
import os
import shlex
import shutil
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from askfirst._drafting.definitions import specs_of
from askfirst._errors import InputError, describe
from askfirst._files.limits import MAX_TOOLS
from askfirst._install import install_command
from askfirst._messages import FullSpec

TOKEN = "ASKFIRST_MCP_TOKEN"
_SECONDS = 60
_FILES = (".json", ".jsonl", ".py")


def is_server(source: str) -> bool:
    """A URL, or a command line whose program exists."""
    if _is_url(source):
        return True
    with suppress(ValueError, IndexError):
        program, *rest = shlex.split(source)
        is_file = os.path.isfile(source) and Path(source).suffix.lower() in _FILES  # noqa: PTH113
        return bool(shutil.which(program)) and not (is_file or (rest and os.path.lexists(source)))
    return False


def read_server(source: str) -> list[FullSpec]:
    if not find_spec("mcp"):
        raise InputError(f"--tools: an MCP server needs its client: {install_command('mcp')}")
    # The rest of a command or of a URL may hold a key.
    name = shlex.split(source)[0] if not _is_url(source) else _host_of(source)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # It logs each failure with a traceback.
    try:
        specs = asyncio.run(asyncio.wait_for(_listed(source), _SECONDS))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, InputError):
            raise error from None
        cause = f"no answer in {_SECONDS} s" if isinstance(error, TimeoutError) else describe(error)
        cure = "Check that the command starts an MCP server on standard input and output."
        if _is_url(source):
            cure = f"Check the URL, which often ends in /mcp. If it needs a token, set {TOKEN}."
        cause = cause.replace(source, name).splitlines()[0].rstrip(".")
        raise InputError(f"--tools: {name} did not list its tools ({cause}). {cure}") from None
    if not specs:
        raise InputError(f"--tools: the MCP server {name} has no tools. Name another.")
    return specs


async def _listed(source: str) -> list[FullSpec]:
    import httpx2
    from mcp import StdioServerParameters
    from mcp.client.sse import sse_client
    from mcp.client.stdio import stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if not _is_url(source):
        program, *args = shlex.split(source)
        command = StdioServerParameters(command=program, args=args, env=dict(os.environ))
        return await tools_of_server(stdio_client(command, errlog=sys.__stderr__ or sys.stderr))
    headers = {"Authorization": f"Bearer {token}"} if (token := _token()) else {}
    if urlsplit(source).path.rstrip("/").endswith("/sse"):
        return await tools_of_server(sse_client(source, headers))
    async with httpx2.AsyncClient(headers=headers, timeout=_SECONDS) as http:
        return await tools_of_server(streamable_http_client(source, http_client=http))


async def tools_of_server(server: Any) -> list[FullSpec]:
    from mcp import Client

    entries: list[object] = []
    async with Client(server) as client:
        cursor = None
        while len(entries) <= MAX_TOOLS:
            page = await client.list_tools(cursor=cursor)
            entries += [tool.model_dump(by_alias=True) for tool in page.tools]
            if not (cursor := page.next_cursor):
                break
    return specs_of(entries, "The MCP server")


def _token() -> str:
    token = os.environ.get(TOKEN, "").strip()
    if not (token.isascii() and token.isprintable()):  # The client's own error would show it.
        raise InputError(f"{TOKEN} holds a character that no token has. Set it again.")
    return token


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _host_of(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].partition("?")[0].rpartition("@")[2]
