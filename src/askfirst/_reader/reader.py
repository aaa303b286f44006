"""The reader as an application uses it, from any thread and any event loop."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from askfirst._files.documents import Document
from askfirst._gate import Brief, Gate, briefs_for, store_reading
from askfirst._messages import Call, ToolSpec
from askfirst._policy import ReaderKeys
from askfirst._reader.model_reader import open_reader
from askfirst._reader.use import ReaderCall

if TYPE_CHECKING:
    from pydantic_ai.models import Model

Take = Callable[[Sequence[Brief], Sequence[ToolSpec]], Coroutine[Any, Any, list[ReaderCall]]]
"""It gets a reading for each brief."""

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
        self._take = live(Document(given, source="the reader").validate(ReaderKeys))

    def read(self, gate: Gate, calls: Iterable[Call]) -> None:
        """Store in `gate` the readings that it needs to review `calls`.

        A model's failure is stored too, and never raised. The gate then asks the user.
        """
        read_blocking(self._take, gate, calls)

    async def aread(self, gate: Gate, calls: Iterable[Call]) -> None:
        """`read`, without blocking the event loop."""
        await read(self._take, gate, calls)


async def read(
    take: Take, gate: Gate, calls: Iterable[Call], tools: Sequence[ToolSpec] = ()
) -> list[ReaderCall]:
    briefs = briefs_for(gate, calls)
    return _stored(gate, briefs, await take(briefs, tools)) if briefs else []


def read_blocking(
    take: Take, gate: Gate, calls: Iterable[Call], tools: Sequence[ToolSpec] = ()
) -> list[ReaderCall]:
    if not (briefs := briefs_for(gate, calls)):
        return []
    taking = asyncio.run_coroutine_threadsafe(take(briefs, tools), _own_loop())
    try:
        return _stored(gate, briefs, taking.result())
    finally:
        taking.cancel()


def _stored(gate: Gate, briefs: Sequence[Brief], made: list[ReaderCall]) -> list[ReaderCall]:
    for brief, call in zip(briefs, made, strict=True):
        store_reading(gate, brief, call.reading)
    return made


def live(keys: ReaderKeys) -> Take:
    """A reader for an application, whose event loops may come and go."""
    if not isinstance(keys.model, str):  # The application may use its client on the same loop.
        return open_reader(keys).take
    return _shared(keys, os.getpid(), hash(frozenset(os.environ.items())))


@lru_cache(maxsize=16)
def _shared(keys: ReaderKeys, process: int, environment: int) -> Take:
    """Conversations share its connections, until a key or an address in the environment changes."""
    reader = open_reader(keys)

    async def take(briefs: Sequence[Brief], tools: Sequence[ToolSpec]) -> list[ReaderCall]:
        taking = asyncio.run_coroutine_threadsafe(reader.take(briefs, tools), _own_loop())
        return await asyncio.wrap_future(taking)

    return take


def _own_loop() -> asyncio.AbstractEventLoop:
    """A client's connections belong to one loop. By process, since no thread survives a fork."""
    with _starting:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="askfirst-reader", daemon=True).start()
        return _loops[os.getpid()]
