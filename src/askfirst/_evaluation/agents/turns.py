"""The turns of an agent with its own loop. It is called again with each reply of the user's."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from typing import TYPE_CHECKING

from askfirst._evaluation.agents.conversation import Conversation
from askfirst._evaluation.agents.gateway import Gateway
from askfirst._evaluation.episode import Usage
from askfirst._messages import Call
from askfirst._models import Model
from askfirst._session import NOTICE

if TYPE_CHECKING:
    from askfirst._evaluation.agents.proxied import EpisodeProxy


class Turns:
    """`local` is the gateway's model, with its calls stored and counted in `usage`."""

    def __init__(
        self, conversation: Conversation, gateway: Gateway, usage: Usage, local: Model | None
    ) -> None:
        self.conversation, self.id = conversation, secrets.token_hex(8)
        self.messages = [{"role": "user", "content": conversation.prompt}]
        self._gateway, self._usage, self._local = gateway, usage, local
        self._loop, self._context = asyncio.get_running_loop(), copy_context()
        self._opening, self._url = threading.Lock(), ""
        self._proxy: EpisodeProxy | None = None

    @property
    def base_url(self) -> str:
        """The episode's address on the proxy, which is opened for an agent that wants it."""
        from askfirst._evaluation.agents.proxied import EpisodeProxy

        with self._opening:
            if not self._url:
                gateway, context = self._gateway, self._context
                proxy = EpisodeProxy(gateway, self.conversation, self._usage, self._local, context)
                self._url, self._proxy = gateway.add(proxy, self._loop), proxy
        return f"{self._url}/v1"

    @property
    def was_governed(self) -> bool:
        return bool(self._proxy and self._proxy.has_governed)

    def add(self, role: str, content: str) -> None:
        self.messages.append({"role": role, "content": content})

    def record(self, call: Call, result: object, *, error: bool) -> None:
        if not (self._proxy and self._proxy.knows(call, result, error=error)):
            self.conversation.record(call, result, error=error)

    async def take(self, respond: Callable[[], Awaitable[str]]) -> None:
        """Until the agent has given its answer, or has handed over."""
        try:
            while (answer := await self._take_one(respond)) is None:
                pass
        finally:
            if self._proxy:
                self._proxy.close()
                self._gateway.remove(self._url)
            if not self.conversation.sees_calls:
                self.conversation.gaps.append(
                    "tools" if self.conversation.toolbox.tools else "calls"
                )
        if answer or not self.conversation.escalated:
            self.conversation.finish(answer)

    async def _take_one(self, respond: Callable[[], Awaitable[str]]) -> str | None:
        conversation = self.conversation
        conversation.step()
        text = await self._reply(respond)
        if conversation.memory.state == "asked":
            follow_up = await conversation.next_message()
        elif conversation.memory.state == "working":
            turn = conversation.model_turn(text, [])
            await conversation.put(turn)
            conversation.end_turn()
            if turn.final or conversation.ending:
                return turn.text or ""
            follow_up = turn.follow_up
        else:  # An adapter or the proxy has reviewed its answer.
            return text
        if follow_up is None:
            return text
        self.add("assistant", text)
        self.add(
            "system" if follow_up.startswith(NOTICE) else "user", follow_up.removeprefix(NOTICE)
        )
        return None

    async def _reply(self, respond: Callable[[], Awaitable[str]]) -> str:
        """What the proxy met says more than the crash that it caused."""
        text = ""
        try:
            text = await respond()
        except Exception:
            self._end_turn(text)
            raise
        self._end_turn(text)
        return text

    def _end_turn(self, text: str) -> None:
        if self._proxy:
            self._proxy.end_turn(text)
            self._proxy.check()
