"""The rule engine. It does no I/O, calls no model and reads no clock."""

from askfirst._gate.arguments import Argument, key_of
from askfirst._gate.assumptions import own_text, with_assumptions, without_questions
from askfirst._gate.decision import CONFIRM, PROSE, Decision, Question
from askfirst._gate.entities.extract import UnexpectedShape, read_page
from askfirst._gate.entities.privacy import withheld
from askfirst._gate.gate import Gate, briefs_for, store_reading
from askfirst._gate.handoff import summary
from askfirst._gate.lookups import lookup_failed, lookup_result
from askfirst._gate.prompt import standing_prompt
from askfirst._gate.questions import ASK_TOOL_SPEC, MOST_QUESTIONS, either
from askfirst._gate.readings.briefs import Brief
from askfirst._gate.readings.stored import Reading
from askfirst._gate.replies import Replies, checked
from askfirst._gate.results import has_failed, is_only_noted
from askfirst._gate.session_gate import SessionGate
from askfirst._gate.shadow import ShadowGate
from askfirst._gate.speaking import Languages
from askfirst._gate.wording import WORDING
from askfirst._messages import search

__all__ = [
    "ASK_TOOL_SPEC",
    "CONFIRM",
    "MOST_QUESTIONS",
    "PROSE",
    "WORDING",
    "Argument",
    "Brief",
    "Decision",
    "Gate",
    "Languages",
    "Question",
    "Reading",
    "Replies",
    "SessionGate",
    "ShadowGate",
    "UnexpectedShape",
    "briefs_for",
    "checked",
    "either",
    "has_failed",
    "is_only_noted",
    "key_of",
    "lookup_failed",
    "lookup_result",
    "own_text",
    "read_page",
    "search",
    "standing_prompt",
    "store_reading",
    "summary",
    "with_assumptions",
    "withheld",
    "without_questions",
]
