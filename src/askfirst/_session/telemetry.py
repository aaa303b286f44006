"""Where a session's decisions go: to `logging`, and to OpenTelemetry if it is installed."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

from askfirst._gate import Decision, SessionGate
from askfirst._messages import Call, as_text

Listener = Callable[[Decision, Call | str], None]
"""It is given each decision, with the call or the text that was decided."""

_EVENT = "askfirst.decision"
_LONGEST_NAME = 128
_log = logging.getLogger("askfirst")
_decisions = logging.getLogger("askfirst.decisions")


@contextmanager
def harmless(what: str) -> Iterator[None]:
    """For work that only records, and so must never break the agent."""
    try:
        yield
    except Exception as error:  # Its message might quote the user.
        _log.error("%s failed with %s.", what, type(error).__name__)


class RecordedGate(SessionGate):
    listener: Listener

    def hear(self, text: str) -> None:
        with nullcontext() if self.enforce else harmless("Watching a message"):
            super().hear(text)

    def review(self, calls: Iterable[Call]) -> list[Decision]:
        decisions = super().review(calls := list(calls))
        for call, decision in zip(calls, decisions, strict=True):
            self.listener(decision, call)
        return decisions

    def say(self, text: str, *, final: bool = True) -> Decision:
        self.listener(decision := super().say(text, final=final), text)
        return decision


def record(
    decision: Decision, subject: Call | str, *, conversation: str, enforced: bool, content: bool
) -> None:
    with harmless("Recording a decision"):
        fields: dict[str, Any] = {
            "kind": decision.kind,
            "rule": decision.rule,
            "subject": "call" if isinstance(subject, Call) else "text",
            "tool": subject.name[:_LONGEST_NAME] if isinstance(subject, Call) else None,
            "fact": decision.fact,
            "questions": len(decision.questions) or None,
            "enforced": enforced,
            "conversation": conversation,
        }
        if content:
            fields |= {
                "content": as_text(subject.args if isinstance(subject, Call) else subject),
                "asked": "\n".join(each.text for each in decision.questions),
                "message": decision.message,
                "evidence": decision.evidence,
            }
        fields = {key: value for key, value in fields.items() if value not in (None, "")}
        if _decisions.isEnabledFor(logging.INFO):
            pairs = " ".join(f"{key}={_on_one_line(value)}" for key, value in fields.items())
            _decisions.info("%s", pairs, extra={"askfirst": fields})
        _add_event({f"askfirst.{key}": value for key, value in fields.items()})


def _on_one_line(value: object) -> str:
    return value if isinstance(value, str) and value.isidentifier() else json.dumps(value)


@cache
def _tracing() -> Any:
    try:
        from opentelemetry import trace
    except ImportError:
        return None
    return trace


def _add_event(attributes: dict[str, Any]) -> None:
    if not (trace := _tracing()):
        return
    if (span := trace.get_current_span()).is_recording():
        span.add_event(_EVENT, attributes)
    else:  # An event needs a span, and the application may trace nothing around its agent.
        with trace.get_tracer("askfirst").start_span("askfirst.gate") as span:
            span.add_event(_EVENT, attributes)
