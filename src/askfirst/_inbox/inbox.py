"""The inbox: questions that wait in the store for as long as the user takes."""

import logging
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from askfirst._errors import InputError
from askfirst._files.versions import refuse_newer
from askfirst._gate import Question, Replies, checked
from askfirst._install import require

if TYPE_CHECKING:
    from askfirst._store.entries import Entries

_VERSION = 1
"""Of all that an entry holds, its journal and each adapter's payload included."""
_LONGEST_REQUEST = 2000
_ID = re.compile("[0-9a-f]{16}")
_log = logging.getLogger("askfirst")


class AlreadyResumed(InputError):
    """Another process is resuming this entry, or has finished doing so."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One round of questions in the inbox."""

    id: str
    state: Literal["waiting", "answered", "expired", "finished"]
    label: str
    """The label of the inbox that the agent deferred to, such as a ticket's number."""
    adapter: str
    """The module of `askfirst.adapters` that can resume it."""
    questions: list[Question]
    created: datetime
    expires: datetime | None
    replies: Replies | None
    text: str | None = None
    """The final answer that its resume ended with."""
    handoff: str | None = None
    """The summary for a person, if its resume ended in a hand-off."""
    next: str | None = None
    """The id of the entry that took its place, if its resume deferred again."""
    conversation_id: str = ""
    """As in the decision log and the outcome."""
    request: str = ""
    """The user's words that the questions are about."""


class Round(NamedTuple):
    """Questions, with what someone who comes to them later needs to know."""

    questions: Sequence[Question]
    conversation_id: str
    request: str


class Inbox:
    """Pass it as an adapter's `ask=` to defer questions. It holds nothing open between calls.

    `store` is a SQLite file, by default `.askfirst/runs.db`, or a PostgreSQL URL. `label` and
    `expires_after` are given to the entries that are deferred through this object.
    """

    def __init__(
        self,
        store: str | PathLike[str] | None = None,
        *,
        label: str = "",
        expires_after: timedelta | None = None,
    ) -> None:
        require("inbox", "The inbox")
        self._store = None if store is None else fspath(store)
        self._label = str(label)
        self._life = None if expires_after is None else _seconds("expires_after", expires_after)

    def waiting(self) -> list[Entry]:
        """The entries that can be answered, oldest first."""
        return self._find("waiting")

    def ready(self) -> list[Entry]:
        """The answered and the expired entries whose resume has not finished, oldest first."""
        return self._find("answered", "expired")

    def get(self, id: str) -> Entry:
        """One entry, in any state. Raises `InputError` if there is none with that id."""
        with self._open() as entries:
            return self._get(entries, id)

    def answer(self, id: str, replies: str | Mapping[str, object]) -> Entry:
        """Store the user's replies, and return the answered entry. It runs nothing.

        Give a reply for each question's `fact`, where an empty one skips it, or one string for the
        whole round. Raises `InputError` for an unknown, expired or answered entry.
        """
        with self._open() as entries:
            entry = self._get(entries, id)
            if entry.state == "waiting" and entries.answer(id, _whole(entry.questions, replies)):
                _log.info("Entry %s was answered.", id)
                return self._get(entries, id)
            entry = self._get(entries, id)
        if entry.replies is not None:
            raise InputError(f"Entry {id} is already answered. The first answer stands.")
        raise InputError(
            f"Entry {id} expired at {entry.expires:%Y-%m-%d %H:%M} UTC, which counts as an empty "
            "reply. Send this answer to the agent as a new message."
        )

    def purge(self, older_than: timedelta, *, unfinished: bool = False) -> int:
        """Erase the finished entries that last changed that long ago, and return their number.

        With `unfinished`, the other old entries go too, unless they are being resumed.
        """
        before = time.time() - _seconds("older_than", older_than)
        with self._open() as entries:
            return entries.purge(before, unfinished=unfinished)

    def _open(self) -> "Entries":
        from askfirst._store.entries import Entries  # SQLAlchemy is slow to import.

        return Entries(self._store)

    def _find(self, *states: str) -> list[Entry]:
        with self._open() as entries:
            return [_entry(row) for row in entries.find(states=states)]

    def _get(self, entries: "Entries", id: str) -> Entry:
        if not (isinstance(id, str) and _ID.fullmatch(id) and (rows := entries.find(id=id))):
            raise InputError(
                f"The inbox has no entry {str(id)[:40]!r}. `askfirst inbox` lists those that are "
                "waiting. Check that this is the store that the agent uses."
            )
        return _entry(rows[0])

    def _row(
        self, adapter: str, asked: Round, saved: object, after: Entry | None = None
    ) -> dict[str, Any]:
        """A new entry. One that follows another keeps its label, and by default its lifetime."""
        id, now, label, life = secrets.token_hex(8), time.time(), self._label, self._life
        if after:
            label = after.label
            if life is None and after.expires:
                life = (after.expires - after.created).total_seconds()
        for each in asked.questions:
            _log.info("Round %d: the question about %s waits as %s.", each.round, each.fact, id)
        about = {
            "version": _VERSION,
            "adapter": adapter,
            "label": label,
            "questions": [asdict(question) for question in asked.questions],
            "conversation_id": asked.conversation_id,
            "request": asked.request[:_LONGEST_REQUEST]
            + "..." * bool(asked.request[_LONGEST_REQUEST:]),
        }
        expires = None if life is None else now + life
        return {"id": id, "created": now, "expires": expires, "about": about, "saved": saved}


def _seconds(name: str, span: object) -> float:
    if not isinstance(span, timedelta) or not timedelta(0) <= span <= timedelta(days=365_000):
        raise InputError(
            f"`{name}` must be a timedelta of 0 to 1000 years, such as timedelta(days=3)."
        )
    return span.total_seconds()


def _whole(questions: Sequence[Question], given: str | Mapping[str, object]) -> Replies:
    """An entry is answered once, so a question that was left out by mistake could never be."""
    replies = checked(questions, given)
    if not isinstance(given, str) and (left := [q.fact for q in questions if q.fact not in given]):
        raise InputError(
            f"There is no reply about {', '.join(left)}. Reply to every question at once. "
            "An empty reply skips one."
        )
    return replies


def _entry(row: Any) -> Entry:
    about = row.about
    refuse_newer(f"Entry {row.id}", about["version"], _VERSION)
    return Entry(
        id=row.id,
        state=row.state,
        label=about["label"],
        adapter=about["adapter"],
        questions=[Question(**each) for each in about["questions"]],
        created=datetime.fromtimestamp(row.created, UTC),
        expires=row.expires and datetime.fromtimestamp(row.expires, UTC),
        replies=row.replies,
        conversation_id=about.get("conversation_id", ""),
        request=about.get("request", ""),
        **(row.outcome or {}),
    )
