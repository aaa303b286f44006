import pytest
from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot

from askfirst._models import open_model
from askfirst._models.prices import price

SERVERS = {
    "anthropic": ("anthropic", None),
    "openai": ("openai", None),
    "deepseek": ("openai", "https://api.deepseek.com"),
    "perplexity": ("openai", "https://api.perplexity.ai"),
}


@pytest.mark.parametrize("provider", SERVERS)
@pytest.mark.parametrize("prompt", [1000, 200_000, 300_000])
def test_every_listed_model_costs_what_the_library_says(monkeypatch, provider, prompt):
    wire, url = SERVERS[provider]
    monkeypatch.setenv(f"{wire.upper()}_API_KEY", "dummy")
    [listed] = [each for each in get_snapshot().providers if each.id == provider]
    names = [each.id for each in listed.models if each.is_match(each.id)]
    tokens = {"cache_read_tokens": 300, "cache_write_tokens": 200, "output_tokens": 70}
    assert names
    for name in names:
        wanted = calc_price(Usage(input_tokens=prompt, **tokens), name, provider_id=provider)
        got = price(open_model(f"{wire}:{name}", base_url=url), prompt, 70, 300, 200)
        assert (got or 0) == pytest.approx(float(wanted.total_price)), name
