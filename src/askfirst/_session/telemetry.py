"""Where a session's decisions go: to `logging`, and to OpenTelemetry if it is installed."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from askfirst._gate import Decision
from askfirst._messages import Call, as_text

Listener = Callable[[Decision, Call | str], None]
"""It is given each decision, with the call or the text that was decided."""

_EVENT = "askfirst.decision"
_COUNTED_BY = ("kind", "rule", "subject", "tool", "enforced")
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Circumstances:
    """What a record says beside the decision itself."""

    conversation: str
    enforced: bool
    again: bool
    """The call waited for a reply, and so has been decided before."""
    unlisted: bool
    """The policy does not name the tool."""
    exists: bool
    """The policy or the agent has the tool. A model can make up any number of other names."""
    content: bool


def record(decision: Decision, subject: Call | str, given: Circumstances) -> None:
    with harmless("Recording a decision"):
        fields: dict[str, Any] = {
            "kind": decision.kind,
            "rule": decision.rule,
            "subject": "call" if isinstance(subject, Call) else "text",
            "tool": subject.name[:_LONGEST_NAME] if isinstance(subject, Call) else None,
            "fact": decision.fact,
            "questions": len(decision.questions) or None,
            "again": given.again or None,
            "unlisted": given.unlisted or None,
            "enforced": given.enforced,
            "conversation": given.conversation,
        }
        if given.content:
            fields |= {
                "content": as_text(subject.args if isinstance(subject, Call) else subject),
                "asked": "\n".join(each.text for each in decision.questions),
                "message": decision.message,
                "evidence": decision.evidence,
                "reading": decision.reading,
            }
        fields = {key: value for key, value in fields.items() if value not in (None, "")}
        if _decisions.isEnabledFor(logging.INFO):
            pairs = " ".join(f"{key}={_on_one_line(value)}" for key, value in fields.items())
            _decisions.info("%s", pairs, extra={"askfirst": fields})
        _add_event({f"askfirst.{key}": value for key, value in fields.items()})
        if not given.again:
            _count(fields if given.exists else fields | {"tool": "_OTHER"})


@lru_cache(maxsize=256)
def warn_once(message: str) -> None:
    """A hand-written loop has a setup for each conversation, and would else warn in each."""
    _log.warning("%s", message)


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


@cache
def _counter() -> Any:
    """Made before the application has set a provider, it passes its counts on once there is one."""
    from opentelemetry import metrics

    about = "The gate's decisions on calls and on messages."
    return metrics.get_meter("askfirst").create_counter("askfirst.decisions", "{decision}", about)


def _count(fields: dict[str, Any]) -> None:
    if _tracing():
        _counter().add(1, {f"askfirst.{key}": fields[key] for key in _COUNTED_BY if key in fields})
