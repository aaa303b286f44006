"""A model that runs in this process, with no key."""

import asyncio
import hashlib
import threading
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from askfirst._messages import Message, ToolSpec
from askfirst._models.model import Reply
from askfirst._models.retries import Retries
from askfirst._models.structured import Schema
from askfirst._models.weights import PINNED, Weights

if TYPE_CHECKING:
    from askfirst._models.chat import Chat

MAX_TOKENS = 200

# An agent, a user and a judge on the same file share one copy of it in memory.
_loaded: dict[Path, tuple["Chat", set["LocalModel"]]] = {}
_loading = threading.Lock()


class LocalModel:
    serial = True

    def __init__(
        self, weights: Weights, temperature: float | None, max_tokens: int | None, timeout: float
    ) -> None:
        self._weights = weights
        self._retries = Retries(weights.name, timeout)
        self._settings = {"temperature": temperature or 0.0, "max_tokens": max_tokens or MAX_TOKENS}
        self._template = files("askfirst._models").joinpath(weights.template).read_text("utf-8")
        self._chat: Chat | None = None
        digest = hashlib.sha256(self._template.encode()).hexdigest()[:12]
        self.name = weights.name
        self.identity = f"local:{weights.identity} template {digest} {self._settings}"

    def load(self) -> None:
        self._join()

    def _join(self) -> "Chat":
        with _loading:
            path = self._weights.path
            if path not in _loaded:
                _loaded[path] = self._start(), set()
            self._chat, users = _loaded[path]
            users.add(self)
            return self._chat

    def _start(self) -> "Chat":
        from askfirst._models.chat import Chat

        path, repo = self._weights.path, self._weights.repo
        if repo and not path.exists():
            from askfirst._models.download import download

            download(repo, path)
        return Chat(path, self._template, use_fallback=repo in PINNED)

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        chat = self._chat or await asyncio.to_thread(self._join)
        # A timed-out attempt leaves its part of the prompt in the cache, and the next goes on.
        attempt = partial(chat.reply, messages, tools, self._settings, schema)
        async with chat.turn():
            return await self._retries.call(attempt)

    async def close(self) -> None:
        if self._chat is None:
            return
        with _loading:
            chat, users = _loaded[self._weights.path]
            self._chat = None
            users.remove(self)
            if not users:
                del _loaded[self._weights.path]
                chat.stop()
