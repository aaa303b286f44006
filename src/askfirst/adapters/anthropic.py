"""The gate in a hand-written loop on Anthropic's Messages API, sync or async."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import Call
from askfirst._models.calls import read_args
from askfirst._session import Slot, stop_of
from askfirst.adapters._loop import Loop
from askfirst.adapters._wire import Json, Response, as_json, text_block, text_of

__all__ = ["Conversation"]

ASK_TOOL = {
    "name": ASK_TOOL_SPEC.name,
    "description": ASK_TOOL_SPEC.description,
    "input_schema": ASK_TOOL_SPEC.parameters,
}
_WHOLE = (None, "end_turn", "tool_use", "stop_sequence")
_BLOCK_KEYS = {"text": "text", "image": "source", "document": "source"}
_BLOCK_KEYS |= {"search_result": "source", "tool_reference": "tool_name"}


class Conversation(Loop):
    """One user's conversation. `context` is what is known of them, and `ask` reaches them."""

    _CLIENT = "anthropic"

    def system(self, prompt: str | Iterable[Mapping[str, Any]] = "") -> Any:
        """`system=` for the client: your prompt, as text or blocks, and then the gate's."""
        if isinstance(prompt, str):
            return self._instructions(prompt)
        return [*prompt, *map(text_block, filter(None, [self._instructions()]))]

    def tools(self, tools: Iterable[Mapping[str, Any]] = ()) -> list[Any]:
        """`tools=` for the client: yours, and then the ask tool."""
        return self._offer(((tool.get("name", ""), tool) for tool in tools), ASK_TOOL)

    def _read(self, response: Any) -> Response:
        return read_turn(response)

    def _results(self, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        return answer_turn(slots, follow_up)


def read_turn(response: Any) -> Response:
    data = as_json(response, "content", "client.messages.create")
    # The API refuses a blank block, and the key that the client adds when it streams.
    blocks = [
        {key: value for key, value in block.items() if key != "parsed_output"}
        for block in data["content"]
        if block["type"] != "text" or block["text"].strip()
    ]
    uses = [block for block in blocks if block["type"] == "tool_use"]
    return Response(
        [{"role": "assistant", "content": blocks}] if blocks else [],
        text_of(data["content"], ""),
        [Call(use["name"], read_args(use.get("input")), id=use["id"]) for use in uses],
        # A reason that is new to this release may be one more that says to discard the turn.
        "whole" if data.get("stop_reason") in _WHOLE else stop_of(data["stop_reason"], "error"),
    )


def answer_turn(slots: Sequence[Slot], follow_up: str) -> list[Json]:
    blocks = [*map(_tool_result, slots), *([text_block(follow_up)] if follow_up else [])]
    return [{"role": "user", "content": blocks}] if blocks else []


def _tool_result(slot: Slot) -> Json:
    content: object = slot.told
    if isinstance(slot.result, list) and slot.result and all(map(_is_block, slot.result)):
        content = [text_block(slot.note), *slot.result] if slot.note else slot.result
    return {
        "type": "tool_result",
        "tool_use_id": slot.call.id,
        "content": content or ("Error" if slot.error else ""),  # An error may not be empty.
        "is_error": slot.error,
    }


def _is_block(item: object) -> bool:
    if not isinstance(item, dict) or (key := _BLOCK_KEYS.get(str(item.get("type")))) not in item:
        return False
    return item.keys() <= {"type", key, "title", "content", "context", "citations", "cache_control"}
