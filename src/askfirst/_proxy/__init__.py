"""The gate between any agent and its model, as an HTTP server that speaks the model's API."""

from askfirst._proxy.apis import CHAT, MESSAGES
from askfirst._proxy.app import HttpCall, Proxy, refusal
from askfirst._proxy.errors import Refused, Ungoverned, UpstreamFailed
from askfirst._proxy.exchange import Exchange
from askfirst._proxy.history import Edits, Entry
from askfirst._proxy.incoming import Caller, Incoming
from askfirst._proxy.local import LocalUpstream
from askfirst._proxy.server import listen, serve, serve_until
from askfirst._proxy.stored import StoredConversations
from askfirst._proxy.upstream import Upstream

__all__ = [
    "CHAT",
    "MESSAGES",
    "Caller",
    "Edits",
    "Entry",
    "Exchange",
    "HttpCall",
    "Incoming",
    "LocalUpstream",
    "Proxy",
    "Refused",
    "StoredConversations",
    "Ungoverned",
    "Upstream",
    "UpstreamFailed",
    "listen",
    "refusal",
    "serve",
    "serve_until",
]
