"""One attempt at a hosted model, through pydantic_ai, and what its failure means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer
from pydantic_ai.settings import CacheConfig, ModelSettings
from pydantic_ai.tools import ToolDefinition

from askfirst._errors import InputError, describe
from askfirst._messages import Message, ToolSpec
from askfirst._models.endpoint import Endpoint
from askfirst._models.model import ModelError, Reply, out_of_tokens
from askfirst._models.parts import ending, read_response, to_history
from askfirst._models.providers import Connection
from askfirst._models.retries import Transient
from askfirst._models.structured import Schema

LONGEST_TOOL_NAME = {"anthropic": 128}  # Elsewhere it is 64.
LONGEST_REASON = 500
_ABOUT_SCHEMA = re.compile("response_format|json_schema|output_config")

# These come under HTTP 400, as a fault of one prompt does, but every call would meet them.
LASTING = {
    r"API key not valid|valid API key|API_KEY_INVALID": "{key}",
    r"not a valid model|invalid model|model identifier is invalid": "Check the model's name.",
    r"not support tool|enable-auto-tool-choice": "Choose a model and a server that take tools.",
    r"v1/responses": "For the Responses API, write openai-responses: or azure-responses:.",
    r"unsupported.(parameter|value)": "Take that setting out of the suite.",
}


class Client:
    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        connection: Connection,
        temperature: float | None,
        max_tokens: int | None,
    ) -> None:
        self._name, self._endpoint = name, endpoint
        self._model, self.close = connection.model, connection.close
        self._definition = lru_cache(512)(self._define)
        self._refused: Schema | None = None
        candidates = getattr(self._model, "models", [self._model])  # A FallbackModel has several.
        self._takes_schema = all(m.profile.get("supports_json_schema_output") for m in candidates)
        # OpenAI's API caches a prefix unasked, and a compatible server may refuse to be asked.
        self._asks_for_cache = self._model.system not in ("openai", "azure") and "cache" not in (
            self._model.settings or {}
        )
        # The clients that askfirst opens, and so closes, have their retries off already.
        self._settings = ModelSettings() if self.close else ModelSettings(max_retries=0)
        if temperature is not None:
            self._settings["temperature"] = temperature
            if endpoint.provider == "anthropic":  # Later versions of its API take no temperature.
                own = (self._model.settings or {}).get("extra_headers", {})
                self._settings["extra_headers"] = {"anthropic-version": "2023-06-01", **own}
        if max_tokens is not None:
            self._settings["max_tokens"] = max_tokens

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None
    ) -> Reply:
        parameters = ModelRequestParameters(
            function_tools=[self._definition(_Same(tool)) for tool in tools]
        )
        if schema == self._refused or not self._takes_schema:
            schema = None
        if schema:
            parameters.output_mode, parameters.output_object = "native", self._output(schema)
        settings = self._settings.copy()
        if self._asks_for_cache:
            # A write costs extra, and only a call with tools is likely to be followed by another.
            settings["cache"] = CacheConfig(messages=bool(tools))
        try:
            response = await model_request(
                self._model,
                to_history(messages, self._model),
                model_settings=settings,
                model_request_parameters=parameters,
                instrument=False,
            )
        except Exception as error:
            if not (schema and _may_refuse_schema(error)):
                raise self._failure(error) from None  # The original may quote the key.
            plain = await self.reply(messages, tools, None)
            self._refused = schema  # Only now is it clear that the schema was the cause.
            return plain
        response.finish_reason, said = ending(response)
        reply = read_response(response, len(messages))
        if response.finish_reason == "error":
            raise Transient(f"{self._name} broke off its reply ({said[:LONGEST_REASON]}).")
        if response.finish_reason == "length" and not (reply.message.text or reply.message.calls):
            if "context_window" in said:
                raise ModelError(
                    f"{self._name} filled its context window before it said anything. "
                    "Shorten the prompt or the tools' results."
                )
            raise out_of_tokens(self._name)
        return reply

    def _output(self, schema: Schema) -> OutputObjectDefinition:
        if self._endpoint.provider == "openai":
            schema = OpenAIJsonSchemaTransformer(schema, strict=True).walk()
        return OutputObjectDefinition(schema, name="reply", strict=True)

    def _define(self, same: "_Same") -> ToolDefinition:
        tool, longest = same.tool, LONGEST_TOOL_NAME.get(self._endpoint.provider, 64)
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
        if isinstance(error, ExceptionGroup):  # Each model of a FallbackModel failed.
            return self._failure(error.exceptions[-1])
        status = getattr(error, "status_code", None)
        reason = f"HTTP {status}: {getattr(error, 'body', '')}" if status else describe(error)
        reason = self._endpoint.redact(reason)[:LONGEST_REASON].rstrip(".")
        what = f"{self._name} at {self._endpoint.public_url} failed ({reason})."
        if cure := self._cure(error, reason if status == 400 else ""):
            return InputError(f"{what} {cure}")
        busy = isinstance(error, exceptions.ModelUnavailableError) or status in (408, 409, 429)
        if busy or (status or 0) >= 500 or (not status and _is_broken(error)):
            return Transient(what, getattr(error, "retry_after", None))
        return ModelError(what)

    def _cure(self, error: Exception, rejection: str) -> str | None:
        """What the user must change, if every call would fail in this way."""
        variable = self._endpoint.key_variable
        key = f"Set {variable} to a key that may use this model."
        if not variable or (self._endpoint.provider == "bedrock" and not self._endpoint.key):
            key = "Check that its credentials may use this model."
        if isinstance(error, exceptions.ModelQuotaExceededError):
            return "Check the account's credit and limits."
        if isinstance(error, exceptions.ModelAuthenticationError):
            return key
        if isinstance(error, exceptions.ModelNotFoundError):
            cure = "Check the model's name, and base_url if there is one."
            if self._model.system in ("openai", "azure") and variable:
                system = self._model.system
                cure += f" If it is on another API, write {system}-chat: or {system}-responses:."
            return cure
        found = (cure for mark, cure in LASTING.items() if re.search(mark, rejection, re.I))
        return next(found, "").format(key=key)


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
