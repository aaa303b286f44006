"""An agent of the user's own: one function that takes a `Task` and returns its answer."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from contextvars import copy_context
from copy import deepcopy
from functools import partial
from typing import Any

from askfirst._errors import Blocked, InputError, nearest
from askfirst._evaluation.agents.conversation import Conversation, Result
from askfirst._evaluation.agents.events import Asked
from askfirst._evaluation.agents.spending import report_own
from askfirst._evaluation.agents.tools import Tool
from askfirst._gate import is_only_noted
from askfirst._messages import Call, as_text
from askfirst._policy import ASK_TOOL, effect_of

ToolName = str | Callable[..., Any]


class Task:
    """What an agent is given. Await `ask`, `call` and `calls`; in a plain `def` they block."""

    prompt: str
    context: dict[str, Any]
    """Standing facts about this user."""
    instructions: str
    """This arm's addition to the system prompt."""
    can_ask: bool
    messages: list[dict[str, str]]
    """What has been said so far, as `role` and `content`. The gate's notices are `system`."""

    def __init__(self, conversation: Conversation) -> None:
        self.prompt, self.context = conversation.prompt, deepcopy(dict(conversation.context))
        self.instructions, self.can_ask = conversation.instructions, conversation.can_ask
        self.messages = [{"role": "user", "content": self.prompt}]
        self._conversation = conversation
        self._loop, self._variables = asyncio.get_running_loop(), copy_context()

    def ask(self, question: str, options: Iterable[object] | None = None) -> Any:
        """Return the user's reply. Raises `Blocked` once the rounds of questions are used up."""
        labels = [
            each if isinstance(each, Mapping) else {"label": str(each)} for each in options or ()
        ]
        return self.call(ASK_TOOL, questions=[{"question": question, "options": labels}])

    def call(self, tool: ToolName, /, **args: Any) -> Any:
        """Run a suite's tool, by name, or a function of the agent's own. May raise `Blocked`."""

        async def one() -> Any:
            return (await self._turn([(tool, args)], inline))[0]

        inline = self._on_loop
        return self._finish(one())

    def calls(self, calls: Iterable[Call | tuple[ToolName, Mapping[str, Any]]]) -> Any:
        """Run one model turn's calls, all reviewed before any runs, and return their results."""
        pairs = [(each.name, each.args) if isinstance(each, Call) else each for each in calls]
        return self._finish(self._turn(pairs, self._on_loop))

    def report_cost(self, dollars: float | None) -> None:
        """Add to what this episode's own model calls cost, in US dollars. `None` is not known."""
        self._variables.copy().run(report_own, dollars)

    @property
    def _on_loop(self) -> bool:
        return self._conversation.toolbox.lane.is_current

    def _finish(self, work: Coroutine[Any, Any, Any]) -> Any:
        toolbox = self._conversation.toolbox
        if self._on_loop:
            return toolbox.lane.back_on(self._loop, work)
        future = self._variables.copy().run(toolbox.lane.send_back, work, self._loop)
        return toolbox.worker.wait(future)

    async def _turn(
        self, pairs: Sequence[tuple[ToolName, Mapping[str, Any]]], inline: bool
    ) -> list[Any]:
        conversation, toolbox = self._conversation, self._conversation.toolbox
        conversation.step()
        calls = [Call(self._name(tool), dict(args)) for tool, args in pairs]

        async def run(place: int, call: Call) -> Any:
            tool = pairs[place][0]
            if isinstance(tool, str):
                return await toolbox.run(partial(toolbox.tools[tool].function, **call.args))
            # An agent's own function runs where the agent does, as a direct call would.
            return await toolbox.run(partial(tool, **call.args), inline=inline)

        start = len(conversation.events)
        results = await conversation.calls(calls, run)
        for event in conversation.events[start:]:
            if isinstance(event, Asked):
                self._add("assistant", event.text)
                self._add("user", event.reply)
        values = [result.error or _value(result) for result in results]
        for result in results:
            if isinstance(result.error, Blocked):
                result.error.results = values
            if result.error:
                raise result.error
        return values

    def _name(self, tool: ToolName) -> str:
        if not isinstance(tool, str):
            return Tool(tool).name
        tools = self._conversation.toolbox.tools
        if tool not in tools and effect_of(self._conversation.policy, tool) != "ask":
            close = nearest(tool, tools)
            cure = f"Did you mean {close}?" if close else "Add it to the suite's `tools`."
            raise LookupError(f"There is no tool named {tool}. {cure}")
        return tool

    def _add(self, role: str, content: str) -> None:
        self.messages.append({"role": role, "content": content})


def _value(result: Result) -> Any:
    if replies := {each.fact: each.reply for each in result.asked if each.by == "model"}:
        return replies if len(replies) > 1 else next(iter(replies.values()))
    # Code depends on a result's type, so the gate's note is left off where it would change it.
    changes_type = not isinstance(result.raw, dict) and is_only_noted(result.raw, result.shown)
    return result.raw if changes_type else result.shown


class OwnAgent:
    def __init__(self, function: Callable[[Task], Any]) -> None:
        self._function = function

    async def run(self, conversation: Conversation) -> None:
        task = Task(conversation)
        while True:
            conversation.step()
            try:
                returned = await conversation.toolbox.run(partial(self._function, task))
            except InputError as error:  # From the agent's own use of askfirst: one crash.
                raise RuntimeError(str(error)) from None
            text = "" if returned is None else as_text(returned)
            reply = await conversation.say(text)
            if reply is None:
                return
            task._add("assistant", text)
            task._add(*reply)
