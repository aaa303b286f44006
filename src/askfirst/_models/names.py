"""From the name that a user wrote to a model."""

from pathlib import Path
from typing import TYPE_CHECKING

from askfirst._errors import InputError, nearest
from askfirst._install import require
from askfirst._models.endpoint import VARIABLES, find_endpoint
from askfirst._models.hosted import HostedModel, OwnModel
from askfirst._models.local import LocalModel
from askfirst._models.model import Model
from askfirst._models.weights import find_weights

if TYPE_CHECKING:
    from pydantic_ai.models import Model as PydanticModel

PREFIXES = sorted([*VARIABLES, "azure-chat", "azure-responses", "openai-chat", "openai-responses"])
FORMS = "local, local:HUB_REPO, local:FILE.gguf, or PROVIDER:NAME as in openai:NAME"


def open_model(
    name: "str | PydanticModel",
    *,
    base_url: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    timeout: float = 120,
    folder: Path = Path(),
) -> Model:
    """Check the name and its settings, with no network. `timeout` is for each attempt."""
    if not isinstance(name, str):
        return _own_model(name, base_url, temperature, max_tokens, timeout)
    provider, colon, rest = (part.strip() for part in name.partition(":"))
    known = ["local", *PREFIXES]
    if provider not in known:
        guess = nearest(provider, known)
        hint = f" Did you mean '{guess}{colon}{rest}'?" if guess else ""
        raise InputError(
            f"The model {name!r} has no known provider.{hint} The prefixes are {', '.join(known)}. "
            "For any other server that speaks OpenAI's API, write openai:NAME and set base_url."
        )
    if not rest and (colon or provider != "local"):
        raise InputError(f"The model {name!r} has no name after its provider. Write {FORMS}.")
    if provider == "anthropic" and (temperature or 0) > 1:
        raise InputError(f"The temperature is {temperature}. Give {name} one from 0 to 1.")
    require("all" if provider == "local" else "models", f"The model {name}")
    if provider != "local":
        endpoint = find_endpoint(provider.partition("-")[0], base_url)
        return HostedModel(f"{provider}:{rest}", endpoint, temperature, max_tokens, timeout)
    if base_url is not None:
        raise InputError(
            f"The model {name!r} runs in this process, so it takes no base_url. "
            "Remove base_url, or write openai:NAME to use a server."
        )
    return LocalModel(find_weights(rest, folder), temperature, max_tokens, timeout)


def _own_model(
    model: object,
    base_url: str | None,
    temperature: float | None,
    max_tokens: int | None,
    timeout: float,
) -> Model:
    from pydantic_ai.models import Model as PydanticModel

    if not isinstance(model, PydanticModel):
        raise InputError(
            f"A model is a name or a pydantic-ai Model, and this is of type {type(model).__name__}."
        )
    if base_url is not None:
        raise InputError("A pydantic-ai Model has its own address. Remove base_url.")
    return OwnModel(model, temperature, max_tokens, timeout)
