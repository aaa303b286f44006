"""Structured output: a reply that is held to a JSON schema, where the model can be."""

import re
from typing import Any

from pydantic_core import from_json

Schema = dict[str, Any]
"""The JSON schema of an object. Providers want each property required, and no others allowed.

A model is held to it, and may never see it, so the prompt must describe the form too.
"""

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def read_object(text: str) -> dict[str, Any] | None:
    """The JSON object that is all of a reply. Check its values, as a server may ignore a schema."""
    fenced = _FENCED.fullmatch(text.strip())
    try:
        value = from_json((fenced[1] if fenced else text).encode(errors="replace"))
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
