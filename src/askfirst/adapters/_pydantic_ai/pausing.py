"""A round of questions as one deferred call to the ask tool, and its replies."""

import secrets
from dataclasses import asdict
from typing import Any

from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext
from pydantic_ai.messages import ToolCallPart, ToolReturn

from askfirst._errors import InputError
from askfirst._gate import Replies, checked
from askfirst._policy import ASK_TOOL
from askfirst._session import Memory, Turn


def can_pause(ctx: RunContext[Any]) -> bool:
    """Whether `DeferredToolRequests` is among this run's output types. Nothing public says."""
    try:
        submitter: Any = ctx._output_submitter
        return bool(submitter.deps().output_schema.allows_deferred_tools)
    except AttributeError:
        return False  # The questions then end the run as text, which is as safe.


def requests_for(memory: Memory, turn: Turn) -> DeferredToolRequests:
    """The calls that wait are left out, since an application runs whatever is in `calls`."""
    own = (s.call.id for s in turn.slots if s.call.name == ASK_TOOL and s.stage == "asking")
    memory.mark = next(own, f"askfirst_{secrets.token_hex(8)}")
    args = {"questions": [asdict(question) for question in turn.questions]}
    return DeferredToolRequests(
        calls=[ToolCallPart(ASK_TOOL, args, memory.mark)], metadata={memory.mark: args}
    )


def replies_in(results: DeferredToolResults, memory: Memory) -> Replies:
    if memory.mark not in results.calls:
        raise InputError(
            "The run is paused for a question, and these results hold no reply to it. Pass "
            f"DeferredToolResults(calls={{{memory.mark!r}: REPLY}})."
        )
    given = results.calls[memory.mark]
    if isinstance(given, Exception):  # `ToolFailed`: the user could not be reached.
        given = {}
    return checked(memory.waiting, given.return_value if isinstance(given, ToolReturn) else given)
