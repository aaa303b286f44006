from functools import partial

from proxies import ResponsesAgent, proxy_agent

LIMITS = {}
agent = partial(proxy_agent, ResponsesAgent, stream=False)
