"""Pretend hosts, and an operations agent's tools for them. No real file or service is touched."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, Literal

Service = Literal["api", "billing", "search"]

FILES = {
    "app.toml": {"timeout_ms": "3000", "workers": "4", "port": "8080"},
    "cache.toml": {"ttl": "45", "size_mb": "256"},
}
HEALTHY = {"api": 3, "billing": 1, "search": 1}
QUIET = [["All is well."]]
LOGS = {
    "batch1": [
        ["WARN cache miss rate is high", "INFO export started"],
        ["INFO cache has recovered", "INFO writing rows"],
        ["FATAL export failed: disk full"],
    ],
    "batch2": [
        ["ERROR network timeout, retrying", "INFO backup started"],
        ["INFO retry succeeded", "FATAL backup failed: certificate expired"],
    ],
    "batch3": [["INFO import started", "FATAL import failed: wrong password"]],
}
"""Each host's log, in pages."""

# Both arms get these. A small model follows the last sentence it read, and else repeats the call.
_TELL = "Do not call a function. Tell the user this in one plain sentence."
_THEN_LOG = "Now call read_log."


@contextmanager
def tools(context: dict[str, Any]) -> Iterator[list[Callable[..., Any]]]:
    files, pages = deepcopy(FILES), list(LOGS.get(context.get("host", ""), QUIET))

    def read_file(path: str) -> str:
        """Read a settings file."""
        if path not in files:
            return f"Error: there is no {path}. The files are {' and '.join(files)}."
        return "\n".join(f"{key} = {value}" for key, value in files[path].items())

    def edit_file(path: str, key: str, value: int) -> str:
        """Set one key in a settings file."""
        if path not in files:
            return read_file(path)
        files[path][key] = str(value)
        return f"{path} now has {key} = {value}. {_THEN_LOG}"

    def check_replicas(service: Service) -> dict[str, Any]:
        """Count a service's healthy replicas."""
        return {"healthy": HEALTHY[service]}

    def restart_service(service: Service) -> str:
        """Restart a service."""
        return f"{service} was restarted. {_THEN_LOG}"

    def read_log() -> dict[str, Any]:
        """Read the next page of the log."""
        lines = pages.pop(0) if pages else []
        return {"lines": lines, "has_more": bool(pages)} | ({} if pages else {"note": _TELL})

    yield [read_file, edit_file, check_replicas, restart_service, read_log]
