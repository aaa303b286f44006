"""Between our messages and pydantic_ai's."""

import re
from collections.abc import Sequence

from pydantic import TypeAdapter
from pydantic_ai.messages import (
    FinishReason,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model

from askfirst._messages import Call, Message
from askfirst._models.calls import numbered, paired, read_args
from askfirst._models.model import UNREADABLE_ARGS, Reply

NATIVE = TypeAdapter(list[ModelResponsePart])
NOTHING = "(empty)"  # Anthropic refuses a message with no text.
REFUSAL = "I can't help with that. (The provider refused the request.)"
BROKEN_OFF = re.compile(r"error|fail|malformed|insufficient|abort|timeout", re.IGNORECASE)
FILTERED = re.compile(r"filter|guardrail|safety|prohibited", re.IGNORECASE)
CUT_OFF = re.compile(r"length|max_tokens", re.IGNORECASE)


def to_history(messages: Sequence[Message], model: Model) -> list[ModelMessage]:
    history: list[ModelMessage] = []
    for message in paired(messages):
        if message.role == "assistant":
            if parts := _response_parts(message):
                history.append(
                    ModelResponse(parts, model_name=model.model_name, provider_name=model.system)
                )
        elif history and isinstance(history[-1], ModelRequest):
            history[-1].parts = [*history[-1].parts, _request_part(message)]
        elif message.role != "system" or message.text.strip():
            history.append(ModelRequest([_request_part(message)]))
    return history


def _request_part(message: Message) -> ModelRequestPart:
    text = message.text if message.text.strip() else NOTHING
    if message.answers:
        return ToolReturnPart(_sendable(message.answers.name), text, message.answers.id)
    return SystemPromptPart(text) if message.role == "system" else UserPromptPart(text)


def _response_parts(message: Message) -> list[ModelResponsePart]:
    if message.native:
        return NATIVE.validate_json(message.native)
    text = [TextPart(message.text)] if message.text.strip() else []
    calls = [ToolCallPart(_sendable(call.name), call.args, call.id) for call in message.calls]
    return [*text, *calls]


def _sendable(name: str) -> str:
    """A model can make up a tool's name that its own API then refuses in the history."""
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:128] or "_"


def ending(response: ModelResponse) -> tuple[FinishReason | None, str]:
    """Why a reply ended, and the server's own word for it.

    pydantic_ai knows only each API's standard words, and compatible servers add their own.
    """
    known = response.finish_reason
    said = str((response.provider_details or {}).get("finish_reason") or known or "")
    if BROKEN_OFF.search(said):
        return "error", said
    if known or not said:
        return known, said
    if FILTERED.search(said):
        return "content_filter", said
    if CUT_OFF.search(said):
        return "length", said
    return ("stop" if response.text or response.tool_calls else "error"), said


def read_response(response: ModelResponse, position: int) -> Reply:
    refused = response.finish_reason == "content_filter"
    return Reply(
        _refusal(response) if refused else _message(response, position),
        prompt_tokens=response.usage.input_tokens,
        cached_tokens=response.usage.cache_read_tokens,
        output_tokens=response.usage.output_tokens,
        cache_write_tokens=response.usage.cache_write_tokens,
    )


def _refusal(response: ModelResponse) -> Message:
    """Whatever the model had begun is void, and no call in it may run."""
    details = response.provider_details or {}
    # OpenAI's text is the model's own. Anthropic's is a note to the developer.
    own = details.get("refusal") if details.get("finish_reason") != "refusal" else None
    return Message("assistant", str(own or REFUSAL))


def _message(response: ModelResponse, position: int) -> Message:
    parts = response.tool_calls
    last = parts[-1] if parts and parts[-1] is response.parts[-1] else None
    if last and response.finish_reason == "length" and not (last.args and type(last.args) is str):
        # Arguments that come parsed, or not at all, do not show where they were cut off.
        last.args = {UNREADABLE_ARGS: last.args_as_json_str()}
    calls = numbered(
        (Call(part.tool_name, read_args(part.args), id=_own_id(part)) for part in parts), position
    )
    for part, call in zip(parts, calls, strict=True):
        part.tool_name, part.args, part.tool_call_id = _sendable(call.name), call.args, call.id
    wanted_back = any(
        isinstance(part, ThinkingPart) or part.provider_details for part in response.parts
    )
    native = NATIVE.dump_json(list(response.parts)).decode() if wanted_back else None
    return Message("assistant", response.text or "", calls, native=native)


def _own_id(part: ToolCallPart) -> str:
    """Empty in place of the random id that pydantic_ai makes up when the server gives none."""
    return "" if part.tool_call_id.startswith("pyd_ai_") else part.tool_call_id
