"""Serving the proxy until it is told to stop."""

import asyncio
import signal
import socket
from contextlib import nullcontext

import uvicorn
from starlette.types import ASGIApp

from askfirst._errors import InputError

_BACKLOG = 2048
# Longer than clients and load balancers keep theirs, or one would write to a closed connection.
_KEEP_ALIVE = 75


def listen(
    host: str, port: int, cure: str = "Give another --host or --port."
) -> tuple[socket.socket, str]:
    """A socket that takes connections from now on, and its URL."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. {cure}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = f"[{host}]" if ":" in host else host
    return listener, f"http://{shown}:{listener.getsockname()[1]}"


def configured(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE,
    )


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """On SIGTERM or Ctrl-C it takes no more requests, finishes those that it has, and returns."""
    server = uvicorn.Server(configured(app))
    for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn raises them again once it is done.
        signal.signal(number, server.handle_exit)
    await server.serve([listener])


async def serve_until(stop: asyncio.Event, app: ASGIApp, listener: socket.socket) -> None:
    """Inside another program, whose signals are its own. No request is waited for."""
    server = uvicorn.Server(configured(app))
    server.capture_signals = nullcontext  # type: ignore[assignment,method-assign]
    serving = asyncio.create_task(server.serve([listener]))
    await stop.wait()
    server.should_exit = server.force_exit = True
    await serving
