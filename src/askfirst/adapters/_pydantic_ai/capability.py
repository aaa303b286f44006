"""The capability that an agent is given, which makes the hooks for each run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Any

from pydantic_ai import AgentRunResult, DeferredToolRequests, RunContext
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    UserPromptPart,
)
from pydantic_ai.result import StreamedRunResult

from askfirst._errors import InputError
from askfirst._session import Ask, Context, ConversationId, Outcome, PolicySource, Setup
from askfirst.adapters._frameworks import Conversations, Measured, measuring, memory_in
from askfirst.adapters._pydantic_ai.messages import carry, latest_saved
from askfirst.adapters._pydantic_ai.run import ORDERING, Run

_ADAPTER = "pydantic_ai"


class AskFirst(AbstractCapability[Any]):
    """The gate, as a capability. Each conversation's gate travels in its message history.

    `context` is what is known of the user, or a function from the `RunContext` to that. Without
    `ask`, questions pause the run as a deferred call. With `enforce=False` the gate only records
    what it would do, and `log_content` adds arguments and text to the records.
    `conversation_id` is given like `context`, and is by default the run's own.
    """

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        context: Context = None,
        ask: Ask = None,
        enforce: bool = True,
        log_content: bool = False,
        conversation_id: ConversationId = None,
    ) -> None:
        setup = Setup(
            _ADAPTER,
            policy,
            context,
            ask,
            enforce,
            log_content,
            conversation_id=conversation_id or attrgetter("conversation_id"),
        )
        self._conversations = Conversations(setup)

    def get_ordering(self) -> CapabilityOrdering:
        return ORDERING

    async def for_run(self, ctx: RunContext[Any]) -> AbstractCapability[Any]:
        return Run(self._conversations.open(latest_saved(ctx.messages)[1], ctx))

    @contextmanager
    def resume(self, id: str) -> Iterator[list[ModelMessage]]:
        """The `message_history` that goes on from an answered or expired entry of the inbox.

        Raises `AlreadyResumed` if another has. The entry is finished when the block ends with the
        work done, so run the agent and deliver the answer inside it.
        """
        with self._conversations.resuming(id) as resumed:
            history = ModelMessagesTypeAdapter.validate_json(json.dumps(resumed.history))
            carry(opening := ModelRequest([UserPromptPart(resumed.opening)]), resumed.packed)
            yield [*history, opening]


def outcome(result: AgentRunResult[Any] | StreamedRunResult[Any, Any]) -> Outcome:
    """How a run ended."""
    ended = memory_in(latest_saved(result.all_messages())[1], _ADAPTER).outcome
    if ended.text and isinstance(result, AgentRunResult) and isinstance(result.output, str):
        return replace(ended, text=result.output)  # An output validator may have edited it.
    return ended


async def measure(task: Measured, agent: AbstractAgent[Any, Any], **keys: Any) -> Any:
    """Run an agent for `askfirst eval`, with or without `AskFirst`. Approvals are granted.

    `keys` go to `agent.run`.
    """
    own: list[object] = list(given := keys.pop("capabilities", None) or [])
    agent.root_capability.apply(own.append)
    has_adapter = any(isinstance(each, AskFirst) for each in own)
    keys["capabilities"] = given if has_adapter else [*given, AskFirst()]
    with measuring(task) as run:
        result = await agent.run(run.prompt, message_history=run.history, **keys)
        while isinstance(waiting := result.output, DeferredToolRequests):
            for call in waiting.calls:
                raise InputError(
                    f"The agent paused for {call.tool_name} to run outside it. Give `measure` "
                    "`capabilities=[HandleDeferredToolCalls(...)]`, with a handler that runs it."
                )
            keys["deferred_tool_results"] = waiting.build_results(approve_all=True)
            result = await agent.run(message_history=result.all_messages(), **keys)
        run.history = result.all_messages()
    return result.output
