"""One careless model on pydantic-ai, without the gate and with it. It needs no key.

python examples/pydantic_ai_agent.py
MODEL=NAME python examples/pydantic_ai_agent.py "Sam Patel here."  # With OPENAI_API_KEY.
"""

import os

import careless
import shop
from pydantic_ai import Agent, DeferredToolRequests, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from askfirst.adapters.pydantic_ai import AskFirst, outcome

os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")


def make_agent(model, *, gated):
    return Agent(
        model,
        instructions=shop.SYSTEM,
        tools=list(shop.FUNCTIONS.values()),
        output_type=[str, DeferredToolRequests],
        capabilities=[AskFirst(shop.POLICY)] if gated else [],
    )


def converse(model, request, user, *, gated):
    agent = make_agent(model, gated=gated)
    result = agent.run_sync(request)
    while isinstance(paused := result.output, DeferredToolRequests):
        replies = {paused.calls[0].tool_call_id: user(outcome(result).questions)}
        result = agent.run_sync(
            message_history=result.all_messages(),
            deferred_tool_results=paused.build_results(calls=replies),
        )
    return result.output


def scripted_model():
    async def respond(messages, info):
        step = careless.next_step(str(messages[-1].parts[-1].content))
        return ModelResponse([TextPart(step) if isinstance(step, str) else ToolCallPart(*step)])

    return FunctionModel(respond)


if __name__ == "__main__":
    careless.play(converse, scripted_model, lambda: f"openai-chat:{os.environ['MODEL']}")
