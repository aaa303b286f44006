"""One call on its way to a tool and back.

A graph runs a turn's calls in separate tasks, which share no state. So each result is redacted
on a copy of the gate, and the gate itself takes them all in once the turn is over.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt.tool_node import ToolCallRequest

from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import plain_data
from askfirst._session import HostedSession
from askfirst.adapters._frameworks import pack, unpack
from askfirst.adapters._langchain import messages
from askfirst.adapters._langchain.messages import RESULT


def _unanswered(**_: object) -> str:
    raise ToolException("Nothing was asked. Only the agent's own model can call this tool.")


ASK = StructuredTool(
    name=ASK_TOOL_SPEC.name,
    description=ASK_TOOL_SPEC.description,
    args_schema=ASK_TOOL_SPEC.parameters,
    func=_unanswered,
)


def schema_of(tool: BaseTool) -> Any:
    return convert_to_openai_tool(tool)["function"].get("parameters")


class Passage:
    def __init__(self, session: HostedSession, request: ToolCallRequest) -> None:
        self._session = session
        self._slot = session.slot(messages.call_of(request.tool_call), has_picks=True)
        self.refusal: ToolMessage | None = None
        """The result, if the call must not run."""
        slot, may_run = self._slot, self._slot.stage != "done"
        if not session.start(slot):
            refusal = messages.result_for(slot)
            self.refusal = _noting(refusal, slot.result) if may_run else refusal

    def checked(self, returned: Any) -> Any:
        return messages.with_result(returned, self._slot.call.id, self._check)

    def _check(self, message: ToolMessage) -> ToolMessage:
        result = messages.result_in(message)
        if not self._session.tool_result(self._slot, result, error=message.status == "error"):
            return message
        return _noting(message.model_copy(update={"content": self._slot.told}), result)


def _noting(message: ToolMessage, result: object) -> ToolMessage:
    return messages.with_metadata(message, RESULT, pack(plain_data(result)))


def take_in(session: HostedSession, history: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Give the open turn's results to the gate. Returns the messages that this changes."""
    place, changed = messages.last_turn(history), list[BaseMessage]()
    if not session.memory.turn or place < 0:
        return changed
    said = history[place]
    assert isinstance(said, AIMessage)
    calls = {call["id"]: messages.call_of(call) for call in said.tool_calls}
    reviewed = {slot.call.id for slot in session.memory.turn.slots}
    for message in history[place + 1 :]:
        if not (isinstance(message, ToolMessage) and message.tool_call_id in reviewed & {*calls}):
            continue
        slot, failed = session.slot(calls[message.tool_call_id]), message.status == "error"
        if noted := message.response_metadata.get(RESULT):
            changed.append(messages.with_metadata(message, RESULT, None))
        if slot.stage == "done":
            continue
        result = unpack(noted) if noted else messages.result_in(message)
        # Other middleware may have given the result, as for an exception that it caught.
        if session.tool_result(slot, result, error=failed) and not noted:
            changed.append(message.model_copy(update={"content": slot.told}))
    return changed
