"""A client's history, and the edits that turn it into the one that the model sees.

The client never learns of a denied call or a redaction, and sends its own version of events with
every request. The edits are stored, so the model gets the same bytes each time.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Literal

from askfirst._messages import Call
from askfirst.adapters._wire import TEXTS, Json


@dataclass(slots=True)
class Entry:
    """One message, one result, or one whole turn of the model's."""

    role: Literal["system", "user", "assistant", "tool"]
    """`system` is all that neither the user, the model nor a tool said."""
    pieces: list[Json]
    """In the API's own form."""
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    content: Any = None
    """Text or blocks: a tool's result, or all of a message."""
    failed: bool = False
    digest: str = ""
    """Of what it says, leaving out all that clients drop or move, such as cache marks."""
    anchor: str = ""
    """Its digest, and how often that has come before."""


class History:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries: list[Entry] = []
        self._counts = Counter[str]()
        for entry in _in_turns(entries):
            self.add(entry)

    def add(self, entry: Entry) -> None:
        calls = [(call.id, call.name, call.args) for call in entry.calls]
        # Clients join and trim a turn's blocks in their own ways.
        said = "".join(entry.text.split()) if entry.role == "assistant" else _essence(entry.content)
        entry.digest = digest(entry.role, said, calls, entry.call_id, entry.failed)
        entry.anchor = f"{entry.digest}.{self._counts[entry.digest]}"
        self._counts[entry.digest] += 1
        self.entries.append(entry)

    @property
    def calls(self) -> list[Call]:
        return [call for entry in self.entries for call in entry.calls]


@dataclass(slots=True)
class Edits:
    """Each is by an entry's anchor."""

    before: dict[str, list[Json]] = field(default_factory=dict)
    """The turns that the client was not shown, with their results."""
    instead: dict[str, list[Json]] = field(default_factory=dict)
    """A turn as the model made it, with the results of the calls that were left out."""
    told: dict[str, str] = field(default_factory=dict)
    """What the model may see of a result."""
    after: dict[str, list[Json]] = field(default_factory=dict)
    """The gate's notice about a turn, which follows its last result."""


def digest(*values: object) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def _in_turns(entries: Iterable[Entry]) -> list[Entry]:
    """A turn's reasoning, text and calls may each be a message of their own."""
    turns: list[Entry] = []
    for entry in entries:
        if turns and entry.role == turns[-1].role == "assistant":
            turns[-1].pieces += entry.pieces
            turns[-1].calls += entry.calls
            turns[-1].text += entry.text
        else:
            turns.append(entry)
    return turns


def _essence(content: Any) -> list[object]:
    if not isinstance(content, list):
        return [content]
    return [
        part["text"] if part.get("type") in TEXTS else {**part, "cache_control": None}
        for part in content
    ]
