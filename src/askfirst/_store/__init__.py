"""Runs, episodes, model calls and deferred questions, kept in SQLite or PostgreSQL."""

from askfirst._store.store import NoRuns, Store, StoredRun

__all__ = ["NoRuns", "Store", "StoredRun"]
