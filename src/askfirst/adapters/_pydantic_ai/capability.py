"""The capability that an agent is given, which makes the hooks for each run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    UserPromptPart,
)
from pydantic_ai.result import StreamedRunResult

from askfirst.adapters._asking import Ask, PolicySource
from askfirst.adapters._frameworks.measuring import Task, measuring
from askfirst.adapters._frameworks.memory import outcome_of
from askfirst.adapters._frameworks.opening import open_session, resuming
from askfirst.adapters._frameworks.setup import Context, Setup
from askfirst.adapters._outcome import Outcome
from askfirst.adapters._pydantic_ai.messages import carry, latest_saved
from askfirst.adapters._pydantic_ai.run import ORDERING, Run
from askfirst.adapters._recording import Recording


class AskFirst(AbstractCapability[Any]):
    """The gate, as a capability. Each conversation's gate travels in its message history.

    `context` is what is known of the user, or a function from the `RunContext` to that. Without
    `ask`, questions pause the run as a deferred call. With `enforce=False` the gate only records
    what it would do, and `log_content` adds arguments and text to the records.
    """

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        context: Context = None,
        ask: Ask = None,
        enforce: bool = True,
        log_content: bool = False,
    ) -> None:
        self._setup = Setup("pydantic_ai", policy, context, ask, Recording(enforce, log_content))

    def get_ordering(self) -> CapabilityOrdering:
        return ORDERING

    async def for_run(self, ctx: RunContext[Any]) -> AbstractCapability[Any]:
        return Run(open_session(self._setup, latest_saved(ctx.messages)[1], ctx))

    @contextmanager
    def resume(self, id: str) -> Iterator[list[ModelMessage]]:
        """The `message_history` that goes on from an answered or expired entry of the inbox.

        Raises `AlreadyResumed` if another has. The entry is finished when the block ends with the
        work done, so run the agent and deliver the answer inside it.
        """
        with resuming(self._setup, id) as resumed:
            history = ModelMessagesTypeAdapter.validate_json(json.dumps(resumed.history))
            carry(opening := ModelRequest([UserPromptPart(resumed.opening)]), resumed.packed)
            yield [*history, opening]


def outcome(result: AgentRunResult[Any] | StreamedRunResult[Any, Any]) -> Outcome:
    """How a run ended."""
    ended = outcome_of(latest_saved(result.all_messages())[1])
    if ended.text and isinstance(result, AgentRunResult) and isinstance(result.output, str):
        return replace(ended, text=result.output)  # An output validator may have edited it.
    return ended


async def measure(task: Task, agent: AbstractAgent[Any, Any], **keys: Any) -> Any:
    """Run an agent that has `AskFirst` for `askfirst eval`. `keys` go to `agent.run`."""
    with measuring(task) as run:
        result = await agent.run(run.prompt, message_history=run.history, **keys)
        run.history = result.all_messages()
    return result.output
