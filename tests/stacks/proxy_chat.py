from functools import partial

from proxies import ChatAgent, proxy_agent

LIMITS = {}
agent = partial(proxy_agent, ChatAgent, stream=False)
