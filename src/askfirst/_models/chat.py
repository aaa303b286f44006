"""Chat with a loaded GGUF file: which template it gets, and what goes in and comes out."""

import asyncio
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

from askfirst._errors import InputError
from askfirst._messages import Call, Message, ToolSpec
from askfirst._models.calls import fitted, numbered, paired, read_args, split_calls
from askfirst._models.engine import Engine
from askfirst._models.model import Reply, out_of_tokens
from askfirst._models.structured import Schema

Json = dict[str, Any]

CHATML = "<|im_start|>"
BREAK = "\N{ZERO WIDTH SPACE}"


class Chat:
    def __init__(self, path: Path, fallback: str, *, use_fallback: bool) -> None:
        """`fallback` is a ChatML template, for a file whose own cannot pass tools."""
        self._path = path
        self._turns: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._engine = Engine(path, fallback if use_fallback else None)
        self._reads_calls = use_fallback
        props = self._engine.query("/props")
        self._takes_tools = props["chat_template_caps"]["supports_tools"]
        # llama.cpp reports plain ChatML for a file that has no template.
        if not self._takes_tools and CHATML in props["chat_template"]:
            self._fall_back(fallback)

    def _fall_back(self, template: str) -> None:
        tokens = self._engine.query("/tokenize", {"content": CHATML})["tokens"]
        self._engine.stop()
        if len(tokens) != 1:
            raise InputError(
                f"{self._path} has no chat template that fits its vocabulary. "
                "Use a GGUF file of an instruction-tuned model, with its template."
            )
        print(
            f"{self._path.name} has no chat template that passes tools, "
            "so askfirst uses its own for ChatML.",
            file=sys.stderr,
        )
        self._engine = Engine(self._path, template)
        self._reads_calls = self._takes_tools = True

    def stop(self) -> None:
        self._engine.stop()

    def turn(self) -> asyncio.Lock:
        """Held for a call, so that its time-out does not run while it waits for another."""
        return self._turns[asyncio.get_running_loop()]

    async def reply(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolSpec],
        settings: Json,
        schema: Schema | None = None,
    ) -> Reply:
        if tools and not self._takes_tools:
            raise InputError(
                f"The chat template of {self._path} leaves tools out, so the model would never "
                "see them. Choose a model that supports tool calls."
            )
        request = {
            "messages": [_message(each) for each in paired(_one_system(messages))],
            **settings,
        }
        if tools:
            request["tools"] = [{"type": "function", "function": asdict(each)} for each in tools]
        if schema:
            request |= self._engine.held_to(schema)
        body = await self._engine.post("/v1/chat/completions", await self._as_text(request))
        [choice] = body["choices"]
        text, calls = self._read(choice["message"], bool(tools))
        if choice["finish_reason"] == "length" and not (text or calls):
            raise out_of_tokens(self._path.name)
        usage = body["usage"]
        return Reply(
            Message("assistant", text, numbered((fitted(c, tools) for c in calls), len(messages))),
            prompt_tokens=usage["prompt_tokens"],
            cached_tokens=usage["prompt_tokens_details"]["cached_tokens"],
            output_tokens=usage["completion_tokens"],
        )

    def _read(self, message: Json, has_tools: bool) -> tuple[str, list[Call]]:
        text = message.get("content") or ""
        if has_tools and self._reads_calls:
            return split_calls(text)
        functions = [call["function"] for call in message.get("tool_calls", [])]
        return text, [Call(each["name"], read_args(each["arguments"])) for each in functions]

    async def _as_text(self, request: Json) -> Any:
        """Break up control tokens, which llama.cpp would obey wherever they are in a prompt."""
        text = json.dumps(request, ensure_ascii=False).encode(errors="replace").decode()
        for piece in await self._only_if_special(text):
            # Ordinary tokens beside a control token can change too, so try each by itself.
            if piece in await self._only_if_special(piece):
                text = text.replace(piece, piece[0] + BREAK + piece[1:])
        return json.loads(text)

    async def _only_if_special(self, text: str) -> set[str]:
        return await self._pieces(text, special=True) - await self._pieces(text, special=False)

    async def _pieces(self, text: str, *, special: bool) -> set[str]:
        request = {"content": text, "parse_special": special, "with_pieces": True}
        tokens = (await self._engine.post("/tokenize", request))["tokens"]
        return {token["piece"] for token in tokens if isinstance(token["piece"], str)}


def _one_system(messages: Sequence[Message]) -> list[Message]:
    """pydantic-ai opens with several, and a small model then forgets the tools in the first."""
    opening = [each.text for each in takewhile(lambda each: each.role == "system", messages)]
    return [*[Message("system", "\n\n".join(opening))] * bool(opening), *messages[len(opening) :]]


def _message(message: Message) -> Json:
    wire: Json = {"role": message.role, "content": message.text}
    if message.calls:
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": call.name,
                    "arguments": json.dumps(call.args, ensure_ascii=False, default=str),
                },
            }
            for call in message.calls
        ]
    if message.answers:
        wire |= {"tool_call_id": message.answers.id, "name": message.answers.name}
    return wire
