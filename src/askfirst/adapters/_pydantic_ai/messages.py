"""pydantic-ai's messages, in the gate's terms and back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextContent,
    TextPart,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
    is_multi_modal_content,
)

from askfirst._messages import Call, Message
from askfirst._models.calls import read_args
from askfirst._results import ToolResult
from askfirst._session import Slot
from askfirst.adapters._frameworks import KEY

_SERVER_ONLY = "__pydantic_ai__"
"""The UI adapters send the rest of a message's metadata to the browser, and take it from there."""


def latest_saved(messages: Sequence[ModelMessage]) -> tuple[int, str | None]:
    """The place of the last message that carries the conversation, and what it carries."""
    for place in reversed(range(len(messages))):
        if packed := _server_only(messages[place]).get(KEY):
            return place, packed
    return -1, None


def carry(message: ModelMessage, packed: str | None) -> None:
    own = _with(_server_only(message), KEY, packed)
    message.metadata = _with(message.metadata or {}, _SERVER_ONLY, own) or None


def _server_only(message: ModelMessage) -> dict[str, Any]:
    return (message.metadata or {}).get(_SERVER_ONLY) or {}


def _with(data: dict[str, Any], key: str, value: object) -> dict[str, Any]:
    rest = {name: each for name, each in data.items() if name != key}
    return {**rest, key: value} if value else rest


def unheard(messages: Sequence[ModelMessage]) -> Iterator[Message]:
    place, packed = latest_saved(messages)
    own_run = messages[place].run_id if packed else None
    for message in messages[place + 1 :]:
        if own_run and message.run_id == own_run:
            continue
        if isinstance(message, ModelResponse):
            yield Message("assistant", message.text or "", tuple(map(call_of, message.tool_calls)))
        # What a tool adds to its result for the model also comes as a part in the user's name.
        elif not (message.run_id and any(isinstance(p, ToolReturnPart) for p in message.parts)):
            yield from (said(p.content) for p in message.parts if isinstance(p, UserPromptPart))


def said(content: str | Sequence[UserContent]) -> Message:
    items = [content] if isinstance(content, str) else content
    texts = (each.content if isinstance(each, TextContent) else each for each in items)
    return Message("user", "\n".join(each for each in texts if isinstance(each, str)))


def call_of(part: ToolCallPart) -> Call:
    return Call(part.tool_name, read_args(part.args), id=part.tool_call_id)


def set_text(response: ModelResponse, text: str) -> None:
    own = response.text or ""
    if text == own:
        return
    parts = list(response.parts)
    places = [place for place, part in enumerate(parts) if isinstance(part, TextPart)]
    if places and text.startswith(own):  # The parts that stay keep their citations.
        last = parts[places[-1]]
        assert isinstance(last, TextPart)
        parts[places[-1]] = replace(last, content=last.content + text[len(own) :])
    else:
        parts = [part for part in parts if not isinstance(part, TextPart)]
        parts.insert(places[0] if places else len(parts), TextPart(text))
    response.parts = parts


def write_picks(response: ModelResponse, slots: Sequence[Slot]) -> None:
    """Whoever approves a call, or runs it outside the agent, must see the user's picks."""
    write_args(response, {s.call.id: s.picked.args for s in slots if s.picked})


def write_args(response: ModelResponse, by_call: dict[str, Any]) -> None:
    response.parts = [
        replace(part, args=by_call[part.tool_call_id])
        if isinstance(part, ToolCallPart) and part.tool_call_id in by_call
        else part
        for part in response.parts
    ]


def result_of(result: object) -> ToolResult:
    value: Any = result.return_value if isinstance(result, ToolReturn) else result
    items = value if isinstance(value, list) else [value]
    rest = [each for each in items if not is_multi_modal_content(each)]
    if any(isinstance(each, dict | list) for each in rest):  # An MCP link comes as its bare URI.
        rest = [each for each in rest if not (isinstance(each, str) and "://" in each)]
    if len(rest) < len(items):
        return ToolResult(rest[0] if len(rest) == 1 else rest, has_media=True)
    return ToolResult(value, has_media=isinstance(result, ToolReturn))


def shown(slot: Slot) -> Any:
    return slot.told if slot.note else slot.result
