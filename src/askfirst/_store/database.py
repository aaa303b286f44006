"""One connection to the database, with its tables brought up to date and its errors explained."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Self

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from askfirst._errors import InputError
from askfirst._store.location import Location, locate
from askfirst._store.outages import Outage
from askfirst._store.postgresql import PostgreSQL
from askfirst._store.schema import REVISION
from askfirst._store.sqlite import SQLite

Json = dict[str, Any]

_LOST = "the connection to it was lost"
_upgrading = threading.Lock()  # Alembic keeps its state in a module.


class Database:
    """A statement outside `_transaction` commits by itself."""

    def __init__(self, given: str | None, absent: InputError | None, *, flush: bool) -> None:
        """Where there is no store, raise `absent`, or without it make one.

        With `flush`, a commit survives a power cut as well as the death of the process.
        """
        self.location = location = locate(given)
        self._turn, self._flush = threading.RLock(), flush
        try:
            self._kind = SQLite(location.url, absent) if location.file else PostgreSQL(location.url)
        except (OSError, SQLAlchemyError) as error:
            raise InputError(_unusable(location, _cause(location, error))) from None
        self._errors = (SQLAlchemyError, OSError, self._kind.errors)
        with self._explained(), ExitStack() as undo:
            self._connection = undo.enter_context(connect(self._kind, flush=flush))
            _bring_up_to_date(self._connection, self._kind, location, absent)
            undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._disconnect()
            self._kind.close()

    def _disconnect(self) -> None:
        if self._kind.is_lost(self._connection) and not self._connection.closed:
            self._connection.invalidate()  # Or closing would try to roll back, and log a traceback.
        self._connection.close()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._turn, self._explained():
            if self._kind.is_lost(self._connection):
                raise Outage(_unusable(self.location, _LOST), _LOST)
            yield self._connection

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._connected() as connection:
            connection.exec_driver_sql(self._kind.begin)
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                with suppress(SQLAlchemyError):  # The failure may have ended it already.
                    connection.exec_driver_sql("ROLLBACK")
                raise

    def _scrub(self) -> None:
        """Erase the text of deleted entries from the disk, or raise."""
        with self._connected() as connection:
            try:
                obstacle = self._kind.scrub(connection)
            except DBAPIError as error:
                cause = _cause(self.location, error.orig or error)
                obstacle = f"it could not be rewritten ({cause}). Mend that"
        if obstacle:
            raise InputError(
                f"The entries are deleted, but their text may remain in {self.location}, because "
                f"{obstacle}, and purge again."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            raise self._explain(error) from None

    def _explain(self, error: BaseException) -> InputError:
        error = error.orig if isinstance(error, DBAPIError) and error.orig else error
        cause = _cause(self.location, error)
        message = _unusable(self.location, cause)
        return Outage(message, cause) if self._kind.may_pass(error) else InputError(message)


def connect(kind: SQLite | PostgreSQL, *, flush: bool) -> Connection:
    with ExitStack() as undo:
        connection = undo.enter_context(kind.engine.connect())
        kind.configure(connection, flush=flush)
        undo.pop_all()
    return connection


def _cause(location: Location, error: BaseException) -> str:
    said = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return location.redact(" ".join(said.partition("\n")[0].split()).rstrip("."))


def _unusable(location: Location, cause: str) -> str:
    return (
        f"The store {location} cannot be used: {cause}. Mend that and give the same command "
        "again, or give another --store."
    )


def _bring_up_to_date(
    connection: Connection, kind: SQLite | PostgreSQL, location: Location, absent: InputError | None
) -> None:
    revision = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision == REVISION:
        return
    if revision is None and absent:
        raise absent
    from alembic import command, config, util  # Slow to import, and seldom needed.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "askfirst._store:migrations")
    with _upgrading:
        # All or nothing, and one process at a time. Closing the connection rolls it back.
        kind.begin_upgrade(connection, is_new=revision is None)
        try:
            command.upgrade(settings, "head")
        except util.CommandError:
            raise InputError(
                f"The store {location} was written by a newer release, or by another program. "
                "Upgrade askfirst, or give another --store."
            ) from None
        connection.exec_driver_sql("COMMIT")
