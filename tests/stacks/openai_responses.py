from functools import partial

from loops import ResponsesLoop, loop_agent

LIMITS = {}
agent = partial(loop_agent, ResponsesLoop, sync=False)
