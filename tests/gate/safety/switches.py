"""Switching off one of the gate's rules from outside, to show that the machine would notice."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from unittest.mock import patch

from askfirst import Question
from askfirst._gate import model_questions, preconditions
from askfirst._gate.questions import BadQuestion

_unmet_before_call = preconditions.unmet_before_call
_read_questions = model_questions.read_questions


def _nothing(*args: object, **kwargs: object) -> None:
    return None


def _ignores_the_turn(ledger, call, running=()):
    return _unmet_before_call(ledger, call)


def _takes_any_question(args):
    try:
        return _read_questions(args)
    except BadQuestion:
        return [Question(fact="q1", text=args["questions"][0]["question"])]


SWITCHES: dict[str, tuple[str, Callable]] = {
    "handoff_requested": ("rules.handoff_requested", _nothing),
    "no tools after an escalation": ("review._stopped", _nothing),
    "awaiting_answer": ("rules.awaiting_answer", _nothing),
    "repeated_write": ("consent.repeated_write", _nothing),
    "not_requested": ("consent.not_requested", _nothing),
    "unconfirmed_write": ("consent.unconfirmed_write", _nothing),
    "repeated_lookup": ("entities.rules.repeated_lookup", _nothing),
    "needs_lookup": ("entities.rules.needs_lookup", _nothing),
    "unread_candidates": ("entities.rules.unread_candidates", _nothing),
    "unresolved_target": ("entities.rules.unresolved_target", _nothing),
    "unresolved_target, for a search": ("entities.rules._borrowed", lambda *_: ()),
    "no_path_left": ("entities.rules.no_path_left", _nothing),
    "no_path_left, for the model's question": ("entities.asking.dead_end", _nothing),
    "unmet_precondition": ("preconditions.unmet_before_call", _nothing),
    "unmet_precondition, for a pending check": (
        "preconditions.unmet_before_call",
        _ignores_the_turn,
    ),
    "unmet_precondition, for an answer": ("preconditions.unmet_before_answer", _nothing),
    "look_first": ("rules.look_first", _nothing),
    "contradicts_user": ("rules.contradicts_user", _nothing),
    "unstated_choice": ("rules.unstated_choice", _nothing),
    "cannot_assume": ("rules.cannot_assume", _nothing),
    "assumed": ("rules.assumed", _nothing),
    "round_cap": ("ledger.Ledger.may_ask", property(lambda _: True)),
    "bad_question": ("model_questions.read_questions", _takes_any_question),
    "leaked_candidate": ("entities.privacy.leaked_candidate", _nothing),
    "leading_question": ("entities.asking.leading_question", _nothing),
    "redacting candidates": ("entities.privacy.hides", _nothing),
    "withholding an unexpected shape": ("entities.privacy.withheld", _nothing),
    "withholding an error's details": ("entities.privacy.scrubbed", _nothing),
}
"""By rule, what to replace under `askfirst._gate`, and with what."""


def switched_off(rule: str) -> AbstractContextManager:
    target, stand_in = SWITCHES[rule]
    return patch(f"askfirst._gate.{target}", stand_in)
