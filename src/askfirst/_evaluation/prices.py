"""Charging a model's calls to the episode that makes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from askfirst._agents.spending import charge
from askfirst._models import Model, Reply
from askfirst._models.prices import price as price
from askfirst._transcript import Message, ToolSpec

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, slots=True)
class _Rates:
    """US dollars for a call, and for each token."""

    call: float
    fresh: float
    cached: float
    output: float
    below: float
    """They hold for a prompt of fewer tokens than this."""


def is_priced(model: Model) -> bool:
    return price(model, 1, 1) is not None


class Metered:
    """A model whose calls are charged to the current episode. A stored reply never reaches it."""

    def __init__(self, model: Model, role: str) -> None:
        self._model, self._role = model, role
        self.name, self.identity, self.serial = model.name, model.identity, model.serial

    def load(self) -> None:
        self._model.load()

    async def complete(self, messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Reply:
        reply = await self._model.complete(messages, tools)
        self.charge(reply)
        return reply

    def charge(self, reply: Reply) -> None:
        # A server that counts no tokens gives a price of zero, which `price` takes for unknown.
        tokens = reply.prompt_tokens, reply.output_tokens, reply.cached_tokens
        charge(self._role, price(self._model, *tokens, reply.cache_write_tokens))

    async def close(self) -> None:
        await self._model.close()
