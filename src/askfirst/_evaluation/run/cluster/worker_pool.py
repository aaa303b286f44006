"""A shard on each worker, for as long as a run lasts, while workers come and go."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from askfirst._errors import InputError, describe
from askfirst._evaluation.agents.spending import charge
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.run.cache import CachedModel
from askfirst._evaluation.run.cluster.worker_client import Lost, WorkerClient
from askfirst._evaluation.run.executor import Job
from askfirst._evaluation.run.stored import episode_of

PATIENCE = 60.0
_ROLL_CALL, _STRAGGLERS = 0.5, 10
_ATTEMPTS = 5
_RESUME = "The same command resumes the run."
_log = logging.getLogger("askfirst")


class WorkerPool:
    def __init__(
        self, client: Any, set_up: str, store: CachedModel, *, most: int, each: int
    ) -> None:
        """There are at `most` that many shards, which `each` play up to that many at once."""
        self._client, self._set_up, self._store = client, set_up, store
        self._most, self._each = most, each
        self._links: dict[str, WorkerClient] = {}
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._false_starts = Counter[str]()
        self._changed = asyncio.Event()
        self._fault: Exception | None = None

    async def __aenter__(self) -> Self:
        self._watching = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *_: object) -> None:
        tasks = [self._watching, *self._serving.values()]
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def assembled(self) -> list[str]:
        """Wait for the shards, so that one that is set up wrongly stops the run before it starts.

        Returns their warnings about the suite.
        """
        await self._until(self._free)
        with suppress(TimeoutError):
            async with asyncio.timeout(_STRAGGLERS):
                await self._until(lambda: all(link.ready for link in self._links.values()))
        return list(dict.fromkeys(w for link in self._links.values() for w in link.warnings))

    async def play(self, run: int, job: Job) -> Episode:
        case, arm, repeat = job
        for _ in range(_ATTEMPTS):
            await self._until(self._free)
            link = min(self._free(), key=lambda each: each.load)
            with suppress(Lost):
                played = await link.play(run=run, case=case.id, arm=arm, repeat=repeat)
                for role, dollars in played["cost"].items():
                    charge(role, dollars)
                return episode_of(played["episode"])
        raise InputError(
            f"A shard died {_ATTEMPTS} times while it played case {case.id}, perhaps beside "
            f"others. The workers' logs may say why, such as a lack of memory. {_RESUME}"
        )

    def _free(self) -> list[WorkerClient]:
        return [link for link in self._links.values() if link.ready and link.load < self._each]

    async def _until(self, holds: Callable[[], object]) -> None:
        while not (self._fault or holds()):
            self._changed.clear()
            await self._changed.wait()
        if self._fault:
            raise self._fault

    def _fail(self, fault: Exception) -> None:
        """The episodes under way are let go, and so meet the fault."""
        self._fault = self._fault or fault
        self._changed.set()
        for task in self._serving.values():
            if task is not asyncio.current_task() and not task.cancelling():
                task.cancel()

    async def _watch(self) -> None:
        last, said = time.monotonic(), False
        while not self._fault:
            try:
                async with asyncio.timeout(PATIENCE):
                    workers = await self._client.nthreads()
            except Exception as error:  # Dask has no one class for these.
                self._fail(_no_scheduler(error))
                return
            self._muster(list(workers))
            if any(link.heard for link in self._links.values()):
                last, said = time.monotonic(), False
            elif time.monotonic() - last > PATIENCE:
                none = f"The cluster has had no free worker for {PATIENCE:g} s. Start one."
                self._fail(InputError(f"{none} {_RESUME}"))
            elif not (workers or said):
                _log.warning("Waiting up to %g s for the cluster to have a worker.", PATIENCE)
                said = True
            await asyncio.sleep(_ROLL_CALL)

    def _muster(self, workers: list[str]) -> None:
        for worker, task in list(self._serving.items()):
            if task.done():
                del self._serving[worker], self._links[worker]
                self._changed.set()
            elif worker not in workers and not task.cancelling():
                _log.warning("The worker %s is gone. Its episodes are played again.", worker)
                task.cancel()
        for worker in workers:
            if worker not in self._links and len(self._links) < self._most and not self._fault:
                link = WorkerClient(self._client, worker, self._store, self._changed.set)
                self._links[worker] = link
                self._serving[worker] = asyncio.create_task(self._serve(worker, link))

    async def _serve(self, worker: str, link: WorkerClient) -> None:
        try:
            await link.serve(self._set_up)
        except InputError as error:
            self._fail(error)
        except Exception as error:
            self._fail(_no_scheduler(error))
        self._false_starts[worker] += link.heard and not link.started
        if self._false_starts[worker] >= _ATTEMPTS:
            self._fail(InputError(f"Shards on the worker {worker} die as they start. See its log."))


def _no_scheduler(error: Exception) -> InputError:
    return InputError(f"The cluster's scheduler was lost ({describe(error)}). {_RESUME}")
