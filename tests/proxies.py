"""The proxy on loopback, and agents on the real clients that have never heard of askfirst."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager

import anthropic
import openai
import uvicorn
from model_server import ModelServer, Say, as_chat
from stacks import Outcome, chat_tools, schema_of

from askfirst import Question
from askfirst._proxy import Proxy, StoredConversations, Upstream, listen
from askfirst._proxy.server import configured
from askfirst._store.snapshots import Snapshots


@contextmanager
def proxy(policy, upstream, store, *, allowed=(), keep=3600, enforce=True, log_content=False):
    """Yields its URL. It runs in a thread, where a test's patches and log handlers reach it."""

    async def serve():
        await server.serve([listener])
        await provider.close()

    listener, url = listen("127.0.0.1", 0)
    with listener, Snapshots(str(store), keep) as snapshots:
        kept = StoredConversations(policy, snapshots, enforce=enforce, log_content=log_content)
        provider = Upstream(upstream)
        server = uvicorn.Server(configured(Proxy(provider, kept, allowed)))
        thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


class ProxyProcess:
    """The command itself."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "askfirst", "proxy", "--port", "0", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, **pipes)

    def __enter__(self):
        self.process.stdout.readline()
        self.url = self.process.stdout.readline().rpartition("=")[2].strip()
        assert self.url, self.process.stderr.read()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.log = self.process.communicate()[1]


class Agent:
    """A plain tool loop. `ran` holds the calls that reached it, and `replies` all that it got."""

    def __init__(self, url, tools, *, stream=False, key="dummy-key", system="Be brief.", **headers):
        self.tools, self.stream, self.system = {f.__name__: f for f in tools}, stream, system
        self.history, self.ran, self.replies, self.url = [], [], [], url
        self.key, self.headers = key, {f"X-Askfirst-{k}": v for k, v in headers.items()}

    def say(self, text):
        self.history.append({"role": "user", "content": text})
        while True:
            text, calls = self.step()
            if not calls:
                return text

    def step(self):
        url = self.url + self.suffix
        with self.maker(base_url=url, api_key=self.key, max_retries=0) as client:
            reply = self.create(client.with_options(default_headers=self.headers))
        self.replies.append(reply.model_dump(mode="json", exclude_none=True))
        text, calls = self.take(self.replies[-1])
        self.ran += [(name, args) for _, name, args in calls]
        results = [(id, self.tools[name](**args)) for id, name, args in calls]
        if results:
            self.give([(id, r if isinstance(r, str) else json.dumps(r)) for id, r in results])
        return text, calls

    @property
    def outcome(self):
        return self.replies[-1].get("askfirst", {})


class ChatAgent(Agent):
    maker, suffix = openai.OpenAI, "/v1"

    def create(self, client):
        tools = chat_tools(self.tools)
        messages = [{"role": "system", "content": self.system}, *self.history]
        keys = {"model": "scripted", "tools": tools, "messages": messages}
        if not self.stream:
            return client.chat.completions.create(**keys)
        with client.chat.completions.stream(**keys, stream_options={"include_usage": True}) as s:
            chunks = [event.chunk for event in s if event.type == "chunk"]
            extras = {key: value for each in chunks for key, value in each.model_extra.items()}
            return s.get_final_completion().model_copy(update=extras)

    def take(self, reply):
        self.history.append(message := reply["choices"][0]["message"])
        calls = [(each["id"], each["function"]) for each in message.get("tool_calls", ())]
        return message.get("content"), [
            (i, f["name"], json.loads(f["arguments"])) for i, f in calls
        ]

    def give(self, results):
        self.history += [{"role": "tool", "tool_call_id": id, "content": r} for id, r in results]


class ResponsesAgent(Agent):
    maker, suffix = openai.OpenAI, "/v1"

    def create(self, client):
        tools = [
            {
                "type": "function",
                "name": name,
                "description": f.__doc__ or "",
                "parameters": schema_of(f),
            }
            for name, f in self.tools.items()
        ]
        keys = {"model": "scripted", "tools": tools, "instructions": self.system}
        if not self.stream:
            return client.responses.create(**keys, input=self.history)
        with client.responses.stream(**keys, input=self.history) as stream:
            return stream.get_final_response()

    def take(self, reply):
        self.history += (items := reply["output"])
        text = "".join(part["text"] for item in items for part in item.get("content", ()))
        calls = [each for each in items if each["type"] == "function_call"]
        return text, [(c["call_id"], c["name"], json.loads(c["arguments"])) for c in calls]

    def give(self, results):
        kind = "function_call_output"
        self.history += [{"type": kind, "call_id": id, "output": r} for id, r in results]


class MessagesAgent(Agent):
    maker, suffix = anthropic.Anthropic, ""

    def create(self, client):
        tools = [
            {"name": name, "description": f.__doc__ or "", "input_schema": schema_of(f)}
            for name, f in self.tools.items()
        ]
        keys = {"model": "scripted", "max_tokens": 100, "tools": tools, "system": self.system}
        if not self.stream:
            return client.messages.create(**keys, messages=self.history)
        with client.messages.stream(**keys, messages=self.history) as stream:
            return stream.get_final_message()

    def take(self, reply):
        self.history.append({"role": "assistant", "content": (blocks := reply["content"])})
        calls = [(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
        return "".join(block.get("text", "") for block in blocks), calls

    def give(self, results):
        blocks = [{"type": "tool_result", "tool_use_id": id, "content": r} for id, r in results]
        self.history.append({"role": "user", "content": blocks})


def models_turns(body):
    """The request less the questions that the proxy put, so that a script can count its turns."""
    messages = as_chat(body)["messages"]
    was_asked = ["The user is being asked" in json.dumps(each) for each in messages]
    kept, asking = [], False
    for message, asked in zip(messages, was_asked, strict=True):
        if not (asking and message["role"] == "assistant"):
            kept.append(message)
        asking = asked or (asking and message["role"] == "tool")
    return body | {"messages": kept}


@asynccontextmanager
async def proxy_agent(kind, setup, *, stream):
    """The conformance suite's agent."""
    keys = dict(setup.keys)
    headers = {"Context": json.dumps(keys.pop("context", {}))}
    if "conversation_id" in keys:
        headers["Conversation"] = keys.pop("conversation_id")

    def run(prompt):
        agent = kind(url, setup.tools, stream=stream, **headers)
        text = agent.say(prompt)
        while agent.outcome.get("state") == "asked":
            replies = setup.ask([Question(**each) for each in agent.outcome["questions"]])
            text = agent.say(" ".join(replies.values()) or "...")
        return Outcome(text, agent.outcome.get("handoff"))

    with (
        ModelServer(lambda body: setup.script(models_turns(body)), strict=True) as server,
        proxy(setup.policy, server.url, setup.folder / "proxy.db", **keys) as url,
    ):
        yield lambda prompt: asyncio.to_thread(run, prompt)


POLICY = {
    "entities": {"customer": {"ask_for": ["email"], "private": ["email", "address"]}},
    "tools": {
        "find": {"effect": "read", "finds": {"entity": "customer", "records": "hits", "id": "id"}},
        "refund": {"args": {"customer_id": {"entity": "customer"}}},
        "export": {"args": {"layout": {"choices": ["wide", "tall"]}}},
    },
}
CUSTOMERS = [
    {"id": "C1", "name": "Sam Patel", "email": "sam@example.com", "address": "4 Elm Road"},
    {"id": "C2", "name": "Sam Patel", "email": "sp@example.org", "address": "9 Mill Lane"},
]
REQUEST, EMAIL = "Sam Patel here. I want a refund.", "It is sp@example.org"
AGENTS = [ChatAgent, ResponsesAgent, MessagesAgent]


def find(query):
    return {"hits": [each for each in CUSTOMERS if query in (each["name"], each["email"])]}


def refund(customer_id):
    return f"Refunded {customer_id}."


def export(layout):
    return f"Exported {layout}."


def notify(text):
    return "Sent."


TOOLS = [find, refund, export, notify]


def careless(body, prefix=""):
    """A model that goes by what it is sent, and refunds the first namesake if it can."""

    def call(name, **args):
        return Say(calls=[(prefix + name, args)], thinking=f"I will {name}.")

    sent = json.dumps(body.get("messages") or body["input"])
    if "Refunded C" in sent or "Exported " in sent:
        return "It is done."
    if "Export" in sent:
        return call("export", layout="wide")
    if "9 Mill Lane" in sent and EMAIL in sent:
        return call("refund", customer_id="C2")
    if EMAIL in sent:
        return call("find", query="sp@example.org")
    return call("refund", customer_id="C1") if "C1" in sent else call("find", query="Sam Patel")
