"""What is done with a whole run: reading how it ended, and measuring it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langgraph.pregel import Pregel
from langgraph.types import GraphOutput

from askfirst._gate import Question
from askfirst.adapters._frameworks.measuring import Task, measuring
from askfirst.adapters._frameworks.memory import outcome_of
from askfirst.adapters._frameworks.session import in_words
from askfirst.adapters._langchain.state import OUTCOME
from askfirst.adapters._outcome import Outcome


def outcome(result: Mapping[str, Any] | GraphOutput[Any]) -> Outcome:
    """How a run ended, from what `invoke` returned or the last of a stream's `values`."""
    if isinstance(result, GraphOutput):
        result = {**result.value, "__interrupt__": result.interrupts}
    for each in result.get("__interrupt__", ()):
        if isinstance(each.value, dict) and each.value.get("type") == "askfirst":
            asked = [Question(**question) for question in each.value["questions"]]
            return Outcome("paused", in_words(asked), questions=asked)
    ended, history = outcome_of(result.get(OUTCOME)), result.get("messages")
    if ended.text is None or not history:
        return ended
    return replace(ended, text=str(history[-1].text))  # Other middleware may have edited it.


async def measure(task: Task, agent: Pregel[Any, Any, Any, Any], **keys: Any) -> Any:
    """Run an agent that has the middleware for `askfirst eval`. `keys` go to `agent.ainvoke`."""
    with measuring(task) as run:
        given = {"messages": [*run.history, {"role": "user", "content": run.prompt}]}
        # A made-up conversation does not belong among the real ones.
        result = await agent.copy({"checkpointer": None}).ainvoke(given, **keys)
        run.history = result["messages"]
    structured = result.get("structured_response")
    return str(run.history[-1].text) if structured is None else structured
