"""The gate in a pydantic-ai agent: `Agent(..., capabilities=[AskFirst(policy)])`."""

from askfirst.adapters._pydantic_ai.capability import AskFirst, measure, outcome

__all__ = ["AskFirst", "measure", "outcome"]
