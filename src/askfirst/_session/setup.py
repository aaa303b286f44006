"""What all the conversations of one agent share, and the check of its policy against its tools."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from os import PathLike
from typing import Any
from uuid import UUID

from askfirst._drafting.check import check_policy, slip_for
from askfirst._drafting.claude_code import bare, named_in
from askfirst._errors import InputError, nearest
from askfirst._gate import standing_prompt
from askfirst._inbox import Inbox
from askfirst._messages import ToolSpec, plain_data
from askfirst._policy import ASK_TOOL, ASK_TOOLS, Policy, rules_for
from askfirst._reader import Take, live
from askfirst._session.asking import Ask
from askfirst._session.telemetry import Listener, warn_once

PolicySource = Policy | str | PathLike[str] | Mapping[str, Any] | None
Context = Mapping[str, Any] | Callable[[Any], Mapping[str, Any] | None] | None
"""What is known of the user, or a function that takes it from the framework's own context."""
ConversationId = str | int | UUID | Callable[[Any], object] | None
"""The application's own, or a function that takes it from the framework's own context."""

_ALIKE = 0.8


class Setup:
    """With no `ask`, the host of the loop pauses.

    A `listener` takes the decision log's place, and a `reader` that of the policy's.
    """

    def __init__(
        self,
        adapter: str,
        policy: PolicySource,
        context: Context = None,
        ask: Ask = None,
        enforce: bool = True,
        log_content: bool = False,
        listener: Listener | None = None,
        *,
        conversation_id: ConversationId = None,
        reader: Take | None = None,
    ) -> None:
        if not (ask is None or isinstance(ask, Inbox) or callable(ask)):
            raise InputError(
                f"`ask` is of type {type(ask).__name__}. Give a function from a list of questions "
                "to their replies, or an askfirst.Inbox. Leave it out to ask in the terminal."
            )
        for name, value in {"enforce": enforce, "log_content": log_content}.items():
            if not isinstance(value, bool):  # "false" from the environment would be true.
                raise InputError(f"`{name}` is {value!r}. Give True or False.")
        self.adapter, self.policy, self.ask = adapter, as_policy(policy), ask
        self.log_content, self.listener = log_content, listener
        self.by_default = enforce
        """Whether the agent's text is enforced, and each tool that does not say for itself."""
        # An episode's arm measures the whole policy.
        own = {} if listener else self.policy.tools
        self._by_tool = {name: t.enforce for name, t in own.items() if t.enforce is not None}
        self.enforce = enforce or any(self._by_tool.values())
        """Whether anything is."""
        self.prompt = standing_prompt(self.policy) if enforce else ""
        self._id = conversation_id if callable(conversation_id) else _as_id(conversation_id)
        self._named = named_in(self.policy) | {*ASK_TOOLS}
        self._offered: set[str] = set()
        self.reader = reader or (live(self.policy.reader) if self.policy.reader else None)
        self._context = context if callable(context) else _checked(context)
        self._fitting: deque[frozenset[str]] = deque(maxlen=64)

    def watches(self, tool: str | None) -> bool:
        """With no tool, it is about the agent's text."""
        return not self._by_tool.get(tool or "", self.by_default)

    def id_in(self, source: object = None) -> str:
        if callable(self._id):
            return "" if source is None else _as_id(self._id(source))
        return self._id

    def lists(self, tool: str) -> bool:
        return tool in self._named

    def has(self, tool: str) -> bool:
        return tool in self._named or tool in self._offered

    def warn_if_misspelt(self, tool: str) -> None:
        """A stack may not show its tools, so the name of a call is checked too."""
        ruled = (n for n, t in self.policy.tools.items() if t.args or t.after or t.finds)
        lacking = (name for name in ruled if name not in self._offered)
        if not self.lists(tool) and (name := nearest(bare(tool), lacking, _ALIKE)):
            warn_once(_misspelt(name, bare(tool)[:200]))

    def context_in(self, source: object = None) -> dict[str, Any]:
        given = self._context(source) if callable(self._context) else self._context
        return dict(plain_data(_checked(given)))

    def check_tools(self, tools: Mapping[str, Any], schema_of: Callable[[Any], Any]) -> None:
        """Once for each set of names, since making a schema takes longer than a turn's review."""
        if (names := frozenset(tools)) not in tuple(self._fitting):
            self._offered |= names
            ruled = {name: schema_of(tools[name]) for name in names & self.policy.tools.keys()}
            try:
                _check_tools(self.policy, dict.fromkeys(names) | ruled)
            except InputError as error:
                if self.enforce:
                    raise
                warn_once(str(error))  # Watching must not break the agent.
            for name in names:
                self.warn_if_misspelt(name)
            self._fitting.append(names)


def as_policy(source: PolicySource) -> Policy:
    return source if isinstance(source, Policy) else Policy.load({} if source is None else source)


def check_in_sight(policy: Policy, hidden: Collection[str], what: str, cure: str) -> None:
    """`hidden` names what the model can run, by a way that does not pass the gate."""
    for name in sorted(hidden):
        if (rules := rules_for(policy, name)).args or rules.after or rules.finds:
            raise InputError(
                f"The policy has rules for {name}, which cannot hold, since it is {what}. {cure}"
            )


def _as_id(given: object) -> str:
    if given is None or isinstance(given, str | int | UUID):
        return "" if given is None else str(given)
    raise InputError(f"`conversation_id` is or gave a {type(given).__name__}. Give a string.")


def _checked(context: object) -> dict[str, Any]:
    if context is None or isinstance(context, Mapping):
        return dict(context or {})
    raise InputError(
        f"`context` is or gave a {type(context).__name__}. Give a mapping of what is known about "
        "the user, or a plain function that returns one."
    )


def _check_tools(policy: Policy, offered: Mapping[str, Any]) -> None:
    """A slip in the policy would switch rules off unseen. `offered` has each tool's JSON Schema."""
    unruled = {*offered} - {*policy.tools, ASK_TOOL}
    missing = sorted(policy.tools.keys() - offered.keys() - {ASK_TOOL})
    for name in missing:
        if close := slip_for(name, unruled) or _prefixed(policy, name, missing, unruled):
            raise InputError(_misspelt(name, close))
    specs = [ToolSpec(name, "", offered[name] or {}) for name in offered if name in policy.tools]
    for problem in check_policy(policy, specs, others=[*offered, *missing], complete=False):
        if problem.certain:  # A pick would be written beside the model's guess, which would run.
            raise InputError(f"The policy does not fit the tools: {problem.message}")


def _misspelt(name: str, tool: str) -> str:
    return (
        f"The policy has rules for {name}, and the tool is named {tool}. Mend the "
        f"name, or if they are two tools, list {tool} in the policy too."
    )


def _prefixed(policy: Policy, name: str, missing: list[str], unruled: set[str]) -> str | None:
    """The tool that is `name` with or without the prefix of a server or a toolset."""
    for tool in sorted(unruled):
        if tool.endswith((f"__{name}", f".{name}")) or name.endswith((f"__{tool}", f".{tool}")):
            return tool
        if tool.endswith(f"_{name}"):  # By itself, check_refund may well be another than refund.
            alike = sum(tool.removesuffix(name) + each in unruled for each in missing)
            if alike >= min(2, len(policy.tools)):
                return tool
    return None
