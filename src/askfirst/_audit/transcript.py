"""What every log format is read into."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from askfirst._messages import Call

Json = dict[str, Any]


class Unreadable(ValueError):
    """Why a record is not read."""


MISSHAPEN = (KeyError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
"""What reading a record of the wrong shape raises."""


class NoMessages(Unreadable):
    """The record is sound, and of no format."""


class Garbled(dict[str, Any]):
    """Arguments that are no JSON object. The model garbled them, or the log cut them short."""


@dataclass(slots=True)
class LogEntry:
    """One step of a conversation. An `unknown` one says in `text` what was not understood."""

    role: Literal["system", "user", "assistant", "tool", "unknown"]
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    """What the assistant asks to run. On a result, a call that the log only implies."""
    call_id: str = ""
    name: str = ""
    result: Any = None
    error: bool = False
    index: int = 0
    """Its position in the log's own list of messages."""
    subagent: bool = False
    """The user never saw it."""

    @property
    def signature(self) -> tuple[str, ...]:
        """Equal where two records of a log repeat one step."""
        calls = (f"{each.name} {each.id}" for each in self.calls)
        return self.role, self.text.strip(), self.call_id or self.name, *calls


@dataclass(frozen=True, slots=True)
class LoggedDecision:
    """A record of a live gate's own log."""

    kind: str
    rule: str
    fact: str
    tool: str | None
    """Nothing for a message to the user."""
    enforced: bool
    again: bool
    """It is about a call that waited for a reply, and so has an earlier record."""
    unlisted: bool
    """The policy does not name the tool."""
    conversation: str
    id: str

    @property
    def interrupts(self) -> bool:
        """An `ask` with no rule is the agent's own question."""
        return self.kind != "allow" and bool(self.rule)


@dataclass(slots=True)
class Transcript:
    format: str
    entries: list[LogEntry]
    id: str = ""
    file: str = ""
    line: int = 0
    tools: list[Any] = field(default_factory=list)
    """The definitions that the model was sent."""
    context: Json = field(default_factory=dict)
    today: date | None = None
    snapshot: bool = False
    """It is one request of an agent's loop, and a later one may hold all of it again."""
    session: str = ""
    """Equal for the snapshots of one conversation, if the log says which those are."""
    rewinds: dict[int, int] = field(default_factory=dict)
    """Where the user took messages back: the place at which they did, and the first one undone."""
    unjudged: str = ""
    """Why a lack of findings would mean nothing. It follows the words `in which`."""
    decisions: list[LoggedDecision] = field(default_factory=list)
    """All that a decision log has of a conversation. There are then no entries."""


@dataclass(frozen=True, slots=True)
class Part:
    """A piece of a conversation that is spread over several records."""

    format: str
    key: str
    """Equal for the pieces that belong together."""
    data: Any
    joins: str = ""
    """The key of other pieces that these belong with."""


@dataclass(frozen=True, slots=True)
class Skipped:
    file: str
    line: int | None
    reason: str

    @property
    def place(self) -> str:
        return place_of(self.file, self.line)


def place_of(file: str, line: int | None) -> str:
    return f"{file}, line {line}" if line else file
