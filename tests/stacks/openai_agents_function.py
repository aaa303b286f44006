from functools import partial

from frameworks import framework_agent

LIMITS = {}
agent = partial(framework_agent, "openai_agents", pausing=False)
