"""Where every adapter's decisions go: to `logging`, and to OpenTelemetry if it is installed."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

from askfirst._errors import InputError
from askfirst._gate import Decision, Gate
from askfirst._messages import Call, as_text

_EVENT = "askfirst.decision"
_LONGEST_NAME = 128
_log = logging.getLogger("askfirst")
_decisions = logging.getLogger("askfirst.decisions")


@dataclass(frozen=True, slots=True)
class Recording:
    """Every adapter's `enforce=` and `log_content=`."""

    enforce: bool = True
    log_content: bool = False

    def __post_init__(self) -> None:
        for name in ("enforce", "log_content"):  # "false" from the environment would be true.
            if not isinstance(value := getattr(self, name), bool):
                raise InputError(f"`{name}` is {value!r}. Give True or False.")

    def on(self, gate: Gate, conversation: str) -> Gate:
        """`gate`, recording. One that was saved in the other mode goes on in this one."""
        gate._ledger.state.enforce = self.enforce
        return _Recorded(gate, self, conversation)


def enforces(gate: Gate) -> bool:
    return gate._ledger.state.enforce


@contextmanager
def harmless(what: str) -> Iterator[None]:
    """For work that only records, and so must never break the agent."""
    try:
        yield
    except Exception as error:  # Its message might quote the user.
        _log.error("%s failed with %s.", what, type(error).__name__)


class _Recorded(Gate):
    def __init__(self, gate: Gate, recording: Recording, conversation: str) -> None:
        vars(self).update(vars(gate))
        self._recording, self._conversation = recording, conversation

    def hear(self, text: str) -> None:
        with nullcontext() if self._recording.enforce else harmless("Watching a message"):
            super().hear(text)

    def review(self, calls: Iterable[Call]) -> list[Decision]:
        calls = list(calls)
        decisions = super().review(calls)
        for call, decision in zip(calls, decisions, strict=True):
            self._record(decision, call)
        return decisions

    def say(self, text: str, *, final: bool = True) -> Decision:
        decision = super().say(text, final=final)
        self._record(decision, text)
        return decision

    def _record(self, decision: Decision, subject: Call | str) -> None:
        with harmless("Recording a decision"):
            fields = self._fields(decision, subject)
            if _decisions.isEnabledFor(logging.INFO):
                pairs = " ".join(f"{key}={_on_one_line(value)}" for key, value in fields.items())
                _decisions.info("%s", pairs, extra={"askfirst": fields})
            _add_event({f"askfirst.{key}": value for key, value in fields.items()})

    def _fields(self, decision: Decision, subject: Call | str) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "kind": decision.kind,
            "rule": decision.rule,
            "subject": "call" if isinstance(subject, Call) else "text",
            "tool": subject.name[:_LONGEST_NAME] if isinstance(subject, Call) else None,
            "fact": decision.fact,
            "questions": len(decision.questions) or None,
            "enforced": self._recording.enforce,
            "conversation": self._conversation,
        }
        if self._recording.log_content:
            fields |= {
                "content": as_text(subject.args if isinstance(subject, Call) else subject),
                "asked": "\n".join(each.text for each in decision.questions),
                "message": decision.message,
                "evidence": decision.evidence,
            }
        return {key: value for key, value in fields.items() if value not in (None, "")}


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
