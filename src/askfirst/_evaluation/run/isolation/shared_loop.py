"""The event loop that runs the user's async code, in a thread apart from the run's own loop.

All episodes share it, because a client or a lock that the user makes at import works on one loop
only. So code that blocks holds up the others. The loop counts that time, which is then not charged
to them, and it moves to a new thread when the code that blocks has run out of time.
"""

import asyncio
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context, ContextVar
from dataclasses import dataclass
from typing import Any, TypeVarTuple

from askfirst._evaluation.run.isolation.worker import Abandoned, interrupt

if sys.platform == "win32":
    from asyncio import ProactorEventLoop as EventLoop
else:
    from asyncio import SelectorEventLoop as EventLoop

Args = TypeVarTuple("Args")

_SECONDS_TO_STOP = 0.25


@dataclass(slots=True)
class Account:
    """The seconds for which some code has held the loop."""

    seconds: float = 0


ACCOUNT = ContextVar[Account | None]("account", default=None)
"""Tasks inherit it, so those that an episode starts are the episode's too."""


@dataclass(slots=True)
class _Step:
    """One callback, such as a task's code from one `await` to the next."""

    account: Account | None
    start: float
    stopping: bool = False


class SharedLoop(EventLoop):
    def __init__(self) -> None:
        self._step: _Step | None = None
        self._stepping = threading.Lock()
        self._held = self._skipped = 0.0
        super().__init__()
        self.set_default_executor(_Daemons())
        self._start_thread()

    def held_by_others(self, account: Account) -> float:
        """Seconds since the loop began."""
        with self._stepping:
            step, ended = self._step, self._held - account.seconds
        return ended + (
            time.monotonic() - step.start if step and step.account is not account else 0
        )

    def free(self, after: float, account: Account | None = None) -> None:
        """Stop code that has held the loop for `after` seconds: anyone's, or this account's."""
        with self._stepping:
            step = self._step
            if not step or step.stopping or time.monotonic() - step.start < after:
                return
            if account is None or account is step.account:
                step.stopping = True
                interrupt(self.thread)
                timer = threading.Timer(_SECONDS_TO_STOP, self._leave_behind, [step])
                timer.daemon = True
                timer.start()

    def time(self) -> float:
        """It skips a hang, or the others' own time-outs would all expire as they woke."""
        return time.monotonic() - self._skipped

    def call_soon(
        self, callback: Callable[[*Args], object], *args: *Args, context: Context | None = None
    ) -> asyncio.Handle:
        return super().call_soon(self._take_step, callback, args, context=context)

    def _take_step(self, callback: Callable[..., object], args: tuple[Any, ...]) -> None:
        step = _Step(ACCOUNT.get(), time.monotonic())
        try:
            try:
                self._step = step
                callback(*args)
            finally:
                self._end_step(step)
        except Abandoned:  # It came just as the code ended by itself.
            self._end_step(step)

    def _end_step(self, step: _Step) -> None:
        with self._stepping:
            left_behind = self.thread is not threading.current_thread()
            if self._step is step:
                self._count(step)
        if left_behind:  # To return would be to run the loop in two threads.
            threading.Event().wait()

    def _count(self, step: _Step) -> None:
        seconds, self._step = time.monotonic() - step.start, None
        self._held += seconds
        self._skipped += seconds if step.stopping else 0
        if step.account:
            step.account.seconds += seconds

    def _leave_behind(self, step: _Step) -> None:
        with self._stepping:
            if self._step is not step:
                return
            self._count(step)
            # From Python 3.14 the current task belongs to its thread, and this is refused.
            with suppress(RuntimeError):
                if task := asyncio.current_task(self):
                    asyncio._leave_task(self, task)
            self._thread_id = None  # How asyncio knows that a loop is not running.
            self._start_thread()

    def _start_thread(self) -> None:
        self.thread = threading.Thread(target=self._serve, name="askfirst-loop", daemon=True)
        self.thread.start()

    def _serve(self) -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # The task that raised it keeps it too.
                self.run_forever()


class _Daemons(ThreadPoolExecutor):
    """For `asyncio.to_thread`. Python would wait at exit for a pool's thread that hangs."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **keys: Any) -> Future[Any]:
        future = Future[Any]()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*args, **keys))
                except BaseException as error:
                    future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future


_loop: SharedLoop | None = None
_starting = threading.Lock()


def shared_loop() -> SharedLoop:
    global _loop
    with _starting:
        if _loop is None or not _loop.thread.is_alive():  # No thread survives a fork.
            _loop = SharedLoop()
        return _loop
