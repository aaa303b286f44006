"""LangChain's messages, in the gate's terms and back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import uuid4

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)
from langgraph.types import Command

from askfirst._messages import Call, Message
from askfirst._results import enveloped
from askfirst._session import Slot, Stop, stop_of
from askfirst.adapters._frameworks import KEY
from askfirst.adapters._wire import text_block

RESULT = "askfirst_result"
"""In a tool message's metadata: the result that the gate changed, until the turn is over."""
_M = TypeVar("_M", bound=BaseMessage)


def new_id() -> str:
    return str(uuid4())


def carried(message: BaseMessage) -> Any:
    return message.response_metadata.get(KEY)


def with_metadata(message: _M, key: str, value: str | None) -> _M:
    rest = {name: each for name, each in message.response_metadata.items() if name != key}
    return message.model_copy(update={"response_metadata": {**rest, key: value} if value else rest})


def last_turn(messages: Sequence[BaseMessage]) -> int:
    """The place of the model's latest message, or -1."""
    places = reversed(range(len(messages)))
    return next((place for place in places if isinstance(messages[place], AIMessage)), -1)


def unheard(messages: Sequence[BaseMessage], mark: str) -> Iterator[Message]:
    """The messages after the one whose id is `mark`. It may have been trimmed away since."""
    places = (place for place, message in enumerate(messages) if message.id == mark)
    for message in messages[(next(places, last_turn(messages)) if mark else -1) + 1 :]:
        if isinstance(message, AIMessage):
            yield Message("assistant", str(message.text), tuple(map(call_of, message.tool_calls)))
        # Middleware puts a summary of the history, which a model wrote, in the user's name.
        elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            yield Message("user", str(message.text))


def call_of(call: ToolCall) -> Call:
    return Call(call["name"], call["args"], id=call["id"] or "")


def stop_in(message: AIMessage) -> Stop:
    """Each provider's package has a key of its own."""
    metadata = message.response_metadata
    why = (metadata.get("incomplete_details") or {}).get("reason")
    return stop_of(
        why, *map(metadata.get, ("finish_reason", "stop_reason", "stopReason", "status"))
    )


def result_in(message: ToolMessage) -> object:
    artifact = message.artifact if isinstance(message.artifact, dict) else {}
    return enveloped(message.content, artifact.get("structured_content"))


def with_text(message: AIMessage, text: str) -> AIMessage:
    own, content = str(message.text), message.content
    if text == own:
        return message
    if isinstance(content, str):
        content = text
    elif text.startswith(own):  # The blocks that stay keep their citations.
        content = [*content, text_block(text[len(own) :])]
    else:
        rest = [each for each in content if isinstance(each, dict) and each.get("type") != "text"]
        content = [*rest, text_block(text)]
    return message.model_copy(update={"content": content})


def with_calls(message: AIMessage, calls: Sequence[Call]) -> AIMessage:
    """`message` with just these calls, also where a provider's blocks repeat them."""
    written = [ToolCall(name=c.name, args=c.args, id=c.id, type="tool_call") for c in calls]
    gone = {call["id"] for call in message.tool_calls} - {call.id for call in calls}
    content = message.content
    if isinstance(content, list):
        content = [
            each
            for each in content
            if not (isinstance(each, dict) and gone & {each.get("id", ""), each.get("call_id", "")})
        ]
    return message.model_copy(update={"tool_calls": written, "content": content})


def with_instructions(system: SystemMessage | None, instructions: str) -> SystemMessage | None:
    if not instructions:
        return system
    if system is None:
        return SystemMessage(instructions)
    own = system.content
    both = f"{own}\n\n{instructions}" if isinstance(own, str) else [*own, text_block(instructions)]
    return system.model_copy(update={"content": both})


def result_for(slot: Slot) -> ToolMessage:
    return ToolMessage(
        slot.told,
        tool_call_id=slot.call.id,
        name=slot.call.name,
        status="error" if slot.error else "success",
    )


def with_result(returned: Any, id: str, change: Any) -> Any:
    """What a tool returned, with `change` applied to the message that answers the call."""
    if isinstance(returned, ToolMessage):
        return change(returned) if returned.tool_call_id == id else returned
    if isinstance(returned, list):
        return [with_result(each, id, change) for each in returned]
    update = returned.update if isinstance(returned, Command) else None
    if isinstance(update, dict) and "messages" in update:
        messages = with_result(update["messages"], id, change)
        return replace(returned, update={**update, "messages": messages})
    return returned
