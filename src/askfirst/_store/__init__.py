"""Runs, episodes, model calls and deferred questions, kept in SQLite or PostgreSQL."""

from askfirst._store.store import NoRuns, RunRow, Store

__all__ = ["NoRuns", "RunRow", "Store"]
