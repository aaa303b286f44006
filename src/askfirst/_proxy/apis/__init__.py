"""The three APIs. Each module converts its wire format, and decides nothing."""

from askfirst._proxy.apis.api import Api
from askfirst._proxy.apis.chat import Chat
from askfirst._proxy.apis.messages import Messages
from askfirst._proxy.apis.responses import Responses

CHAT, RESPONSES, MESSAGES = Chat(), Responses(), Messages()
BY_PATH = {path: a for a in (CHAT, RESPONSES, MESSAGES) for path in (a.path, a.counting_path)}

__all__ = ["BY_PATH", "CHAT", "MESSAGES", "RESPONSES", "Api"]
