"""The reader as an application uses it, from any thread and any event loop."""

import asyncio
import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

from askfirst._files.documents import Document
from askfirst._gate import Brief, Gate, briefs_for
from askfirst._messages import Call, ToolSpec
from askfirst._policy import ReaderKeys
from askfirst._reader.model_reader import ModelReader, open_reader, stored
from askfirst._reader.use import ReaderCall

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_loops: dict[int, asyncio.AbstractEventLoop] = {}
_starting = threading.Lock()


class Reader:
    """A second model, which reads the conversation without seeing the agent's arguments.

    `model` is a name such as `anthropic:NAME`, or a pydantic-ai `Model`. One reader serves any
    number of conversations. A wrong name or a missing key raises `InputError` here.
    """

    def __init__(
        self,
        model: "str | Model",
        *,
        base_url: str | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        request_timeout: float | None = None,
    ) -> None:
        given = {
            "model": model,
            "base_url": base_url,
            "temperature": temperature,
            "max_tokens": max_tokens,
            "request_timeout": request_timeout,
        }
        self._inner = open_reader(Document(given, source="the reader").validate(ReaderKeys))

    def read(self, gate: Gate, calls: Iterable[Call]) -> None:
        """Store in `gate` the readings that it needs to review `calls`.

        A model's failure is stored too, and never raised. The gate then asks the user.
        """
        read_blocking(self._inner, gate, calls)

    async def aread(self, gate: Gate, calls: Iterable[Call]) -> None:
        """`read`, without blocking the event loop."""
        await read_elsewhere(self._inner, gate, calls)


def read_blocking(
    reader: ModelReader, gate: Gate, calls: Iterable[Call], tools: Sequence[ToolSpec] = ()
) -> list[ReaderCall]:
    briefs = briefs_for(gate, calls)
    return stored(gate, briefs, _start(reader, briefs, tools).result()) if briefs else []


async def read_elsewhere(
    reader: ModelReader, gate: Gate, calls: Iterable[Call], tools: Sequence[ToolSpec] = ()
) -> list[ReaderCall]:
    """The caller's loop may not outlive this call, while the reader's connections do."""
    if reader.is_users_own:  # The application may be using its client on this loop.
        return await reader.read(gate, calls, tools)
    if not (briefs := briefs_for(gate, calls)):
        return []
    return stored(gate, briefs, await asyncio.wrap_future(_start(reader, briefs, tools)))


def _start(
    reader: ModelReader, briefs: list[Brief], tools: Sequence[ToolSpec]
) -> Future[list[ReaderCall]]:
    return asyncio.run_coroutine_threadsafe(reader.take(briefs, tools), _own_loop())


def _own_loop() -> asyncio.AbstractEventLoop:
    """A client's connections belong to one loop. By process, since no thread survives a fork."""
    with _starting:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="askfirst-reader", daemon=True).start()
        return _loops[os.getpid()]
