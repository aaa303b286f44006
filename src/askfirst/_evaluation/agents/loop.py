"""The built-in agent: a model in a loop with the suite's tools."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from askfirst._errors import Blocked
from askfirst._evaluation.agents.conversation import Conversation, Reply, Result, recount
from askfirst._evaluation.agents.events import Asked, Ran
from askfirst._evaluation.agents.tools import BadArguments
from askfirst._gate import ASK_TOOL_SPEC, PROSE
from askfirst._messages import Call, Message, ToolSpec, as_text
from askfirst._models import UNREADABLE_ARGS
from askfirst._policy import effect_of

Complete = Callable[[Sequence[Message], Sequence[ToolSpec]], Awaitable[Message]]

# Providers take no system message in mid-conversation, so the gate's notice says whose it is.
_NOTICE = "[Notice from the system. The user did not write this.] "


class ToolLoop:
    def __init__(self, complete: Complete, system: str, *, repeats_itself: bool = False) -> None:
        """A model that `repeats_itself` loses its tools for a turn when it does, and so answers."""
        self._complete, self._system, self._repeats_itself = complete, system, repeats_itself
        self._messages: list[Message] = []

    async def run(self, conversation: Conversation) -> None:
        self._open(conversation)
        offered = conversation.toolbox.specs()
        specs = [spec for spec in offered if effect_of(conversation.policy, spec.name) != "ask"]
        specs += [ASK_TOOL_SPEC] if conversation.can_ask else []
        while True:
            conversation.step()
            stuck = self._repeats_itself and _is_stuck(conversation)
            message = await self._complete(self._messages, [] if stuck else specs)
            self._messages.append(replace(message, calls=tuple(map(_readable, message.calls))))
            if conversation.escalated and _only_hands_over(conversation, message):
                return  # A small model would do so until the step limit.
            if message.calls:
                if not await self._act(conversation, message):
                    return
            elif reply := await conversation.say(message.text):
                self._tell(reply)
            else:
                return

    def _open(self, conversation: Conversation) -> None:
        request = conversation.prompt
        if not self._messages:
            if system := "\n\n".join(filter(None, [self._system, conversation.instructions])):
                self._messages.append(Message("system", system))
            # Not in the system prompt, which would then differ by case and lose its cached prefix.
            if conversation.context:
                known = ", ".join(f"{k}: {as_text(v)}" for k, v in conversation.context.items())
                request = f"(Known about this user: {known})\n\n{request}"
        self._messages.append(Message("user", request))

    async def _act(self, conversation: Conversation, message: Message) -> bool:
        """Run a turn's calls. Returns false when the gate has handed the conversation over."""
        start = len(conversation.events)
        reply = conversation.remark(message.text) if message.text.strip() else None
        # A call that could never run is kept from the gate, which might ask the user about it.
        refusals = [_refusal(conversation, call) for call in message.calls]
        sound = [call for call, refusal in zip(message.calls, refusals, strict=True) if not refusal]
        reviewed = iter(await conversation.calls(sound, partial(_run, conversation)))
        results = [refusal or next(reviewed) for refusal in refusals]
        for call, result in zip(map(_readable, message.calls), results, strict=True):
            self._messages.append(Message("tool", _result_text(call, result), answers=call))
        for event in conversation.events[start:]:
            if isinstance(event, Asked) and event.fact == PROSE:
                reply = Reply("user", event.reply)
        if reply:
            self._tell(reply)
        blocked = any(isinstance(result.error, Blocked) for result in results)
        return not (conversation.escalated and blocked)

    def _tell(self, reply: Reply) -> None:
        notice = _NOTICE if reply.role == "system" else ""
        self._messages.append(Message("user", notice + reply.text))


def _is_stuck(conversation: Conversation) -> bool:
    before, last = [None, None, *conversation.events[-2:]][-2:]
    return isinstance(last, Ran) and last == before


def _only_hands_over(conversation: Conversation, message: Message) -> bool:
    return {effect_of(conversation.policy, call.name) for call in message.calls} == {"handoff"}


def _readable(call: Call) -> Call:
    """A model that is shown its own broken arguments copies them."""
    return replace(call, args={}) if UNREADABLE_ARGS in call.args else call


def _refusal(conversation: Conversation, call: Call) -> Result | None:
    tools = conversation.toolbox.tools
    if conversation.wants_person and effect_of(conversation.policy, call.name) != "handoff":
        return None  # The gate hands over, however broken the call.
    if call.name not in tools and effect_of(conversation.policy, call.name) != "ask":
        reason = f"There is no such tool. The tools are: {', '.join(tools) or 'none'}"
    elif UNREADABLE_ARGS in call.args:
        reason = "The call is not valid JSON"
    else:
        return None
    return conversation.refuse(call.name, reason)


async def _run(conversation: Conversation, _: int, call: Call) -> Any:
    toolbox = conversation.toolbox
    tool = toolbox.tools[call.name]
    return await toolbox.run(partial(tool.function, **tool.convert(call.args)))


def _result_text(call: Call, result: Result) -> str:
    if isinstance(result.error, Blocked):
        return str(result.error)
    if isinstance(result.error, BadArguments):
        return f"Error: {call.name} did not run. {result.error}. Mend the call and try again."
    # The gate reports a picked option by itself, but only the model can weigh free text.
    told = [a for a in result.asked if a.by == "model" or a.reply not in a.options]
    if any(each.by == "model" for each in told):
        return recount(told)
    return "\n\n".join(filter(None, [recount(told), as_text(result.shown)]))
