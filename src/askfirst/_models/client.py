"""One attempt at a hosted model, through pydantic_ai, and what its failure means."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer, OpenAIModelProfile
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from askfirst._errors import InputError, describe
from askfirst._messages import Message, ToolSpec
from askfirst._models.endpoint import Endpoint
from askfirst._models.model import ModelError, Reply, out_of_tokens
from askfirst._models.parts import read_response, to_history
from askfirst._models.retries import Transient
from askfirst._models.structured import Schema

Close = Callable[[], Awaitable[None]]

# Its API requires a limit, and thinking counts against it. Far more would need a streamed reply.
ANTHROPIC_MAX_TOKENS = 16_384
LONGEST_TOOL_NAME = {"anthropic": 128, "openai": 64}
LONGEST_REASON = 500
_ABOUT_SCHEMA = re.compile("response_format|json_schema|output_config")


class Client:
    def __init__(
        self, endpoint: Endpoint, model: str, temperature: float | None, max_tokens: int | None
    ) -> None:
        self._endpoint = endpoint
        self._name = f"{endpoint.provider}:{model}"
        connect = {"anthropic": _anthropic, "openai": _openai}[endpoint.provider]
        self._model, self.close = connect(endpoint, model)
        self._definition = lru_cache(512)(self._define)
        self._refused: Schema | None = None
        self._settings = ModelSettings()
        if temperature is not None:
            self._settings["temperature"] = temperature
            if endpoint.provider == "anthropic":  # Later versions of its API take no temperature.
                self._settings["extra_headers"] = {"anthropic-version": "2023-06-01"}
        if max_tokens is not None:
            self._settings["max_tokens"] = max_tokens

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None
    ) -> Reply:
        parameters = ModelRequestParameters(
            function_tools=[self._definition(_Same(tool)) for tool in tools]
        )
        if schema == self._refused or not self._model.profile.get("supports_json_schema_output"):
            schema = None
        if schema:
            parameters.output_mode, parameters.output_object = "native", self._output(schema)
        try:
            response = await model_request(
                self._model,
                to_history(messages, self._model),
                model_settings=self._settings,
                model_request_parameters=parameters,
                instrument=False,
            )
        except Exception as error:
            if not (schema and _may_refuse_schema(error)):
                raise self._failure(error) from None  # The original may quote the key.
            plain = await self.reply(messages, tools, None)
            self._refused = schema  # Only now is it clear that the schema was the cause.
            return plain
        reply = read_response(response, len(messages))
        if response.finish_reason == "error":
            raise Transient(f"{self._name} broke off its reply with an error.")
        if response.finish_reason == "length" and not (reply.message.text or reply.message.calls):
            raise out_of_tokens(self._name)
        return reply

    def _output(self, schema: Schema) -> OutputObjectDefinition:
        if self._endpoint.provider == "openai":
            schema = OpenAIJsonSchemaTransformer(schema, strict=True).walk()
        return OutputObjectDefinition(schema, name="reply", strict=True)

    def _define(self, same: "_Same") -> ToolDefinition:
        tool, longest = same.tool, LONGEST_TOOL_NAME[self._endpoint.provider]
        if len(tool.name) > longest or not re.fullmatch(r"[\w-]+", tool.name, re.ASCII):
            raise InputError(
                f"{self._name} cannot take a tool named {tool.name!r}. Give its function a name of "
                f"at most {longest} ASCII letters, digits and underscores."
            )
        schema = tool.parameters
        if self._endpoint.provider == "openai":  # pydantic_ai would do this again for each call.
            schema = OpenAIJsonSchemaTransformer(schema, strict=False).walk()
        # Strict mode would make the model fill in the very arguments that it should ask about.
        return ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=schema,
            strict=False,
        )

    def _failure(self, error: Exception) -> Exception:
        status = getattr(error, "status_code", None)
        reason = f"HTTP {status}: {getattr(error, 'body', '')}" if status else describe(error)
        reason = self._endpoint.redact(reason)[:LONGEST_REASON].rstrip(".")
        what = f"{self._name} at {self._endpoint.public_url} failed ({reason})."
        if isinstance(error, exceptions.ModelQuotaExceededError):
            return InputError(f"{what} Check the account's credit and limits.")
        if status in (401, 403) or isinstance(error, exceptions.ModelAuthenticationError):
            variable = self._endpoint.key_variable
            return InputError(f"{what} Set {variable} to a key that may use this model.")
        if status == 404 or isinstance(error, exceptions.ModelNotFoundError):
            return InputError(f"{what} Check the model's name, and base_url if there is one.")
        if status in (408, 409, 429) or (status or 0) >= 500 or (not status and _is_broken(error)):
            return Transient(what, getattr(error, "retry_after", None))
        return ModelError(what)


@dataclass(frozen=True, slots=True)
class _Same:
    """A tool as a key. Episodes share a tool's schema, which cannot be hashed."""

    tool: ToolSpec

    def __hash__(self) -> int:
        return hash((self.tool.name, id(self.tool.parameters)))


def _may_refuse_schema(error: Exception) -> bool:
    """Some compatible servers answer a key that they do not know with a status of 500."""
    status, body = getattr(error, "status_code", None), str(getattr(error, "body", ""))
    return status in (400, 422, 501) or (status == 500 and bool(_ABOUT_SCHEMA.search(body)))


def _is_broken(error: Exception) -> bool:
    """The connection was lost, or what came under a status of 200 is no whole reply."""
    refused = isinstance(error, exceptions.ModelRequestRejectedError)
    # Anthropic's client checks no reply, so a missing field fails wherever it is first used.
    return isinstance(error, exceptions.ModelAPIError | TypeError | AttributeError) and not refused


def _options(endpoint: Endpoint) -> dict[str, Any]:
    url, _, query = endpoint.url.partition("?")
    return {
        "base_url": url,
        "default_query": dict(parse_qsl(query)),
        "api_key": endpoint.key or "none",  # The clients insist on one.
        "max_retries": 0,
        "timeout": None,
    }


def _anthropic(endpoint: Endpoint, name: str) -> tuple[Model, Close]:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(**_options(endpoint))
    provider = AnthropicProvider(anthropic_client=client)
    settings = ModelSettings(max_tokens=ANTHROPIC_MAX_TOKENS)
    return AnthropicModel(name, provider=provider, settings=settings), client.close


def _openai(endpoint: Endpoint, name: str) -> tuple[Model, Close]:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import (
        OpenAIChatModel,
        OpenAIResponsesModel,
        OpenAIResponsesModelSettings,
    )
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(**_options(endpoint))
    # Many compatible servers know only the older `max_tokens`.
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=endpoint.is_official,
        json_schema_transformer=None,
    )
    provider = OpenAIProvider(openai_client=client)
    chat = OpenAIChatModel(name, provider=provider, profile=profile)
    if not chat.profile.get("openai_chat_function_tools_require_reasoning_off"):
        return chat, client.close
    # Unlike chat completions, this API keeps each conversation unless it is told not to.
    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(name, provider=provider, settings=settings), client.close
