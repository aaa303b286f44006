"""One episode's async code: the way from the run's loop to the shared one, and back."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from askfirst._evaluation.run.isolation.shared_loop import ACCOUNT, Account, SharedLoop, shared_loop
from askfirst._evaluation.run.isolation.worker import Outcome, deliver, unwrap

T = TypeVar("T")

_BLOCKING = 0.05  # Seconds with no `await`. Shorter code is left to meet its cancellation.
# The garbage collector would wake an abandoned task in any thread, where it might spin.
_unfinished: set[asyncio.Task[None]] = set()


class Lane:
    def __init__(self) -> None:
        self._loop: SharedLoop | None = None
        self._account, self._held_before = Account(), 0.0
        self._variables: dict[ContextVar[Any], Any] = {ACCOUNT: self._account}
        self._cancelled: list[asyncio.Future[Outcome]] = []
        self._sent_back: set[Future[Any]] = set()

    @property
    def is_current(self) -> bool:
        return self._loop is not None and self._loop.thread is threading.current_thread()

    @property
    def held_up(self) -> float:
        """The seconds for which other episodes have had the loop, since this one first came."""
        return self._loop.held_by_others(self._account) - self._held_before if self._loop else 0

    async def run(self, function: Callable[[], Any]) -> Any:
        """Call `function` on the shared loop, and await what it returns."""
        return await self._finish(self._start(function))

    async def enter(self, manager: AbstractAsyncContextManager[T], exits: AsyncExitStack) -> T:
        """One task enters and leaves it, as task groups and context variables require."""
        entered: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        done = asyncio.Event()

        async def hold() -> None:
            before = copy_context()
            async with manager as value:
                changed = (k for k, v in copy_context().items() if before.get(k, self) is not v)
                self._variables = self._variables | {each: each.get() for each in changed}
                deliver(entered, (value, None))
                await done.wait()

        async def leave() -> None:
            job.loop.call_soon_threadsafe(done.set)
            await self._finish(job)

        job = self._start(hold)
        try:
            await asyncio.wait([entered, job.outcome], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._cancel(job)
            raise
        value: T = unwrap((entered if entered.done() else job.outcome).result())
        exits.push_async_callback(leave)
        return value

    def send_back(self, work: Coroutine[Any, Any, T], to: asyncio.AbstractEventLoop) -> Future[T]:
        """Start `work` on the run's loop, from the user's code in any thread."""
        future = asyncio.run_coroutine_threadsafe(work, to)
        self._sent_back.add(future)
        future.add_done_callback(self._sent_back.discard)
        return future

    async def back_on(self, loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
        """Await `work` on the run's loop, from either loop."""
        return await (asyncio.wrap_future(self.send_back(work, loop)) if self.is_current else work)

    def free(self, after: float) -> None:
        """Stop any code that has blocked for this long, such as a task that an episode left."""
        if self._loop:
            self._loop.free(after)

    def abandon(self) -> None:
        for future in self._sent_back.copy():
            future.cancel()
        if self._loop:
            self._loop.free(_BLOCKING, self._account)

    async def settled(self) -> None:
        """Wait until cancelled code has cleaned up after itself."""
        while self._cancelled:
            await self._cancelled.pop()

    def _start(self, function: Callable[[], Any]) -> "_Job":
        if self._loop is None:
            self._loop = shared_loop()
            self._held_before = self._loop.held_by_others(self._account)
        return _Job(self._loop, function, self._variables)

    async def _finish(self, job: "_Job") -> Any:
        try:
            outcome = await job.outcome
        except asyncio.CancelledError:
            self._cancel(job)
            raise
        return unwrap(outcome)

    def _cancel(self, job: "_Job") -> None:
        self._cancelled.append(ended := asyncio.get_running_loop().create_future())
        job.loop.call_soon_threadsafe(job.cancel, ended)


class _Job:
    """A task on the shared loop, whose `outcome` is awaited on the loop that made the job."""

    def __init__(
        self, loop: SharedLoop, function: Callable[[], Any], variables: dict[ContextVar[Any], Any]
    ) -> None:
        self.loop = loop
        self.outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        loop.call_soon_threadsafe(self._begin, function, variables)

    def cancel(self, ended: asyncio.Future[Outcome]) -> None:
        self._task.cancel()
        self._task.add_done_callback(lambda _: deliver(ended, (None, None)))

    def _begin(self, function: Callable[[], Any], variables: dict[ContextVar[Any], Any]) -> None:
        for variable, value in variables.items():
            variable.set(value)
        self._task = self.loop.create_task(self._run(function))
        _unfinished.add(self._task)
        self._task.add_done_callback(_unfinished.discard)

    async def _run(self, function: Callable[[], Any]) -> None:
        try:
            result = function()
            outcome: Outcome = await result if inspect.isawaitable(result) else result, None
        except BaseException as error:
            outcome = None, error
        deliver(self.outcome, outcome)
