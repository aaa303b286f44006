"""One driver for each stack that the conformance suite runs on. Only the model is scripted.

Every module here is a driver. It has:

    LIMITS: dict[str, str]
        The tests that this stack cannot pass, by name, each with the reason that the docs give.

    @asynccontextmanager
    async def agent(setup: Setup):
        Yields `async run(prompt) -> Outcome`, which holds one new conversation. It may be
        called several times at once, on whatever a real application would share between users.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model_server import Json, Step

from askfirst import Policy


@dataclass
class Setup:
    policy: Policy
    tools: list[Callable[..., Any]]
    """Plain functions of required string arguments. They return text or a mapping."""
    ask: Callable[..., Any]
    script: Callable[[Json], Step]
    """For the driver's `ModelServer`. It calls the tools by their bare names, and `ask_user`.
    A stack that names them otherwise renames them in the script's calls and in the policy."""
    folder: Path
    keys: dict[str, Any]
    """More keyword arguments for the adapter, which are the same on every stack."""


@dataclass
class Outcome:
    text: str | None
    """The final answer, as the user is shown it."""
    handoff: str | None
    """The summary, if the conversation was handed to a person."""


def schema_of(tool: Callable[..., Any]) -> Json:
    names = list(inspect.signature(tool).parameters)
    properties = {name: {"type": "string"} for name in names}
    return {"type": "object", "properties": properties, "required": names}


def chat_tools(tools: dict[str, Callable[..., Any]]) -> list[Json]:
    """As chat completions takes them."""
    return [
        {
            "type": "function",
            "function": {"name": name, "description": f.__doc__ or "", "parameters": schema_of(f)},
        }
        for name, f in tools.items()
    ]
