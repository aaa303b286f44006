"""An application on each real framework, behind one interface. Only the model is scripted.

Between two runs a conversation is nothing but `Chat.saved`, the text that the framework's own
way of storing it gives, so any process can go on with it.
"""

import asyncio
import json
import os
import ssl
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from typing import Any

from model_server import ModelServer, Say, _fault

from askfirst.adapters import Outcome

NAMES = ["pydantic_ai", "langchain", "openai_agents"]
QUIET = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}
os.environ.update(QUIET)
MOST_TURNS = 20
_ids = count()


def app_on(name):
    return import_module(f"frameworks.on_{name}").App


def client_for(url):
    """Loading certificates, which plain HTTP on loopback has no use for, takes most of a test."""
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient

    http = DefaultAsyncHttpxClient(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return AsyncOpenAI(base_url=url, api_key="dummy-key", max_retries=0, http_client=http)


@dataclass
class Chat:
    saved: str
    output: Any
    outcome: Outcome | None
    result: Any = None
    """What the framework returned."""


class Script:
    """Plays `steps` in each conversation, and then repeats the last. A step may be a function.

    `requests` are in the form of chat completions, and a history whose calls and results do not
    pair is refused, as a provider would.
    """

    def __init__(self, *steps):
        self.steps, self.requests = steps, []

    def __call__(self, messages, tools, system):
        assert not _fault(messages), messages
        self.requests.append(body := {"messages": messages, "tools": tools, "system": system})
        turn = sum(message["role"] == "assistant" for message in messages)
        assert turn < MOST_TURNS
        step = self.steps[min(turn, len(self.steps) - 1)]
        step = step(body) if callable(step) else step
        say = Say(step) if isinstance(step, str) else step
        ids = (f"call_{os.getpid()}_{next(_ids)}" for _ in say.calls)
        return say.text, [(id, *call) for id, call in zip(ids, say.calls, strict=True)]

    @property
    def seen(self):
        return json.dumps([body["messages"] for body in self.requests], ensure_ascii=False)

    @property
    def last(self):
        return str(self.requests[-1]["messages"][-1]["content"])


class BaseApp:
    """`model` is a `Script`, or the address of a server for the framework's real OpenAI client.

    A subclass has `async run(prompt, chat)`, `async answer(chat, replies)` for a paused run, and
    `async go_on(id)` for an entry of the inbox. Their `mode` is `async`, `sync` or `stream`.
    """

    mode = "async"
    _client = None

    def say(self, prompt, chat=None):
        return asyncio.run(self.run(prompt, chat))

    def reply(self, chat, replies):
        return asyncio.run(self.answer(chat, replies))

    def resume(self, id):
        return asyncio.run(self.go_on(id))

    async def close(self):
        if self._client:
            await self._client.close()


@asynccontextmanager
async def framework_agent(name, setup, *, pausing):
    """The conformance suite's agent. It is one object, whatever the number of users.

    It pauses, on a model in this process, or has a function to ask with, on the real client.
    """
    from stacks import Outcome

    async def run(prompt):
        chat = await app.run(prompt)
        while (state := chat.outcome.state) in ("paused", "asked"):
            replies = await asyncio.to_thread(setup.ask, chat.outcome.questions)
            if state == "paused":
                chat = await app.answer(chat, replies)
            else:  # A question in prose ends the run, and the next message is its reply.
                chat = await app.run(" ".join(replies.values()), chat)
        assert chat.output == chat.outcome.text
        return Outcome(chat.output, chat.outcome.handoff)

    if pausing:
        app = app_on(name)(Script(setup.script), setup.tools, setup.policy, **setup.keys)
        yield run
        return
    with ModelServer(setup.script, strict=True) as server:
        app = app_on(name)(server.url, setup.tools, setup.policy, ask=setup.ask, **setup.keys)
        try:
            yield run
        finally:
            await app.close()
