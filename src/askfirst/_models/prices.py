"""List prices of models, from the copy that genai-prices ships. Nothing is fetched."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def identity(self) -> str: ...


def price(
    model: Named, prompt: int, output: int, cached: int = 0, written: int = 0
) -> float | None:
    """US dollars for one call, or `None` where the price is unknown.

    `prompt` includes the tokens that were `cached` already, and those `written` to the cache.
    """
    if model.identity.startswith("local:") or _is_own_ollama(model):
        return 0.0
    if not (listed := _listing(model.name, model.identity)):
        return None
    # The library's own sum checks the price list each time, and takes longer than an episode does.
    rates = vars(listed.get_prices(datetime.now(UTC)))

    def rate(key: str, otherwise: float = 0) -> float:
        return otherwise if rates.get(key) is None else _in_tier(rates[key], prompt)

    cached = min(cached, prompt)
    written, plain = min(written, prompt - cached), rate("input_mtok")
    millionths = (
        (prompt - cached - written) * plain
        + cached * rate("cache_read_mtok", plain)
        + written * rate("cache_write_mtok", plain)
        + output * rate("output_mtok")
        + 1000 * rate("requests_kcount")
    )
    return round(millionths / 1e6, 15) or None


def _is_own_ollama(model: Named) -> bool:
    """Ollama runs on the user's machines, unless it passes the call on to its own service."""
    in_the_cloud = model.name.endswith("cloud") or "//ollama.com" in model.identity
    return model.identity.startswith("ollama:") and not in_the_cloud


def _in_tier(rate: Any, prompt: int) -> float:
    """A long prompt moves the whole call to a dearer rate."""
    reached = [tier.price for tier in getattr(rate, "tiers", ()) if prompt > tier.start]
    return float(reached[-1] if reached else getattr(rate, "base", rate))


@cache
def _listing(name: str, identity: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot  # Slow, and no local model needs it.

    provider, _, model = name.partition(":")
    url = identity.removeprefix(f"{name} at ").partition(" ")[0]
    # A server that is a known provider has prices of its own. Any other is taken for a proxy.
    try:
        provider = get_snapshot().find_provider(None, None, url).id
    except LookupError:
        provider = provider.removesuffix("-chat").removesuffix("-responses")
        if provider == "openai" and model.startswith("gpt-oss"):  # Anyone may host its weights.
            return None
    with suppress(LookupError, ValueError):
        return get_snapshot().find_provider_model(model, None, provider, None)[1]
    return None
