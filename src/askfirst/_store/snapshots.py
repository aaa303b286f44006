"""The proxy's rows: JSON by key, which expires."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import bindparam, delete, insert, select

from askfirst._store.database import Database, connect
from askfirst._store.encoding import encode
from askfirst._store.outages import Outage
from askfirst._store.schema import snapshots

_KEYS_AT_ONCE = 500
_SWEPT_AT_ONCE = 500  # Requests wait while a statement runs.


class Snapshots(Database):
    """A row lasts for `keep` seconds from the last time that it was written."""

    def __init__(self, location: str | None, keep: float) -> None:
        super().__init__(location, None, flush=False)
        with self._explained():
            self._kind.make_private()
        self.keep, engine = keep, self._kind.engine
        # Compiled once and given to the driver, as SQLAlchemy would take most of a request's time.
        one = select(snapshots.c.value).where(snapshots.c.key == bindparam("key"))
        self._get = str(one.where(snapshots.c.expires > bindparam("now")).compile(engine))
        self._renew = (
            f"{insert(snapshots).compile(engine)} "
            "ON CONFLICT (key) DO UPDATE SET expires = excluded.expires"
        )

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        rows = {key: self._execute(self._get, {"key": key, "now": time.time()}) for key in keys}
        return {key: json.loads(row[0]) for key, row in rows.items() if row}

    def last_of(self, keys: Sequence[str]) -> tuple[str, dict[str, Any] | None]:
        """The last of `keys` that has a row, and its value."""
        for end in range(len(keys), 0, -_KEYS_AT_ONCE):
            some = keys[max(end - _KEYS_AT_ONCE, 0) : end]
            with self._live() as connection:
                known = {
                    *connection.scalars(select(snapshots.c.key).where(snapshots.c.key.in_(some)))
                }
            for key in reversed(some):
                if key in known and (found := self.get([key])):
                    return key, found[key]
        return "", None

    def put(self, lasting: Mapping[str, Any], changing: Mapping[str, Any]) -> None:
        """A `lasting` row keeps the first value that it was given."""
        expires, replace = time.time() + self.keep, f"{self._renew}, value = excluded.value"
        for statement, rows in ((self._renew, lasting), (replace, changing)):
            for key, value in rows.items():
                self._execute(statement, {"key": key, "expires": expires, "value": encode(value)})

    def sweep(self) -> None:
        """Delete the rows that have expired."""
        old = snapshots.c.expires <= time.time()
        some = snapshots.c.key.in_(select(snapshots.c.key).where(old).limit(_SWEPT_AT_ONCE))
        while True:
            with self._live() as connection:
                if connection.execute(delete(snapshots).where(some, old)).rowcount < _SWEPT_AT_ONCE:
                    return

    def _execute(self, statement: str, values: Mapping[str, Any]) -> Any:
        def attempt() -> Any:
            with self._live() as connection:
                cursor = connection.connection.driver_connection.execute(statement, values)
                return cursor.fetchone() if cursor.description else None

        try:
            return attempt()
        except Outage:  # A connection that broke while it was idle shows that only now.
            if not self._kind.is_lost(self._connection):
                raise
            return attempt()

    @contextmanager
    def _live(self) -> Iterator[Any]:
        with self._turn, self._explained():
            if self._kind.is_lost(self._connection):
                self._disconnect()
                self._connection = connect(self._kind, flush=self._flush)
            yield self._connection
