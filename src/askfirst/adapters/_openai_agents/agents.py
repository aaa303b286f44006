"""Copies of an agent, and of those that it hands off to, with the gate in place."""

import inspect
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar, cast

import agents
from agents import (
    Agent,
    FunctionTool,
    Handoff,
    RunContextWrapper,
    Runner,
    Tool,
    TResponseInputItem,
    get_current_trace,
)

from askfirst._errors import Blocked, InputError
from askfirst._messages import Call, as_text
from askfirst._models.calls import read_args
from askfirst._policy import Policy
from askfirst._session import Ask, Context, ConversationId, PolicySource, Setup, check_in_sight
from askfirst.adapters._frameworks import KEY, Conversations, Measured, measuring
from askfirst.adapters._openai_agents.hooks import AfterTools, Hooks, Text, is_structured
from askfirst.adapters._openai_agents.pausing import ADAPTER
from askfirst.adapters._openai_agents.run import Runs
from askfirst.adapters._openai_agents.tools import ASK, Gated, listen_to

_A = TypeVar("_A", bound=Agent[Any])
_UNGATED = (
    agents.ApplyPatchTool,
    agents.ComputerTool,
    agents.CustomTool,
    agents.LocalShellTool,
    agents.ShellTool,
)
"""The tools that the SDK runs here, and that have no guardrails."""


def guard(
    agent: _A,
    policy: PolicySource = None,
    *,
    context: Context = None,
    ask: Ask = None,
    enforce: bool = True,
    log_content: bool = False,
    conversation_id: ConversationId = None,
) -> _A:
    """A copy of `agent` with the gate in place, also in each agent that it hands off to.

    `context` is what is known of the user, or a function from the `RunContextWrapper` to that.
    Without `ask`, questions pause the run with an interruption. With `enforce=False` the gate only
    records what it would do, and `log_content` adds arguments and text to the records.
    `conversation_id` is given like `context`, and is by default the trace's `group_id`.
    """
    if not isinstance(agent, Agent):
        raise InputError(f"`guard` takes an agents.Agent, and was given a {type(agent).__name__}.")
    return _Team(
        Setup(
            ADAPTER,
            policy,
            context,
            ask,
            enforce,
            log_content,
            conversation_id=conversation_id or _group_id,
        )
    ).guarded(agent)


@contextmanager
def resume(agent: Agent[Any], id: str) -> Iterator[list[TResponseInputItem]]:
    """The run's input that goes on from an answered or expired entry of the inbox.

    Raises `AlreadyResumed` if another has. The entry is finished when the block ends with the work
    done, so run the agent and deliver the answer inside it.
    """
    if not isinstance(agent, _Guarded):
        raise InputError("`resume` takes the agent that `guard(..., ask=inbox)` returned.")
    with agent._team.conversations.resuming(id) as resumed:
        opening: Any = {"type": "message", "role": "user", "content": resumed.opening}
        yield [*resumed.history, opening | {"provider_data": {KEY: resumed.packed}}]


async def measure(task: Measured, agent: Agent[Any], **keys: Any) -> Any:
    """Run an agent for `askfirst eval`, with or without `guard`. Approvals are granted.

    `keys` go to `Runner.run`.
    """
    with measuring(task) as run:
        # A copy of its own, which enforces even if the agent only watches.
        agent = agent.clone() if isinstance(agent, _Guarded) else guard(agent)
        given: Any = [*run.history, {"role": "user", "content": run.prompt}]
        while (result := await Runner.run(agent, given, **keys)).interruptions:
            given = result.to_state()
            for each in result.interruptions:
                given.approve(each)
        run.history = result.to_input_list()
    return result.final_output


class _Team:
    """The agents of one `guard`, which share each run's gate."""

    def __init__(self, setup: Setup) -> None:
        self.conversations = Conversations(setup)
        self.runs = Runs(self.conversations)
        self._copies: dict[int, tuple[Agent[Any], Agent[Any]]] = {}
        self._classes: dict[type, type] = {}

    def guarded(self, agent: _A, *, remember: bool = True) -> _A:
        if isinstance(agent, _Guarded):
            if agent._team is self:
                return agent
            raise InputError(
                f"The agent {agent.name} has a gate already. Call `guard` once, on the first "
                "agent: it covers those that this one hands off to."
            )
        if known := self._copies.get(id(agent)):
            return cast(_A, known[1])
        twin = copy(agent)
        if remember:  # Hand-offs may go in a circle.
            self._copies[id(agent)] = (agent, twin)
        twin.__class__ = self._class_for(type(agent))
        twin.tools = list(agent.tools)
        self.equip(twin, twin.tools)
        return twin

    def equip(self, agent: Agent[Any], tools: list[Tool]) -> None:
        """Put the gate back wherever an assignment or a `clone` has taken it out."""
        if not isinstance(agent.hooks, Hooks):
            agent.hooks = Hooks(self.runs, agent.hooks)
        if self.conversations.enforce:
            _check_tools(agent.name, tools)
            _check_agent_tools(self.conversations.setup.policy, tools)
            if not isinstance(agent.tool_use_behavior, AfterTools):
                agent.tool_use_behavior = AfterTools(self.runs, agent)
            if agent.output_type in (None, str):
                agent.output_type = Text()
        agent.handoffs = [*map(self._handoff, agent.handoffs)]

    def _handoff(self, given: Agent[Any] | Handoff[Any, Any]) -> Any:
        own = given if isinstance(given, Handoff) else agents.handoff(given)
        if isinstance(own.on_invoke_handoff, _Transfer):
            return own
        twin, target = copy(own), own._agent_ref and own._agent_ref()
        transfer = _Transfer(self, own)
        twin.on_invoke_handoff, twin.failure_error_function = transfer, transfer.failed
        if isinstance(target, Agent):  # A `RunState` finds its agents by this reference.
            transfer.target = self.guarded(target)
            twin._agent_ref = weakref.ref(transfer.target)
        return twin

    def _class_for(self, own: type) -> type:
        """A class, and not attributes, so that `clone` keeps the gate."""
        if own not in self._classes:
            self._classes[own] = type(own.__name__, (_Guarded, own), {"_team": self})
        return self._classes[own]


class _Guarded(Agent[Any]):
    _team: _Team

    async def get_all_tools(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
        """The SDK calls this at the start of each turn, and it lists the MCP servers' tools too."""
        for server in self.mcp_servers:
            listen_to(server)
        team, found = self._team, await super().get_all_tools(run_context)
        run = team.runs.begin_turn(run_context)
        team.equip(self, found)
        view, run.structured = run.view(run_context), is_structured(self)
        own = [t for t in found if not isinstance(t, FunctionTool) or view.keeps(t.name)]
        offered = [*own, *[ASK] * view.has_ask_tool]
        functions = (tool for tool in offered if isinstance(tool, FunctionTool))
        gated = {id(tool): Gated(tool, team.runs, enforce=view.enforce) for tool in functions}
        run.tools = {each.tool.name: each for each in gated.values()}
        return [gated[id(each)].tool if id(each) in gated else each for each in offered]

    async def get_system_prompt(self, run_context: RunContextWrapper[Any]) -> str | None:
        own = await super().get_system_prompt(run_context)
        ours = self._team.runs.of(run_context).view(run_context).briefing
        return f"{own or ''}\n\n{ours}".lstrip() if ours else own


class _Transfer:
    """A hand-off to another agent, which is a call like any other."""

    def __init__(self, team: _Team, own: Handoff[Any, Any]) -> None:
        self._team, self._own = team, own
        self.target: Agent[Any] | None = None

    async def __call__(self, context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
        run = self._team.runs.of(context)
        slot = run.transfer(Call(self._own.tool_name, read_args(arguments)))
        if slot.error:
            raise _Refused(slot.told)
        if slot.picked:
            arguments = as_text(slot.picked.args)
        agent: Agent[Any] = await self._own.on_invoke_handoff(context, arguments)
        if slot.stage != "done":
            run.opened(context).tool_result(slot, "Transferred.")
        run.transferring = True
        return self._team.guarded(agent, remember=False)

    async def failed(self, context: RunContextWrapper[Any], error: Exception) -> str:
        if isinstance(error, _Refused):
            return str(error)
        if not (theirs := self._own.failure_error_function):
            raise error
        message = theirs(context, error)
        return await message if inspect.isawaitable(message) else message


class _Refused(Blocked):
    pass


def _group_id(_: object) -> str | None:
    """A trace that is switched off has none."""
    return getattr(get_current_trace(), "group_id", None)


def _check_tools(agent: str, tools: list[Tool]) -> None:
    for tool in tools:
        if isinstance(tool, _UNGATED):
            raise InputError(
                f"The agent {agent} has a {type(tool).__name__}, whose calls the gate cannot "
                "stop. Offer it as a function tool."
            )


def _check_agent_tools(policy: Policy, tools: list[Tool]) -> None:
    """The SDK runs an agent that is a tool by itself, and no copy can take its place."""
    for inner in _agents_in(tools):
        hidden = {tool.name for each in _within(inner, set()) for tool in each.tools}
        what = f"called within the agent {inner.name}, which runs as a tool"
        cure = "Hand off to that agent instead, or give it a `guard` of its own."
        check_in_sight(policy, hidden, what, cure)


def _agents_in(tools: list[Tool]) -> list[Agent[Any]]:
    inner = (tool._agent_instance for tool in tools if isinstance(tool, FunctionTool))
    return list(filter(None, inner))


def _within(agent: object, seen: set[int]) -> Iterator[Agent[Any]]:
    """`agent` and those that it reaches, as far as they have no gate."""
    if isinstance(agent, Handoff):
        agent = agent._agent_ref and agent._agent_ref()
    if isinstance(agent, Agent) and not isinstance(agent, _Guarded) and id(agent) not in seen:
        seen.add(id(agent))
        yield agent
        for each in (*agent.handoffs, *_agents_in(agent.tools)):
            yield from _within(each, seen)
