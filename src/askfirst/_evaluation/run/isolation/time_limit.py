"""An episode's time-out, which counts only the episode's own time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from askfirst._evaluation.run.isolation.lane import Lane
from askfirst._models.allowance import ALLOWANCE, Allowance

_LEAST_WAIT = 0.05


class TimedOut(Exception):
    pass


@asynccontextmanager
async def time_limit(seconds: float, lane: Lane) -> AsyncIterator[None]:
    """A provider's faults are not counted, nor is the time for which another episode blocks."""
    loop, allowance = asyncio.get_running_loop(), Allowance(seconds)
    end = loop.time() + seconds - lane.held_up
    timer: asyncio.TimerHandle

    def check() -> None:
        nonlocal timer
        left = end + allowance.excused + lane.held_up - loop.time()
        if left > 0:
            lane.free(seconds + _LEAST_WAIT)
            timer = loop.call_later(max(left, _LEAST_WAIT), check)
        else:
            limit.reschedule(loop.time())

    timer = loop.call_later(seconds, check)
    token = ALLOWANCE.set(allowance)
    try:
        async with asyncio.timeout(None) as limit:
            yield
    except Exception:
        if limit.expired():
            raise TimedOut(f"It timed out after {seconds:g} s.") from None
        raise
    finally:
        timer.cancel()
        ALLOWANCE.reset(token)
