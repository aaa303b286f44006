"""What a conversation remembers beside its gate, and the text in which a framework carries both."""

import json
import secrets
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from askfirst._errors import InputError
from askfirst._gate import Question
from askfirst._inbox.inbox import Entry
from askfirst._messages import plain_data
from askfirst.adapters._outcome import Outcome
from askfirst.adapters._turn import Turn

KEY = "askfirst"
"""Of the packed text, in a message's metadata."""
_VERSION = 1


@dataclass(slots=True)
class Memory:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["working", "answered", "paused", "asked", "deferred", "handed_over"] = "working"
    turn: Turn | None = None
    """The latest turn, until the model has its results."""
    waiting: list[Question] = field(default_factory=list)
    """The round with which the run is paused or has ended."""
    text: str | None = None
    handoff: str | None = None
    assumptions: list[str] = field(default_factory=list)
    entry: Entry | None = None
    resumes: str | None = None
    """The id of the entry that it goes on from, until it has an answer."""
    wrote: bool = False
    """Whether a write has run in this request."""
    failures: int = 0
    """The turns in a row whose calls all failed, since the user last said anything."""
    mark: str = ""
    """The adapter's place in the framework's history: the id of a message or of a call."""
    reworded: dict[str, str] = field(default_factory=dict)
    """By call, what the model is told in place of the result that the history holds."""

    @property
    def outcome(self) -> Outcome:
        state = "unfinished" if self.state == "working" else self.state
        return Outcome(state, self.text, self.handoff, self.entry, self.waiting, self.assumptions)


@cache
def _adapter() -> TypeAdapter[Memory]:
    return TypeAdapter(Memory)


def pack(data: object) -> str:
    """Compressed, since a history holds one for each run. It is not encrypted."""
    content = zlib.compress(json.dumps(data).encode(), 1)
    return f"{KEY}:{_VERSION}:{b64encode(content).decode()}"


def unpack(packed: object) -> Any:
    try:
        key, version, content = str(packed).split(":")
        if key != KEY:
            raise ValueError(key)
        if int(version) <= _VERSION:
            return json.loads(zlib.decompress(b64decode(content)))
    except (ValueError, zlib.error):
        raise _damaged() from None
    raise InputError(
        f"This conversation was saved in format {version}, and this release reads up to "
        f"{_VERSION}. Upgrade askfirst."
    )


def dump(memory: Memory, gate: str) -> str:
    return pack({"memory": plain_data(memory), "gate": gate})


def load(data: Any) -> tuple[Memory, str]:
    """The memory and the saved gate, from what `dump` packed."""
    try:
        return _adapter().validate_python(data["memory"]), data["gate"]
    except (ValueError, KeyError, TypeError):
        raise _damaged() from None  # The cause would quote the user's words.


def outcome_of(packed: object) -> Outcome:
    if packed is None:
        raise InputError("This is not the result of an agent that has askfirst's adapter.")
    return load(unpack(packed))[0].outcome


def _damaged() -> InputError:
    return InputError(
        f"What this conversation's history holds under `{KEY}` is not as askfirst saved it. "
        "Store the history unchanged, or start a new conversation."
    )
