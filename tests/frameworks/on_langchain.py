import asyncio
import json
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from askfirst.adapters.langchain import AskFirstMiddleware, measure, outcome
from frameworks import BaseApp, Chat


class Scripted(BaseChatModel):
    script: Any
    _llm_type = property(lambda self: "scripted")

    def bind_tools(self, tools, **_):
        return self.bind(tools=[convert_to_openai_tool(t)["function"]["name"] for t in tools])

    def _play(self, messages, tools=(), **_):
        system = "".join(each.text for each in messages if each.type == "system")
        return self.script([_wire(m) for m in messages if m.type != "system"], [*tools], system)

    def _generate(self, messages, stop=None, run_manager=None, **keys):
        text, calls = self._play(messages, **keys)
        made = [{"id": id, "name": name, "args": args} for id, name, args in calls]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, tool_calls=made))])

    def _stream(self, messages, stop=None, run_manager=None, **keys):
        text, calls = self._play(messages, **keys)
        for letter in text:
            yield ChatGenerationChunk(message=AIMessageChunk(letter))
        for place, (id, name, args) in enumerate(calls):
            chunk = {"id": id, "name": name, "args": json.dumps(args), "index": place}
            yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=[chunk]))


def _wire(message):
    if message.type == "ai":
        calls = [{"id": call["id"], "args": call["args"]} for call in message.tool_calls]
        return {"role": "assistant", "content": message.text, "tool_calls": calls}
    if message.type == "tool":
        return {"role": "tool", "tool_call_id": message.tool_call_id, "content": str(message.text)}
    return {"role": "user", "content": message.text}


class App(BaseApp):
    measure = staticmethod(measure)

    def __init__(self, model, tools, policy, *, output=None, gated=True, own=None, **keys):
        if isinstance(model, str):
            from langchain_openai import ChatOpenAI

            model = ChatOpenAI(model="scripted", base_url=model, api_key="dummy-key", max_retries=0)
        else:
            model = Scripted(script=model)
        self.gate = AskFirstMiddleware(policy, **keys) if gated else None
        own = {"checkpointer": InMemorySaver(), "response_format": output, **(own or {})}
        own["middleware"] = [*own.get("middleware", ()), *filter(None, [self.gate])]
        self.agent = create_agent(model, tools, system_prompt="You help.", **own)

    @staticmethod
    def answering(**fields):
        return "", [("Receipt", fields)]

    async def run(self, prompt, chat=None, **keys):
        return await self._run({"messages": [{"role": "user", "content": prompt}]}, chat, **keys)

    async def answer(self, chat, replies):
        return await self._run(Command(resume=replies), chat)

    async def go_on(self, id):
        with self.gate.resume(id) as given:
            return await self._run(given, None)

    async def _run(self, given, chat, **keys):
        thread = chat.saved if chat else uuid4().hex
        config = {"configurable": {"thread_id": thread}}
        if self.mode == "sync":
            result = await asyncio.to_thread(self.agent.invoke, given, config, **keys)
        elif self.mode == "stream":
            stream = self.agent.astream(
                given, config, stream_mode=["messages", "updates", "values"]
            )
            self.events = [event async for event in stream]
            result = [data for kind, data in self.events if kind == "values"][-1]
        else:
            result = await self.agent.ainvoke(given, config, **keys)
        output = result.get("structured_response") or str(result["messages"][-1].text)
        return Chat(thread, output, self.gate and outcome(result), result)
