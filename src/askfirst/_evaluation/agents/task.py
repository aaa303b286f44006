"""An agent of the user's own: one function that takes a `Task` and returns its answer."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from contextvars import copy_context
from copy import deepcopy
from functools import partial
from typing import Any

from askfirst._errors import Blocked, InputError, describe, nearest
from askfirst._evaluation.agents.conversation import Conversation, Ended
from askfirst._evaluation.agents.events import Asked
from askfirst._evaluation.agents.spending import report_own
from askfirst._evaluation.agents.tools import Tool
from askfirst._evaluation.agents.turns import Turns
from askfirst._messages import Call, as_text, plain_data
from askfirst._policy import ASK_TOOL, effect_of
from askfirst._results import ToolResult
from askfirst._session import HostedSession, Setup, Slot, Turn, is_redacted

ToolName = str | Callable[..., Any]


class Task:
    """What your own agent is given for one episode. It never holds the case's label or facts.

    Await `ask`, `call` and `calls`. In a plain `def` they block instead.
    """

    prompt: str
    """The user's request."""
    context: dict[str, Any]
    """Standing facts about this user."""
    instructions: str
    """This arm's addition to the system prompt."""
    can_ask: bool
    """True only in the `ask` arm. In `prompted`, ask by returning a question."""
    messages: list[dict[str, str]]
    """What has been said so far, as `role` and `content`. The gate's notices are `system`."""

    def __init__(self, turns: Turns) -> None:
        conversation = turns.conversation
        self.prompt, self.context = conversation.prompt, deepcopy(dict(conversation.context))
        self.instructions, self.can_ask = conversation.instructions, conversation.can_ask
        self.messages, self._conversation, self._turns = turns.messages, conversation, turns
        self._floor = asyncio.Lock()  # An agent may make calls at once, but the user is one.
        self._loop, self._variables = asyncio.get_running_loop(), copy_context()

    @property
    def base_url(self) -> str:
        """This episode's address on the proxy, for an OpenAI or an Anthropic client.

        The proxy applies the arm, and records the calls and the cost. A question comes back as the
        model's text. Return it, and the agent is called again with the reply in `messages`.
        """
        return self._turns.base_url

    def ask(self, question: str, options: Iterable[object] | None = None) -> Any:
        """Return the user's reply. Raises `Blocked` once the rounds of questions are used up."""
        labels = [
            each if isinstance(each, Mapping) else {"label": str(each)} for each in options or ()
        ]
        return self.call(ASK_TOOL, questions=[{"question": question, "options": labels}])

    def call(self, tool: ToolName, /, **args: Any) -> Any:
        """Run a suite's tool by its name, or a function of the agent's own, through the gate.

        If the gate asks and the user picks an option, the call runs with that option written in. It
        raises `Blocked` if the gate stops it, or if the user settles the question in their own
        words, which only your model can weigh.
        """

        async def one() -> Any:
            return (await self._turn([(tool, args)], inline))[0]

        inline = self._on_loop
        return self._finish(one())

    def calls(self, calls: Iterable[Call | tuple[ToolName, Mapping[str, Any]]]) -> Any:
        """Run one model turn's calls, all reviewed before any runs, and return their results.

        If it raises `Blocked`, that exception's `results` has each call's result or exception.
        """
        pairs = [(each.name, each.args) if isinstance(each, Call) else each for each in calls]
        return self._finish(self._turn(pairs, self._on_loop))

    def record(
        self, tool: str, args: Mapping[str, Any], result: object = None, *, error: bool = False
    ) -> None:
        """Report a call that has already run, so that it is scored. The gate cannot stop it."""
        if not (isinstance(tool, str) and isinstance(args, Mapping)):
            raise TypeError("task.record takes a tool's name, a mapping of arguments and a result.")
        call = Call(tool, plain_data(dict(args)))
        note = partial(self._turns.record, call, plain_data(result), error=bool(error))
        self._loop.call_soon_threadsafe(note)

    def report_cost(self, dollars: float | None) -> None:
        """Add to what this episode's own model calls cost, in US dollars. `None` is not known."""
        self._variables.copy().run(report_own, dollars)

    def _hosted_by(self, setup: Setup | None = None) -> HostedSession:
        """The episode's session, for a framework's adapter to drive in place of its own."""
        if setup:
            self._conversation.adapters_policy = setup.policy
        return self._conversation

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
        conversation = self._conversation
        conversation.step()
        calls = [Call(self._name(tool), dict(args)) for tool, args in pairs]
        async with self._floor:
            start = len(conversation.events)
            while self._is_unsettled(turn := await self._decide(calls)):
                conversation.step()
            asked = [each for each in conversation.events[start:] if isinstance(each, Asked)]
        if turn.handoff is not None:
            conversation.hand_over(summary=turn.handoff)
        for each in asked:
            self._turns.add("assistant", each.text)
            self._turns.add("user", each.reply)
        results = [
            await self._run(slot, tool, inline) if conversation.start(slot) else _told(slot, asked)
            for slot, (tool, _) in zip(turn.slots, pairs, strict=True)
        ]
        for error in (each for each in results if isinstance(each, Exception)):
            if isinstance(error, Blocked):
                error.results = results
            raise error
        return results

    async def _decide(self, calls: Sequence[Call]) -> Turn:
        await self._conversation.aread("", calls)
        await self._conversation.put(turn := self._conversation.review("", calls))
        return turn

    def _is_unsettled(self, turn: Turn) -> bool:
        """Whether a reply has left the gate's question open, so that it would only ask again."""
        if turn.handoff is not None or not all(slot.error and slot.note for slot in turn.slots):
            return False
        trials = self._conversation.gate.copy().review([slot.call for slot in turn.slots])
        return any(each.kind == "ask" for each in trials)

    async def _run(self, slot: Slot, tool: ToolName, inline: bool) -> Any:
        """The call's result as the agent may see it, or its exception."""
        assert slot.allowed
        conversation, toolbox = self._conversation, self._conversation.toolbox
        function = toolbox.tools[tool].function if isinstance(tool, str) else tool
        inline &= not isinstance(tool, str)  # Its own function runs where a direct call would.
        try:
            result = await toolbox.run(partial(function, **slot.allowed.args), inline=inline)
        except Exception as error:
            conversation.tool_result(slot, text := f"Error: {describe(error)}", error=True)
            return Blocked(as_text(slot.result)) if is_redacted(text, slot.result) else error
        redacted = conversation.tool_result(slot, ToolResult(result, has_media=True))
        # Code depends on a result's type, so the gate's note is left off where it would change it.
        noted = slot.picked and isinstance(result, dict | str)
        return slot.result if redacted or noted else result

    def _name(self, tool: ToolName) -> str:
        if not isinstance(tool, str):
            return Tool(tool).name
        tools = self._conversation.toolbox.tools
        if tool not in tools and effect_of(self._conversation.policy, tool) != "ask":
            close = nearest(tool, tools)
            cure = f"Did you mean {close}?" if close else "Add it to the suite's `tools`."
            raise LookupError(f"There is no tool named {tool}. {cure}")
        return tool


def _told(slot: Slot, asked: Sequence[Asked]) -> Any:
    """What comes of a call that does not run: a question's replies, or `Blocked`."""
    if slot.error:
        return Blocked(" ".join(filter(None, [slot.note, as_text(slot.result)])))
    replies = {each.fact: each.reply for each in asked if each.fact in slot.facts}
    return replies if len(replies) > 1 else next(iter(replies.values()), slot.result)


# How frameworks stop a model that loops or keeps making bad calls. As errors these would leave the
# comparison, and flatter the arm in which the model got lost.
_GAVE_UP = {
    *("UsageLimitExceeded", "ToolRetriesExceeded", "OutputRetriesExceeded"),  # pydantic-ai
    *("MaxTurnsExceeded", "ModelBehaviorError"),  # OpenAI Agents
    "GraphRecursionError",  # LangGraph
}


class OwnAgent:
    def __init__(
        self, function: Callable[[Task], Any], turns: Callable[[Conversation], Turns]
    ) -> None:
        self._function, self._turns = function, turns

    async def run(self, conversation: Conversation) -> None:
        task = Task(turns := self._turns(conversation))

        async def respond() -> str:
            try:
                returned = await conversation.toolbox.run(partial(self._function, task))
            except InputError as error:  # From the agent's own use of askfirst: one crash.
                raise RuntimeError(str(error)) from None
            except Exception as error:
                if type(error).__name__ in _GAVE_UP:
                    raise Ended(f"Its framework gave up on the model: {describe(error)}") from None
                raise
            return "" if returned is None else as_text(returned)

        await turns.take(respond)
