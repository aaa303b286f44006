"""Keeping on disk what cannot be judged until the whole log is read."""

import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate, groupby
from operator import itemgetter

from askfirst._audit.io.json_stream import MAX_RECORD
from askfirst._audit.transcript import Skipped, Transcript

_FEW = 8
_TABLES = """
create table parts (kind, key, file, line, data);
create table joins (kind, key, whole, primary key (kind, key)) without rowid;
create table strays (data);
create table snapshots (digest, session, data);
create table continued (digest primary key) without rowid;
"""
_GROUPED = """
select first, kind, file, line, data from (
    select min(parts.rowid) over (partition by kind, coalesce(whole, key)) as first,
           parts.rowid as number
    from parts left join joins using (kind, key)
    order by first, number
) join parts on parts.rowid = number order by first, number
"""
_LATEST = """
select first, data from (
    select min(rowid) over (partition by coalesce(session, rowid)) as first, rowid as number
    from snapshots where digest not in continued
    order by first, number
) join snapshots on snapshots.rowid = number order by first, number
"""


@dataclass(frozen=True, slots=True)
class Piece:
    """A part, pickled."""

    kind: str
    key: str
    joins: str
    file: str
    line: int
    data: bytes


@dataclass(frozen=True, slots=True)
class Stray:
    """A record that is no fault in a file of one of the formats `among`, as an application's own
    lines are none in a decision log."""

    skipped: Skipped
    among: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Group:
    """The pieces of one conversation. It has no `rows` if they are over the limit."""

    kind: str
    file: str
    line: int
    rows: list[bytes]


@dataclass(frozen=True, slots=True)
class Snapshot:
    digest: bytes
    continues: list[bytes]
    """The digests that the few requests before it would have."""
    session: str
    data: bytes


def digests(transcript: Transcript) -> tuple[bytes, list[bytes]]:
    """Of the whole, and of what it was over its last few turns and before its last few requests."""
    steps = list(_steps(transcript))
    start = ascii(transcript.session).encode()
    *earlier, whole = accumulate((ascii(each).encode() for each in steps), _chained, initial=start)
    turns = [
        place
        for place in range(1, len(steps))
        if steps[place - 1][0] != "assistant" == steps[place][0]
    ]
    asked = [earlier[place] for place, each in enumerate(steps) if place and each[0] == "user"]
    return whole, earlier[turns[-_FEW] if len(turns) >= _FEW else 1 :] + asked[-_FEW:]


def _steps(transcript: Transcript) -> Iterator[tuple[object, ...]]:
    """Two records may cut one turn into different entries, and give its results in any order."""
    for each in transcript.entries:
        if each.role == "tool" and not each.subagent:
            yield (each.role,)
        elif each.role in ("user", "assistant") and not each.subagent:
            yield from [(each.role, each.text.strip())] if each.text.strip() else ()
            yield from ((each.role, call.name, call.id, call.args) for call in each.calls)


def _chained(digest: bytes, step: bytes) -> bytes:
    return blake2b(digest + step, digest_size=12).digest()


class Spool:
    """A private database that SQLite deletes when it is closed."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)
        self._formats: set[tuple[str, str]] = set()
        """Each with a file that has it."""

    def close(self) -> None:
        self._db.close()

    def add(self, item: Piece | Snapshot | Stray) -> None:
        run = self._db.execute
        if isinstance(item, Stray):
            if not self._is_expected(item):
                run("insert into strays values (?)", (pickle.dumps(item),))
            return
        if isinstance(item, Snapshot):
            session = ascii(item.session) if item.session else None
            run("insert into snapshots values (?, ?, ?)", (item.digest, session, item.data))
            self._db.executemany("insert or ignore into continued values (?)", zip(item.continues))
            return
        self._formats.add((item.kind, item.file))
        kind, key, joins = item.kind, ascii(item.key), ascii(item.joins)
        file = item.file.encode(errors="surrogatepass")
        run("insert into parts values (?, ?, ?, ?, ?)", (kind, key, file, item.line, item.data))
        if item.joins:
            above = run("select whole from joins where kind = ? and key = ?", (kind, joins))
            whole = (above.fetchone() or [joins])[0]
            run("insert or ignore into joins values (?, ?, ?)", (kind, key, whole))

    def _is_expected(self, stray: Stray) -> bool:
        return any((format, stray.skipped.file) in self._formats for format in stray.among)

    def strays(self) -> Iterator[Skipped]:
        held = (pickle.loads(data) for (data,) in self._db.execute("select data from strays"))
        return (each.skipped for each in held if not self._is_expected(each))

    def groups(self) -> Iterator[Group]:
        """In the order in which they begin."""
        for _, pieces in groupby(self._db.execute(_GROUPED), itemgetter(0)):
            rows, size, start = [], 0, None
            for piece in pieces:
                start = start or piece
                rows.append(piece[-1])
                if (size := size + len(piece[-1])) > MAX_RECORD:
                    rows = []
                    break
            _, kind, file, line, _ = start or piece
            yield Group(kind, file.decode(errors="surrogatepass"), line, rows)

    def latest_snapshots(self) -> Iterator[list[bytes]]:
        """Those of one session together, up to the limit for one conversation."""
        for _, rows in groupby(self._db.execute(_LATEST), itemgetter(0)):
            held: list[bytes] = []
            size = 0
            for _, data in rows:
                if held and size + len(data) > MAX_RECORD:
                    yield held
                    held, size = [], 0
                held.append(data)
                size += len(data)
            yield held
