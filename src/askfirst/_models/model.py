"""What the rest of the product needs from a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from askfirst._messages import Message, ToolSpec
from askfirst._models.structured import Schema

UNREADABLE_ARGS = "_unreadable"
"""The only key in a call's arguments when the model's own were not a JSON object."""


class ModelError(Exception):
    """One call failed for good. It ends its episode, and the run goes on."""


def out_of_tokens(name: str) -> ModelError:
    """Taken for an empty answer, this would count against the agent."""
    return ModelError(
        f"{name} used up its tokens before it said anything, as a model that thinks first can. "
        "Raise max_tokens."
    )


@dataclass(frozen=True, slots=True)
class Reply:
    message: Message
    prompt_tokens: int = 0
    """All of them, those from the prefix cache included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cache_write_tokens: int = 0
    """The prompt's tokens that were put in the provider's cache, which can cost extra."""


class Model(Protocol):
    name: str
    """As the report shows it."""
    identity: str
    """Everything besides the request that decides a reply. It never holds a key."""
    serial: bool
    """It serves one call at a time, and fastest when calls that share a prefix come together."""

    def load(self) -> None:
        """Do any slow set-up, such as a download. It comes before the first `complete`."""

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        """With a `schema` and no tools, the reply's text is JSON if the model can be held to it.

        Raises `InputError` for a fault that every call would meet, such as a wrong key.
        """

    async def close(self) -> None: ...
