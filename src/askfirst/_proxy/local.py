"""A model in this process as the upstream, so that any agent can run with no key."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

import httpx2

from askfirst._messages import Call, Message, ToolSpec
from askfirst._models import UNREADABLE_ARGS, Model, ModelError
from askfirst._proxy.apis import BY_PATH, Api
from askfirst._proxy.apis.api import words
from askfirst._proxy.errors import Refused
from askfirst._proxy.history import History
from askfirst._proxy.incoming import well_formed
from askfirst._proxy.upstream import Headers
from askfirst.adapters._wire import Json, description_of, schema_of


class LocalUpstream:
    """It reads a request's text and tools. The model's name and its settings are its own."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def send(
        self, method: str, path: str, query: str, headers: Headers, content: bytes
    ) -> httpx2.Response:
        if not (api := BY_PATH.get(path)) or path != api.path:
            raise Refused(404, f"The local model does not serve {method} /v1{path}.")
        with well_formed(api):
            body = json.loads(content)
            messages, tools = [*_messages(api, body)], [*_tools(api, body)]
            wanted = api.output_format(body) or {}
            schema = None if tools else wanted.get("json_schema", wanted).get("schema")
        try:
            made = await self._model.complete(
                messages, [] if _is_stuck(messages) else tools, schema
            )
        except ModelError as error:
            raise Refused(400, str(error)) from None
        calls = [_fit_to_send(call, content) for call in made.message.calls if tools]
        blank = api.blank(body.get("model", "local"), made.prompt_tokens, made.output_tokens)
        reply = api.rewritten(blank, api.read(blank, 0), made.message.text, calls)
        if not body.get("stream"):
            return httpx2.Response(200, json=reply)
        stream = "".join(api.streamed(reply, body))
        return httpx2.Response(200, text=stream, headers={"content-type": "text/event-stream"})

    async def close(self) -> None:
        await self._model.close()


def _messages(api: Api, body: Json) -> Iterator[Message]:
    """Calls are numbered anew, so that a request that comes again is equal to the first."""
    calls: dict[str, Call] = {}
    for place, entry in enumerate(History(api.entries(body)).entries):
        if entry.role == "assistant":
            calls = {
                call.id: replace(call, id=f"c{place:05}{index:03}")
                for index, call in enumerate(entry.calls)
            }
            yield Message("assistant", entry.text, tuple(map(_readable, calls.values())))
        else:
            yield Message(entry.role, words(entry.content), answers=calls.get(entry.call_id))


def _readable(call: Call) -> Call:
    return replace(call, args={}) if UNREADABLE_ARGS in call.args else call


def _tools(api: Api, body: Json) -> Iterator[ToolSpec]:
    for given in body.get("tools") or ():
        for name, tool in api.named(given):
            yield ToolSpec(name, description_of(tool) or "", schema_of(tool) or {})


def _is_stuck(messages: Sequence[Message]) -> bool:
    """A small model that repeats a call for the same result answers once it has no tools."""
    return len(messages) > 4 and messages[-1].role == "tool" and messages[-2:] == messages[-4:-2]


def _fit_to_send(call: Call, request: bytes) -> Call:
    """Clients take an id to be unique in a conversation."""
    return replace(call, id=f"call_{sha256(request + call.id.encode()).hexdigest()[:20]}")
