"""A gate with the few extra things that the driver of a turn needs to read and set."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from askfirst._gate import assumptions, handoff
from askfirst._gate.entities.extract import UnexpectedShape, read_page
from askfirst._gate.gate import Gate
from askfirst._gate.ledger import Ledger
from askfirst._messages import Call, as_data, plain_data, search
from askfirst._policy import Policy, rules_for
from askfirst._sentences import PLAIN, Voice


class SessionGate(Gate):
    @property
    def policy(self) -> Policy:
        return self._ledger.policy

    @property
    def enforce(self) -> bool:
        return self._ledger.state.enforce

    @enforce.setter
    def enforce(self, enforce: bool) -> None:
        self._ledger.state.enforce = enforce

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What is decided in this block closes no question, and leaves no assumption to state."""
        state = self._ledger.state
        enforce, opened, assumed = state.enforce, [*state.open], [*state.request.assumptions]
        state.enforce = False
        try:
            yield
        finally:
            state.enforce, state.request.assumptions = enforce, assumed
            moved = [each for each in opened if each in state.watched and each not in state.open]
            state.watched = [each for each in state.watched if each not in moved]
            state.open = moved + state.open

    @property
    def request(self) -> str:
        """What the user has said since their latest request began."""
        state = self._ledger.state
        return "\n".join(each.text for each in state.said[state.request.start :])

    @property
    def context(self) -> Mapping[str, Any]:
        return self._ledger.state.context

    def update_context(self, known: Mapping[str, Any]) -> None:
        """The day changes, and a user may sign in on the way."""
        state = self._ledger.state
        if (context := state.context | plain_data(dict(known))) != state.context:
            self._ledger = Ledger(self.policy, replace(state, context=context))

    @property
    def wants_person(self) -> bool:
        return self._ledger.state.wants_person

    @property
    def assumptions(self) -> list[str]:
        """What this request's answer rests on, and the user never said."""
        return assumptions.shown(self.voice, self._ledger.state.request)

    def with_assumptions(self, text: str) -> str:
        return assumptions.with_assumptions(self.voice, self._ledger.state.request, text)

    def with_plain_assumptions(self, answer: str) -> str:
        """`answer` with its section in plain English, in which a scorer can find it."""
        plain = assumptions.with_assumptions(PLAIN, self._ledger.state.request, "")
        return answer.replace(self.with_assumptions(""), plain)

    @property
    def voice(self) -> Voice:
        return self._ledger.voice

    def can_read(self, tool: str, result: object) -> bool:
        """Whether the policy's paths for a tool fit this form of its result."""
        rules, data = rules_for(self.policy, tool), as_data(result)
        try:
            for finds in rules.finds:
                read_page(finds, (), {}, data)
        except UnexpectedShape:
            return False
        found = (search(path, data) is not None for path in rules.provides.values())
        return bool(rules.finds) or not rules.provides or any(found)

    def is_exempt(self, subject: Call | str) -> bool:
        """Whether it goes through as it came, though this gate enforces."""
        return False

    def summary(self) -> str:
        """What a person who takes over needs to know."""
        return handoff.summary(self._ledger)

    def copy(self) -> Gate:
        """A gate on which to try something, which counts and records nothing."""
        return Gate.restore(self.policy, self.save())
