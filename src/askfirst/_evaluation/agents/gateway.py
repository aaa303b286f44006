"""A run's one proxy server, on which each episode has an address of its own."""

import asyncio
import os
import secrets
import socket
import threading
from collections.abc import Collection
from contextvars import Context
from functools import cached_property
from typing import TYPE_CHECKING

from askfirst._models import Model
from askfirst._models.endpoint import PROVIDERS, VARIABLES

if TYPE_CHECKING:  # Most runs never start it, and its libraries take a while to load.
    from starlette.types import ASGIApp, Receive, Scope, Send

    from askfirst._proxy import Upstream

OVER = "This episode of `askfirst eval` is over."


class Gateway:
    """With no `upstream`, requests go where the providers' own clients would send them."""

    def __init__(self, upstream: str | Model | None, allowed: Collection[str], host: str) -> None:
        self.allowed, self._host = allowed, host
        self.local = None if isinstance(upstream, str) else upstream
        self._given = upstream if isinstance(upstream, str) else None
        self._episodes: dict[str, ASGIApp] = {}
        self._starting, self._url = threading.Lock(), ""
        self._stop, self._serving = asyncio.Event(), list[asyncio.Task[None]]()

    @cached_property
    def upstream(self) -> "Upstream":
        from askfirst._proxy import Upstream

        return Upstream(self._given or _usual("openai"), self._given or _usual("anthropic"))

    def add(self, app: "ASGIApp", loop: asyncio.AbstractEventLoop) -> str:
        """Serve `app` on the run's `loop`, from any thread. Returns its URL, which is a secret."""
        from askfirst._proxy import listen

        with self._starting:
            if not self._url:
                listener, self._url = listen(self._host, 0, "Give another `proxy_host`.")
                loop.call_soon_threadsafe(self._start, listener, context=Context())
        self._episodes[token := secrets.token_hex(16)] = app
        return f"{self._url}/{token}"

    def remove(self, url: str) -> None:
        del self._episodes[url.rpartition("/")[2]]

    async def close(self) -> None:
        self._stop.set()
        await asyncio.gather(*self._serving)
        if "upstream" in vars(self):
            await self.upstream.close()

    def _start(self, listener: socket.socket) -> None:
        from askfirst._proxy import serve_until

        self._serving.append(asyncio.create_task(serve_until(self._stop, self._route, listener)))

    async def _route(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        from askfirst._proxy import Refused, refusal

        token = scope["path"].removeprefix("/").partition("/")[0]
        app = self._episodes.get(token) or refusal(Refused(400, OVER))
        await app({**scope, "root_path": f"/{token}"}, receive, send)


def _usual(provider: str) -> str:
    return os.environ.get(VARIABLES[provider][0]) or PROVIDERS[provider]
