"""An episode's time, as its model calls see it."""

import time
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(slots=True)
class Allowance:
    """Failed attempts and the waits between them are the provider's time, and not the episode's."""

    seconds: float
    _excused: float = 0
    _paused_at: float | None = None

    @property
    def excused(self) -> float:
        """A call under way is excused so far, since its attempt may yet prove to have hung."""
        return self._excused + (time.monotonic() - self._paused_at if self._paused_at else 0)

    def pause(self) -> None:
        self._paused_at = time.monotonic()

    def resume(self, charged: float) -> None:
        self._excused, self._paused_at = self.excused - charged, None


ALLOWANCE = ContextVar[Allowance]("allowance")
