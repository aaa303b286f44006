import asyncio
import json

from pydantic_ai import Agent, AgentRunResultEvent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from askfirst.adapters.pydantic_ai import AskFirst, measure, outcome
from frameworks import BaseApp, Chat, client_for


def scripted(script):
    def play(messages, info):
        tools = [tool.name for tool in [*info.function_tools, *info.output_tools]]
        return script([*_wire(messages)], tools, info.instructions or "")

    async def whole(messages, info):
        text, calls = play(messages, info)
        parts = [ToolCallPart(name, args, id) for id, name, args in calls]
        return ModelResponse([TextPart(text)] * bool(text) + parts)

    async def stream(messages, info):
        text, calls = play(messages, info)
        for letter in text:
            yield letter
        for place, (id, name, args) in enumerate(calls):
            yield {place: DeltaToolCall(name, json.dumps(args), tool_call_id=id)}

    return FunctionModel(whole, stream_function=stream)


def _wire(messages):
    for message in messages:
        if isinstance(message, ModelResponse):
            calls = [{"id": c.tool_call_id, "args": c.args} for c in message.tool_calls]
            yield {"role": "assistant", "content": message.text, "tool_calls": calls}
            continue
        for part in message.parts:
            if isinstance(part, ToolReturnPart):
                content = part.model_response_str()
                yield {"role": "tool", "tool_call_id": part.tool_call_id, "content": content}
            else:
                yield {"role": "user", "content": str(part.content)}


class App(BaseApp):
    measure = staticmethod(measure)

    def __init__(self, model, tools, policy, *, output=str, gated=True, own=None, **keys):
        if isinstance(model, str):
            from pydantic_ai.models.openai import OpenAIChatModel
            from pydantic_ai.providers.openai import OpenAIProvider

            self._client = client_for(model)
            model = OpenAIChatModel("scripted", provider=OpenAIProvider(openai_client=self._client))
        else:
            model = scripted(model)
        self.gate = AskFirst(policy, **keys) if gated else None
        own = {"output_type": [output, DeferredToolRequests], **(own or {})}
        own["capabilities"] = [*own.get("capabilities", ()), *filter(None, [self.gate])]
        self.agent = Agent(model, tools=tools, instructions="You help.", **own)

    @staticmethod
    def answering(**fields):
        """The step that gives a structured answer."""
        return "", [("final_result", fields)]

    async def run(self, prompt, chat=None, **keys):
        return await self._run(prompt, message_history=_history(chat), **keys)

    async def answer(self, chat, replies):
        results = DeferredToolResults(calls={json.loads(chat.saved)["call"]: replies})
        return await self.run(None, chat, deferred_tool_results=results)

    async def go_on(self, id):
        with self.gate.resume(id) as history:
            return await self._run(None, message_history=history)

    async def _run(self, prompt, **keys):
        if self.mode == "sync":
            result = await asyncio.to_thread(self.agent.run_sync, prompt, **keys)
        elif self.mode == "stream":
            async with self.agent.run_stream_events(prompt, **keys) as stream:
                self.events = [event async for event in stream]
            [result] = (e.result for e in self.events if isinstance(e, AgentRunResultEvent))
        else:
            result = await self.agent.run(prompt, **keys)
        waiting = result.output.calls if isinstance(result.output, DeferredToolRequests) else []
        saved = {
            "messages": result.all_messages_json().decode(),
            "call": waiting and waiting[0].tool_call_id,
        }
        return Chat(json.dumps(saved), result.output, self.gate and outcome(result), result)


def _history(chat):
    return chat and ModelMessagesTypeAdapter.validate_json(json.loads(chat.saved)["messages"])
