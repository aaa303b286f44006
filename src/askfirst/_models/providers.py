"""The pydantic_ai model for each prefix, on a client whose own retries are switched off."""

import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, get_args
from urllib.parse import parse_qsl, urlsplit

from pydantic_ai.models import Model
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers import Provider
from pydantic_ai.settings import ModelSettings

from askfirst._errors import InputError
from askfirst._models.endpoint import PROVIDERS, Endpoint

# Its API requires a limit, and thinking counts against it. Far more would need a streamed reply.
ANTHROPIC_MAX_TOKENS = 16_384
NO_KEY = "none"  # The clients insist on one.


@dataclass(frozen=True, slots=True)
class Connection:
    model: Model
    close: Callable[[], Awaitable[None]] | None = None


def connect(prefix: str, name: str, endpoint: Endpoint, timeout: float) -> Connection:
    """`prefix` is a provider, and may end in the API to use, as `openai-responses` does."""
    provider, _, api = prefix.partition("-")
    # Plain chat completions would drop the reasoning that OpenRouter wants back.
    if prefix == "openai" and endpoint.is_at(PROVIDERS["openrouter"]) and "/" in name:
        provider = "openrouter"
    try:
        match provider:
            case "anthropic":
                return _anthropic(endpoint, name)
            case "azure":
                return _azure(endpoint, name, api)
            case "bedrock":
                return _bedrock(endpoint, name, timeout)
            case "google":
                return _google(endpoint, name)
            case "ollama":
                return _ollama(endpoint, name)
            case "openrouter":
                return _openrouter(endpoint, name)
            case _:
                return _openai(endpoint, name, api)
    except ImportError as error:
        extra = provider if provider in ("anthropic", "bedrock", "google") else "openai"
        raise InputError(
            f"{prefix}:{name} needs a package that is not installed. "
            f"Install it with: pip install 'pydantic-ai-slim[{extra}]'"
        ) from error


def _options(endpoint: Endpoint) -> dict[str, Any]:
    url, _, query = endpoint.url.partition("?")
    return {
        "base_url": url,
        "default_query": dict(parse_qsl(query)),
        "api_key": endpoint.key or NO_KEY,
        "max_retries": 0,
        "timeout": None,
    }


def _anthropic(endpoint: Endpoint, name: str) -> Connection:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(**_options(endpoint))
    model = AnthropicModel(
        name,
        provider=AnthropicProvider(anthropic_client=client),
        # Compatible servers know the cache mark on a block, and not all know the one on a request.
        profile=ModelProfile(supports_auto_cache=False),
        settings=ModelSettings(max_tokens=ANTHROPIC_MAX_TOKENS),
    )
    return Connection(model, client.close)


def _openai(endpoint: Endpoint, name: str, api: str) -> Connection:
    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(**_options(endpoint))
    # Many compatible servers know only the older `max_tokens`, which reasoning models refuse.
    newer_limit = (
        endpoint.is_official
        or endpoint.is_at("https://azure.com")
        or bool(openai_model_profile(name).get("openai_supports_reasoning"))
    )
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=newer_limit, json_schema_transformer=None
    )
    # A proxy may serve on chat completions what OpenAI itself does not.
    api = api or _api_for(name, translated=not endpoint.is_official)
    provider = OpenAIProvider(openai_client=client)
    return Connection(_openai_model(name, api, provider, profile), client.close)


def _azure(endpoint: Endpoint, name: str, api: str) -> Connection:
    from openai import AsyncAzureOpenAI, AsyncOpenAI
    from pydantic_ai.providers.azure import AzureProvider

    options = _options(endpoint)
    url = options.pop("base_url").rstrip("/")
    client: Any  # pydantic_ai uses either class for Azure, and declares only one.
    resource = url.partition("/openai/")[0].removesuffix("/openai")
    version = options["default_query"].get("api-version") or os.environ.get("OPENAI_API_VERSION")
    if url.endswith("/v1") or not version:  # Azure's v1 API takes no version.
        client = AsyncOpenAI(
            base_url=url if url.endswith("/v1") else f"{resource}/openai/v1", **options
        )
    else:
        client = AsyncAzureOpenAI(azure_endpoint=resource, api_version=version, **options)
    provider = AzureProvider(openai_client=client)
    model = _openai_model(name, api or _api_for(name), provider, OpenAIModelProfile())
    return Connection(model, client.close)


def _api_for(name: str, *, translated: bool = False) -> str:
    from openai.types.shared import ResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    profile = OpenAIProvider.model_profile(name) or {}
    if profile.get("openai_chat_function_tools_require_reasoning_off"):
        return "responses"
    listed = name in get_args(get_args(ResponsesModel)[-1])
    only_there = listed or re.match(r"gpt-[\d.]+-(pro|codex)\b", name)
    return "responses" if only_there and not translated else "chat"


def _openai_model(
    name: str, api: str, provider: Provider[Any], chat_profile: OpenAIModelProfile
) -> Model:
    from pydantic_ai.models.openai import (
        OpenAIChatModel,
        OpenAIResponsesModel,
        OpenAIResponsesModelSettings,
    )

    if api == "chat":
        # The user may have asked for chat completions, and then the server is the judge of that.
        chat_profile["openai_chat_function_tools_require_reasoning_off"] = False
        return OpenAIChatModel(name, provider=provider, profile=chat_profile)
    # Unlike chat completions, this API keeps each conversation unless it is told not to.
    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(name, provider=provider, settings=settings)


def _openrouter(endpoint: Endpoint, name: str) -> Connection:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    if "/" not in name:
        raise InputError(
            f"OpenRouter's names start with the model's maker, and {name!r} does not. "
            "Write it whole, such as openrouter:google/gemini-2.5-flash."
        )
    client = AsyncOpenAI(**_options(endpoint))
    model = OpenRouterModel(name, provider=OpenRouterProvider(openai_client=client))
    return Connection(model, client.close)


def _ollama(endpoint: Endpoint, name: str) -> Connection:
    from openai import AsyncOpenAI
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.providers.ollama import OllamaProvider

    options = _options(endpoint)
    if not urlsplit(endpoint.url).path.strip("/"):  # Ollama's own tools give only the host.
        options["base_url"] = f"{options['base_url'].rstrip('/')}/v1"
    client = AsyncOpenAI(**options)
    model = OllamaModel(name, provider=OllamaProvider(openai_client=client))
    return Connection(model, client.close)


def _google(endpoint: Endpoint, name: str) -> Connection:
    import httpx2
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    client = httpx2.AsyncClient(timeout=None)
    provider = GoogleProvider(
        api_key=endpoint.key or NO_KEY, base_url=endpoint.url, http_client=client
    )
    return Connection(GoogleModel(name, provider=provider), client.aclose)


def _bedrock(endpoint: Endpoint, name: str, timeout: float) -> Connection:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    # Its calls run in threads, which cannot be cancelled, so the client needs the time-out too.
    config = Config(retries={"total_max_attempts": 1}, read_timeout=timeout)
    try:
        session = boto3.Session(region_name=os.environ.get("AWS_REGION"))
        if not (endpoint.key or session.get_credentials()):
            raise InputError(
                f"bedrock:{name} found no AWS credentials. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID "
                f"and AWS_SECRET_ACCESS_KEY, or {endpoint.key_variable}."
            )
        client = session.client("bedrock-runtime", endpoint_url=endpoint.url or None, config=config)
    except BotoCoreError as error:
        raise InputError(
            f"bedrock:{name} cannot be set up ({str(error).rstrip('.')}). "
            "Check AWS_REGION and AWS_PROFILE."
        ) from None

    async def close() -> None:
        client.close()

    model = BedrockConverseModel(name, provider=BedrockProvider(bedrock_client=client))
    return Connection(model, close)
