"""Runs, episodes, model calls and deferred questions, kept in SQLite or PostgreSQL."""

from askfirst._install import require

require("inbox", "A store")

from askfirst._store.store import NoRuns, RunRow, Store  # noqa: E402

__all__ = ["NoRuns", "RunRow", "Store"]
