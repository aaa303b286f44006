"""Anthropic's Messages."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from askfirst._messages import Call
from askfirst._models.calls import read_args
from askfirst._proxy.apis import api
from askfirst._proxy.history import Entry
from askfirst._session import Slot
from askfirst.adapters._wire import Json, Response, text_block
from askfirst.adapters.anthropic import ASK_TOOL, answer_turn, read_turn

_RUN_BY_THE_CLIENT = ("custom", "bash", "text_editor", "computer", "computer_toolset", "memory")
_ERRORS = {404: "not_found_error", 413: "request_too_large"}
_STREAMED = {
    "text": ["text"],
    "thinking": ["thinking", "signature"],
}
_ENDING = ("stop_reason", "stop_sequence", "stop_details", "container")


class Messages(api.Api):
    name, path, counting_path = "messages", "/messages", "/messages/count_tokens"
    ask_tool = ASK_TOOL

    def entries(self, body: Json) -> Iterator[Entry]:
        if body.get("system"):
            yield Entry("system", [], content=body["system"])
        for message in body["messages"]:
            role, content = message["role"], message["content"]
            if role == "user":
                yield from _from_user(message)
            elif role == "assistant":
                uses = (each for each in _blocks(content) if each["type"] == "tool_use")
                calls = [Call(use["name"], read_args(use["input"]), id=use["id"]) for use in uses]
                yield Entry(role, [message], api.words(content), calls)
            elif role == "system":
                yield Entry(role, [message], content=content)
            else:
                raise ValueError(role)

    def ungoverned(self, body: Json) -> Iterator[tuple[str, str]]:
        yield from ()

    def hidden_tools(self, body: Json) -> Iterator[str]:
        for tool in body.get("tools") or ():
            kind = re.sub(r"_\d+$", "", tool.get("type") or "custom")
            if kind not in _RUN_BY_THE_CLIENT:
                yield kind
        if body.get("mcp_servers"):
            yield "mcp_toolset"

    def output_format(self, body: Json) -> Any:
        return body.get("output_format") or (body.get("output_config") or {}).get("format")

    def request(self, body: Json, pieces: list[Json], briefing: str) -> Json:
        messages: list[Json] = []
        for piece in pieces:  # All of a turn's results must open one message.
            last = messages[-1] if messages and messages[-1]["role"] == "user" else None
            if last and piece["role"] == "user" and _ends_in_result(last):
                messages[-1] = last | {"content": [*last["content"], *_blocks(piece["content"])]}
            else:
                messages.append(piece)
        system = {"system": api.with_briefing(body.get("system"), briefing)} if briefing else {}
        return body | {"messages": messages, **system}

    def read(self, reply: Json, position: int) -> Response:
        return read_turn(reply)

    def results(self, turn: Response, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        return answer_turn(slots, follow_up)

    def with_result(self, entry: Entry, told: str) -> Json:
        [block] = entry.pieces[0]["content"]
        content = api.in_place_of(entry.content, told)
        return entry.pieces[0] | {"content": [block | {"content": content}]}

    def with_marks(self, entry: Entry, pieces: list[Json]) -> list[Json]:
        if not (mark := _blocks(entry.pieces[-1]["content"])[-1].get("cache_control")):
            return pieces
        *blocks, last = pieces[-1]["content"]
        return [*pieces[:-1], pieces[-1] | {"content": [*blocks, last | {"cache_control": mark}]}]

    def blank(self, model: str, prompt: int = 0, output: int = 0) -> Json:
        return {
            "id": api.new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "stop_reason": "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": prompt, "output_tokens": output},
        }

    def rewritten(self, reply: Json, turn: Response, text: str, calls: Sequence[Call]) -> Json:
        left, content = {call.id: call for call in calls}, []
        for block in reply["content"]:
            if block["type"] == "tool_use":
                if call := left.pop(block["id"], None):
                    content.append(block | {"name": call.name, "input": call.args})
            elif block["type"] != "text" or text == turn.text:
                content.append(block)
        content += [text_block(text)] if text and text != turn.text else []
        for call in left.values():
            content.append(
                {"type": "tool_use", "id": call.id, "name": call.name, "input": call.args}
            )
        return reply | {"content": content} | ({"stop_reason": "tool_use"} if left else {})

    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        blocks: dict[int, Json] = {}
        for event in events:
            match event["type"]:
                case "message_start":
                    reply = event["message"]
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta":
                    _add(blocks[event["index"]], event["delta"])
                case "message_delta":
                    usage = {k: v for k, v in event.pop("usage", {}).items() if v is not None}
                    reply |= event.pop("delta") | event | {"type": "message"}
                    reply["usage"] = reply.get("usage", {}) | usage
                case "message_stop":
                    return reply | {"content": [*map(_whole, blocks.values())]}
        raise api.cut_short()

    def streamed(self, reply: Json, body: Json) -> Iterator[str]:
        opening: Json = reply | {"content": [], "stop_reason": None, "stop_sequence": None}
        yield api.event({"type": "message_start", "message": opening})
        for index, block in enumerate(reply["content"]):
            empty, deltas = _in_deltas(block)
            yield api.event({"type": "content_block_start", "index": index, "content_block": empty})
            for delta in deltas:
                yield api.event({"type": "content_block_delta", "index": index, "delta": delta})
            yield api.event({"type": "content_block_stop", "index": index})
        ending = {key: reply[key] for key in _ENDING if key in reply}
        yield api.event({"type": "message_delta", "delta": ending, "usage": reply.get("usage")})
        yield api.event({"type": "message_stop"})

    def error(self, status: int, message: str) -> Json:
        kind = "api_error" if status >= 500 else _ERRORS.get(status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def tokens(self, usage: Json) -> tuple[int, int, int, int]:
        keys = ("input", "output", "cache_read_input", "cache_creation_input")
        plain, output, read, written = (usage.get(f"{key}_tokens") or 0 for key in keys)
        return plain + read + written, output, read, written


def _blocks(content: str | list[Json]) -> list[Json]:
    return [text_block(content)] if isinstance(content, str) else content


def _is_result(block: Json) -> bool:
    return bool(block["type"] == "tool_result")


def _ends_in_result(message: Json) -> bool:
    return any(map(_is_result, _blocks(message["content"])[-1:]))


def _from_user(message: Json) -> Iterator[Entry]:
    if not any(map(_is_result, _blocks(message["content"]))):
        yield api.from_user(message)
        return
    for are_results, blocks in groupby(message["content"], _is_result):
        if not are_results:
            yield api.from_user(message | {"content": list(blocks)})
            continue
        for block in blocks:
            yield Entry(
                "tool",
                [message | {"content": [block]}],
                call_id=block["tool_use_id"],
                content=block.get("content"),
                failed=bool(block.get("is_error")),
            )


def _add(block: Json, delta: Json) -> None:
    for key, value in delta.items():
        if key == "citation":
            block["citations"] = [*(block.get("citations") or ()), value]
        elif key != "type" and isinstance(value, str):
            block[key] = (block.get(key) or "") + value


def _whole(block: Json) -> Json:
    arguments = block.pop("partial_json", "")
    return block | {"input": read_args(arguments)} if arguments else block


def _in_deltas(block: Json) -> tuple[Json, list[Json]]:
    """A block as it opens, and what is then added to it. Clients read no text from the first."""
    if "input" in block:
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return block | {"input": {}}, [arguments]
    keys = [key for key in _STREAMED.get(block["type"], ()) if key in block]
    deltas = [{"type": f"{key}_delta", key: block[key]} for key in keys]
    cited = block.get("citations") if block["type"] == "text" else None
    deltas += [{"type": "citations_delta", "citation": each} for each in cited or ()]
    return block | dict.fromkeys(keys, "") | ({"citations": []} if cited else {}), deltas
