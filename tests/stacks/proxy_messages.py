from functools import partial

from proxies import MessagesAgent, proxy_agent

LIMITS = {}
agent = partial(proxy_agent, MessagesAgent, stream=True)
