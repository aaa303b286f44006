"""The inbox's rows and locks. Each method is one transaction, which is on disk when it returns."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, case, delete, insert, select, update

from askfirst._errors import InputError
from askfirst._store.database import Database, Json
from askfirst._store.schema import inbox, writes

_PURGED_AT_ONCE = 100  # Each holds a lock, and so an open file.


@dataclass(frozen=True, slots=True)
class Lock:
    release: Callable[[], None]


class Entries(Database):
    """It never connects again. In PostgreSQL its locks go with the connection, and a resume that
    has lost its lock must start no write.
    """

    def __init__(self, location: str | None, absent: InputError | None = None) -> None:
        # A power cut must lose neither an answer nor the record that a write began.
        super().__init__(location, absent, flush=True)

    def add(self, row: Json) -> None:
        with self._explained():
            self._kind.make_private()
        with self._transaction() as connection:
            connection.execute(insert(inbox), _new(row))

    def find(self, *, id: str | None = None, states: Sequence[str] = ()) -> Sequence[Any]:
        """Entries, oldest first, without what only a resume needs."""
        state = case((_overdue(), "expired"), else_=inbox.c.state)
        columns = (each for each in inbox.c if each.name not in ("state", "saved"))
        query = select(*columns, state.label("state")).order_by(inbox.c.created)
        if id is not None:
            query = query.where(inbox.c.id == id)
        if states:
            query = query.where(inbox.c.state.in_([*states, "waiting"]), state.in_(states))
        with self._connected() as connection:
            return connection.execute(query).all()

    def answer(self, id: str, replies: object) -> bool:
        """False if the entry is no longer waiting."""
        waiting = _change(id).where(inbox.c.state == "waiting", ~_overdue())
        with self._transaction() as connection:
            return bool(
                connection.execute(waiting.values(state="answered", replies=replies)).rowcount
            )

    def lock(self, id: str) -> Lock | None:
        """The entry's lock, unless a live process holds it. The system frees a dead one's."""
        with self._connected() as connection:
            return Lock(partial(self._unlock, id)) if self._kind.lock(connection, id) else None

    def _unlock(self, id: str) -> None:
        with self._turn:
            self._kind.unlock(self._connection, id)

    def take_up(self, id: str) -> tuple[Json, Sequence[Any]]:
        """What was saved, and the journal. From here on an expired entry takes no answer."""
        with self._transaction() as connection:
            connection.execute(_change(id).where(_overdue()).values(state="expired"))
            saved = connection.scalar(select(inbox.c.saved).where(inbox.c.id == id))
            journal = select(writes).where(writes.c.entry_id == id).order_by(writes.c.id)
            return saved or {}, connection.execute(journal).all()

    def start_write(self, id: str, call: Json, saved: Json | None) -> int:
        new = insert(writes).values(entry_id=id, call=call).returning(writes.c.id)
        with self._transaction() as connection:
            _save(connection, id, saved)
            return int(connection.execute(new).scalar_one())

    def finish_write(self, id: str, write: int, outcome: Json, saved: Json | None) -> None:
        with self._transaction() as connection:
            _save(connection, id, saved)
            connection.execute(update(writes).where(writes.c.id == write).values(outcome=outcome))

    def save(self, id: str, saved: Json) -> None:
        with self._transaction() as connection:
            _save(connection, id, saved)

    def finish(self, id: str, outcome: Json, successor: Json | None = None) -> None:
        with self._transaction() as connection:
            connection.execute(_change(id).values(state="finished", saved=None, outcome=outcome))
            connection.execute(delete(writes).where(writes.c.entry_id == id))
            if successor:
                connection.execute(insert(inbox), _new(successor))
        self._kind.retire_lock(id)

    def purge(self, before: float, *, unfinished: bool) -> int:
        old = inbox.c.changed <= before
        old &= unfinished or inbox.c.state == "finished"
        with self._connected() as connection:
            ids = connection.scalars(select(inbox.c.id).where(old)).all()
        purged = 0
        for start in range(0, len(ids), _PURGED_AT_ONCE):
            with ExitStack() as held:
                idle = []
                for id in ids[start : start + _PURGED_AT_ONCE]:
                    if lock := self.lock(id):
                        held.callback(lock.release)
                        idle.append(id)
                with self._transaction() as connection:
                    doomed = select(inbox.c.id).where(old, inbox.c.id.in_(idle)).with_for_update()
                    gone = connection.scalars(doomed).all()
                    connection.execute(delete(writes).where(writes.c.entry_id.in_(gone)))
                    connection.execute(delete(inbox).where(inbox.c.id.in_(gone)))
                for id in gone:
                    self._kind.retire_lock(id)
                purged += len(gone)
        self._scrub()
        return purged


def _overdue() -> Any:
    return (
        (inbox.c.state == "waiting")
        & inbox.c.expires.is_not(None)
        & (inbox.c.expires <= time.time())
    )


def _new(row: Json) -> Json:
    return {**row, "state": "waiting", "changed": row["created"]}


def _change(id: str) -> Any:
    return update(inbox).where(inbox.c.id == id).values(changed=time.time())


def _save(connection: Connection, id: str, saved: Json | None) -> None:
    if saved:
        connection.execute(_change(id).values(saved=saved))
