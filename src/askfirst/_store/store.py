"""Reading and writing runs. What they hold is stored as JSON, whose meaning is the caller's."""

import asyncio
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Select, Table, bindparam, exists, insert, select, tuple_, update

from askfirst._errors import InputError
from askfirst._store.database import Database, Json, connect
from askfirst._store.encoding import encode, key_of
from askfirst._store.location import locate
from askfirst._store.outages import Outage, Outages
from askfirst._store.schema import episodes, model_calls, runs

T = TypeVar("T")

_PAGE = 500
_KEY = episodes.c.case_id, episodes.c.arm, episodes.c.repeat


@dataclass(frozen=True, slots=True)
class RunRow:
    id: int
    finished: bool
    about: Json


class NoRuns(InputError):
    """There is no store to read."""


class Store(Database):
    """It waits out a restart or a full disk, so each of its writes is safe to make twice.

    A run that it starts or claims is locked until it closes, or its process dies.
    """

    def __init__(self, location: str | None = None, *, create: bool = True) -> None:
        none = NoRuns(f"There are no stored runs at {locate(location)}. Run `askfirst eval` first.")
        super().__init__(location, None if create else none, flush=False)
        self.outages = Outages()
        self._claimed: set[int] = set()
        # A file answers sooner than a thread could be woken. A server must not hold up the loop.
        self._thread = None if self.location.file else ThreadPoolExecutor(1)
        # Compiled once and given to the driver, as SQLAlchemy would take most of an episode's time.
        reply = select(model_calls.c.reply).where(model_calls.c.key == bindparam("key"))
        self._get_reply = str(reply.compile(self._kind.engine))
        self._put_reply, self._put_episode = map(self._insert_once, (model_calls, episodes))

    def __exit__(self, *_: object) -> None:
        if self._thread:
            self._thread.shutdown(cancel_futures=True)
        super().__exit__()

    def unfinished_run(self, fingerprint: str) -> int | None:
        return next((row.id for row in self._read(_unfinished(fingerprint))), None)

    def claim_run(self, fingerprint: str) -> int | None:
        """The latest unfinished run that no live process is playing."""
        return self._patiently(partial(self._claim, fingerprint))

    def start_run(self, fingerprint: str, about: Json, cases: Iterable[str]) -> int:
        """`cases` are JSON texts."""
        row = {"fingerprint": fingerprint, "about": about, "cases": f"[{','.join(cases)}]"}
        new = insert(runs).values(finished=False).returning(runs.c.id)

        def start() -> int:
            with self._transaction() as connection:  # Locked before anyone else can see it.
                run: int = connection.execute(new, row).scalar_one()
                self._kind.lock(connection, _lock(run))
            self._claimed.add(run)
            return run

        return self._patiently(start)

    def finish_run(self, run: int) -> None:
        def finish() -> None:
            with self._connected() as connection:
                connection.execute(update(runs).where(runs.c.id == run).values(finished=True))

        self._patiently(finish)
        self._kind.retire_lock(_lock(run))

    def run(self, run: int | None = None) -> RunRow:
        """The run with this id, or else the latest that has an episode."""
        ids = select(runs.c.id).order_by(runs.c.id.desc())
        latest = [row.id for row in self._read(ids.limit(5))]
        wanted = exists().where(episodes.c.run_id == runs.c.id) if run is None else runs.c.id == run
        if latest and (run or 0) <= latest[0]:  # PostgreSQL refuses an integer out of its range.
            query = ids.add_columns(runs.c.finished, runs.c.about).where(wanted).limit(1)
            for row in self._read(query):
                return RunRow(*row)
        if run is None or not latest:
            raise InputError(f"{self.location} holds no episodes. Run `askfirst eval` first.")
        raise InputError(f"There is no run {run}. The latest are: {', '.join(map(str, latest))}.")

    def cases(self, run: int) -> Iterator[Json]:
        [(text,)] = self._read(select(runs.c.cases).where(runs.c.id == run))
        waiting = json.loads(text)[::-1]
        del text
        while waiting:  # So that each is freed as the caller turns it into something else.
            yield waiting.pop()

    def episode_keys(self, run: int, cases: Iterable[str]) -> set[tuple[str, str, int]]:
        """The case, the arm and the repeat of each stored episode of these cases."""
        ids = {key_of(case): case for case in cases}
        rows = self._pages(select(*_KEY).where(episodes.c.run_id == run))
        return {(ids[key], arm, repeat) for key, arm, repeat in rows if key in ids}

    def episodes(self, run: int, case: str | None = None) -> Iterator[Json]:
        query = select(*_KEY, episodes.c.episode).where(episodes.c.run_id == run)
        query = query.where(episodes.c.case_id == key_of(case)) if case else query
        return (row.episode for row in self._pages(query))

    async def add_episode(self, run: int, case: str, arm: str, repeat: int, episode: Any) -> None:
        row = {"run_id": run, "case_id": key_of(case), "arm": arm, "repeat": repeat}
        await self._soon(self._write, self._put_episode, row | {"episode": encode(episode)})

    def reply(self, key: str) -> Json | None:
        row = self._execute(self._get_reply, {"key": key})
        reply: Json | None = row and json.loads(row[0])
        return reply

    def add_reply(self, key: str, reply: Any) -> None:
        self._write(self._put_reply, {"key": key, "reply": encode(reply)})

    async def recall(self, key: str) -> Json | None:
        return await self._soon(self.reply, key)

    async def keep(self, key: str, reply: Any) -> None:
        await self._soon(self.add_reply, key, reply)

    def _claim(self, fingerprint: str) -> int | None:
        with self._connected() as connection:
            unfinished = _unfinished(fingerprint)
            for run in connection.scalars(unfinished).all():
                if not self._kind.lock(connection, _lock(run)):
                    continue
                if connection.scalar(unfinished.where(runs.c.id == run)):  # It may have just ended.
                    self._claimed.add(run)
                    return int(run)
                self._kind.unlock(connection, _lock(run))
        return None

    def _pages(self, query: Select[Any]) -> Iterator[Any]:
        """A page at a time, so that neither memory nor an open transaction grows with the run."""
        query = query.order_by(*_KEY).limit(_PAGE)
        page = self._read(query)
        while page:
            yield from page
            page = (
                self._read(query.where(tuple_(*_KEY) > page[-1][:3])) if page[_PAGE - 1 :] else []
            )

    def _read(self, query: Select[Any]) -> Sequence[Any]:
        def read() -> Sequence[Any]:
            with self._connected() as connection:
                return connection.execute(query).all()

        return self._patiently(read)

    def _insert_once(self, table: Table) -> str:
        return f"{insert(table).compile(self._kind.engine)} ON CONFLICT DO NOTHING"

    def _write(self, statement: str, row: Json) -> None:
        self._execute(statement, row)
        self.outages.end()

    def _execute(self, statement: str, values: Json) -> Any:
        with self._turn:
            try:
                self._reconnect()
                driver: Any = self._connection.connection.driver_connection
                cursor = driver.execute(statement, values)
                return cursor.fetchone() if cursor.description else None
            except self._errors as error:
                raise self._explain(error) from None

    def _reconnect(self) -> None:
        if self._kind.is_lost(self._connection):
            self._disconnect()
            self._connection = connect(self._kind, flush=self._flush)
            # If another process has claimed one meanwhile, the first copy of each episode stands.
            for run in self._claimed:
                self._kind.lock(self._connection, _lock(run))

    def _patiently(self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                with self._turn, self._explained():
                    self._reconnect()
                    return attempt()
            except Outage as outage:
                time.sleep(self.outages.pause(outage))

    async def _soon(self, attempt: Callable[..., T], *args: object) -> T:
        while True:
            try:
                if not self._thread:
                    return attempt(*args)
                return await asyncio.wrap_future(self._thread.submit(attempt, *args))
            except Outage as outage:
                await asyncio.sleep(self.outages.pause(outage))


def _unfinished(fingerprint: str) -> Select[Any]:
    query = select(runs.c.id).where(runs.c.fingerprint == fingerprint, ~runs.c.finished)
    return query.order_by(runs.c.id.desc())


def _lock(run: int) -> str:
    return f"run-{run}"
