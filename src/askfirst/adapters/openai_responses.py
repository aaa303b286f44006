"""The gate in a hand-written loop on OpenAI's Responses API, sync or async."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import Call
from askfirst._models import UNREADABLE_ARGS
from askfirst._models.calls import read_args
from askfirst._session import Slot, Stop, stop_of
from askfirst.adapters._loop import Loop
from askfirst.adapters._wire import Json, Response, as_json

__all__ = ["Conversation"]

# This API makes a schema strict by default, and the ask tool's has optional keys.
ASK_TOOL = {"type": "function", **asdict(ASK_TOOL_SPEC), "strict": False}
CALLS = ("function_call", "custom_tool_call")
_MEDIA = ("input_text", "input_image", "input_file")


class Conversation(Loop):
    """One user's conversation. `context` is what is known of them, and `ask` reaches them."""

    _CLIENT, _TEXT = "openai_responses", "input_text"

    def system(self, prompt: str = "") -> str:
        """`instructions=` for the client: your prompt, and then the gate's."""
        return self._instructions(prompt)

    def tools(self, tools: Iterable[Mapping[str, Any]] = ()) -> list[Any]:
        """`tools=` for the client: yours, and then the ask tool."""
        named = (("" if "tools" in tool else tool.get("name", ""), tool) for tool in tools)
        return self._offer(named, ASK_TOOL)

    def _read(self, response: Any) -> Response:
        return read_turn(response)

    def _results(self, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        return answer_turn(slots, follow_up, self._session.memory.messages)


def read_turn(response: Any) -> Response:
    data = as_json(response, "output", "client.responses.create")
    items: list[Json] = data["output"]
    while items and items[-1].get("type") == "reasoning":  # It is refused with nothing after it.
        items.pop()
    parts = [part for item in items if item.get("type") == "message" for part in item["content"]]
    for part in parts:
        part.pop("parsed", None)
    calls = [read_call(item) for item in items if item.get("type") in CALLS]
    for item, call in zip(
        (each for each in items if each.get("type") in CALLS), calls, strict=True
    ):
        item.pop("parsed_arguments", None)
        if "arguments" in item and (UNREADABLE_ARGS in call.args or not call.args):
            item["arguments"] = "{}"  # Some servers refuse a history that is not JSON.
    text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
    return Response(items, text, calls, _stop(data))


def read_call(item: Json) -> Call:
    is_custom = item["type"] == "custom_tool_call"
    args = {"input": item["input"]} if is_custom else read_args(item.get("arguments"))
    return Call(item["name"], args, id=item["call_id"])


def answer_turn(slots: Sequence[Slot], follow_up: str, history: Sequence[Json]) -> list[Json]:
    """`history` holds the calls, whose kind decides that of their results."""
    custom = {item["call_id"] for item in history if item.get("type") == "custom_tool_call"}
    results = [
        {
            "type": f"{CALLS[slot.call.id in custom]}_output",
            "call_id": slot.call.id,
            "output": _output(slot),
        }
        for slot in slots
    ]
    return [*results, {"role": "user", "content": follow_up}] if follow_up else results


def _stop(data: Json) -> Stop:
    if (status := data.get("status")) in (None, "completed"):
        return "whole"
    return stop_of((data.get("incomplete_details") or {}).get("reason"), status, "error")


def _output(slot: Slot) -> object:
    parts = slot.result if isinstance(slot.result, list) else []
    if parts and all(isinstance(each, dict) and each.get("type") in _MEDIA for each in parts):
        return [{"type": "input_text", "text": slot.note}, *parts] if slot.note else parts
    return slot.told
