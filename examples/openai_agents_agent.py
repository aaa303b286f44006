"""One careless model on the OpenAI Agents SDK, without the gate and with it. It needs no key.

python examples/openai_agents_agent.py
MODEL=NAME python examples/openai_agents_agent.py "Sam Patel here."  # With OPENAI_API_KEY.
"""

import os

import careless
import shop
from agents import (
    Agent,
    Model,
    ModelResponse,
    OpenAIChatCompletionsModel,
    Runner,
    Usage,
    function_tool,
    set_tracing_disabled,
)
from agents.testing import assistant_message, function_call
from openai import AsyncOpenAI

from askfirst.adapters.openai_agents import answer, guard, outcome

set_tracing_disabled(True)


def make_agent(model, *, gated):
    tools = [function_tool(function) for function in shop.FUNCTIONS.values()]
    agent = Agent("Returns", instructions=shop.SYSTEM, tools=tools, model=model)
    return guard(agent, shop.POLICY) if gated else agent


def converse(model, request, user, *, gated):
    agent = make_agent(model, gated=gated)
    result = Runner.run_sync(agent, request)
    while result.interruptions:
        state = result.to_state()
        answer(state, user(outcome(result).questions))
        result = Runner.run_sync(agent, state)
    return result.final_output


class ScriptedModel(Model):
    async def get_response(self, *, input, **_):
        step = careless.next_step(input[-1].get("output") or input[-1]["content"])
        if isinstance(step, str):
            return ModelResponse([assistant_message(step)], Usage(), None)
        return ModelResponse([function_call(*step, call_id=f"call_{len(input)}")], Usage(), None)

    def stream_response(self, *_, **__):
        raise NotImplementedError("This example does not stream.")


def real_model():
    return OpenAIChatCompletionsModel(os.environ["MODEL"], AsyncOpenAI())


if __name__ == "__main__":
    careless.play(converse, ScriptedModel, real_model)
