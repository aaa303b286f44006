"""What is particular to a store in PostgreSQL."""

import time
from contextlib import suppress
from hashlib import sha256
from types import ModuleType

from sqlalchemy import URL, BigInteger, Connection, NullPool, cast, create_engine, func, select
from sqlalchemy.exc import SQLAlchemyError

from askfirst._errors import InputError
from askfirst._install import install_command

_SCHEMA = "askfirst"
"""An application's database may have a `runs` or an `alembic_version` of its own."""
# Without these, a peer that vanished would hold a call, or a lock, for hours.
_CLIENT = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "40000"}
_SERVER = {"tcp_keepalives_idle": 20, "tcp_keepalives_interval": 5, "tcp_keepalives_count": 4}
# The session holds the locks, so it must outlast a long model call.
_SESSION = {"search_path": _SCHEMA, "idle_session_timeout": 0, **_SERVER}
# What waited for a lock must then see what its holder did, whatever the database's default.
_SESSION["default_transaction_isolation"] = "'read committed'"
_PAST_A_LIMIT = "54"
_PATIENCE = 3.0
"""Seconds that a purge waits for other transactions, at each attempt."""
_ERASED = ("inbox", "writes")


def driver() -> ModuleType:
    try:
        import psycopg
    except ImportError:
        raise InputError(
            "A store in PostgreSQL needs its driver. Install it with: "
            + install_command("postgres")
        ) from None
    return psycopg


class PostgreSQL:
    begin = "BEGIN"

    def __init__(self, url: URL) -> None:
        psycopg = driver()
        self.errors, self._operational = psycopg.Error, psycopg.OperationalError
        self.engine = create_engine(
            url.set(query={**_CLIENT, "application_name": "askfirst", **url.query}),
            client_encoding="utf8",
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
            hide_parameters=True,
        )

    def configure(self, connection: Connection, *, flush: bool) -> None:
        connection.exec_driver_sql("; ".join(f"SET {k} = {v}" for k, v in _SESSION.items()))
        # Without this right the schema is skipped in silence, and the store would seem empty.
        if user := connection.exec_driver_sql(
            f"SELECT quote_ident(current_user) FROM pg_namespace WHERE nspname = '{_SCHEMA}' "
            "AND NOT has_schema_privilege(oid, 'USAGE')"
        ).scalar():
            raise InputError(
                f"The user {user} may not use the store's schema. Have its owner run: GRANT USAGE "
                f"ON SCHEMA {_SCHEMA} TO {user}; GRANT ALL ON ALL TABLES IN SCHEMA {_SCHEMA} TO "
                f"{user}; GRANT ALL ON ALL SEQUENCES IN SCHEMA {_SCHEMA} TO {user}"
            )

    def begin_upgrade(self, connection: Connection, *, is_new: bool) -> None:
        connection.exec_driver_sql(self.begin)
        connection.execute(select(func.pg_advisory_xact_lock(cast(_number("upgrade"), BigInteger))))
        # IF NOT EXISTS would need the right to make a schema even where one was made for us.
        if not connection.exec_driver_sql(
            f"SELECT 1 FROM pg_namespace WHERE nspname = '{_SCHEMA}'"
        ).first():
            connection.exec_driver_sql(f"CREATE SCHEMA {_SCHEMA}")

    def may_pass(self, error: BaseException) -> bool:
        if not isinstance(error, self._operational):
            return False
        return not (error.sqlstate or "").startswith(_PAST_A_LIMIT)

    def lock(self, connection: Connection, name: str) -> bool:
        taken = func.pg_try_advisory_lock(cast(_number(name), BigInteger))
        return bool(connection.scalar(select(taken)))

    def unlock(self, connection: Connection, name: str) -> None:
        with suppress(SQLAlchemyError):  # A session that is lost holds nothing.
            connection.execute(select(func.pg_advisory_unlock(cast(_number(name), BigInteger))))

    def retire_lock(self, name: str) -> None:
        """An advisory lock leaves nothing behind."""

    def is_lost(self, connection: Connection) -> bool:
        if connection.closed or connection.invalidated:
            return True
        return bool(connection.connection.closed)

    def make_private(self) -> None:
        """Only its owner can use a new schema."""

    def scrub(self, connection: Connection) -> str | None:
        """VACUUM succeeds even when it skips a table, or copies rows that someone may still see."""
        run = connection.exec_driver_sql
        tables = f"FROM pg_class WHERE oid = ANY ('{{{','.join(_ERASED)}}}'::regclass[])"
        files = {*run(f"SELECT relfilenode {tables}").scalars()}
        deleted_by = run("SELECT xid(pg_current_xact_id())::text").scalar()
        run(f"SET lock_timeout = {_PATIENCE * 1000:.0f}")  # While it waits, so does every agent.
        for pause in (0, _PATIENCE / 10, _PATIENCE):
            time.sleep(pause)
            run(f"VACUUM FULL {', '.join(_ERASED)}")
            if files & {*run(f"SELECT relfilenode {tables}").scalars()}:
                return "only the user who owns the tables can rewrite them. Connect as that user"
            # A rewrite drops the dead rows of each transaction before the table's frozen id.
            if run(f"SELECT max(age(relfrozenxid)) <= age('{deleted_by}'::xid) {tables}").scalar():
                return None
        return "an older transaction or a replica can still see them. Let that finish"

    def close(self) -> None:
        """The locks end with the session."""


def _number(name: str) -> int:
    return int.from_bytes(sha256(f"askfirst {name}".encode()).digest()[:8], signed=True)
