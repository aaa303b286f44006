"""The one driver of a turn. Every adapter and `eval` go through it, so they decide alike."""

from askfirst._session.asking import SPEAKING, Ask, AskFunction, put, speaking
from askfirst._session.hosted import HostedSession
from askfirst._session.memory import Memory, NoAnswer, Outcome
from askfirst._session.notices import (
    NOTICE,
    call_again,
    in_words,
    introduction,
    recount,
    replied,
    reply_to,
    written,
)
from askfirst._session.recorded_gate import RecordedGate
from askfirst._session.session import Session
from askfirst._session.setup import (
    Context,
    ConversationId,
    PolicySource,
    Setup,
    as_policy,
    check_in_sight,
)
from askfirst._session.stops import Stop, stop_of
from askfirst._session.telemetry import harmless
from askfirst._session.turn import BAD_CALL, GO_AHEAD, Slot, Turn, is_redacted

__all__ = [
    "BAD_CALL",
    "GO_AHEAD",
    "NOTICE",
    "SPEAKING",
    "Ask",
    "AskFunction",
    "Context",
    "ConversationId",
    "HostedSession",
    "Memory",
    "NoAnswer",
    "Outcome",
    "PolicySource",
    "RecordedGate",
    "Session",
    "Setup",
    "Slot",
    "Stop",
    "Turn",
    "as_policy",
    "call_again",
    "check_in_sight",
    "harmless",
    "in_words",
    "introduction",
    "is_redacted",
    "put",
    "recount",
    "replied",
    "reply_to",
    "speaking",
    "stop_of",
    "written",
]
