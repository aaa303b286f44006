"""The gate between any agent and its model, as an HTTP server that speaks the model's API."""

from askfirst._proxy.app import Proxy
from askfirst._proxy.server import listen, serve
from askfirst._proxy.stored import StoredConversations
from askfirst._proxy.upstream import Upstream

__all__ = ["Proxy", "StoredConversations", "Upstream", "listen", "serve"]
