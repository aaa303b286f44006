"""Putting questions into the open round."""

from collections.abc import Sequence
from dataclasses import fields, replace

from askfirst._gate.decision import PROSE, Question
from askfirst._gate.questions import MOST_QUESTIONS
from askfirst._gate.state import GateState, RecordQuestion


def open_questions(
    state: GateState, questions: Sequence[Question], *, by_model: bool
) -> list[Question]:
    """Add questions to the open round, or start one. Those that fit are returned."""
    opened = []
    for question in questions:
        twins = (
            each
            for each in state.open
            if (each.text == question.text if by_model else each.fact == question.fact)
        )
        if twin := next(twins, None):
            if twin not in opened:
                opened.append(twin)
        elif sum(each.fact != PROSE for each in state.open) < MOST_QUESTIONS:
            taken = {each.fact for each in state.open}
            free = (f"q{n}" for n in range(1, MOST_QUESTIONS + 1) if f"q{n}" not in taken)
            opened.append(_open(state, question, next(free) if by_model else question.fact))
    return opened


def open_prose(state: GateState, question: Question) -> Question:
    """The model's latest question in prose replaces an earlier one that got no reply."""
    opened = _open(state, question, PROSE)
    state.open = [each for each in state.open if each.fact != PROSE or each is opened]
    return opened


def close(state: GateState) -> None:
    state.open, state.identifying, state.charged, state.confirming = [], [], False, False
    state.watched = []


def _open(state: GateState, question: Question, fact: str) -> Question:
    state.request.interruptions += not state.open and not state.watched
    if isinstance(question, RecordQuestion):
        others = [each for each in state.identifying if each.fact != fact]
        state.identifying = others + [replace(each, fact=fact) for each in question.purposes]
        state.reader.asked |= {fact: question.asked} if question.asked else {}
    if not state.charged and (not isinstance(question, RecordQuestion) or question.charged):
        state.request.rounds, state.charged = state.request.rounds + 1, True
    state.open.append(replace(plain(question), fact=fact, round=state.request.interruptions))
    return state.open[-1]


def plain(question: Question) -> Question:
    return Question(**{each.name: getattr(question, each.name) for each in fields(Question)})
