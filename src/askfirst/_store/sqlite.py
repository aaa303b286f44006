"""What is particular to a store in a SQLite file."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import OperationalError

from askfirst._errors import InputError
from askfirst._store.location import DEFAULT

_BUSY_SECONDS = 30
_PASSING = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN)


class SQLite:
    begin = "BEGIN IMMEDIATE"  # A reader that went on to write would fail where it should wait.
    errors = sqlite3.Error

    def __init__(self, url: URL, absent: InputError | None) -> None:
        path = Path(str(url.database))
        if not path.exists():
            if absent:
                raise absent
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.parent == DEFAULT.parent:
                path.with_name(".gitignore").write_text("*\n", "utf-8")
            path.touch(mode=0o600)  # It holds customers' words.
        self._file = path.resolve()  # An agent may change the working directory.
        self._folder = self._file.with_name(f"{self._file.name}-locks")
        self._locks: dict[str, BaseFileLock] = {}
        self.engine = create_engine(
            url.set(database=str(self._file)),
            connect_args={"timeout": _BUSY_SECONDS, "check_same_thread": False},
            isolation_level="AUTOCOMMIT",
            paramstyle="named",
            poolclass=NullPool,
            hide_parameters=True,
        )

    def configure(self, connection: Connection, *, flush: bool) -> None:
        # With a write-ahead log, a commit needs no flush to survive the death of the process.
        connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")

    def begin_upgrade(self, connection: Connection, *, is_new: bool) -> None:
        deadline = time.monotonic() + _BUSY_SECONDS
        while is_new:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # The file keeps this.
                break
            except OperationalError as error:  # SQLite does not wait its turn for this statement.
                if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        connection.exec_driver_sql(self.begin)

    def may_pass(self, error: BaseException) -> bool:
        return _code(error) in _PASSING

    def lock(self, connection: Connection, name: str) -> bool:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(self._folder / name, mode=0o600, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._locks[name] = lock
        return True

    def unlock(self, connection: Connection, name: str) -> None:
        if lock := self._locks.pop(name, None):
            lock.release()

    def retire_lock(self, name: str) -> None:
        """Only for what is finished or purged: two processes could now each hold its lock."""
        with suppress(OSError):
            (self._folder / name).unlink()

    def is_lost(self, connection: Connection) -> bool:
        return False

    def make_private(self) -> None:
        """Someone else may have made the file, with their own mode."""
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{self._file}{suffix}").chmod(0o600)

    def scrub(self, connection: Connection) -> str | None:
        """Deleted rows linger in the file's free space and in the log, until both are rewritten."""
        connection.exec_driver_sql("VACUUM")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            return "another program is reading the file. Close that program"
        return None

    def close(self) -> None:
        while self._locks:
            self._locks.popitem()[1].release()


def _code(error: BaseException | None) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
