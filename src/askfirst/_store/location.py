"""Where a store is, and how to name it without its password."""

import re
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from askfirst._errors import InputError

DEFAULT = Path(".askfirst", "runs.db")
_POSTGRESQL = ("postgresql", "postgres", "postgresql+psycopg")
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
    return "://" in given or re.match(r"postgres(ql)?:|.*\bpassword=", given) is not None


def locate(given: str | None) -> Location:
    """A `--store` value. A plain path is a SQLite file, or a folder to keep one in."""
    if given and is_url(given):
        try:
            url = make_url(given)
        except (ArgumentError, ValueError):
            raise InputError(_FORMS) from None
    else:
        path = Path(given) if given else DEFAULT
        url = URL.create("sqlite", database=str(path / DEFAULT.name if path.is_dir() else path))
    if url.drivername in _POSTGRESQL:
        if "@" in f"{url.host}{url.database}{list(url.query)}":
            raise InputError(_UNESCAPED)
        return Location(url.set(drivername="postgresql+psycopg"))
    if url.drivername != "sqlite" or url.host or url.database in (None, "", ":memory:"):
        raise InputError(_FORMS)
    return Location(url)
