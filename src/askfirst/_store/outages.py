"""Waiting out a fault of the store that may pass, such as a restart or a full disk."""

import logging
import time
from math import inf

from askfirst._errors import InputError

PATIENCE = 60.0
_PAUSE = 0.25
_log = logging.getLogger("askfirst")


class Outage(InputError):
    """The same statement may succeed later."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


class Outages:
    """One clock for all who wait, since an episode's time-out may cut its own wait short."""

    def __init__(self) -> None:
        self.last = -inf
        """When a statement last failed, by `time.monotonic`."""
        self._since: float | None = None

    def pause(self, outage: Outage) -> float:
        """The seconds until the next attempt. Raises `outage` once it has lasted too long."""
        now = time.monotonic()
        if self._since is None or now - self.last > PATIENCE:
            self._since = now
            _log.warning("Waiting up to %g s for the store: %s.", PATIENCE, outage.cause)
        self.last = now
        if now - self._since >= PATIENCE:
            raise outage
        return _PAUSE

    def end(self) -> None:
        """Call this after a write. A read shows nothing, since it works on a full disk."""
        self._since = None
