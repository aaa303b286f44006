"""A shard on each worker, for as long as a run lasts, while workers come and go."""

# Dask leaves these calls untyped.
# mypy: disable-error-code="no-untyped-call"

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from operator import call
from pkgutil import resolve_name
from typing import Any, Self

from distributed import KilledWorker, Queue

from askfirst._errors import InputError, describe, first_error
from askfirst._evaluation.agents.spending import charge
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.run.cache import CachedModel
from askfirst._evaluation.run.cluster.link import Link, Lost
from askfirst._evaluation.run.executor import Job
from askfirst._evaluation.run.stored import episode_of
from askfirst._install import install_command

PATIENCE = 60.0
_ROLL_CALL, _STRAGGLERS, _LAST_SECONDS = 0.5, 10, 5
_ATTEMPTS = 5
_TASK = "askfirst._evaluation.run.cluster.dask_task:keep_shard"
_RESUME = "The same command resumes the run."
_log = logging.getLogger("askfirst")


class WorkerPool:
    def __init__(
        self, client: Any, set_up: object, store: CachedModel, *, most: int, each: int
    ) -> None:
        """There are at `most` that many shards, which `each` play up to that many at once."""
        self._client, self._set_up, self._store = client, set_up, store
        self._places, self._each = asyncio.Semaphore(most), each
        self._links: set[Link] = set()
        self._started: set[Link] = set()
        self._ready: dict[Link, list[str]] = {}
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """A fault that any new shard would meet too cancels the block, and is raised from it."""
        try:
            async with asyncio.TaskGroup() as tasks:
                watching = tasks.create_task(self._watch())
                yield self
                watching.cancel()
        except* InputError as errors:
            raise first_error(errors) from None

    async def assembled(self) -> list[str]:
        """Wait for the shards, so that one that is set up wrongly stops the run before it starts.

        Returns their warnings about the suite.
        """
        await self._until(self._free)
        with suppress(TimeoutError):
            async with asyncio.timeout(_STRAGGLERS):
                await self._until(lambda: self._links == self._ready.keys())
        return list(dict.fromkeys(each for some in self._ready.values() for each in some))

    async def play(self, run: int, job: Job) -> Episode:
        case, arm, repeat = job
        for _ in range(_ATTEMPTS):
            await self._until(self._free)
            link = min(self._free(), key=lambda each: len(each.waiting))
            with suppress(Lost):
                episode, cost = await link.call("play", run, case.id, arm, repeat)
                self._changed.set()
                for role, dollars in cost.items():
                    charge(role, dollars)
                return episode_of(episode)
        raise InputError(
            f"A shard died {_ATTEMPTS} times while it played case {case.id}, perhaps beside "
            f"others. The workers' logs may say why, such as a lack of memory. {_RESUME}"
        )

    def _free(self) -> list[Link]:
        return [link for link in self._ready if len(link.waiting) < self._each]

    async def _until(self, holds: Callable[[], object]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()

    async def _watch(self) -> None:
        """Dask lets a task wait for ever for the worker that it is pinned to."""
        staffed: dict[str, asyncio.Task[None]] = {}
        last, said = time.monotonic(), False
        async with asyncio.TaskGroup() as tasks:
            while True:
                workers = await self._workers()
                for worker in staffed.keys() - workers:
                    _log.warning("The worker %s is gone. Its episodes are played again.", worker)
                    staffed.pop(worker).cancel()
                for worker in workers - staffed.keys():
                    staffed[worker] = tasks.create_task(self._staff(worker))
                if self._started & self._links:
                    last, said = time.monotonic(), False
                elif time.monotonic() - last > PATIENCE:
                    none = f"The cluster has had no free worker for {PATIENCE:g} s. Start one."
                    raise InputError(f"{none} {_RESUME}")
                elif not (workers or said):
                    _log.warning("Waiting up to %g s for the cluster to have a worker.", PATIENCE)
                    said = True
                await asyncio.sleep(_ROLL_CALL)

    async def _workers(self) -> set[str]:
        try:
            async with asyncio.timeout(PATIENCE):
                return set(await self._client.nthreads())
        except Exception as error:  # Dask has no one class for these.
            raise InputError(
                f"The cluster's scheduler was lost ({describe(error)}). {_RESUME}"
            ) from None

    async def _staff(self, worker: str) -> None:
        async with self._places:
            false_starts = 0
            while false_starts < _ATTEMPTS:
                with suppress(OSError):  # The roll call below says if the scheduler is gone.
                    false_starts += not await self._shard(worker)
                # Before Python 3.13, a task group that fails drops a cancellation that comes too.
                if (task := asyncio.current_task()) and task.cancelling():
                    return
                await self._workers()
        raise InputError(f"Shards on the worker {worker} die as they start. See its log.")

    async def _shard(self, worker: str) -> bool:
        """Serve one shard until it is lost. Returns whether it was ever ready."""
        client, pinned = self._client, {"workers": [worker], "pure": False}
        inward, outward = await Queue(client=client), await Queue(client=client)
        # By name, so that the scheduler, which unpickles each task, needs no askfirst.
        keeper = client.submit(resolve_name, _TASK, **pinned)
        task = client.submit(call, keeper, inward.name, outward.name, **pinned)
        self._links.add(link := Link(outward, inward))

        async def set_up() -> object:
            if link in self._started:  # Dask has run the task again.
                raise Lost
            self._started.add(link)
            return self._set_up

        async def ready(warnings: list[str]) -> None:
            self._ready[link] = warnings
            self._changed.set()

        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_check(task, worker))
                store = self._store
                await link.serve(set_up=set_up, ready=ready, recall=store.recall, keep=store.keep)
        except* (Lost, OSError):
            pass
        finally:
            was_ready = self._ready.pop(link, None) is not None
            self._links.remove(link)
            self._changed.set()
            link.drop()
            with closing(inward), closing(outward), suppress(Exception):  # It may be gone.
                async with asyncio.timeout(_LAST_SECONDS):
                    await inward.put(None)
                    await outward.put(None)  # It ends a read that the scheduler still has open.
                    if link in self._started and worker in await client.nthreads():
                        await task  # So that the tools have cleaned up when the run returns.
        return was_ready


async def _check(task: Any, worker: str) -> None:
    try:
        fault = await task
    except Exception as error:
        if task.status != "error" or isinstance(error, KilledWorker):
            raise Lost from None
        raise InputError(
            f"The worker {worker} cannot start a shard ({describe(error)}). Each worker "
            f"needs the same askfirst as here: {install_command('cluster')}"
        ) from None
    raise InputError(f"On the worker {worker}: {fault}") if fault else Lost
