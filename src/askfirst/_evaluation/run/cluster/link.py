"""Calls in both directions between a run and one shard, over two Dask queues.

A Dask task or actor cannot call back to its client, and a shard must: the store is the run's.
"""

# Dask leaves these calls untyped.
# mypy: disable-error-code="no-untyped-call"

import asyncio
import json
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

from distributed import Queue

from askfirst._store.encoding import encode


class Lost(Exception):
    """The other end is gone."""


class Link:
    def __init__(self, inbox: Queue, outbox: Queue) -> None:
        self._inbox, self._outbox = inbox, outbox
        self._unsent, self._numbers = asyncio.Queue[str](), count()
        self.waiting: dict[int, asyncio.Future[Any]] = {}

    async def call(self, method: str, *arguments: object) -> Any:
        number = next(self._numbers)
        answer = self.waiting[number] = asyncio.Future[Any]()
        self._unsent.put_nowait(encode([number, method, arguments]))
        return await answer

    async def serve(self, **methods: Callable[..., Awaitable[object]]) -> None:
        """Answer calls until `None` is put in the inbox, which raises `Lost` in a group."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._send())
            while batch := await self._inbox.get():
                for number, method, value in map(json.loads, batch):
                    if method:
                        tasks.create_task(self._answer(number, methods[method](*value)))
                    elif not (answer := self.waiting.pop(number)).done():
                        answer.set_result(value)
            raise Lost

    def drop(self) -> None:
        """Fail the calls that still wait."""
        for answer in self.waiting.values():
            if not answer.done():
                answer.set_exception(Lost())

    async def _answer(self, number: int, work: Awaitable[object]) -> None:
        self._unsent.put_nowait(encode([number, None, await work]))

    async def _send(self) -> None:
        while first := await self._unsent.get():
            rest = [self._unsent.get_nowait() for _ in range(self._unsent.qsize())]
            await self._outbox.put([first, *rest])
