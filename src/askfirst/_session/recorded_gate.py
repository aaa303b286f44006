"""A session's gate, which reports each decision, and may enforce only some of them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Self

from askfirst._gate import Decision, SessionGate
from askfirst._messages import Call
from askfirst._session.telemetry import Listener, harmless

Watches = Callable[[str | None], bool]
"""Whether a tool, or else the agent's text, is only watched by a gate that enforces the rest."""

_WATCHED = "it is only watched"


class RecordedGate(SessionGate):
    listener: Listener
    watches: Watches | None = None

    def is_exempt(self, subject: Call | str) -> bool:
        tool = subject.name if isinstance(subject, Call) else None
        return self.enforce and self.watches is not None and self.watches(tool)

    def hear(self, text: str) -> None:
        with nullcontext() if self.enforce else harmless("Watching a message"):
            super().hear(text)

    def review(self, calls: Iterable[Call]) -> list[Decision]:
        calls = list(calls)
        exempt = [each for each in calls if self.is_exempt(each)]
        if exempt:
            with self._only_watching("a turn"):
                self._review(exempt)
        decided = iter(self._review([each for each in calls if not self.is_exempt(each)]))
        return [
            Decision(kind="allow", call=each, evidence=_WATCHED)
            if self.is_exempt(each)
            else next(decided)
            for each in calls
        ]

    def observe(self, call: Call, result: object, *, error: bool = False) -> Any:
        if not self.is_exempt(call):
            return super().observe(call, result, error=error)
        with self._only_watching("a result"):
            super().observe(call, result, error=error)
        return result

    def say(self, text: str, *, final: bool = True) -> Decision:
        if not self.is_exempt(text):
            self.listener(decision := super().say(text, final=final), text)
            return decision
        with self._only_watching("a turn"):
            self.listener(super().say(text, final=final), text)
        return Decision(kind="allow", text=text, evidence=_WATCHED)

    def copy(self) -> Self:
        twin = self.restore(self.policy, self.save())
        twin.listener, twin.watches = lambda *_: None, self.watches
        return twin

    def _review(self, calls: list[Call]) -> list[Decision]:
        decisions = super().review(calls)
        for call, decision in zip(calls, decisions, strict=True):
            self.listener(decision, call)
        return decisions

    @contextmanager
    def _only_watching(self, what: str) -> Iterator[None]:
        with harmless(f"Watching {what}"), self.watching():
            yield
