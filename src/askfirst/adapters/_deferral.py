"""An adapter's side of the inbox: deferring, and resuming so that no write runs twice."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from askfirst._errors import InputError
from askfirst._gate import Gate, Question, Replies, checked, summary
from askfirst._inbox.inbox import AlreadyResumed, Entry, Inbox
from askfirst._messages import Call, as_text, plain_data
from askfirst._policy import Policy
from askfirst.adapters._turn import Turn


class Saved(NamedTuple):
    """All that a resume needs. `payload` is the adapter's own JSON."""

    gate: Gate
    payload: Any


@dataclass(frozen=True, slots=True)
class Write:
    """A write that ran to its end, with the result that the model may see."""

    call: Call
    result: Any
    error: bool


def defer(inbox: Inbox, adapter: str, questions: Sequence[Question], saved: Saved) -> Entry:
    """Store a round of questions, with a gate in which they are still open."""
    row = inbox._row(adapter, questions, _dump(saved, progress=False))
    with inbox._open() as entries:
        entries.add(row)
        return inbox._get(entries, row["id"])


class Resume:
    """The sole right to go on from an answered or expired entry, until `close`.

    An entry that is closed before `finish` or `defer`, or whose process dies, is ready again.
    """

    entry: Entry
    replies: Replies
    gate: Gate
    """As last saved. Unless `progressed`, it has yet to be given the replies."""
    payload: Any
    progressed: bool
    """Whether `gate` and `payload` were saved by an earlier attempt, and not on deferring."""
    earlier: list[Write]
    """The writes that earlier attempts finished."""
    handoff: str | None
    """Set if an earlier attempt stopped in the middle of a write. Then nothing more may run."""

    def __init__(self, inbox: Inbox, id: str, adapter: str, policy: Policy | None) -> None:
        self._inbox = inbox
        self._running: dict[int, Call] = {}
        with ExitStack() as held:
            self._entries = entries = held.enter_context(inbox._open())
            _check(inbox._get(entries, id), adapter)
            if not (lock := entries.lock(id)):
                raise AlreadyResumed(f"Entry {id} is being resumed elsewhere. Leave it to that.")
            held.callback(lock.release)
            saved, journal = entries.take_up(id)
            self.entry = _check(inbox._get(entries, id), adapter)  # It may have just finished.
            self.gate, self.payload = Gate.restore(policy, saved["gate"]), saved["payload"]
            self.progressed = saved["progress"]
            self.replies = self.entry.replies or checked(self.entry.questions, {})
            self.earlier = [Write(Call(**w.call), **w.outcome) for w in journal if w.outcome]
            unknown = [Call(**w.call) for w in journal if not w.outcome]
            self.handoff = None
            if unknown:
                told = Gate.restore(policy, saved["gate"])
                if not self.progressed:
                    asked = Turn(questions=list(self.entry.questions))
                    asked.answer(told, policy or Policy(), self.replies)
                self.handoff = unknown_outcome(unknown, self.earlier, told)
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._held.close()

    def already_ran(self, call: Call) -> Write | None:
        """An earlier attempt's write with these arguments. Give its result, and run nothing."""
        wanted = (call.name, plain_data(call.args))
        return next((w for w in self.earlier[::-1] if (w.call.name, w.call.args) == wanted), None)

    def start_write(self, call: Call, saved: Saved | None = None) -> int:
        """Call this just before a write runs. Returns the ticket for `finish_write`."""
        record = {"name": call.name, "args": plain_data(call.args), "id": call.id}
        ticket = self._entries.start_write(self.entry.id, record, saved and _dump(saved))
        self._running[ticket] = call
        return ticket

    def finish_write(
        self, ticket: int, result: object, *, error: bool = False, saved: Saved | None = None
    ) -> None:
        outcome = {"result": plain_data(result), "error": error}
        self._entries.finish_write(self.entry.id, ticket, outcome, saved and _dump(saved))
        del self._running[ticket]

    def save(self, saved: Saved) -> None:
        """Where the next attempt starts, should this one not finish."""
        self._entries.save(self.entry.id, _dump(saved))

    def defer(self, questions: Sequence[Question], saved: Saved) -> Entry:
        """Finish this entry and store the next round, as one step."""
        self._check_idle()
        progress = _dump(saved, progress=False)
        row = self._inbox._row(self.entry.adapter, questions, progress, after=self.entry)
        self._entries.finish(self.entry.id, {"next": row["id"]}, row)
        return self._inbox._get(self._entries, row["id"])

    def finish(self, *, text: str | None = None, handoff: str | None = None) -> None:
        self._check_idle()
        self._entries.finish(self.entry.id, {"text": text, "handoff": handoff or self.handoff})

    def _check_idle(self) -> None:
        for call in self._running.values():
            raise InputError(
                f"{call.name} was started and has no result, so entry {self.entry.id} stays open. "
                "Its next resume will hand over to a person."
            )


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


def written(call: Call) -> str:
    return f"{call.name}({', '.join(f'{k}={as_text(v)}' for k, v in call.args.items())})"


def unknown_outcome(
    unknown: Sequence[Call], finished: Sequence[Write], gate: Gate | None = None
) -> str:
    done = ", ".join(written(each.call) for each in finished if not each.error)
    return (
        f"The agent stopped while {' and '.join(map(written, unknown))} was running, so its "
        "outcome is unknown. It was not run again. Check whether it took effect."
        + (f" These had finished: {done}." if done else "")
        + (f"\n{summary(gate._ledger)}" if gate else "")
    )
