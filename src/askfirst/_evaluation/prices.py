"""List prices of models, from the copy that genai-prices ships. Nothing is fetched."""

from collections.abc import Sequence
from contextlib import suppress

from askfirst._agents.spending import charge
from askfirst._models import Model, Reply
from askfirst._transcript import Message, ToolSpec


def price(model: Model, prompt: int, output: int, cached: int = 0) -> float | None:
    """US dollars for one call with these tokens, or `None` where the price is unknown."""
    if model.identity.startswith("local:"):
        return 0.0
    import genai_prices  # Slow to import, and a local model never needs it.

    provider, _, name = model.name.partition(":")
    url = model.identity.removeprefix(f"{model.name} at ").partition(" ")[0]
    # A server that is a known provider has prices of its own. Any other is taken for a proxy.
    with suppress(LookupError):
        provider = genai_prices.data_snapshot.get_snapshot().find_provider(None, None, url).id
    usage = genai_prices.Usage(
        input_tokens=prompt, cache_read_tokens=min(cached, prompt), output_tokens=output
    )
    try:
        return float(genai_prices.calc_price(usage, name, provider_id=provider).total_price) or None
    except (LookupError, ValueError):
        return None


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
