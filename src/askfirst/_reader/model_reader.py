"""Getting readings from a model, within a time limit, and never raising for its failures."""

import asyncio
import hashlib
import json
import re
import time
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from askfirst._errors import InputError
from askfirst._gate import Brief, Gate, Reading, briefs_for, store_reading
from askfirst._messages import Call, Message, ToolSpec
from askfirst._models import Model, ModelError, Reply, Schema, open_model
from askfirst._models.prices import price
from askfirst._policy import ReaderKeys
from askfirst._reader import prompt
from askfirst._reader.telemetry import traced

HOSTED_SECONDS, LOCAL_SECONDS = 20.0, 120.0
_LOCAL_TOKENS = 400
_REMEMBERED = 512
_BODY = re.compile(r"(?<=\(HTTP \d{3}): .*(?=\)\.)", re.DOTALL)


@dataclass(frozen=True, slots=True, kw_only=True)
class ReaderCall:
    """One reading, and what it took."""

    tool: str
    reading: Reading
    error: str = ""
    """The failure with the provider's own words, which may quote the request."""
    reused: bool = False
    seconds: float = 0.0
    prompt_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0


class ModelReader:
    """It runs on the caller's event loop. `remembered` is how many replies it keeps for reuse."""

    def __init__(self, model: Model, seconds: float, *, remembered: int = _REMEMBERED) -> None:
        self.model, self.seconds, self._remembered = model, seconds, remembered
        self._replies = OrderedDict[str, str]()

    async def read(
        self, gate: Gate, calls: Iterable[Call], tools: Sequence[ToolSpec] = ()
    ) -> list[ReaderCall]:
        briefs = briefs_for(gate, calls)
        return stored(gate, briefs, await self.take(briefs, tools))

    async def take(self, briefs: Sequence[Brief], tools: Sequence[ToolSpec]) -> list[ReaderCall]:
        specs = {each.name: each for each in tools}
        return await asyncio.gather(*(self._traced(each, specs.get(each.tool)) for each in briefs))

    async def _traced(self, brief: Brief, spec: ToolSpec | None) -> ReaderCall:
        with traced(self.model.name, brief.tool) as record:
            start = time.monotonic()
            call = replace(await self._take(brief, spec), seconds=time.monotonic() - start)
            record(call)
        return call

    async def _take(self, brief: Brief, spec: ToolSpec | None) -> ReaderCall:
        if brief.transcript is None:
            return _failed(brief, "The request is too long for the reader.")
        messages, schema = prompt.messages(brief, spec), prompt.schema(brief)
        key = hashlib.sha256(json.dumps([messages[-1].text, schema]).encode()).hexdigest()
        if (text := self._replies.get(key)) is not None:
            return ReaderCall(tool=brief.tool, reading=prompt.reading_in(text, brief), reused=True)
        try:
            reply = await self._complete(messages, schema)
        except TimeoutError:
            late = f"{self.model.name} gave no reading in {self.seconds:g} s."
            return _failed(brief, f"{late} Raise the reader's request_timeout if it needs longer.")
        except (ModelError, InputError) as error:
            return _failed(brief, str(error))
        try:
            call = ReaderCall(tool=brief.tool, reading=prompt.reading_in(reply.message.text, brief))
            self._replies[key] = reply.message.text
            if len(self._replies) > self._remembered:
                self._replies.popitem(last=False)
        except prompt.Malformed as fault:
            call = _failed(brief, f"The reply of {self.model.name} is no reading: {fault}.")
        tokens = reply.prompt_tokens, reply.output_tokens
        cost = price(self.model, *tokens, reply.cached_tokens, reply.cache_write_tokens)
        return replace(call, prompt_tokens=tokens[0], output_tokens=tokens[1], cost=cost)

    async def _complete(self, messages: list[Message], schema: Schema) -> Reply:
        async with asyncio.timeout(self.seconds):
            return await self.model.complete(messages, [], schema)


def _failed(brief: Brief, error: str) -> ReaderCall:
    return ReaderCall(tool=brief.tool, reading=Reading(failure=_BODY.sub("", error)), error=error)


def stored(gate: Gate, briefs: Sequence[Brief], made: list[ReaderCall]) -> list[ReaderCall]:
    for brief, call in zip(briefs, made, strict=True):
        store_reading(gate, brief, call.reading)
    return made


def open_reader(keys: ReaderKeys, folder: Path = Path()) -> ModelReader:
    """Check the keys, with no network."""
    local = isinstance(keys.model, str) and keys.model.partition(":")[0].strip() == "local"
    seconds = keys.request_timeout or (LOCAL_SECONDS if local else HOSTED_SECONDS)
    model = open_model(
        keys.model,
        base_url=keys.base_url,
        temperature=keys.temperature,
        max_tokens=keys.max_tokens or (_LOCAL_TOKENS if local else None),
        timeout=2 * seconds,  # The limit on the whole reading comes first.
        folder=folder,
    )
    return ModelReader(model, seconds)


def reader_keys(
    own: ReaderKeys | None, model: str | None, base_url: str | None = None
) -> ReaderKeys | None:
    """A policy's keys under the flags. Another model takes over none, least of all the address."""
    keys = own if not model or (own and own.model == model) else ReaderKeys(model=model)
    if base_url and not keys:
        raise InputError("--base-url is the address of a reader. Name one with --reader.")
    return keys.model_copy(update={"base_url": base_url}) if keys and base_url else keys
