"""From the name that a user wrote to a model."""

from pathlib import Path

from askfirst._errors import InputError, nearest
from askfirst._models.endpoint import PROVIDERS, find_endpoint
from askfirst._models.hosted import HostedModel
from askfirst._models.local import LocalModel
from askfirst._models.model import Model
from askfirst._models.weights import find_weights

FORMS = "local, local:HUB_REPO, local:FILE.gguf, anthropic:NAME or openai:NAME"


def open_model(
    name: str,
    *,
    base_url: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    timeout: float = 120,
    folder: Path = Path(),
) -> Model:
    """Check the name and its settings, with no network. `timeout` is for each attempt."""
    provider, colon, rest = (part.strip() for part in name.partition(":"))
    known = ["local", *PROVIDERS]
    if provider not in known:
        guess = nearest(provider, known)
        hint = f" Did you mean '{guess}{colon}{rest}'?" if guess else ""
        raise InputError(f"The model {name!r} has no known provider.{hint} Write {FORMS}.")
    if not rest and (colon or provider != "local"):
        raise InputError(f"The model {name!r} has no name after its provider. Write {FORMS}.")
    if provider == "anthropic" and (temperature or 0) > 1:
        raise InputError(f"The temperature is {temperature}. Give {name} one from 0 to 1.")
    if provider != "local":
        endpoint = find_endpoint(provider, base_url)
        return HostedModel(endpoint, rest, temperature, max_tokens, timeout)
    if base_url is not None:
        raise InputError(
            f"The model {name!r} runs in this process, so it takes no base_url. "
            "Remove base_url, or write openai:NAME to use a server."
        )
    return LocalModel(find_weights(rest, folder), temperature, max_tokens, timeout)
