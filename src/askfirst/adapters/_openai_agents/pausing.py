"""A round of questions as an interruption, whose reply comes as the message of its rejection."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from agents import RunContextWrapper, RunState
from agents.result import RunResultBase

from askfirst._errors import InputError
from askfirst._gate import Replies, checked
from askfirst._messages import as_data
from askfirst._session import GO_AHEAD, Memory, Outcome
from askfirst.adapters._frameworks import memory_in
from askfirst.adapters._openai_agents import items

ADAPTER = "openai_agents"


def outcome(result: RunResultBase | RunState[Any, Any]) -> Outcome:
    """How a run ended, or what a paused one's state waits for."""
    waiting = (
        result.get_interruptions()
        if isinstance(result, RunState)
        else getattr(result, "interruptions", ())
    )
    found: list[Any] = [each.raw_item for each in waiting]
    for packed in filter(None, map(items.kept, found)):  # It may be an agent's that runs as a tool.
        if (ended := memory_in(packed, ADAPTER).outcome).state == "paused":
            return ended
    if not isinstance(result, RunState):
        found = [item for response in result.raw_responses for item in response.output]
        found += [each.raw_item for each in result.new_items[-1:] if not waiting]
        if not found:  # The model gave nothing that could carry the gate.
            return Outcome("unfinished")
    return memory_in(items.latest_saved(found)[1], ADAPTER).outcome


def answer(state: RunState[Any, Any], replies: str | Mapping[str, object]) -> None:
    """Give a paused run the replies, by each question's `fact` or as one string."""
    for item in state.get_interruptions():
        if packed := items.kept(item.raw_item):
            memory = memory_in(packed, ADAPTER)
            if memory.state == "paused" and memory.mark == item.call_id:
                given = checked(memory.waiting, replies)
                state.reject(item, rejection_message=json.dumps({"replies": given}))
                return
    raise InputError("This run is not paused for a question, so there is nothing to answer.")


def replies_in(context: RunContextWrapper[Any], memory: Memory) -> Replies | None:
    """An approval is a yes to "Shall I go ahead?", and no reply to any other question."""
    slots = memory.turn.slots if memory.turn else []
    tool = next((slot.call.name for slot in slots if slot.call.id == memory.mark), "")
    if (message := context.get_rejection_message(tool, memory.mark)) is not None:
        with suppress(KeyError, TypeError):
            message = as_data(message)["replies"]
        return checked(memory.waiting, message)
    facts = [each.fact for each in memory.waiting]
    approved = facts == [GO_AHEAD] and context.is_tool_approved(tool, memory.mark)
    return {GO_AHEAD: "Yes."} if approved else None
