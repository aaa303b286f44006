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


@pytest.mark.parametrize(
    ("name", "url", "listed"),
    [
        ("openai-responses:gpt-4o", None, "openai"),
        ("azure-responses:gpt-4o", "http://localhost:1", "azure"),
        ("bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0", None, "aws"),
        ("google:gemini-2.5-flash", None, "google"),
        ("openrouter:anthropic/claude-sonnet-4.5", None, "openrouter"),
    ],
)
def test_each_prefix_has_its_providers_prices(monkeypatch, name, url, listed):
    for provider in ("OPENAI", "GOOGLE", "OPENROUTER"):
        monkeypatch.setenv(f"{provider}_API_KEY", "dummy")
    usage = Usage(input_tokens=1000, output_tokens=70)
    wanted = calc_price(usage, name.partition(":")[2], provider_id=listed).total_price
    assert price(open_model(name, base_url=url), 1000, 70) == pytest.approx(float(wanted))


@pytest.mark.parametrize(
    ("name", "url", "dollars"),
    [
        ("openai:gpt-oss-120b", "http://localhost:8000/v1", None),
        ("ollama:gpt-oss:120b", None, 0),
        ("ollama:gpt-oss:120b-cloud", None, None),
        ("ollama:gpt-oss:120b", "https://ollama.com/v1", None),
    ],
)
def test_open_weights_are_not_charged_at_another_hosts_price(name, url, dollars):
    assert price(open_model(name, base_url=url), 1000, 70) == dollars
