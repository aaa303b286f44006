"""Reading logs of any size on several cores, and visiting each conversation once."""

import pickle
import signal
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from askfirst._audit.formats import claude_code, codex, decisions
from askfirst._audit.io import unwrap
from askfirst._audit.io.json_stream import TOO_LARGE, JsonRecord, parse, records_in
from askfirst._audit.io.sources import Source
from askfirst._audit.io.spool import Group, Piece, Snapshot, Spool, Stray, digests
from askfirst._audit.io.unwrap import Found, Unread, joined
from askfirst._audit.transcript import MISSHAPEN, NoMessages, Part, Skipped, Transcript, Unreadable
from askfirst._errors import InputError

T = TypeVar("T")
_Item = TypeVar("_Item")
_BATCH = 500_000
_WORTH_A_PROCESS = 4
"""Batches. Starting the workers takes about as long as reading these does."""
_GROWING = claude_code.NAME, codex.NAME
"""Each release of these adds kinds of row, none of which is a message."""


@dataclass(frozen=True)
class _Reader(Generic[T]):
    """The work on one batch, which any process can do."""

    visit: Callable[[Transcript], T]
    only: str | None

    def records(self, batch: list[tuple[str, JsonRecord | Skipped]]) -> list[Any]:
        done: list[Any] = []
        for file, record in batch:
            try:
                done += [record] if isinstance(record, Skipped) else self._record(record, file)
            except MISSHAPEN as error:
                done.append(Skipped(file, record.line, _reason(error)))
        return done

    def _record(self, record: JsonRecord, file: str) -> list[Any]:
        found: list[Found] = []
        try:
            values = parse(record.text)
        except Unreadable as error:
            if not (parts := decisions.in_text(record.text, file)):
                if record.text.lstrip().startswith(("{", "[{")):
                    raise
                return [Stray(Skipped(file, record.line, str(error)), (decisions.NAME,))]
            found, values = [*parts], []
        for value in values:
            try:
                found += unwrap.found_in(value, file, record.within, self.only)
            except MISSHAPEN as error:
                found.append(Unread(value, error))
        done: list[Any] = []
        for each in found:
            if isinstance(each, Part):
                done.append(_piece(each, file, record.line))
            elif isinstance(each, Unread):
                done.append(_skipped(each, file, record.line))
            else:
                done += self._whole(each, file, record.line)
        return done

    def groups(self, batch: list[Group]) -> list[Any]:
        done: list[Any] = []
        for group in batch:
            try:
                if not group.rows:
                    raise Unreadable(TOO_LARGE)
                whole = unwrap.assemble(group.kind, [*map(pickle.loads, group.rows)], self.only)
            except MISSHAPEN as error:
                done.append(Skipped(group.file, group.line, _reason(error)))
            else:
                done += self._whole(whole, group.file, group.line)
        return done

    def snapshots(self, batch: list[list[bytes]]) -> list[Any]:
        sessions = (map(pickle.loads, each) for each in batch)  # From this run's own spool.
        return [visited(self.visit, whole) for each in sessions for whole in joined(each)]

    def _whole(self, transcript: Transcript, file: str, line: int) -> list[Any]:
        transcript.file, transcript.line = file, line
        done: list[Any] = []
        if unknown := [each for each in transcript.entries if each.role == "unknown"]:
            more = f", and {len(unknown) - 1} more like it" if unknown[1:] else ""
            reason = f"message {unknown[0].index} has the unknown {unknown[0].text}{more}"
            if not any(
                each.role == "assistant" and (each.text or each.calls)
                for each in transcript.entries
            ):
                return [Skipped(file, line, reason)]
            done.append(Skipped(file, line, f"{reason}. The rest of its conversation is read"))
        if not transcript.snapshot:
            return [*done, visited(self.visit, transcript)]
        try:
            return [
                *done,
                Snapshot(*digests(transcript), transcript.session, pickle.dumps(transcript)),
            ]
        except RecursionError as error:
            return [Skipped(file, line, _reason(error))]


def visited(visit: Callable[[Transcript], T], transcript: Transcript) -> T | Skipped:
    try:
        return visit(transcript)
    except (ValueError, RecursionError) as error:
        return Skipped(transcript.file, transcript.line, _reason(error))


def _piece(part: Part, file: str, line: int) -> Piece:
    return Piece(part.format, part.key, part.joins, file, line, pickle.dumps(part.data))


def _skipped(unread: Unread, file: str, line: int) -> Skipped | Stray:
    value, error, item = unread
    skipped = Skipped(file, line, f"in item {item}, {_reason(error)}" if item else _reason(error))
    if not isinstance(error, NoMessages):
        return skipped
    is_row = isinstance(value, dict) and "type" in value and "message" not in value
    return Stray(skipped, (decisions.NAME, *(_GROWING if is_row else ())))


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, RecursionError) or "depth exceeded" in str(error):  # As pydantic puts it.
        return "it is nested too deeply"
    if isinstance(error, KeyError):
        return f"a part of it lacks the key {error}"
    return "a part of it is not of the shape that its format has"


class Logs:
    def __init__(
        self, sources: Sequence[Source], passed_over: Sequence[Path], only: str | None, jobs: int
    ) -> None:
        self._sources, self._only, self._jobs = sources, only, jobs
        self.passed_over = passed_over
        self._pool: ProcessPoolExecutor | None = None
        self.name = f"{len(sources):,} files" if sources[1:] else sources[0].name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def visit(self, function: Callable[[Transcript], T]) -> Iterator[T | Skipped]:
        """In the logs' order, but conversations that span several records come last."""
        reader = _Reader(function, self._only)
        try:
            with closing(Spool()) as spool:
                records = _batches(self._records(), lambda each: _size(each[1]))
                yield from _sorted_out(self._map(reader.records, records), spool)
                yield from spool.strays()
                groups = _batches(spool.groups(), lambda each: sum(map(len, each.rows)))
                yield from _sorted_out(self._map(reader.groups, groups), spool)
                latest = _batches(spool.latest_snapshots(), lambda each: sum(map(len, each)))
                yield from self._map(reader.snapshots, latest)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"These logs need room in the temporary folder ({error}). Set TMPDIR to another."
            ) from None

    def _records(self) -> Iterator[tuple[str, JsonRecord | Skipped]]:
        for source in self._sources:
            record: JsonRecord | Skipped | None = None
            for record in records_in(source):
                yield source.name, record
            if record is None:
                yield source.name, Skipped(source.name, None, "it is empty")

    def _map(self, work: Callable[[_Item], list[Any]], batches: Iterable[_Item]) -> Iterator[Any]:
        """Few batches are under way at a time, so memory does not grow with the logs."""
        running: deque[tuple[Future[list[Any]], _Item]] = deque()
        for number, batch in enumerate(batches):
            if not self._pool and self._jobs > 1 and number == _WORTH_A_PROCESS:
                deaf = signal.signal, (signal.SIGINT, signal.SIG_IGN)
                self._pool = ProcessPoolExecutor(self._jobs, get_context("spawn"), *deaf)
            if not self._pool:
                yield from work(batch)
                continue
            running.append((self._pool.submit(work, batch), batch))
            if len(running) > 2 * self._jobs:
                yield from _result(work, *running.popleft())
        for each in running:
            yield from _result(work, *each)


def _result(work: Callable[[_Item], list[Any]], done: Future[list[Any]], batch: _Item) -> list[Any]:
    try:
        return done.result()
    except RecursionError:  # JSON can be nested more deeply than a process can send back.
        return work(batch)


def _sorted_out(items: Iterable[Any], spool: Spool) -> Iterator[Any]:
    for item in items:
        if isinstance(item, Piece | Snapshot | Stray):
            spool.add(item)
        else:
            yield item


def _size(record: JsonRecord | Skipped) -> int:
    return 100 + (len(record.text) if isinstance(record, JsonRecord) else 0)


def _batches(items: Iterable[_Item], size: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= _BATCH:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
