"""The gate in an agent of the OpenAI Agents SDK: `agent = guard(agent, policy)`."""

from askfirst.adapters._openai_agents.agents import guard, measure, resume
from askfirst.adapters._openai_agents.pausing import answer, outcome

__all__ = ["answer", "guard", "measure", "outcome", "resume"]
