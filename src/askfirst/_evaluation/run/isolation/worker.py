"""One thread for all of an episode's blocking code."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from askfirst._errors import describe

T = TypeVar("T")
Outcome = tuple[Any, BaseException | None]


class Abandoned(BaseException):
    """Raised inside code that has outlasted its episode."""


def interrupt(thread: threading.Thread) -> None:
    """Code that spins stops at once, and code that is blocked stops if it ever wakes."""
    import ctypes

    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    raise_in(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Abandoned))


def deliver(future: asyncio.Future[Outcome], outcome: Outcome) -> None:
    """From any thread. An error travels as a value, since a future cannot carry every kind."""

    def settle() -> None:
        if not future.done():
            future.set_result(outcome)

    with suppress(RuntimeError):  # The run is over, and its loop closed.
        future.get_loop().call_soon_threadsafe(settle)


def unwrap(outcome: Outcome) -> Any:
    value, error = outcome
    if isinstance(error, StopIteration | SystemExit):  # The event loop can carry neither.
        raise RuntimeError(describe(error))
    if error is not None:
        raise error
    return value


class Worker:
    """Runs the user's sync code off the event loop.

    An episode's agent, tools and their set-up share the thread, since such things as a SQLite
    connection work only where they were made. It is a daemon, so code that hangs cannot keep the
    process alive, as it would in an executor.
    """

    def __init__(self) -> None:
        self._jobs = SimpleQueue[Callable[[], object]]()
        self._thread: threading.Thread | None = None
        self._under_way, self._closed = 0, False

    async def run(self, function: Callable[[], T]) -> T:
        future: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._jobs.put(lambda: self._do(function, future))
        if self._thread is None:
            self._thread = threading.Thread(target=self._serve, daemon=True)
            self._thread.start()
        result: T = unwrap(await future)
        return result

    def wait(self, future: Future[T]) -> T:
        """Block for `future`. The worker's own thread goes on taking jobs, which it may await."""
        if threading.current_thread() is self._thread:
            future.add_done_callback(lambda _: self._jobs.put(_wake))
            while not future.done():
                self._jobs.get()()
        return future.result()

    def abandon(self) -> None:
        """Stop the job under way, which would otherwise slow every later episode if it spins."""
        if self._thread and self._under_way:
            interrupt(self._thread)
            self._jobs.put(_wake)

    def close(self) -> None:
        self._closed = True
        self._jobs.put(_wake)

    def _serve(self) -> None:
        while not self._closed:
            with suppress(Abandoned):  # The job had just ended by itself.
                self._jobs.get()()

    def _do(self, function: Callable[[], object], future: asyncio.Future[Outcome]) -> None:
        if future.cancelled():
            return
        self._under_way += 1
        try:
            outcome: Outcome = function(), None
        except BaseException as error:
            outcome = None, error
        self._under_way -= 1
        deliver(future, outcome)


def _wake() -> None:
    pass
