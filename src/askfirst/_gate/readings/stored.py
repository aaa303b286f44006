"""What a gate keeps for its reader."""

from dataclasses import dataclass, field
from typing import Any, Literal

CallValues = dict[str, Any]
"""One value for each of a tool's facts. A call with lists is several rows. In a reading, `None`
is a value that the user's words leave open."""


@dataclass(frozen=True, slots=True)
class TranscriptLine:
    role: Literal["user", "assistant", "ran"]
    text: str
    at: int
    """How many messages the user had sent before it."""


@dataclass(slots=True)
class Reading:
    """What a second model took the user to want of one tool."""

    calls: list[CallValues] = field(default_factory=list)
    """Those that have not run."""
    language: str = ""
    asks_for_person: str = ""
    """The user's words, as the reader quoted them."""
    failure: str = ""
    """Why there is no reading. It quotes no user."""
    heard: int = 0
    """How many of the user's messages it covers."""
    found: str = ""
    """A digest of the records that it was shown."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Asked:
    """What a tap on an open question would settle."""

    kind: Literal["value", "call", "person"]
    tool: str
    rows: list[CallValues] = field(default_factory=list)
    """The call that a yes would confirm."""
    base: CallValues | None = None
    """The row of the reading that the reply takes the place of."""
    values: dict[str, Any] = field(default_factory=dict)
    """By option, the value that it stands for."""


@dataclass(frozen=True, slots=True)
class Settled:
    """The user's own word on a call, which outranks any reading."""

    tool: str
    row: CallValues
    picked: list[str] = field(default_factory=list)
    wanted: bool = True


@dataclass(slots=True)
class ReaderState:
    tried: bool = False
    """A reader has been called on, so the rules no longer decide alone."""
    language: str = ""
    lines: list[TranscriptLine] = field(default_factory=list)
    """What the user was told, and the writes that ran. Their own words are in `said`."""
    readings: dict[str, Reading] = field(default_factory=dict)
    """By tool."""
    asked: dict[str, Asked] = field(default_factory=dict)
    """By the fact of an open question."""
    settled: list[Settled] = field(default_factory=list)
    denied: dict[str, list[int]] = field(default_factory=dict)
    """By call, how many messages the user had sent each time that no reading held it."""
    searched: list[str] = field(default_factory=list)
    """Values that a reading allowed a lookup to search by."""
    latest: int = 0
    """How many messages came before the user's latest turn that was more than a tap."""
    person_declined: int = -1
    """How many messages the user had sent when they last turned down a person."""
