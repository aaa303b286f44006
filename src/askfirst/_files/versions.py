"""Opening what this or an earlier release stored, and refusing what a later one did."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from askfirst._errors import InputError

T = TypeVar("T")
Saved = Mapping[str, Any]


def refuse_newer(what: str, version: float, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{what} is in format {version}, and this release reads up to format {newest}. "
            "Upgrade askfirst."
        )


def load_saved(
    saved: object,
    format: str,
    readers: Mapping[int, Callable[[Saved], T]],
    *,
    what: str,
    damaged: str,
) -> T:
    """Read JSON, as text or parsed, that names this `format`, with the reader for its version.

    `what` names it if it is too new. `damaged` is the whole message for any other fault.
    """
    try:
        data: Any = saved if isinstance(saved, Mapping) else json.loads(saved)  # type: ignore[arg-type]
        if data["format"] != format:
            raise ValueError(format)
        refuse_newer(what, data["version"], max(readers))
        return readers[data["version"]](data)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(damaged) from None  # The cause would quote the user's words.
