"""The built-in agent: a model in a loop with the suite's tools."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from askfirst._errors import describe
from askfirst._evaluation.agents.conversation import Conversation
from askfirst._evaluation.agents.events import Ran, Stopped
from askfirst._evaluation.agents.tools import BadArguments
from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import Call, Message, ToolSpec
from askfirst._models import UNREADABLE_ARGS
from askfirst._policy import ASK_TOOL
from askfirst._session import BAD_CALL, Slot, written

Complete = Callable[[Sequence[Message], Sequence[ToolSpec]], Awaitable[Message]]


class ToolLoop:
    def __init__(self, complete: Complete, system: str, *, repeats_itself: bool = False) -> None:
        """A model that `repeats_itself` loses its tools for a turn when it does, and so answers."""
        self._complete, self._system, self._repeats_itself = complete, system, repeats_itself
        self._messages: list[Message] = []

    async def run(self, conversation: Conversation) -> None:
        self._open(conversation)
        specs = [spec for spec in conversation.toolbox.specs() if conversation.keeps(spec.name)]
        conversation.find_handoff_tool({spec.name: spec for spec in specs}, lambda s: s.parameters)
        offered = [*(spec.name for spec in specs), ASK_TOOL]
        specs += [ASK_TOOL_SPEC] if conversation.can_ask else []
        while conversation.memory.state == "working":
            conversation.step()
            stuck = self._repeats_itself and _is_stuck(conversation)
            message = await self._complete(self._messages, [] if stuck else specs)
            self._messages.append(replace(message, calls=tuple(map(_readable, message.calls))))
            if conversation.escalated and {*map(conversation.effect, message.calls)} == {"handoff"}:
                return  # A small model would do so until the step limit.
            await conversation.aread(message.text, message.calls)
            turn = conversation.model_turn(message.text, message.calls, offered=offered)
            await conversation.put(turn)
            for slot in turn.slots:
                await _run(conversation, slot)
                self._messages.append(Message("tool", slot.told, answers=_readable(slot.call)))
            conversation.end_turn()
            if turn.final:
                conversation.finish(turn.text or "")
            elif turn.follow_up:
                self._messages.append(Message("user", turn.follow_up))
        if transfer := conversation.transfer():
            await _run(conversation, transfer)
            conversation.end_turn()

    def _open(self, conversation: Conversation) -> None:
        system = "\n\n".join(filter(None, [self._system, conversation.instructions]))
        if system and not self._messages:
            self._messages.append(Message("system", system))
        known = conversation.introduce()
        self._messages.append(Message("user", (known and f"({known})\n\n") + conversation.prompt))


def _is_stuck(conversation: Conversation) -> bool:
    before, last = [None, None, *conversation.events[-2:]][-2:]
    return isinstance(last, Ran) and last == before


def _readable(call: Call) -> Call:
    """A model that is shown its own broken arguments copies them."""
    return replace(call, args={}) if UNREADABLE_ARGS in call.args else call


async def _run(conversation: Conversation, slot: Slot) -> None:
    if slot.stage == "done" or not (call := slot.allowed):
        return
    tool = conversation.toolbox.tools.get(call.name)
    try:
        args = tool.convert(call.args) if tool else {}
    except BadArguments as error:
        what = written(call.name, call.args)
        conversation.log(Stopped(what=what, rule=BAD_CALL, message=str(error)))
        slot.end(
            f"Error: {call.name} did not run. {error}. Mend the call and try again.", error=True
        )
    if not (conversation.start(slot) and tool):
        return
    try:
        result, failed = await conversation.toolbox.run(partial(tool.function, **args)), False
    except Exception as error:
        result, failed = f"Error: {describe(error)}", True
    conversation.tool_result(slot, result, error=failed)
