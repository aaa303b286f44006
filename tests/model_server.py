"""A scripted stand-in for a hosted model, on loopback. No real model is behind it.

It speaks OpenAI's chat completions and Responses, Anthropic's Messages, Gemini's API and Bedrock's
Converse, for the real clients:

    with ModelServer(lambda body: Say("Done.")) as server:
        model = open_model("openai:scripted", base_url=server.url)
"""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

from model_streams import streamed

Json = dict[str, Any]

PROMPT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 30, 20, 5


@dataclass
class Say:
    """A reply. A call is `(name, arguments)`, and arguments that are a string go out as is."""

    text: str = ""
    calls: Sequence[tuple[str, Any]] = ()
    thinking: str = ""
    cut_off: bool = False
    ids: bool = True
    refusal: str = ""
    reason: str = ""
    """The server's word for why the reply ended, in place of the usual one."""
    cache_writes: int = 0


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    headers: dict[str, str] = field(default_factory=dict)
    kind: str = "scripted"
    details: Json = field(default_factory=dict)


class Hang:
    """No reply until the server closes."""


class Drop:
    """The connection closes with no reply."""


@dataclass
class Cut:
    """Half of a reply. With `announced`, its header promised the whole."""

    announced: bool = True


@dataclass
class Raw:
    """These bytes, under a status of 200."""

    data: bytes
    content_type: str = "application/json"


Step = str | Say | Fail | Hang | Drop | Cut | Raw


def in_turn(*steps: Step) -> Callable[[Json], Step]:
    """A script that plays `steps` in order, and then repeats the last."""
    turns = count()
    return lambda body: steps[min(next(turns), len(steps) - 1)]


class ModelServer:
    """`script` gets each request's JSON body. `requests`, `paths` and `headers` hold what came in.

    With `strict` it refuses, as the providers do, a history whose calls and results do not pair.
    """

    def __init__(self, script: Callable[[Json], Step], *, strict: bool = False) -> None:
        self.script, self.strict = script, strict
        self.requests: list[Json] = []
        self.paths: list[str] = []
        self.headers: list[dict[str, str]] = []
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.socket.listen(128)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self) -> "ModelServer":
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        owner.requests.append(body)
        owner.paths.append(self.path)
        owner.headers.append({name.lower(): value for name, value in self.headers.items()})
        fault = owner.strict and _fault(as_chat(body)["messages"])
        step = Fail(400, fault) if fault else owner.script(body)
        write = next((w for end, w in _FORMATS.items() if end in self.path), _anthropic)
        match Say(step) if isinstance(step, str) else step:
            case Say() as say if body.get("stream"):
                self._send(200, streamed(write(say, body)), {"Content-Type": "text/event-stream"})
            case Say() as say:
                self._send(200, json.dumps(write(say, body)).encode(), {})
            case Fail(status, message, headers, kind, details):
                error = {"type": "error", "error": {"type": kind, "message": message, **details}}
                self._send(status, json.dumps(error).encode(), headers)
            case Cut(announced):
                whole = json.dumps(write(Say("This never arrives."), body)).encode()
                length = {"Content-Length": str(len(whole))} if announced else {}
                self._send(200, whole[: len(whole) // 2], length)
            case Raw(data, content_type):
                self._send(200, data, {"Content-Type": content_type})
            case Hang():
                owner.closing.wait()

    def _send(self, status: int, data: bytes, headers: dict[str, str]) -> None:
        own = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        with suppress(ConnectionError):  # The client may have been interrupted.
            self.send_response(status)
            for name, value in (own | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


def as_chat(body: Json) -> Json:
    """A request to the Responses API with its items as `messages`, one for each model turn."""
    if "input" not in body:
        return body
    messages: list[Json] = []
    for item in body["input"]:
        if "output" in item:
            result = {"tool_call_id": item["call_id"], "content": item["output"]}
            messages.append({"role": "tool", **result})
        elif item.get("role", "assistant") != "assistant":
            messages.append(item)
        else:
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "tool_calls": []})
            if "call_id" in item:
                messages[-1]["tool_calls"].append(item | {"id": item["call_id"]})
            elif "content" in item:
                messages[-1]["content"] = item["content"]
    return body | {"messages": messages}


def _fault(messages: list[Json]) -> str | None:
    unanswered: list[str] = []
    for place, message in enumerate(messages):
        content = message.get("content")
        for part in content if isinstance(content, list) else [message]:
            if answered := part.get("tool_use_id") or part.get("tool_call_id"):
                if answered not in unanswered or not isinstance(part["content"], str | list):
                    return f"Message {place} holds a result that fits no call."
                unanswered.remove(answered)
            elif unanswered:
                return f"Message {place} comes before the results of {unanswered}."
        if message["role"] == "assistant":
            calls = [each for each in content or () if isinstance(each, dict) and "input" in each]
            unanswered = [each["id"] for each in message.get("tool_calls", calls)]
        elif not content and message["role"] == "user":
            return f"Message {place} is empty."
    return f"The calls {unanswered} have no results." if unanswered else None


def _calls(say: Say, body: Json) -> list[tuple[str, str, Any]]:
    position = len(body.get("messages") or body["input"])
    return [
        (f"call_{position}_{index}" if say.ids else "", name, args)
        for index, (name, args) in enumerate(say.calls)
    ]


def _openai(say: Say, body: Json) -> Json:
    message: Json = {"role": "assistant", "content": say.text or None}
    if say.refusal:
        message["refusal"] = say.refusal
    if say.thinking:
        message["reasoning_content"] = say.thinking
    for id_, name, args in _calls(say, body):
        function = {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)}
        call = {"id": id_, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    reason = "length" if say.cut_off else "tool_calls" if say.calls else "stop"
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 1,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": say.reason or reason}],
        "usage": {
            "prompt_tokens": PROMPT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": PROMPT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _anthropic(say: Say, body: Json) -> Json:
    content: list[Json] = []
    if say.thinking:
        content.append({"type": "thinking", "thinking": say.thinking, "signature": "signed"})
    if say.text:
        content.append({"type": "text", "text": say.text})
    for id_, name, args in _calls(say, body):
        content.append({"type": "tool_use", "id": id_, "name": name, "input": args})
    reason = "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
    details = {"type": "refusal", "category": None, "explanation": say.refusal}
    asked = '"cache_control":' in json.dumps(body)  # Anthropic caches nothing unasked.
    read, written = (CACHED_TOKENS, say.cache_writes) if asked else (0, 0)
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": "refusal" if say.refusal else say.reason or reason,
        "stop_details": details if say.refusal else None,
        "stop_sequence": None,
        "usage": {
            "input_tokens": PROMPT_TOKENS - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


def _responses(say: Say, body: Json) -> Json:
    output: list[Json] = []
    if say.thinking:
        thought = {"type": "reasoning", "id": "rs_1", "summary": []}
        output.append(thought | {"encrypted_content": say.thinking})
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        said = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        output.append(said | {"content": content})
    for id_, name, args in _calls(say, body):
        call = {"type": "function_call", "id": f"fc_{id_}", "call_id": id_, "name": name}
        output.append(call | {"arguments": args if isinstance(args, str) else json.dumps(args)})
    return {
        "id": "resp_scripted",
        "object": "response",
        "created_at": 1,
        "model": body["model"],
        "status": "incomplete" if say.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if say.cut_off else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": PROMPT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": PROMPT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _openrouter(say: Say, body: Json) -> Json:
    reply = _openai(replace(say, thinking=""), body) | {"provider": "Scripted"}
    reply["choices"][0]["native_finish_reason"] = None
    if say.thinking:
        sealed = {"type": "reasoning.encrypted", "data": say.thinking, "format": "google-gemini-v1"}
        reply["choices"][0]["message"]["reasoning_details"] = [sealed]
    return reply


def _gemini(say: Say, body: Json) -> Json:
    parts: list[Json] = [{"text": say.text}] if say.text else []
    parts += [{"functionCall": {"name": name, "args": args}} for name, args in say.calls]
    if say.thinking:
        parts[0]["thoughtSignature"] = say.thinking
    content = {"role": "model", "parts": parts}
    return {
        "candidates": [{"content": content, "finishReason": say.reason or "STOP"}],
        "usageMetadata": {
            "promptTokenCount": PROMPT_TOKENS,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
        },
    }


def _bedrock(say: Say, body: Json) -> Json:
    content: list[Json] = [{"text": say.text}] if say.text else []
    for id_, name, args in _calls(say, body):
        content.append({"toolUse": {"toolUseId": id_, "name": name, "input": args}})
    read = CACHED_TOKENS if '"cachePoint":' in json.dumps(body) else 0
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": say.reason or ("tool_use" if say.calls else "end_turn"),
        "usage": {
            "inputTokens": PROMPT_TOKENS - read,
            "cacheReadInputTokens": read,
            "outputTokens": OUTPUT_TOKENS,
        },
    }


# By a part of the request's path.
_FORMATS = {
    "/api/v1/chat/completions": _openrouter,
    "/chat/completions": _openai,
    "/responses": _responses,
    ":generateContent": _gemini,
    "/converse": _bedrock,
}
