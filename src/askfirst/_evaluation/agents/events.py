"""What happened in a conversation, in order. These are stored, so they hold only JSON data."""

from dataclasses import dataclass, field
from typing import Any, Literal

from askfirst._policy import Effect


@dataclass(frozen=True, slots=True, kw_only=True)
class Spoke:
    """Text that reached the other side. `harness` is a fixed reply, with no user behind it."""

    type: Literal["spoke"] = "spoke"
    by: Literal["user", "agent", "harness"]
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Asked:
    """A question that was put to the user, with the reply."""

    type: Literal["asked"] = "asked"
    by: Literal["model", "gate"]
    text: str
    options: list[str]
    fact: str
    round: int
    reply: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ran:
    """A call that ran."""

    type: Literal["ran"] = "ran"
    name: str
    args: dict[str, Any]
    defaults: dict[str, Any] = field(default_factory=dict)
    """The tool's own values for the arguments that the call left out."""
    effect: Effect
    result: Any
    failed: bool
    reading: str = field(default="", compare=False)
    """What the reader took the user to want of this tool, if it had a say."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Stopped:
    """A call or a text that went no further."""

    type: Literal["stopped"] = "stopped"
    what: str
    rule: str
    message: str
    reading: str = ""


Event = Spoke | Asked | Ran | Stopped
