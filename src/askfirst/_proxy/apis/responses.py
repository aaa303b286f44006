"""OpenAI's Responses."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from askfirst._messages import Call
from askfirst._proxy.apis import api
from askfirst._proxy.errors import Refused
from askfirst._proxy.history import Entry
from askfirst._session import Slot
from askfirst.adapters._wire import Json, Response
from askfirst.adapters.openai_responses import ASK_TOOL, CALLS, answer_turn, read_call, read_turn

_OUTPUTS = tuple(f"{each}_output" for each in CALLS)
_GOVERNED = ("function", "custom", "namespace")
_AT_THE_PROVIDER = "the provider holds the history, where the gate cannot read it. Send all of it"
_UNGOVERNED = {
    "previous_response_id": _AT_THE_PROVIDER,
    "conversation": _AT_THE_PROVIDER,
    "prompt": "the provider holds its messages and tools. Send them in the request",
    "background": "its reply is fetched later, past the gate",
}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class Responses(api.Api):
    name, path, counting_path = "responses", "/responses", "/responses/input_tokens"
    ask_tool = ASK_TOOL

    def entries(self, body: Json) -> Iterator[Entry]:
        if body.get("instructions"):
            yield Entry("system", [], content=body["instructions"])
        for item in _items(body):
            kind, role = item.get("type") or "", item.get("role")
            if role == "user":
                yield api.from_user(item)
            elif role == "assistant":
                yield Entry(role, [_known(item)], api.words(item["content"]))
            elif role:
                yield Entry("system", [item], content=item.get("content"))
            elif kind in CALLS:
                yield Entry("assistant", [_known(item)], calls=[read_call(item)])
            elif kind in _OUTPUTS:
                yield Entry("tool", [item], call_id=item["call_id"], content=item["output"])
            elif kind.endswith(("_output", "_response")):  # Of a tool that is let past the gate.
                yield Entry("system", [item], content=item)
            else:
                yield Entry("assistant", [item])

    def ungoverned(self, body: Json) -> Iterator[tuple[str, str]]:
        return ((key, reason) for key, reason in _UNGOVERNED.items() if body.get(key))

    def hidden_tools(self, body: Json) -> Iterator[str]:
        return (tool["type"] for tool in body.get("tools") or () if tool["type"] not in _GOVERNED)

    def named(self, tool: Json) -> Iterator[tuple[str, Json]]:
        for each in tool["tools"] if tool["type"] == "namespace" else [tool]:
            yield from super().named(each)

    def output_format(self, body: Json) -> Any:
        return (body.get("text") or {}).get("format")

    def request(self, body: Json, pieces: list[Json], briefing: str) -> Json:
        own = body.get("instructions")
        added = {"instructions": api.with_briefing(own, briefing)} if briefing else {}
        return body | {"input": pieces, **added}

    def read(self, reply: Json, position: int) -> Response:
        turn = read_turn(reply)
        last = turn.messages[-1].get("type") if turn.messages else "message"
        is_midway = turn.stop == "whole" and not turn.calls and last != "message"
        return turn._replace(stop="paused") if is_midway else turn

    def results(self, turn: Response, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        return answer_turn(slots, follow_up, turn.messages)

    def with_result(self, entry: Entry, told: str) -> Json:
        return entry.pieces[0] | {"output": told}

    def blank(self, model: str, prompt: int = 0, output: int = 0) -> Json:
        return {
            "id": api.new_id("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "completed",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": prompt,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": output,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": prompt + output,
            },
        }

    def rewritten(self, reply: Json, turn: Response, text: str, calls: Sequence[Call]) -> Json:
        left, output = {call.id: call for call in calls}, []
        unsaid = text if text != turn.text else ""
        for item in reply["output"]:
            if item["type"] in CALLS:
                if call := left.pop(item["call_id"], None):
                    output.append(item if read_call(item) == call else _call(call, item))
            elif item["type"] != "message" or text == turn.text:
                output.append(item)
            elif unsaid:  # It keeps its id, which the reasoning before it needs.
                output.append(_message(unsaid) | {"id": item["id"]})
                unsaid = ""
        output += [_message(unsaid)] if unsaid else []
        for call in left.values():
            made = {"type": "function_call", "id": api.new_id("fc_"), "status": "completed"}
            output.append(_call(call, made))
        rest = {key: value for key, value in reply.items() if key != "output_text"}
        return rest | {"output": output}

    def gathered(self, events: Iterable[Json]) -> Json:
        items = []
        for event in events:
            if event["type"] == "response.output_item.done":
                items.append(event["item"])
            elif event["type"] in _ENDINGS:
                return {**event["response"], "output": event["response"].get("output") or items}
        raise api.cut_short()

    def streamed(self, reply: Json, body: Json) -> Iterator[str]:
        for number, (kind, fields) in enumerate(_events(reply)):
            yield api.event({"type": f"response.{kind}", "sequence_number": number, **fields})

    def references(self, body: Json) -> list[str]:
        return [item["id"] for item in _items(body) if _is_reference(item)]

    def resolved(self, body: Json, items: Mapping[str, Json]) -> Json:
        if unknown := [id for id in self.references(body) if id not in items]:
            raise Refused(
                400,
                f"The item {unknown[0]} did not come through this proxy, or has expired, so the "
                "gate cannot read it. Send whole items, as clients do with `store: false`.",
            )
        whole = [items[item["id"]] if _is_reference(item) else item for item in _items(body)]
        return body | {"input": whole}

    def finish(self, reply: Json, body: Json) -> dict[str, Json]:
        reply |= {"instructions": body.get("instructions"), "tools": body.get("tools") or []}
        stored = reply["output"] if body.get("store") is not False else ()
        return {item["id"]: item for item in stored if "id" in item and not _is_thought(item)}


def _items(body: Json) -> list[Json]:
    given = body["input"]
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _is_thought(item: Json) -> bool:
    return bool(item["id"].startswith("rs_"))


def _is_reference(item: Json) -> bool:
    """Reasoning is nothing that the gate reads, and may stay with the provider."""
    names_one = item.get("type") == "item_reference" or not (item.get("type") or "role" in item)
    return names_one and not _is_thought(item)


def _known(item: Json) -> Json:
    """Without an id that the proxy made up, and that the provider would look for."""
    if api.OURS not in (item.get("id") or ""):
        return item
    if "content" in item:
        return {"role": "assistant", "content": api.words(item["content"])}
    return {key: value for key, value in item.items() if key != "id"}


def _message(text: str) -> Json:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    said = {"type": "message", "role": "assistant", "status": "completed", "content": content}
    return {"id": api.new_id("msg_"), **said}


def _call(call: Call, item: Json) -> Json:
    arguments = {"arguments": json.dumps(call.args, ensure_ascii=False)}
    given = call.args if item["type"] == "custom_tool_call" else arguments
    return item | {"call_id": call.id, "name": call.name, **given}


def _events(reply: Json) -> Iterator[tuple[str, Json]]:
    opening: Json = reply | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": opening}
    yield "in_progress", {"response": opening}
    for index, item in enumerate(reply["output"]):
        streamed = item.keys() & {"content", "summary", "arguments", "input"}
        empty = {key: type(item[key])() for key in streamed if item[key]}
        yield "output_item.added", {"output_index": index, "item": item | empty}
        for kind, fields in _within(item):
            yield kind, {"output_index": index, "item_id": item.get("id"), **fields}
        ended = {"status": "completed"} if item["type"] in CALLS else {}  # Some clients need it.
        yield "output_item.done", {"output_index": index, "item": ended | item}
    yield reply.get("status") or "completed", {"response": reply}


def _within(item: Json) -> Iterator[tuple[str, Json]]:
    if item["type"] in CALLS:
        key = "arguments" if "arguments" in item else "input"
        yield f"{item['type']}_{key}.delta", {"delta": item[key]}
        yield f"{item['type']}_{key}.done", {key: item[key], "name": item["name"]}
    elif item["type"] == "message":
        for index, part in enumerate(item["content"]):
            yield from _part("content_part", part["type"], part, {"content_index": index})
    elif item["type"] == "reasoning":
        for index, part in enumerate(item.get("summary") or ()):
            place = {"summary_index": index}
            yield from _part("reasoning_summary_part", "reasoning_summary_text", part, place)


def _part(kind: str, inner: str, part: Json, place: Json) -> Iterator[tuple[str, Json]]:
    key = "refusal" if inner == "refusal" else "text"
    yield f"{kind}.added", place | {"part": part | {key: ""}}
    yield f"{inner}.delta", place | {"delta": part[key], "logprobs": []}
    yield f"{inner}.done", place | {key: part[key], "logprobs": []}
    yield f"{kind}.done", place | {"part": part}
