"""One careless model on LangChain, without the gate and with it. It needs no key.

python examples/langchain_agent.py
MODEL=NAME python examples/langchain_agent.py "Sam Patel here."  # With OPENAI_API_KEY.
"""

import os

import careless
import shop
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from askfirst.adapters.langchain import AskFirstMiddleware, outcome

os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")


def make_agent(model, *, gated):
    return create_agent(
        model,
        list(shop.FUNCTIONS.values()),
        system_prompt=shop.SYSTEM,
        checkpointer=InMemorySaver(),
        middleware=[AskFirstMiddleware(shop.POLICY)] if gated else [],
    )


def converse(model, request, user, *, gated):
    agent, thread = make_agent(model, gated=gated), {"configurable": {"thread_id": "ticket 7"}}
    result = agent.invoke({"messages": [("user", request)]}, thread)
    while "__interrupt__" in result:
        result = agent.invoke(Command(resume=user(outcome(result).questions)), thread)
    return result["messages"][-1].text


class ScriptedModel(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        step = careless.next_step(messages[-1].text)
        if isinstance(step, str):
            return ChatResult(generations=[ChatGeneration(message=AIMessage(step))])
        call = {"name": step[0], "args": step[1], "id": f"call_{len(messages)}"}
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=[call]))])


if __name__ == "__main__":
    careless.play(converse, ScriptedModel, lambda: f"openai:{os.environ['MODEL']}")
