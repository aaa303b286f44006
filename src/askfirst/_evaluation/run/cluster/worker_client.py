"""The run's end of one shard: it sends episodes there, and serves the store to them."""

# Dask leaves these calls untyped.
# mypy: disable-error-code="no-untyped-call"

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from operator import call
from pkgutil import resolve_name
from typing import Any

from distributed import Queue

from askfirst._errors import InputError, describe
from askfirst._evaluation.run.cache import CachedModel
from askfirst._evaluation.run.cluster.dask_task import BEAT, SILENCE
from askfirst._store.encoding import encode

Json = dict[str, Any]

_RELAY = "askfirst._evaluation.run.cluster.dask_task:relay"
_LAST_SECONDS = 5


class Lost(Exception):
    """The shard has ended, or its worker has."""


class WorkerClient:
    def __init__(self, client: Any, worker: str, store: CachedModel, changed: Callable[[], None]):
        self._client, self._worker, self._store, self._changed = client, worker, store, changed
        self._unsent, self._numbers = asyncio.Queue[str](), count()
        self._playing: dict[int, asyncio.Future[Json]] = {}
        self.heard = self.started = self.ready = False
        self.warnings: list[str] = []

    @property
    def load(self) -> int:
        return len(self._playing)

    async def play(self, **job: object) -> Json:
        number = next(self._numbers)
        played = self._playing[number] = asyncio.Future[Json]()
        self._unsent.put_nowait(encode({"kind": "play", "number": number, **job}))
        return await played

    async def serve(self, set_up: str) -> None:
        """Until the shard is lost. Raises `InputError` for what a new one would meet too."""
        client, pinned = self._client, {"workers": [self._worker], "pure": False}
        inward, outward = await Queue(client=client), await Queue(client=client)
        # By name, so that the scheduler, which unpickles each task, needs no askfirst.
        relay = client.submit(resolve_name, _RELAY, **pinned)
        task = client.submit(call, relay, inward.name, outward.name, **pinned)
        self._unsent.put_nowait(set_up)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send(inward))
                tasks.create_task(self._check(task))
                await self._receive(outward, tasks)
        except* InputError as errors:
            raise errors.exceptions[0] from None
        except* (Lost, OSError):
            pass
        finally:
            self.ready = False
            for played in self._playing.values():
                if not played.done():
                    played.set_exception(Lost())
            await self._part(inward, outward, task)

    async def _part(self, inward: Any, outward: Any, task: Any) -> None:
        with suppress(Exception):  # The scheduler may be what was lost.
            async with asyncio.timeout(_LAST_SECONDS):
                await inward.put([None])
                await outward.put([None])  # It ends a read that the scheduler still has open.
                if self.heard and self._worker in await self._client.nthreads():
                    await task
        with suppress(Exception):
            inward.close()
            outward.close()

    async def _check(self, task: Any) -> None:
        try:
            await task
        except Exception as error:
            if self.heard or task.status != "error" or type(error).__name__ == "KilledWorker":
                raise Lost from None
            raise InputError(
                f"The worker {self._worker} cannot start a shard ({describe(error)}). Each worker "
                "needs the same askfirst as here: pip install 'askfirst[cluster]'"
            ) from None

    async def _send(self, queue: Any) -> None:
        while True:
            batch = []
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT):
                    batch.append(await self._unsent.get())
            batch += [self._unsent.get_nowait() for _ in range(self._unsent.qsize())]
            await queue.put(batch)

    async def _receive(self, queue: Any, tasks: asyncio.TaskGroup) -> None:
        while True:
            batch = await queue.get(timeout=SILENCE)
            self.heard = True
            for line in batch:
                if line is None:
                    raise Lost
                self._take(json.loads(line), tasks)

    def _take(self, message: Json, tasks: asyncio.TaskGroup) -> None:
        match message["kind"]:
            case "ready":
                self.started = self.ready = True
                self.warnings = message["warnings"]
                self._changed()
            case "played":
                if not (played := self._playing.pop(message["number"])).done():
                    played.set_result(message)
                self._changed()
            case "fault":
                raise InputError(f"On the worker {self._worker}: {message['message']}")
            case _:
                tasks.create_task(self._answer(message))

    async def _answer(self, message: Json) -> None:
        value = None
        if message["kind"] == "recall":
            value = await self._store.recall(message["key"])
        else:
            await self._store.keep(message["key"], message["reply"])
        answer = {"kind": "answer", "number": message["number"], "value": value}
        self._unsent.put_nowait(encode(answer))
