"""The one layer of time-outs and retries. The providers' clients have theirs switched off."""

import asyncio
import math
import random
import time
from asyncio import sleep
from collections.abc import Awaitable, Callable
from typing import TypeVar

from askfirst._errors import InputError
from askfirst._models.allowance import ALLOWANCE, Allowance
from askfirst._models.model import ModelError

T = TypeVar("T")

# With three attempts in ten failing, two calls in a million run out of these.
ATTEMPTS = 11
ATTEMPTS_BEFORE_ANY_REPLY = 6  # A model that has never answered is more likely down than busy.
TIME_OUTS = 8  # Each may be paid for.
FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 30.0, 600.0


class Transient(ModelError):
    """A failure that may pass. `wait` is the seconds that the server asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Retries:
    """For all of one model's calls. `timeout` is for each attempt."""

    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout, self._has_answered = name, timeout, False

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        allowance, charged = ALLOWANCE.get(None) or Allowance(math.inf), 0.0
        allowance.pause()
        try:
            result, charged = await self._first_success(attempt, allowance.seconds)
        finally:
            allowance.resume(charged)
        self._has_answered = True
        return result

    async def _first_success(
        self, attempt: Callable[[], Awaitable[T]], episode_seconds: float
    ) -> tuple[T, float]:
        # A reply that takes longer than a whole episode may would be of no use.
        seconds, key = min((self._timeout, "request_timeout"), (episode_seconds, "timeout"))
        made = timed_out = 0
        while True:
            made, start = made + 1, time.monotonic()
            try:
                async with asyncio.timeout(seconds):
                    return await attempt(), time.monotonic() - start
            except TimeoutError:
                timed_out += 1
                failure = Transient(
                    f"{self._name} gave no reply in {seconds:g} s. Raise {key} if it needs longer."
                )
            except Transient as error:
                failure = error
            attempts = ATTEMPTS if self._has_answered else ATTEMPTS_BEFORE_ANY_REPLY
            if made >= attempts or timed_out == TIME_OUTS:
                raise ModelError(f"{failure} Gave up after {made} attempts.")
            await sleep(_wait(failure, made))


def _wait(failure: Transient, made: int) -> float:
    asked = failure.wait or 0
    if asked > LONGEST_ASKED_WAIT:
        raise InputError(
            f"{failure} It asks for a wait of {asked / 60:.0f} minutes. "
            "Give the same command again after that, and the run resumes."
        )
    backoff = min(FIRST_WAIT * 2.0 ** (made - 1), LONGEST_WAIT)
    # Calls that were refused together must not all come back together.
    return max(asked * random.uniform(1, 1.1), backoff * random.uniform(0.5, 1))
