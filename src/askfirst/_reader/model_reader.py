"""Getting readings from a model, within a time limit, and never raising for its failures."""

import asyncio
import hashlib
import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from askfirst._errors import InputError, describe
from askfirst._gate import Brief, Reading
from askfirst._messages import Message, ToolSpec
from askfirst._models import Model, ModelError, Schema, open_model
from askfirst._models.prices import price
from askfirst._policy import ReaderKeys
from askfirst._reader import prompt
from askfirst._reader.telemetry import traced
from askfirst._reader.use import ReaderCall

HOSTED_SECONDS, LOCAL_SECONDS = 20.0, 120.0
_LOCAL_TOKENS = 400
_BODY = re.compile(r"(?<=\(HTTP \d{3}): .*(?=\)\.)", re.DOTALL)


class Cache(Protocol):
    async def recall(self, key: str) -> dict[str, Any] | None: ...
    async def keep(self, key: str, reply: Any) -> None: ...


@dataclass(frozen=True)
class ModelReader:
    """It runs on the caller's event loop."""

    model: Model
    seconds: float
    cache: Cache | None = None
    measuring: bool = False
    """Raise a fault that every call would meet, such as a wrong key, since no user is waiting."""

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
        try:
            return await self._ask(brief, prompt.messages(brief, spec), prompt.schema(brief))
        except TimeoutError:
            late = f"{self.model.name} gave no reading in {self.seconds:g} s."
            return _failed(brief, f"{late} Raise the reader's request_timeout if it needs longer.")
        except ModelError as error:
            return _failed(brief, str(error))
        except Exception as error:
            if self.measuring:
                raise
            return _failed(brief, str(error) if isinstance(error, InputError) else describe(error))

    async def _ask(self, brief: Brief, messages: list[Message], schema: Schema) -> ReaderCall:
        request = json.dumps([self.model.identity, [each.text for each in messages], schema])
        key = hashlib.sha256(request.encode()).hexdigest()
        if self.cache is not None and (kept := await self.cache.recall(key)):
            return replace(self._parsed(brief, kept["reading"]), reused=True)
        await asyncio.to_thread(self.model.load)  # A download or an import is no part of the time.
        async with asyncio.timeout(self.seconds):
            reply = await self.model.complete(messages, [], schema)
        call = self._parsed(brief, reply.message.text)
        if self.cache is not None and not call.error:
            await self.cache.keep(key, {"reading": reply.message.text})
        tokens = reply.prompt_tokens, reply.output_tokens
        cost = price(self.model, *tokens, reply.cached_tokens, reply.cache_write_tokens)
        return replace(call, prompt_tokens=tokens[0], output_tokens=tokens[1], cost=cost)

    def _parsed(self, brief: Brief, text: str) -> ReaderCall:
        try:
            reading = prompt.reading_in(text, brief)
        except prompt.Malformed as fault:
            return _failed(brief, f"The reply of {self.model.name} is no reading: {fault}.")
        return ReaderCall(tool=brief.tool, writes=brief.writes, reading=reading)


def _failed(brief: Brief, error: str) -> ReaderCall:
    reading = Reading(failure=_BODY.sub("", error))
    return ReaderCall(tool=brief.tool, writes=brief.writes, reading=reading, error=error)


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
