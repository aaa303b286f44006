"""What a hand-written loop's conversation remembers beside its gate, and its saved form."""

import secrets
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from askfirst._errors import InputError
from askfirst._messages import plain_data
from askfirst.adapters._turn import Turn

State = Literal["working", "answered", "deferred", "handed_over"]
_VERSION = 1


@dataclass(slots=True)
class History:
    messages: list[Any] = field(default_factory=list)
    state: State = "answered"
    turn: Turn | None = None
    """The turn whose results are not in `messages` yet."""
    text: str | None = None
    handoff: str | None = None
    wrote: bool = False
    """Whether a write has run in this request."""
    failures: int = 0
    """The turns in a row whose calls all failed, since the user last said anything."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    """Names the conversation in the records of its decisions."""


@cache
def _adapter() -> TypeAdapter[History]:
    return TypeAdapter(History)


def dump(history: History, client: str) -> dict[str, Any]:
    return {"format": f"askfirst.{client}", "version": _VERSION, "history": plain_data(history)}


def load(saved: Any, client: str) -> History:
    try:
        if saved["format"] != f"askfirst.{client}":
            raise ValueError(saved["format"])
        if saved["version"] <= _VERSION:
            return _adapter().validate_python(saved["history"])
    except (ValueError, KeyError, TypeError):
        # The cause would quote the user's words.
        raise InputError(
            f"This is not a conversation that askfirst.adapters.{client} saved. "
            "Pass what its `save` returned."
        ) from None
    raise InputError(
        f"This conversation was saved in format {saved['version']}, and this release reads up to "
        f"{_VERSION}. Upgrade askfirst."
    )
