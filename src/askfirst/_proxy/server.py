"""Serving the proxy until it is told to stop."""

import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from askfirst._errors import InputError

_BACKLOG = 2048
# Longer than clients and load balancers keep theirs, or one would write to a closed connection.
_KEEP_ALIVE = 75


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A socket that takes connections from now on, and its URL."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --host or --port."
        ) from None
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
