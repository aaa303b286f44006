"""What all the conversations of one agent share."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from askfirst._errors import InputError
from askfirst._gate import standing_prompt
from askfirst._messages import plain_data
from askfirst.adapters._asking import Ask, PolicySource, as_policy, way_to_ask
from askfirst.adapters._frameworks.journal import Journal
from askfirst.adapters._offer import check_tools
from askfirst.adapters._recording import Recording

Context = Mapping[str, Any] | Callable[[Any], Mapping[str, Any] | None] | None
"""What is known of the user, or a function that takes it from the framework's own context."""


class Setup:
    def __init__(
        self, adapter: str, policy: PolicySource, context: Context, ask: Ask, recording: Recording
    ) -> None:
        self.adapter, self.policy, self.recording = adapter, as_policy(policy), recording
        self.ask = None if ask is None else way_to_ask(ask)
        """`None` is the framework's own pause."""
        self.prompt = standing_prompt(self.policy)
        self.journals: dict[str, Journal] = {}
        """By entry, the resumes that this process holds."""
        self._context = context if callable(context) else _checked(context)
        self._fitting: deque[frozenset[str]] = deque(maxlen=64)

    def context_in(self, source: object) -> dict[str, Any]:
        given = self._context(source) if callable(self._context) else self._context
        return dict(plain_data(_checked(given)))

    def check_tools(self, tools: Mapping[str, Any], schema_of: Callable[[Any], Any]) -> None:
        """Once for each set of names, since making a schema takes longer than a turn's review."""
        if (names := frozenset(tools)) not in tuple(self._fitting):
            ruled = {name: schema_of(tools[name]) for name in names & self.policy.tools.keys()}
            check_tools(self.policy, dict.fromkeys(names) | ruled)
            self._fitting.append(names)


def _checked(context: object) -> dict[str, Any]:
    if context is None or isinstance(context, Mapping):
        return dict(context or {})
    raise InputError(
        f"`context` is or gave a {type(context).__name__}. Give a mapping of what is known about "
        "the user, or a plain function that returns one."
    )
