"""OpenAI's chat completions, and the many servers that copy them."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from askfirst._messages import Call
from askfirst._proxy.apis import api
from askfirst._proxy.history import Entry
from askfirst._session import Slot
from askfirst.adapters._wire import Json, Response
from askfirst.adapters.openai import ASK_TOOL, answer_turn, body_of, read_call, read_turn

_SYSTEM = ("system", "developer")
_REPEATED = ("role", "id", "type", "name", "format")


class Chat(api.Api):
    name, path, ask_tool = "chat", "/chat/completions", ASK_TOOL

    def entries(self, body: Json) -> Iterator[Entry]:
        for message in body["messages"]:
            role, content = message["role"], message.get("content")
            if role == "user":
                yield api.from_user(message)
            elif role == "assistant":
                calls = [*map(read_call, message.get("tool_calls") or ())]
                yield Entry(role, [message], api.words(content), calls)
            elif role == "tool":
                yield Entry(role, [message], call_id=message["tool_call_id"], content=content)
            elif role in _SYSTEM:
                yield Entry("system", [message], content=content)
            else:
                raise ValueError(role)

    def ungoverned(self, body: Json) -> Iterator[tuple[str, str]]:
        if body.get("n") not in (None, 1):
            yield "n", "a conversation goes on from one choice. Leave `n` out"
        if body.get("functions") or any(each["role"] == "function" for each in body["messages"]):
            yield "functions", "its calls have no ids. Use `tools`"
        if body.get("audio"):
            yield "audio", "the gate cannot check speech"

    def hidden_tools(self, body: Json) -> Iterator[str]:
        yield from (tool["type"] for tool in body.get("tools") or () if not body_of(tool))
        if body.get("web_search_options") is not None:
            yield "web_search"

    def named(self, tool: Json) -> Iterator[tuple[str, Json]]:
        if body_of(tool):
            yield body_of(tool)["name"], tool

    def output_format(self, body: Json) -> Any:
        return body.get("response_format")

    def request(self, body: Json, pieces: list[Json], briefing: str) -> Json:
        if briefing:  # Many chat templates take one system message, and only at the start.
            has_one = bool(pieces) and pieces[0]["role"] in _SYSTEM
            first = pieces[0] if has_one else {"role": "system"}
            content = api.with_briefing(first.get("content"), briefing)
            pieces = [first | {"content": content}, *pieces[has_one:]]
        return body | {"messages": pieces}

    def read(self, reply: Json, position: int) -> Response:
        return read_turn(reply, position)

    def results(self, turn: Response, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        return answer_turn(slots, follow_up)

    def with_result(self, entry: Entry, told: str) -> Json:
        return entry.pieces[0] | {"content": api.in_place_of(entry.content, told)}

    def blank(self, model: str, prompt: int = 0, output: int = 0) -> Json:
        message = {"role": "assistant", "content": None}
        return {
            "id": api.new_id("chatcmpl-"),
            "object": "chat.completion",
            "created": int(time.time()),
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {
                "prompt_tokens": prompt,
                "completion_tokens": output,
                "total_tokens": prompt + output,
            },
        }

    def rewritten(self, reply: Json, turn: Response, text: str, calls: Sequence[Call]) -> Json:
        [choice] = reply["choices"]
        dropped = ("tool_calls", "function_call")
        message = {key: value for key, value in choice["message"].items() if key not in dropped}
        if text != turn.text:
            message |= {"content": text or None, "refusal": None, "annotations": []}
        if text != turn.text or [*calls] != turn.calls:
            choice = choice | {"logprobs": None}  # They spell out what the model wrote.
        if calls:
            made = {each["id"]: each for each in turn.messages[0].get("tool_calls", ())}
            message["tool_calls"] = [_call(call, made.get(call.id)) for call in calls]
        if calls and not turn.calls:
            choice = choice | {"finish_reason": "tool_calls"}
        return reply | {"choices": [choice | {"message": message}]}

    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        choice: Json = {"index": 0, "message": {"role": "assistant", "content": None}}
        for chunk in events:
            reply |= {key: value for key, value in chunk.items() if value}
            for given in chunk.get("choices") or ():
                _add(choice, {"message": given.get("delta"), "logprobs": given.get("logprobs")})
                choice["finish_reason"] = given.get("finish_reason") or choice.get("finish_reason")
        if not choice.get("finish_reason"):
            raise api.cut_short()
        return reply | {"object": "chat.completion", "choices": [choice]}

    def streamed(self, reply: Json, body: Json) -> Iterator[str]:
        [choice], usage = reply["choices"], reply.get("usage")
        head = {key: value for key, value in reply.items() if key not in ("usage", api.OURS)}
        head["object"], delta = "chat.completion.chunk", dict(choice["message"])
        if calls := delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": place} for place, call in enumerate(calls)]
        first = {"index": 0, "delta": delta, "logprobs": choice.get("logprobs")}
        yield api.event(head | {"choices": [first | {"finish_reason": None}]})
        last: Json = {
            "index": 0,
            "delta": {},
            "finish_reason": choice.get("finish_reason") or "stop",
        }
        if (body.get("stream_options") or {}).get("include_usage"):
            yield api.event(reply | head | {"choices": [last], "usage": None})
            yield api.event(head | {"choices": [], "usage": usage})
        else:
            yield api.event(reply | head | {"choices": [last]})
        yield "data: [DONE]\n\n"


def _call(call: Call, made: Json | None) -> Json:
    if made and read_call(made) == call:
        return made
    if made and "custom" in made:
        return made | {"custom": {"name": call.name, **call.args}}
    function = {"name": call.name, "arguments": json.dumps(call.args, ensure_ascii=False)}
    return (made or {}) | {"id": call.id, "type": "function", "function": function}


def _add(whole: Json, delta: Json) -> None:
    """Servers stream fields of their own in the same way, such as the model's reasoning."""
    for key, value in delta.items():
        if value is None or (key in _REPEATED and whole.get(key)):
            continue
        if isinstance(value, dict):
            _add(whole.setdefault(key, {}), value)
        elif isinstance(value, list):
            for item in value:
                _add_item(whole.setdefault(key, []), item)
        else:
            whole[key] = (whole.get(key) or "") + value if isinstance(value, str) else value


def _add_item(items: list[Any], item: Any) -> None:
    """Some servers give every call the index 0, and tell them apart by their ids."""
    for earlier in reversed(items) if isinstance(item, dict) and "index" in item else ():
        same = (
            not item.get(key) or earlier.get(key) in (None, item[key]) for key in ("id", "type")
        )
        if earlier.get("index") == item["index"] and all(same):
            _add(earlier, item)
            return
    items.append({k: v for k, v in item.items() if v is not None} if type(item) is dict else item)
