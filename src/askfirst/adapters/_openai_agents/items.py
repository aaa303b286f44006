"""The SDK's items, in the gate's terms and back.

What the adapter keeps goes in an item's `provider_data`, which a session, a `RunState` and
`to_input_list` all preserve. It is taken out of each request.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agents import ItemHelpers
from openai.types.responses import (
    ResponseFunctionToolCall,
    ResponseOutputMessage,
    ResponseOutputText,
)

from askfirst._messages import Call, Message
from askfirst._models.calls import read_args
from askfirst.adapters._frameworks import KEY

SAID, FOLLOW_UP = "askfirst_said", "askfirst_follow_up"
"""On a message that was emptied so that the run goes on: its text, and what the model got back."""
_OURS = (KEY, SAID, FOLLOW_UP)
_CALL, _RESULT = "function_call", "function_call_output"
Item = Any


def kept(item: Item, key: str = KEY) -> Any:
    return _data(item).get(key)


def keep(item: Item, key: str, value: str | None) -> None:
    rest = {name: each for name, each in _data(item).items() if name != key}
    data = {**rest, key: value} if value else rest
    if isinstance(item, dict):
        item["provider_data"] = data
    else:
        item.provider_data = data


def _data(item: Item) -> Mapping[str, Any]:
    is_mapping = isinstance(item, Mapping)
    return (item.get("provider_data") if is_mapping else getattr(item, "provider_data", {})) or {}


def latest_saved(items: Sequence[Item]) -> tuple[int, str | None]:
    for place in reversed(range(len(items))):
        if packed := kept(items[place]):
            return place, packed
    return -1, None


def words(items: Sequence[Item]) -> Iterator[Message]:
    for item in items:
        if (role := item.get("role")) in ("user", "assistant"):
            content = item.get("content") or ""
            parts = [{"text": content}] if isinstance(content, str) else content
            yield Message(role, "\n".join(part["text"] for part in parts if "text" in part))


def for_model(items: Sequence[Item], reworded: Mapping[str, str]) -> list[Item]:
    """The history as the model is to read it."""
    answered = {item["call_id"] for item in items if item.get("type") == _RESULT}
    sent: list[Item] = []
    results: list[Item] = []
    replies: list[Item] = []
    for given in items:
        kind = given.get("type")
        if kind != _CALL:  # A paused call has no result if a new run took the place of its resume.
            sent += results
            results = []
        if kind != _RESULT:  # A provider takes no message between a call and its result.
            sent += replies
            replies = []
        item = _as_written(given)
        if kind == _RESULT and item["call_id"] in reworded:
            item["output"] = reworded[item["call_id"]]
        if kind == _CALL and (id := item["call_id"]) in reworded and id not in answered:
            results.append({"type": _RESULT, "call_id": id, "output": reworded[id]})
        if item.get("role") != "assistant" or item.get("content"):
            sent.append(item)
        if follow_up := kept(given, FOLLOW_UP):
            replies = [{"role": "user", "content": follow_up}]
    return [*sent, *results, *replies]


def _as_written(given: Item) -> Item:
    item = {key: value for key, value in given.items() if key != "provider_data"}
    if rest := {key: value for key, value in _data(given).items() if key not in _OURS}:
        item["provider_data"] = rest
    if said := kept(given, SAID):
        item["content"] = [_text(said).model_dump(exclude_none=True)]
    return item


def lacks_calls(items: Sequence[Item]) -> bool:
    """Whether there are results without their calls, as when the provider holds the history."""
    kinds = {item.get("type") for item in items}
    return _RESULT in kinds and _CALL not in kinds


def call_of(item: ResponseFunctionToolCall) -> Call:
    return Call(item.name, read_args(item.arguments), id=item.call_id)


def text_of(messages: Sequence[ResponseOutputMessage]) -> str:
    return "\n\n".join(filter(None, map(ItemHelpers.extract_text, messages)))


def set_text(messages: Sequence[ResponseOutputMessage], text: str) -> None:
    """In place, since the run already holds these objects. The last one is its output."""
    own = text_of(messages)
    if text == own or not messages:
        return
    if text.startswith(own):  # The parts that stay keep their citations.
        messages[-1].content = [*messages[-1].content, _text(text[len(own) :])]
        return
    for message in messages:
        message.content = []
    messages[-1].content = [_text(text)] if text else []


def _text(text: str) -> ResponseOutputText:
    return ResponseOutputText(type="output_text", text=text, annotations=[])
