"""The gate in a real agent: one module for each client or framework, and ways to reach the user."""

from askfirst._inbox import AlreadyResumed, Entry, Inbox
from askfirst._session import NoAnswer, Outcome
from askfirst.adapters._frameworks import hand_back
from askfirst.adapters._terminal import ask_in_terminal

__all__ = [
    "AlreadyResumed",
    "Entry",
    "Inbox",
    "NoAnswer",
    "Outcome",
    "ask_in_terminal",
    "hand_back",
]
