"""The gate in a LangChain agent: `create_agent(..., middleware=[AskFirstMiddleware(policy)])`."""

from askfirst.adapters._langchain.middleware import AskFirstMiddleware
from askfirst.adapters._langchain.running import measure, outcome

__all__ = ["AskFirstMiddleware", "measure", "outcome"]
