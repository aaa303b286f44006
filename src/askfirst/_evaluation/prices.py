"""List prices of models, from the copy that genai-prices ships. Nothing is fetched."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from math import inf
from typing import TYPE_CHECKING

from askfirst._agents.spending import charge
from askfirst._models import Model, Reply
from askfirst._transcript import Message, ToolSpec

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


@dataclass(frozen=True, slots=True)
class _Rates:
    """US dollars for a call, and for each token."""

    call: float
    fresh: float
    cached: float
    output: float
    below: float
    """They hold for a prompt of fewer tokens than this."""


def price(model: Model, prompt: int, output: int, cached: int = 0) -> float | None:
    """US dollars for one call with these tokens, or `None` where the price is unknown."""
    if model.identity.startswith("local:"):
        return 0.0
    # Some prices go by the time of day.
    if not (rates := _rates(model.name, model.identity, int(time.time() // 60))):
        return None
    cached = min(cached, prompt)
    if prompt >= rates.below:
        return float(_quote(model.name, model.identity, prompt, output, cached).total_price)
    tokens = (prompt - cached) * rates.fresh + cached * rates.cached + output * rates.output
    return round(rates.call + tokens, 12) or None


@lru_cache(32)
def _rates(name: str, identity: str, minute: int) -> _Rates | None:
    """A quote for each call would cost more than storing it."""
    quote = partial(_quote, name, identity)
    try:
        bare = quote(0, 0, 0)
        ones = quote(1, 0, 0), quote(1, 0, 1), quote(0, 1, 0)
    except (LookupError, ValueError):
        return None
    fresh, cached, output = (float(each.total_price - bare.total_price) for each in ones)
    tiers = (t for each in vars(bare.model_price).values() for t in getattr(each, "tiers", ()))
    below = min((tier.start for tier in tiers), default=inf)
    return _Rates(float(bare.total_price), fresh, cached, output, below)


def _quote(name: str, identity: str, prompt: int, output: int, cached: int) -> "PriceCalculation":
    import genai_prices  # Slow to import, and a local model never needs it.

    provider, _, model = name.partition(":")
    url = identity.removeprefix(f"{name} at ").partition(" ")[0]
    # A server that is a known provider has prices of its own. Any other is taken for a proxy.
    with suppress(LookupError):
        provider = genai_prices.data_snapshot.get_snapshot().find_provider(None, None, url).id
    usage = genai_prices.Usage(input_tokens=prompt, cache_read_tokens=cached, output_tokens=output)
    return genai_prices.calc_price(usage, model, provider_id=provider)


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
        charge(self._role, price(self._model, *tokens))

    async def close(self) -> None:
        await self._model.close()
