"""A model behind a provider's API: one that a suite names, or a pydantic_ai model of the user's."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from askfirst._messages import Message, ToolSpec
from askfirst._models.endpoint import Endpoint
from askfirst._models.model import Reply
from askfirst._models.retries import Retries
from askfirst._models.structured import Schema

if TYPE_CHECKING:
    from pydantic_ai.models import Model as PydanticModel

    from askfirst._models.client import Client
    from askfirst._models.providers import Connection


class HostedModel:
    serial = False

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        temperature: float | None,
        max_tokens: int | None,
        timeout: float,
    ) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._temperature = temperature
        self._max_tokens = max_tokens
        self._client: Client | None = None
        self.name = name
        self.identity = f"{self.name} at {endpoint.public_url} {temperature=} {max_tokens=}"
        self._retries = Retries(self.name, timeout)

    def load(self) -> None:
        self._connect()

    def _connect(self) -> "Client":
        from askfirst._models.client import Client

        if self._client is None:
            self._client = Client(
                self.name, self._endpoint, self._open(), self._temperature, self._max_tokens
            )
        return self._client

    def _open(self) -> "Connection":
        from askfirst._models.providers import connect

        prefix, _, model = self.name.partition(":")
        return connect(prefix, model, self._endpoint, self._timeout)

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        return await self._retries.call(partial(self._connect().reply, messages, tools, schema))

    async def close(self) -> None:
        client, self._client = self._client, None
        if client and client.close:
            await client.close()


class OwnModel(HostedModel):
    """The user's own pydantic_ai model. Its client stays open, since the user may go on with it."""

    def __init__(
        self,
        model: "PydanticModel",
        temperature: float | None,
        max_tokens: int | None,
        timeout: float,
    ) -> None:
        key = getattr(getattr(model, "client", None), "api_key", None)
        endpoint = Endpoint(model.system, model.base_url or "", key if isinstance(key, str) else "")
        name = f"{model.system}:{model.model_name}"
        super().__init__(name, endpoint, temperature, max_tokens, timeout)
        self._model = model
        # A digest, because a header among the settings may hold a key.
        settings = json.dumps(model.settings, sort_keys=True, default=repr).encode()
        self.identity += f" {type(model).__name__} {hashlib.sha256(settings).hexdigest()[:12]}"

    def _open(self) -> "Connection":
        from askfirst._models.providers import Connection

        return Connection(self._model)
