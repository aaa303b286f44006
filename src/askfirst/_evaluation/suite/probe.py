"""Learning an agent's tools from the request that it sends to its model. No model is called."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from askfirst._errors import InputError
from askfirst._evaluation.agents.conversation import AgentFailed, Conversation, Ended
from askfirst._evaluation.agents.external import ExternalAgent
from askfirst._evaluation.agents.gateway import Gateway
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.agents.turns import Turns
from askfirst._evaluation.episode import Usage
from askfirst._evaluation.suite.external import open_external, open_gateway
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._files.documents import Document
from askfirst._messages import FullSpec, Message, ToolSpec
from askfirst._models import Reply, Schema
from askfirst._policy import Policy

_SECONDS, _STEPS, _GREETING = 60, 20, "Hello."


class _Listener:
    """It stands where the model would, and only greets."""

    name = identity = "local:none"
    serial = False

    def __init__(self) -> None:
        self.tools: dict[str, FullSpec] = {}

    def load(self) -> None: ...

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], schema: Schema | None = None
    ) -> Reply:
        self.tools |= {t.name: FullSpec(t.name, t.description, t.parameters) for t in tools}
        return Reply(Message("assistant", _GREETING))

    async def close(self) -> None: ...


def tools_of(agent: Mapping[str, Any], flag: str) -> tuple[list[FullSpec], str]:
    """The tools, or else why none was seen. `agent` is a suite's, with `command` or `url`."""
    document, listener = Document({"cases": [], "agent": agent}, flag), _Listener()
    keys = document.validate(SuiteFile).agent
    open_gateway(keys, Document(document.data, "--upstream"), Path())
    gateway = Gateway(listener, (), keys.proxy_host)
    external = open_external(keys, gateway, document, Path())
    assert external

    async def greet() -> None:
        conversation = Conversation(
            toolbox=Toolbox([], {}), policy=Policy(), context={}, user=None, max_steps=_STEPS
        )
        conversation.request(_GREETING)
        turns = partial(Turns, gateway=gateway, usage=Usage(), local=listener)
        try:
            async with asyncio.timeout(_SECONDS):
                await ExternalAgent(external.remote, turns).run(conversation)
        finally:
            await gateway.close()
            await external.remote.close()

    problem = "It sent no request with tools to the base URL that it was given."
    try:
        asyncio.run(greet())
    except TimeoutError:
        problem = f"It gave no reply in {_SECONDS} s."
    except (AgentFailed, Ended, InputError) as error:
        problem = str(error)
    return [*listener.tools.values()], "" if listener.tools else problem
