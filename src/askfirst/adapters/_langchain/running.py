"""What is done with a whole run: reading how it ended, and measuring it."""

from collections.abc import Mapping
from dataclasses import replace
from inspect import getclosurevars
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command, GraphOutput

from askfirst._errors import InputError
from askfirst._gate import Question
from askfirst._session import Outcome, in_words
from askfirst.adapters._frameworks import Measured, measuring, memory_in
from askfirst.adapters._langchain.middleware import AskFirstMiddleware
from askfirst.adapters._langchain.state import ADAPTER, OUTCOME, SAVED

_Graph = Pregel[Any, Any, Any, Any]


def outcome(result: Mapping[str, Any] | GraphOutput[Any]) -> Outcome:
    """How a run ended, from what `invoke` returned or the last of a stream's `values`."""
    if isinstance(result, GraphOutput):
        result = {**result.value, "__interrupt__": result.interrupts}
    for each in result.get("__interrupt__", ()):
        if isinstance(each.value, dict) and each.value.get("type") == "askfirst":
            asked = [Question(**question) for question in each.value["questions"]]
            id = memory_in(result[OUTCOME], ADAPTER).id if OUTCOME in result else ""
            text = each.value.get("text") or in_words(asked)  # An earlier release gave none.
            return Outcome("paused", text, questions=asked, conversation_id=id)
    ended, history = memory_in(result.get(OUTCOME), ADAPTER).outcome, result.get("messages")
    if ended.text is None or not history:
        return ended
    return replace(ended, text=str(history[-1].text))  # Other middleware may have edited it.


async def measure(task: Measured, agent: _Graph, **keys: Any) -> Any:
    """Run an agent for `askfirst eval`, with or without the middleware. Approvals are granted.

    `keys` go to `agent.ainvoke`.
    """
    with measuring(task) as run:
        graphs = [agent, *(graph for _, graph in agent.get_subgraphs(recurse=True))]
        if not any(SAVED in getattr(graph, "channels", ()) for graph in graphs):
            agent = _with_middleware(agent)
        # A made-up conversation does not belong among the real ones.
        agent = agent.copy({"checkpointer": InMemorySaver()})
        own = keys.pop("config", None) or {}
        config: Any = {**own, "configurable": {"thread_id": "eval", **own.get("configurable", {})}}
        given: Any = {"messages": [*run.history, {"role": "user", "content": run.prompt}]}
        while waiting := (result := await agent.ainvoke(given, config, **keys)).get(
            "__interrupt__"
        ):
            given = Command(resume={each.id: _approval(each.value) for each in waiting})
        run.history = result["messages"]
    structured = result.get("structured_response")
    return str(run.history[-1].text) if structured is None else structured


def _approval(request: object) -> dict[str, Any]:
    if not (isinstance(request, dict) and "action_requests" in request):
        raise InputError(
            "The agent paused with an `interrupt` of its own, which `measure` cannot answer. "
            "It grants only the approvals of HumanInTheLoopMiddleware."
        )
    return {"decisions": [{"type": "approve"} for _ in request["action_requests"]]}


def _with_middleware(agent: Any) -> _Graph:
    """A graph keeps no list of its middleware, so each hook is taken from where it is called."""
    try:
        nodes = {name: node.runnable for name, node in agent.builder.nodes.items()}
        made = getclosurevars(nodes["model"].afunc).nonlocals
        keys = {
            "model": made["model"],
            "tools": made["default_tools"],
            "system_prompt": made["system_message"],
            "response_format": made["initial_response_format"],
        }
        wrappers = {
            "awrap_model_call": made["awrap_model_call_handler"],
            "awrap_tool_call": "tools" in nodes and nodes["tools"]._awrap_tool_call,
        }
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            "`create_agent` did not make this graph, so `measure` cannot see its calls, and has "
            "run nothing. Give the agent inside it `middleware=[AskFirstMiddleware()]`."
        ) from None
    hooks: dict[str, dict[str, Any]] = {"Wrappers": wrappers}
    for name, node in nodes.items():
        if (parts := name.rpartition("."))[0]:
            hooks.setdefault(parts[0], {}).update({parts[2]: node.func, f"a{parts[2]}": node.afunc})
    theirs = [
        type(name, (AgentMiddleware,), {key: staticmethod(f) for key, f in own.items() if f})()
        for name, own in hooks.items()
    ]
    rebuilt: _Graph = create_agent(
        **keys,
        middleware=[*theirs, AskFirstMiddleware()],
        state_schema=agent.builder.state_schema,
        context_schema=agent.context_schema,
        store=agent.store,
        name=agent.name,
    ).with_config(agent.config)
    return rebuilt
