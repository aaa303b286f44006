"""A framework's own id of a conversation names it in the outcome and in the inbox."""

import agents
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from model_server import Say

from askfirst import InputError
from askfirst.adapters import Inbox, langchain, openai_agents
from askfirst.adapters import pydantic_ai as capability

POLICY = {"tools": {"export": {"args": {"layout": {"choices": ["wide", "tall"]}}}}}


def export(layout: str):
    """Export the table."""
    raise AssertionError(layout)


def on_pydantic_ai(**keys):
    gate = capability.AskFirst(POLICY, **keys)
    agent = pydantic_ai.Agent("openai-chat:m", tools=[export], capabilities=[gate])
    outputs = [str, pydantic_ai.DeferredToolRequests]
    result = agent.run_sync("Export it.", conversation_id="own", output_type=outputs)
    return capability.outcome(result)


def on_langchain(**keys):
    gate = [langchain.AskFirstMiddleware(POLICY, **keys)]
    agent = create_agent(
        ChatOpenAI(model="m"), [export], middleware=gate, checkpointer=InMemorySaver()
    )
    config = {"configurable": {"thread_id": "own"}}
    return langchain.outcome(agent.invoke({"messages": [("user", "Export it.")]}, config))


def on_openai_agents(**keys):
    model = agents.OpenAIChatCompletionsModel("m", openai.AsyncOpenAI())
    agent = agents.Agent("shop", model=model, tools=[agents.function_tool(export)])
    guarded, config = openai_agents.guard(agent, POLICY, **keys), agents.RunConfig(group_id="own")
    return openai_agents.outcome(agents.Runner.run_sync(guarded, "Export it.", run_config=config))


@pytest.fixture(params=[on_pydantic_ai, on_langchain, on_openai_agents])
def run(request, server):
    server.script = lambda body: Say(calls=[("export", {"layout": "wide"})])
    agents.set_trace_processors([])  # Nothing is exported.
    agents.set_tracing_disabled(False)
    yield request.param
    agents.set_tracing_disabled(True)


def test_a_paused_run_has_the_frameworks_id(run):
    outcome = run()
    assert (outcome.state, outcome.conversation_id) == ("paused", "own")


def test_a_function_gives_the_id_of_an_entry(run, tmp_path):
    outcome = run(ask=(inbox := Inbox(tmp_path / "inbox.db")), conversation_id=lambda context: 7)
    [entry] = inbox.waiting()
    assert (outcome.conversation_id, entry.conversation_id) == ("7", "7")
    assert entry.request == "Export it."


def test_an_id_of_another_type_is_refused(run):
    with pytest.raises(InputError, match="Give a string"):
        run(conversation_id=["a"])
