"""A model behind Anthropic's or OpenAI's API, or a server that speaks one of them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from askfirst._messages import Message, ToolSpec
from askfirst._models.endpoint import Endpoint
from askfirst._models.model import Reply
from askfirst._models.retries import Retries
from askfirst._models.structured import Schema

if TYPE_CHECKING:
    from askfirst._models.client import Client


class HostedModel:
    serial = False

    def __init__(
        self,
        endpoint: Endpoint,
        model: str,
        temperature: float | None,
        max_tokens: int | None,
        timeout: float,
    ) -> None:
        self._endpoint = endpoint
        self._model = model
        self._temperature = temperature
        self._max_tokens = max_tokens
        self._client: Client | None = None
        self.name = f"{endpoint.provider}:{model}"
        self.identity = f"{self.name} at {endpoint.public_url} {temperature=} {max_tokens=}"
        self._retries = Retries(self.name, timeout)

    def load(self) -> None:
        self._connect()

    def _connect(self) -> "Client":
        from askfirst._models.client import Client

        if self._client is None:
            self._client = Client(self._endpoint, self._model, self._temperature, self._max_tokens)
        return self._client

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        return await self._retries.call(partial(self._connect().reply, messages, tools, schema))

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()
