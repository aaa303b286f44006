"""Measure whether asking pays off for an LLM agent, and keep it from acting on a guess.

The names in `__all__` are the whole public interface.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

__all__ = [
    "Blocked",
    "Call",
    "Decision",
    "Episode",
    "Gate",
    "Inbox",
    "InputError",
    "Policy",
    "Question",
    "Reader",
    "Report",
    "Task",
    "compare",
    "evaluate",
    "lookup_failed",
    "lookup_result",
    "standing_prompt",
]

# Loaded on first use, so that an agent in production pays only for the gate, and the
# command line for nothing before it has a command to run.
_ON_DEMAND = {
    "Blocked": "askfirst._errors",
    "Call": "askfirst._messages",
    "Decision": "askfirst._gate.decision",
    "Episode": "askfirst._evaluation.episode",
    "Gate": "askfirst._gate.gate",
    "Inbox": "askfirst._inbox.inbox",
    "InputError": "askfirst._errors",
    "Policy": "askfirst._policy",
    "Question": "askfirst._gate.decision",
    "Reader": "askfirst._reader",
    "Report": "askfirst._evaluation.results.report",
    "Task": "askfirst._evaluation.agents.task",
    "compare": "askfirst._evaluation.compare.api",
    "evaluate": "askfirst._evaluation.evaluate",
    "lookup_failed": "askfirst._gate.lookups",
    "lookup_result": "askfirst._gate.lookups",
    "standing_prompt": "askfirst._gate.prompt",
}

if TYPE_CHECKING:
    from askfirst._errors import Blocked, InputError
    from askfirst._evaluation.agents.task import Task
    from askfirst._evaluation.compare.api import compare
    from askfirst._evaluation.episode import Episode
    from askfirst._evaluation.evaluate import evaluate
    from askfirst._evaluation.results.report import Report
    from askfirst._gate import (
        Decision,
        Gate,
        Question,
        lookup_failed,
        lookup_result,
        standing_prompt,
    )
    from askfirst._inbox.inbox import Inbox
    from askfirst._messages import Call
    from askfirst._policy import Policy
    from askfirst._reader import Reader
else:

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'askfirst' has no attribute {name!r}")
        try:
            globals()[name] = value = getattr(_import_module(_ON_DEMAND[name]), name)
        except ImportError:
            _import_module("askfirst._install").require("all", f"askfirst.{name}")
            raise
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
