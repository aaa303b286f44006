import asyncio
import json

from agents import (
    Agent,
    Model,
    OpenAIChatCompletionsModel,
    Runner,
    RunState,
    function_tool,
    set_tracing_disabled,
)
from agents.testing import ScriptedModel, assistant_message, function_call

from askfirst.adapters.openai_agents import answer, guard, measure, outcome, resume
from frameworks import BaseApp, Chat, client_for

set_tracing_disabled(True)


class Scripted(Model):
    """Gives each step to the SDK's own scripted model, which makes the events of a stream."""

    def __init__(self, script):
        self.script, self.inputs = script, []

    def _step(self, system, input, settings, tools, output_schema, handoffs):
        self.inputs.append(json.dumps(input))
        names = [*(tool.name for tool in tools), *(each.tool_name for each in handoffs)]
        text, calls = self.script(_wire(input), names, system or "")
        made = [function_call(name, args, call_id=id) for id, name, args in calls]
        said = assistant_message(text, item_id=f"message_{len(self.inputs)}_{len(input)}")
        return ScriptedModel([[said] * bool(text) + made])

    async def get_response(self, **keys):
        return await self._step(*list(keys.values())[:6]).get_response(**keys)

    def stream_response(self, *given, **keys):
        return self._step(*given[:6]).stream_response(*given, **keys)


def _wire(items):
    messages = []
    for item in items:
        if item.get("type") == "function_call_output":
            result = {"tool_call_id": item["call_id"], "content": str(item["output"])}
            messages.append({"role": "tool", **result})
        elif item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None, "tool_calls": []})
            messages[-1]["tool_calls"].append({"id": item["call_id"], "args": item["arguments"]})
        else:
            content = item["content"]
            text = content if isinstance(content, str) else "".join(p["text"] for p in content)
            calls = {"tool_calls": []} if item["role"] == "assistant" else {}
            messages.append({"role": item["role"], "content": text, **calls})
    return messages


def as_tools(tools):
    return [function_tool(each) if callable(each) else each for each in tools]


class App(BaseApp):
    measure = staticmethod(measure)

    def __init__(self, model, tools, policy, *, output=None, gated=True, own=None, **keys):
        self.gated = gated
        if isinstance(model, str):
            self._client = client_for(model)
            self.model = OpenAIChatCompletionsModel("scripted", self._client)
        else:
            self.model = Scripted(model)
        own = {"model": self.model, "output_type": output, **(own or {})}
        self.agent = Agent("Shop", instructions="You help.", tools=as_tools(tools), **own)
        if gated:
            self.agent = guard(self.agent, policy, **keys)

    @staticmethod
    def answering(**fields):
        return json.dumps(fields), []

    async def run(self, prompt, chat=None, **keys):
        history = json.loads(chat.saved)["items"] if chat else []
        return await self.run_on([*history, {"role": "user", "content": prompt}], **keys)

    async def answer(self, chat, replies):
        state = await self.state_of(chat)
        answer(state, replies)
        return await self.run_on(state)

    async def state_of(self, chat):
        return await RunState.from_string(self.agent, json.loads(chat.saved)["state"])

    async def go_on(self, id):
        with resume(self.agent, id) as given:
            return await self.run_on(given)

    async def run_on(self, given, **keys):
        keys = {"max_turns": 20, **keys}
        if self.mode == "sync":
            result = await asyncio.to_thread(Runner.run_sync, self.agent, given, **keys)
        elif self.mode == "stream":
            result = Runner.run_streamed(self.agent, given, **keys)
            self.events = [event async for event in result.stream_events()]
        else:
            result = await Runner.run(self.agent, given, **keys)
        state = result.interruptions and result.to_state().to_string()
        saved = json.dumps({"items": result.to_input_list(), "state": state})
        return Chat(saved, result.final_output, outcome(result) if self.gated else None, result)
