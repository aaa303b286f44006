import genai_prices
import pytest

from askfirst._evaluation.run.budget import price
from askfirst._models import open_model


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_each_listed_model_costs_what_the_library_says_on_both_sides_of_a_tier(
    server, monkeypatch, provider
):
    [listed] = [p for p in genai_prices.data_snapshot.get_snapshot().providers if p.id == provider]
    monkeypatch.delenv(f"{provider.upper()}_BASE_URL")  # The list is for its own address.
    dearer_when_long = 0
    for name in (each.id for each in listed.models if each.is_match(each.id)):
        model, found = open_model(f"{provider}:{name}"), []
        for prompt, output, cached in [(1200, 90, 700), (200_000, 0, 0), (400_000, 0, 0)]:
            usage = genai_prices.Usage(
                input_tokens=prompt, output_tokens=output, cache_read_tokens=cached
            )
            wanted = genai_prices.calc_price(usage, name, provider_id=provider).total_price
            found.append(price(model, prompt, output, cached) or 0)
            assert found[-1] == pytest.approx(float(wanted)), name
        dearer_when_long += found[2] > 2.01 * found[1]
    assert dearer_when_long
