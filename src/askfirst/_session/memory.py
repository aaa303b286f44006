"""What a conversation remembers beside its gate, its saved form, and how a run of it ended."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from askfirst._errors import Blocked
from askfirst._files.versions import load_saved
from askfirst._gate import Question
from askfirst._inbox import Entry
from askfirst._messages import plain_data
from askfirst._session.turn import Turn

_VERSION = 2


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a run ended. A framework takes a question or a hand-off for a success too."""

    state: Literal["answered", "paused", "asked", "deferred", "handed_over", "unfinished"]
    text: str | None = None
    """What to show the user: the final answer with any assumptions, or the questions."""
    handoff: str | None = None
    """The summary for the person who takes over."""
    entry: Entry | None = None
    """The questions that wait in the inbox."""
    questions: list[Question] = field(default_factory=list)
    """The round that waits for the user's replies."""
    assumptions: list[str] = field(default_factory=list)
    """What the final answer rests on and the user never said, also when it is structured."""
    conversation_id: str = field(default="", compare=False)
    """As in the decision log and the inbox."""


class NoAnswer(Blocked):
    """A run had to end with a question or a hand-off, which its type of output cannot hold."""

    def __init__(self, message: str, outcome: Outcome) -> None:
        super().__init__(message, outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(slots=True)
class Memory:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    own_id: str = ""
    """The application's, which takes the place of `id`."""
    watching: bool = False
    """Whether the adapter was told only to watch, whatever single tools say."""
    state: Literal["working", "answered", "paused", "asked", "deferred", "handed_over"] = "working"
    turn: Turn | None = None
    """The latest turn, until the model has its results."""
    waiting: list[Question] = field(default_factory=list)
    """The round that could not be put to the user at once."""
    text: str | None = None
    handoff: str | None = None
    handoff_tool: tuple[str, str | None] | None = None
    """The policy's `handoff` tool, if the agent has one, and its argument for the summary."""
    transferred: bool = False
    """Whether that tool has been called."""
    assumptions: list[str] = field(default_factory=list)
    entry: Entry | None = None
    resumes: str | None = None
    """The id of the entry that it goes on from, until it has an answer."""
    wrote: bool = False
    """Whether a write has succeeded in this request."""
    failures: int = 0
    """The turns in a row whose calls all failed, since the user last said anything."""
    introduced: bool = False
    """Whether the model has been told what is known about the user."""
    messages: list[Any] = field(default_factory=list)
    """The history, where no framework keeps it."""
    mark: str = ""
    """The adapter's place in the framework's history: the id of a message or of a call."""
    reworded: dict[str, str] = field(default_factory=dict)
    """By call, what the model is told in place of the result that the history holds."""
    scheduled: list[str] = field(default_factory=list)
    """Prompts that the model has written to wake itself with."""

    @property
    def conversation_id(self) -> str:
        return self.own_id or self.id

    @property
    def outcome(self) -> Outcome:
        state = "unfinished" if self.state == "working" else self.state
        return Outcome(
            state,
            self.text,
            self.handoff,
            self.entry,
            self.waiting,
            self.assumptions,
            self.conversation_id,
        )

    def dump(self, adapter: str, **beside: object) -> dict[str, Any]:
        format = f"askfirst.{adapter}"
        return {"format": format, "version": _VERSION, "memory": plain_data(self), **beside}

    @staticmethod
    def load(saved: Any, adapter: str, damaged: str) -> "Memory":
        """From what `dump` gave in any release. `damaged` is the message if it is not that."""
        format, read = f"askfirst.{adapter}", _schema().validate_python
        readers = {1: lambda _: read(_from_1(saved)), _VERSION: lambda data: read(data["memory"])}
        # A framework's first form had neither key.
        whole = {"format": format, "version": 1, **saved} if isinstance(saved, Mapping) else None
        return load_saved(whole, format, readers, what="This conversation", damaged=damaged)


def _from_1(saved: Mapping[str, Any]) -> dict[str, Any]:
    if "format" not in saved:  # A framework's, which left only its id in the inbox.
        known = {**saved["memory"]} if "memory" in saved else {"id": saved["id"]}
    elif "history" in saved:  # A loop's, with the context that it had yet to tell.
        known = {**saved["history"], "introduced": not saved.get("context")}
    else:  # The Claude Agent SDK's, which knew an entry by its id.
        known = {**saved["memory"], "entry": None, "resumes": saved["memory"]["entry"]}
    return known | {"transferred": known.get("handoff") is not None}


@cache
def _schema() -> TypeAdapter[Memory]:
    return TypeAdapter(Memory)
