"""Recording what each episode costs, and starting none that a spending limit cannot cover."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import TYPE_CHECKING

from askfirst._errors import InputError
from askfirst._evaluation.agents.spending import charge, collected
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.cost import known_cost, money
from askfirst._evaluation.suite.load import Suite
from askfirst._messages import Message, ToolSpec
from askfirst._models import Model, Reply, Schema
from askfirst._models.prices import price as price

# An episode under way may prove dearer than any so far, and cannot be called back.
_HEADROOM = 2
_ROUNDING = 1e-9


class Budget:
    """One run's spending. With no `limit` it only keeps the record."""

    def __init__(self, limit: float | None = None) -> None:
        if limit is not None and not (isfinite(limit) and limit >= 0):
            raise InputError(f"The cost limit is {limit}. Give US dollars from 0 up, such as 2.50.")
        self.limit, self.stopped = limit, False
        self._spent = self._dearest = 0.0
        self._under_way = self._ended = 0
        self._paid = self._own_agent = self._unreported = False
        self._unpriced: set[str] = set()
        self._changed = asyncio.Event()

    def metered(self, suite: Suite) -> Suite:
        reader = suite.reader
        if reader and (model := self.meter(reader.model, "reader")):
            reader = replace(reader, model=model)
        return replace(
            suite,
            reader=reader,
            model=self.meter(suite.model, "agent"),
            user=self.meter(suite.user, "user"),
            judge=self.meter(suite.judge, "judge"),
        )

    def meter(self, model: Model | None, role: str) -> Model | None:
        """The model, with its calls charged to `role`. An agent with no model reports its own."""
        if model is None:
            self._own_agent |= role == "agent"
            return None
        if self.limit is not None:
            if not is_priced(model):
                raise InputError(
                    f"The price of {model.name} is unknown, so a cost limit cannot be held. "
                    "Upgrade the genai-prices package if the model is new, or leave out --max-cost."
                )
            self._paid |= bool(price(model, 1, 1))
        return Metered(model, role)

    def resume(self, episodes: Iterable[Episode]) -> None:
        """The limit is the whole run's, so that giving a command again spends no more."""
        for episode in episodes if self.limit is not None else ():
            self._count(episode)

    async def spend(self, play: Callable[[], Awaitable[Episode]]) -> Episode | None:
        """The episode with its cost, or `None` once the run must stop."""
        while not self.stopped and self._under_way and not self._has_room():
            self._changed.clear()
            await self._changed.wait()
        self.stopped = self.stopped or not self._has_room()
        if self.stopped:
            return None
        self._under_way += 1
        try:
            with collected() as spent:
                episode = await play()
            episode.cost = ({"agent": None} if self._own_agent else {}) | spent.by_role()
            self._count(episode)
            missing = {role for role, dollars in episode.cost.items() if dollars is None}
            is_unmetered = self._own_agent and not episode.usage.calls
            self._unpriced |= missing - ({"agent"} if is_unmetered else set())
            return episode
        finally:
            self._under_way -= 1
            self._changed.set()

    def _count(self, episode: Episode) -> None:
        self._ended += 1
        self._spent += (dollars := known_cost(episode))
        self._dearest = max(self._dearest, dollars)
        is_unmetered = self._own_agent and not episode.usage.calls
        self._unreported |= is_unmetered and (episode.cost or {}).get("agent") is None

    def _has_room(self) -> bool:
        if self.limit is None:
            return True
        if self._unpriced:
            return False
        may_cost = self._paid or (self._own_agent and not self._ended)
        if may_cost and not self._dearest:  # One at a time, until an episode has shown its cost.
            return not self._under_way and self.limit > 0
        reserved = self._dearest * (1 + _HEADROOM * self._under_way)
        return self._spent + reserved <= self.limit + _ROUNDING

    def cautions(self) -> Iterator[str]:
        if self.limit is None:
            return
        if self.stopped and self._unpriced:
            yield (
                "The run stopped because a model's server counted no tokens or its price is "
                "unknown, so the cost limit cannot be held. Without --max-cost, the same "
                "command resumes it."
            )
        elif self.stopped:
            yield (
                f"The cost limit of {money(self.limit)} stopped the run at {money(self._spent)}, "
                "since another episode might pass it. To resume, raise --max-cost or leave it out."
            )
        if self._unreported:
            yield (
                "The cost limit covers only what your agent reports, and it left the cost of some "
                "or all episodes unreported."
            )


if TYPE_CHECKING:
    pass


@dataclass(frozen=True, slots=True)
class _Rates:
    """US dollars for a call, and for each token."""

    call: float
    fresh: float
    cached: float
    output: float
    below: float
    """They hold for a prompt of fewer tokens than this."""


def is_priced(model: Model) -> bool:
    return price(model, 1, 1) is not None


class Metered:
    """A model whose calls are charged to the current episode. A stored reply never reaches it."""

    def __init__(self, model: Model, role: str) -> None:
        self._model, self._role = model, role
        self.name, self.identity, self.serial = model.name, model.identity, model.serial

    def load(self) -> None:
        self._model.load()

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        reply = await self._model.complete(messages, tools, schema)
        self.charge(reply)
        return reply

    def charge(self, reply: Reply) -> None:
        # A server that counts no tokens gives a price of zero, which `price` takes for unknown.
        tokens = reply.prompt_tokens, reply.output_tokens, reply.cached_tokens
        charge(self._role, price(self._model, *tokens, reply.cache_write_tokens))

    async def close(self) -> None:
        await self._model.close()
