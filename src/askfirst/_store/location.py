"""Where a store is, and how to name it without its password."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from askfirst._errors import InputError
from askfirst._store.postgresql import driver

DEFAULT = Path(".askfirst", "runs.db")
# An application's own URL may name another driver, and means the same database.
_POSTGRESQL = re.compile(r"\Apostgres(?:ql)?(?:\+\w+)?://")
# libpq's forms that SQLAlchemy cannot read: key=value pairs, several hosts, and a socket's folder.
_PAIRS = re.compile(r"(?=\s*\w+\s*=)(?:.*\s)?(?:host|hostaddr|dbname|service)\s*=")
_HOSTS = re.compile(r"postgresql://(?:[^/@]*@)?[^/@?]*(?:,|%2[Ff])[^/@]*(?:/|$)")
# These quote nothing, since a malformed URL may hold a password anywhere.
_FORMS = (
    "The store must be a SQLite file or a PostgreSQL database: give a path, sqlite:///PATH or "
    "postgresql://USER@HOST/DATABASE."
)
_UNESCAPED = (
    "The store's URL has an @ out of place. Write an @ in a password as %40 and a / as %2F, or "
    "leave the password out and set PGPASSWORD."
)


@dataclass(frozen=True, slots=True, repr=False)
class Location:
    url: URL

    @property
    def file(self) -> Path | None:
        """`None` for PostgreSQL."""
        return Path(str(self.url.database)) if self.url.drivername == "sqlite" else None

    def __str__(self) -> str:
        """As `--store` takes it, less any password."""
        if self.file:
            return str(self.file)
        url = self.url
        query = {key: value for key, value in url.query.items() if not _is_secret(key)}
        bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database, query)
        return bare.render_as_string()

    def redact(self, text: str) -> str:
        query = self.url.normalized_query
        secrets = [each for key in query if _is_secret(key) for each in query[key]]
        for secret in filter(None, [self.url.password, *secrets]):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[hidden]", text)
        return text


def _is_secret(key: str) -> bool:
    return re.search("pass(?!file)|pwd|secret|_key", key, re.IGNORECASE) is not None


def is_url(given: str) -> bool:
    return bool(
        "://" in given or re.match(r"postgres(ql)?:|.*\bpassword=", given) or _is_pairs(given)
    )


def _is_pairs(given: str) -> bool:
    return bool(_PAIRS.match(given)) and not os.path.lexists(given)


def locate(given: str | None) -> Location:
    """A `--store` value. A plain path is a SQLite file, or a folder to keep one in."""
    if given and is_url(given):
        url = _parsed(_POSTGRESQL.sub("postgresql://", given))
    else:
        path = _at_home(given) if given else DEFAULT
        file = path / DEFAULT.name if path.is_dir() else path
        url = URL.create("sqlite", database=str(file))
    if url.drivername == "postgresql":
        if "@" in f"{url.host}{url.database}{list(url.query)}{url.query.get('host')}":
            raise InputError(_UNESCAPED)
        return Location(url.set(drivername="postgresql+psycopg"))
    if url.drivername != "sqlite" or url.host or url.database in (None, "", ":memory:"):
        raise InputError(_FORMS)
    return Location(url.set(database=str(_at_home(str(url.database)))))


def _at_home(given: str) -> Path:
    """The first release made a folder named ~, and a store that is there must still be found."""
    return Path(given if os.path.lexists(given) else os.path.expanduser(given))  # noqa: PTH111


def _parsed(given: str) -> URL:
    if not (_is_pairs(given) or _HOSTS.match(given)):
        try:
            return make_url(given)
        except (ArgumentError, ValueError):
            raise InputError(_FORMS) from None
    psycopg = driver()
    try:
        keys: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(given)
    except psycopg.Error:
        raise InputError(_FORMS) from None
    user, password, name = (keys.pop(key, None) for key in ("user", "password", "dbname"))
    if "port" in keys and "," not in keys["port"]:  # libpq gives one port to every host.
        keys["port"] = ",".join([keys["port"]] * len(keys.get("host", "").split(",")))
    return URL.create("postgresql", user, password, database=name, query=keys)
