"""A session's side of the inbox: deferring, and resuming so that no write runs twice."""

import json
import threading
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

from askfirst._errors import InputError
from askfirst._gate import Gate, checked
from askfirst._inbox.inbox import AlreadyResumed, Entry, Inbox, Round
from askfirst._messages import Call, plain_data


class Saved(NamedTuple):
    """All that a resume needs. `payload` is the session's own JSON."""

    gate: Gate
    payload: Any


class Write(NamedTuple):
    """A write that ran to its end, with the result that the model may see."""

    call: Call
    result: Any
    error: bool


def defer(inbox: Inbox, adapter: str, asked: Round, saved: Saved) -> Entry:
    """Store a round of questions, with a gate in which they are still open."""
    row = inbox._row(adapter, asked, _dump(saved, progress=False))
    with inbox._open() as entries:
        entries.add(row)
        return inbox._get(entries, row["id"])


class Resume:
    """The sole right to go on from an answered or expired entry, for the length of a `with` block.

    An entry that is left with no `ending` and no `defer`, or whose process dies, is ready again.
    """

    def __init__(self, inbox: Inbox, id: str, adapter: str) -> None:
        self._inbox = inbox
        self._running: dict[str, tuple[int, Call]] = {}
        self._lock = threading.Lock()  # A framework may run writes in several threads at once.
        with ExitStack() as held:
            self._entries = entries = held.enter_context(inbox._open())
            _check(inbox._get(entries, id), adapter)
            if not (lock := entries.lock(id)):
                raise AlreadyResumed(f"Entry {id} is being resumed elsewhere. Leave it to that.")
            held.callback(lock.release)
            saved, journal = entries.take_up(id)
            self.entry = _check(inbox._get(entries, id), adapter)  # It may have just finished.
            self._held = held.pop_all()
        self.replies = self.entry.replies or checked(self.entry.questions, {})
        self.gate, self.payload = saved["gate"], saved["payload"]
        self.progressed: bool = saved["progress"]
        """Whether an earlier attempt saved those two, after it had taken in the replies."""
        self.earlier = [Write(Call(**w.call), **w.outcome) for w in journal if w.outcome]
        """The writes that earlier attempts finished."""
        self.unknown = [Call(**w.call) for w in journal if not w.outcome]
        """Those that they started and did not finish. After one, nothing more may run."""
        self.ending: dict[str, str | None] | None = None
        """The `text` and the `handoff` with which the entry is finished when the block ends."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._held:
            if self.ending and not failure:
                self._finish(self.ending)

    def already_ran(self, call: Call) -> Write | None:
        """An earlier attempt's write with these arguments. Give its result, and run nothing."""
        wanted = (call.name, plain_data(call.args))
        return next((w for w in self.earlier[::-1] if (w.call.name, w.call.args) == wanted), None)

    def start_write(self, call: Call) -> None:
        record = {"name": call.name, "args": plain_data(call.args), "id": call.id}
        with self._lock:
            if call.id not in self._running:  # A tool that awaits an approval is started twice.
                ticket = self._entries.start_write(self.entry.id, record, None)
                self._running[call.id] = (ticket, call)

    def finish_write(self, write: Write, saved: Saved | None = None) -> None:
        outcome = {"result": plain_data(write.result), "error": write.error}
        with self._lock:
            if started := self._running.get(write.call.id):
                progress = saved and _dump(saved)
                self._entries.finish_write(self.entry.id, started[0], outcome, progress)
                del self._running[write.call.id]

    def is_running(self, call: Call) -> bool:
        return call.id in self._running

    def leave_unknown(self, call: Call) -> None:
        """For a write that was interrupted: its outcome stays unknown on record."""
        self._running.pop(call.id, None)

    def save(self, saved: Saved) -> None:
        """Where the next attempt starts, should this one not finish."""
        self._entries.save(self.entry.id, _dump(saved))

    def defer(self, asked: Round, saved: Saved) -> Entry:
        """Finish this entry and store the next round, as one step."""
        progress, self.ending = _dump(saved, progress=False), None
        row = self._inbox._row(self.entry.adapter, asked, progress, after=self.entry)
        self._finish({"next": row["id"]}, row)
        return self._inbox._get(self._entries, row["id"])

    def _finish(self, outcome: dict[str, Any], next_row: dict[str, Any] | None = None) -> None:
        for _, call in self._running.values():
            raise InputError(
                f"{call.name} was started and has no result, so entry {self.entry.id} stays open. "
                "Its next resume will hand over to a person."
            )
        self._entries.finish(self.entry.id, outcome, next_row)


def _check(entry: Entry, adapter: str) -> Entry:
    if entry.state == "finished":
        after = f" The conversation went on as entry {entry.next}." if entry.next else ""
        raise AlreadyResumed(f"Entry {entry.id} has already been resumed.{after}")
    if entry.state == "waiting":
        raise InputError(
            f"Entry {entry.id} has no answer yet. Give one with `askfirst inbox {entry.id}`."
        )
    if entry.adapter != adapter:
        raise InputError(f"Resume entry {entry.id} with askfirst.adapters.{entry.adapter}.")
    return entry


def _dump(saved: Saved, *, progress: bool = True) -> dict[str, Any]:
    return {"gate": json.loads(saved.gate.save()), "payload": saved.payload, "progress": progress}
