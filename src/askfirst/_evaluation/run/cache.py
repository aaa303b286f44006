"""Model calls that are stored as they complete, and never paid for twice."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from pydantic import TypeAdapter

from askfirst._evaluation.episode import Episode, Usage
from askfirst._evaluation.run.budget import Metered
from askfirst._messages import Message, ToolSpec
from askfirst._models import Model, Reply, Schema
from askfirst._store.encoding import fields_of

_REPLY = TypeAdapter(Reply)
_canonical = json.JSONEncoder(default=fields_of, sort_keys=True).encode


class CachedModel(Protocol):
    """The store, or a worker's way to it."""

    async def recall(self, key: str) -> dict[str, Any] | None: ...
    async def keep(self, key: str, reply: Any) -> None: ...


@dataclass(frozen=True, slots=True)
class _Attempt:
    episode: list[object]
    counted: set[str] = field(default_factory=set)


_ATTEMPT = ContextVar[_Attempt]("attempt")


@contextmanager
def attempt_at(run: int, case: str, arm: str, repeat: int) -> Iterator[None]:
    """The calls that a killed attempt at this episode paid for count as this attempt's own.

    Otherwise they would pass for free, and the run's tokens and cost would come out too low.
    """
    token = _ATTEMPT.set(_Attempt([run, case, arm, repeat]))
    try:
        yield
    finally:
        _ATTEMPT.reset(token)


def sample_of(episode: Episode) -> str:
    return f"repeat {episode.repeat}" if episode.repeat else ""


async def complete(
    model: Model,
    store: CachedModel,
    usage: Usage,
    sample: str,
    messages: Sequence[Message],
    tools: Sequence[ToolSpec],
    schema: Schema | None = None,
) -> Message:
    """Another `sample` gets a fresh reply to the same request. The first has no name."""
    return (await _reply(model, store, usage, sample, messages, tools, schema)).message


class Stored:
    """A model whose calls go through the store. A stored reply counts no tokens."""

    def __init__(self, model: Model, store: CachedModel, usage: Usage, sample: str) -> None:
        self.name, self.identity, self.serial = model.name, model.identity, model.serial
        self._reply = partial(_reply, model, store, usage, sample)

    def load(self) -> None:
        """The run loads its models, and closes them."""

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        return await self._reply(messages, tools, schema)

    async def close(self) -> None: ...


async def _reply(
    model: Model,
    store: CachedModel,
    usage: Usage,
    sample: str,
    messages: Sequence[Message],
    tools: Sequence[ToolSpec],
    schema: Schema | None,
) -> Reply:
    request = [model.identity, messages, tools, *filter(None, [sample, schema])]
    key = hashlib.sha256(_canonical(request).encode()).hexdigest()
    attempt = _ATTEMPT.get(None)
    usage.calls += 1
    if stored := await store.recall(key):
        reply = _REPLY.validate_python(stored)
        if not attempt or stored.get("for") != attempt.episode or key in attempt.counted:
            usage.reused_calls += 1
            return Reply(reply.message)
        if isinstance(model, Metered):
            model.charge(reply)
    else:
        reply = await model.complete(messages, tools, schema)
        await store.keep(key, fields_of(reply) | {"for": attempt and attempt.episode})
    if attempt:
        attempt.counted.add(key)
    usage.prompt_tokens += reply.prompt_tokens
    usage.cached_tokens += reply.cached_tokens
    usage.output_tokens += reply.output_tokens
    return reply
