"""The gate in a hand-written loop on OpenAI's chat completions, sync or async."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from askfirst._errors import InputError
from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import Call
from askfirst._models import UNREADABLE_ARGS
from askfirst._models.calls import read_args
from askfirst._session import Slot, stop_of
from askfirst.adapters._loop import Loop
from askfirst.adapters._wire import Json, Response, as_json, text_of

__all__ = ["Conversation"]

ASK_TOOL = {"type": "function", "function": asdict(ASK_TOOL_SPEC)}
_RESPONSE_ONLY = ("annotations", "parsed", "tool_calls")


class Conversation(Loop):
    """One user's conversation. `context` is what is known of them, and `ask` reaches them."""

    _CLIENT = "openai"

    def system(self, prompt: str = "") -> Any:
        """The message to put before `messages`: your prompt, and then the gate's."""
        return {"role": "system", "content": self._instructions(prompt)}

    def tools(self, tools: Iterable[Mapping[str, Any]] = ()) -> list[Any]:
        """`tools=` for the client: yours, and then the ask tool."""
        return self._offer(((body_of(tool).get("name", ""), tool) for tool in tools), ASK_TOOL)

    def _read(self, response: Any) -> Response:
        return read_turn(response, len(self._session.memory.messages))

    def _results(self, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        return answer_turn(slots, follow_up)


def read_turn(response: Any, position: int) -> Response:
    """A call with no id gets one from the turn's `position` in the history."""
    choices = as_json(response, "choices", "client.chat.completions.create")["choices"]
    if len(choices) != 1 or "message" not in choices[0]:
        raise InputError("`tool_use` needs a whole completion with one choice. Leave out `n`.")
    given = choices[0]["message"]
    # Other keys stay: some servers need their own back, such as the model's reasoning.
    message = {key: value for key, value in given.items() if key not in _RESPONSE_ONLY}
    content = given.get("content") or given.get("refusal") or ""
    calls: list[Call] = []
    for entry in given.get("tool_calls") or ():
        if not entry.get("id") or entry["id"] in (call.id for call in calls):
            entry["id"] = f"c{position:05}{len(calls):03}"
        calls.append(read_call(entry))
        message.setdefault("tool_calls", []).append(entry)
    return Response(
        [{**message, "role": "assistant", "content": content or (None if calls else "")}],
        content if isinstance(content, str) else text_of(content, ""),
        calls,
        stop_of(choices[0].get("finish_reason")),
    )


def answer_turn(slots: Sequence[Slot], follow_up: str) -> list[Json]:
    results = [{"role": "tool", "tool_call_id": s.call.id, "content": s.told} for s in slots]
    return [*results, {"role": "user", "content": follow_up}] if follow_up else results


def body_of(entry: Mapping[str, Any]) -> Any:
    return entry.get("function") or entry.get("custom") or {}


def read_call(entry: Json) -> Call:
    """Also leaves `entry` fit to be sent back."""
    body = body_of(entry)
    entry.pop("index", None)
    body.pop("parsed_arguments", None)
    if "custom" in entry:
        return Call(body["name"], {"input": body["input"]}, id=entry["id"])
    args = read_args(body.get("arguments"))
    if UNREADABLE_ARGS in args or not args:  # Some servers refuse a history that is not JSON.
        body["arguments"] = "{}"
    return Call(body.get("name", ""), args, id=entry["id"])
