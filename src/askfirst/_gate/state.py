"""All that a gate remembers, and its saved form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from askfirst._files.versions import load_saved
from askfirst._gate.decision import Question
from askfirst._gate.readings.stored import Asked, ReaderState
from askfirst._language import Prompt, Supplied, UserMessage

_FORMAT, _VERSION = "askfirst.gate", 2


@dataclass(slots=True)
class Request:
    """What lasts from a user's request to the final answer."""

    start: int = 0
    """The place of its first message in `GateState.said`."""
    carried: int = 0
    """How many earlier messages' values still count, since a proposal was left undecided."""
    wrote: bool = False
    replies: dict[str, str] = field(default_factory=dict)
    """By the model's question, what the user answered since the last write."""
    rounds: int = 0
    """Those that count against the cap."""
    interruptions: int = 0
    """All rounds, those for an identifier too."""
    picks: dict[str, Any] = field(default_factory=dict)
    left_to_agent: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    answered: bool = False
    offered: bool = False
    """The answer ended in an offer, so a yes goes on with this request."""


@dataclass(slots=True)
class Record:
    """A record that a lookup returned. Times are counts of the user's messages."""

    fields: dict[str, Any] = field(default_factory=dict)
    read: bool = False
    """A lookup by its id has returned it, so it has all the fields that it will get."""
    first_at: int | None = None
    returned_at: int = 0
    resolved_at: int = 0
    renewed_at: int = 0
    """When the user last agreed to a proposal that named it."""
    resolved_by: str = ""
    """The evidence, once a lookup or a yes has resolved it."""
    resolved_from: list[str] = field(default_factory=list)
    """What that lookup searched by. The record falls if the user takes one of them back."""
    alone_in: list[str] = field(default_factory=list)
    """The keys of the lookups that returned it and no other."""


@dataclass(slots=True)
class Lookup:
    """The latest result of one search."""

    name: str
    """Its tool and search arguments, without their values."""
    ids: list[str]
    count: int
    complete: bool
    grounded: bool
    under: list[tuple[str, str]]
    """Other entities' records that it searched by. It counts only while they are resolved."""
    at: int
    searched: list[str]
    """The other values that it searched by. It counts until the user takes one back."""


@dataclass(slots=True)
class Search:
    """How far the conversation has got in finding one entity's records."""

    records: dict[str, Record] = field(default_factory=dict)
    lookups: dict[str, Lookup] = field(default_factory=dict)
    identity: str | None = None
    """An identity has one resolved record at a time."""
    asked: dict[str, int] = field(default_factory=dict)
    """How often each identifier has been tried."""
    second_chance: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)
    """The ids in the agent's latest message to name any."""
    named_at: int = -1
    unconfirmed: list[str] = field(default_factory=list)
    """Records that the user was asked about, and did not say yes to."""


@dataclass(frozen=True, slots=True)
class Identifying:
    """What an open question is meant to find out about an entity."""

    fact: str
    entity: str
    identifier: str | None = None
    confirms: str | None = None
    among: dict[str, str] = field(default_factory=dict)
    """By each of the question's options, the record's id."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordQuestion(Question):
    """A question about a record, on its way from a rule to the open round."""

    purposes: list[Identifying]
    charged: bool = False
    """It asks for a preference as well, and so counts against the cap."""
    asked: Asked | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class WriteQuestion(Question):
    """The gate's own request for a yes to one call. It does not count against the cap."""

    call: str
    """The call's `key_of`."""


@dataclass(slots=True)
class Write:
    """A governed write that has succeeded."""

    tool: str
    args: dict[str, Any]
    result: str
    """The start of what the model was shown."""
    at: int
    """The count of the user's messages."""


@dataclass(slots=True)
class Escalation:
    rule: str
    reason: str
    fact: str | None = None
    evidence: str = ""


@dataclass(slots=True)
class GateState:
    enforce: bool = True
    context: dict[str, Any] = field(default_factory=dict)
    said: list[UserMessage] = field(default_factory=list)
    sifted: int = 0
    """How many of them have been looked over for requests to forget."""
    request: Request = field(default_factory=Request)
    open: list[Question] = field(default_factory=list)
    watched: list[Question] = field(default_factory=list)
    """With `enforce` off, the model's questions that await a reply but hold no write."""
    charged: bool = False
    """The open round has been counted against the cap."""
    identifying: list[Identifying] = field(default_factory=list)
    confirms: dict[str, str] = field(default_factory=dict)
    """By the fact of each open `WriteQuestion`, its call."""
    prompt: Prompt | None = None
    """What the agent has said since the user last spoke."""
    items: list[list[str]] = field(default_factory=list)
    """The names in each item that the latest read found."""
    writes: list[Write] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)
    """Facts that tools provided."""
    tried: list[str] = field(default_factory=list)
    """Tools that provide facts and have been called."""
    searches: dict[str, Search] = field(default_factory=dict)
    supplied: list[Supplied] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)
    """By precondition and argument values, how the latest call turned out."""
    denials: dict[str, int] = field(default_factory=dict)
    """By rule and call, since the user last spoke."""
    amended: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By call, the picks written into it that the model has not been told of."""
    wants_person: bool = False
    handed_over: bool = False
    escalation: Escalation | None = None
    reader: ReaderState = field(default_factory=ReaderState)


@cache
def _adapter() -> TypeAdapter[GateState]:
    return TypeAdapter(GateState)


def dump(state: GateState) -> str:
    return json.dumps(
        {"format": _FORMAT, "version": _VERSION, "state": _adapter().dump_python(state)}
    )


def _from_version_1(state: Mapping[str, Any]) -> dict[str, Any]:
    """It kept none of the agent's words, and only the start of the latest request."""
    start = state.get("request", {}).get("start", 0)
    said = [{**each, "opens_request": n in (0, start)} for n, each in enumerate(state["said"])]
    prompt = {"text": "", "move": "go_ahead"} if state.get("confirming") else None
    return {**state, "said": said, "prompt": prompt}


_MIGRATIONS = (_from_version_1,)


def _migrated(data: Mapping[str, Any]) -> GateState:
    state = data["state"]
    for migrate in _MIGRATIONS[data["version"] - 1 :]:
        state = migrate(state)
    return _adapter().validate_python(state)


def load(saved: str | bytes | Mapping[str, Any]) -> GateState:
    return load_saved(
        saved,
        _FORMAT,
        dict.fromkeys(range(1, _VERSION + 1), _migrated),
        what="This gate",
        damaged="This is not a saved gate. Pass what `Gate.save` returned.",
    )
