"""Hand-written loops on the real `anthropic` and `openai` clients, as a user would write them."""

import asyncio
import json
from contextlib import asynccontextmanager

import anthropic
import openai
from model_server import ModelServer, Say, as_chat
from stacks import Outcome, chat_tools, schema_of

from askfirst.adapters.anthropic import Conversation as AnthropicConversation
from askfirst.adapters.openai import Conversation as OpenAIConversation
from askfirst.adapters.openai_responses import Conversation as ResponsesConversation

POLICY = {
    "tools": {
        "refund": {"args": {"method": {"choices": ["card", "voucher"]}}},
        "total": {"effect": "read", "args": {"basis": {"choices": ["gross", "net"]}}},
        "transfer": {"effect": "handoff"},
    }
}


def refund(method):
    return f"Refunded by {method}."


def restock(item):
    return {"restocked": item}


def total(basis):
    return {"total": 1200}


def transfer():
    return "A colleague is on the way."


SHOP_TOOLS = [refund, restock, total, transfer]
REFUND, RESTOCK = ("refund", {"method": "card"}), ("restock", {"item": "lamp"})


def asking(*questions):
    return ("ask_user", {"questions": [{"question": text} for text in questions]})


def turn(*calls, text=""):
    return Say(text, calls)


def replying(*replies):
    """A user, whose `asked` holds the text of each question."""
    waiting = iter(replies)

    def user(questions):
        user.asked += [question.text for question in questions]
        return next(waiting)

    user.asked = []
    return user


def last_sent(server):
    return json.dumps(server.requests[-1]["messages"][-1])


def deferred(inbox, *questions, prompt="The lamp has to go back."):
    """An entry for the model's questions, or else for the gate's about a refund."""
    name, args = asking(*questions) if questions else REFUND
    chat = AnthropicConversation(POLICY, ask=inbox)
    chat.hear(prompt)
    chat.tool_use({"content": [{"type": "tool_use", "id": "t1", "name": name, "input": args}]})
    return chat.entry


class Loop:
    """`ran` holds the calls that really ran, and `shown` the texts that the user was shown."""

    def __init__(self, url, tools, *, sync=True):
        maker = self.makers[not sync]
        self.client = maker(base_url=url, api_key="dummy-key", max_retries=0)
        self.tools = {tool.__name__: tool for tool in tools}
        self.ran, self.shown = [], []

    def start(self, prompt, policy=POLICY, **keys):
        chat = self.Conversation(policy, **keys)
        chat.hear(prompt)
        return chat

    def run(self, call):
        self.ran.append((call.name, call.args))
        return self.tools[call.name](**call.args)

    def work(self, chat):
        while chat.state == "working":
            for call in chat.tool_use(self.create(chat)):
                chat.tool_result(call, self.run(call))
            self.shown += filter(None, [chat.text])
        return chat

    async def work_async(self, chat):
        while chat.state == "working":
            async for call in chat.tool_use(await self.create(chat)):
                chat.tool_result(call, self.run(call))
            self.shown += filter(None, [chat.text])
        return chat


class AnthropicLoop(Loop):
    makers = (anthropic.Anthropic, anthropic.AsyncAnthropic)
    Conversation = AnthropicConversation

    def create(self, chat):
        tools = [
            {"name": name, "description": f.__doc__ or "", "input_schema": schema_of(f)}
            for name, f in self.tools.items()
        ]
        return self.client.messages.create(
            model="scripted",
            max_tokens=100,
            system=chat.system("Be brief."),
            tools=chat.tools(tools),
            messages=chat.messages,
        )


class OpenAILoop(Loop):
    makers = (openai.OpenAI, openai.AsyncOpenAI)
    Conversation = OpenAIConversation

    def create(self, chat):
        tools = chat_tools(self.tools)
        return self.client.chat.completions.create(
            model="scripted",
            tools=chat.tools(tools),
            messages=[chat.system("Be brief."), *chat.messages],
        )


class ResponsesLoop(Loop):
    makers = OpenAILoop.makers
    Conversation = ResponsesConversation

    def create(self, chat):
        tools = [
            {
                "type": "function",
                "name": name,
                "description": f.__doc__ or "",
                "parameters": schema_of(f),
            }
            for name, f in self.tools.items()
        ]
        return self.client.responses.create(
            model="scripted",
            instructions=chat.system("Be brief."),
            tools=chat.tools(tools),
            input=chat.messages,
        )


@asynccontextmanager
async def loop_agent(kind, setup, *, sync):
    """The conformance suite's agent."""

    async def run(prompt):
        chat = kind.Conversation(setup.policy, ask=setup.ask, **setup.keys)
        chat.hear(prompt)
        await (asyncio.to_thread(loop.work, chat) if sync else loop.work_async(chat))
        return Outcome(chat.text, chat.handoff)

    with ModelServer(lambda body: setup.script(as_chat(body)), strict=True) as server:
        loop = kind(server.url, setup.tools, sync=sync)
        try:
            yield run
        finally:
            loop.client.close() if sync else await loop.client.close()
