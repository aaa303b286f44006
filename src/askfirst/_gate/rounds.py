"""Putting questions into the open round."""

from collections.abc import Sequence
from dataclasses import fields, replace

from askfirst._gate.decision import PROSE, Question
from askfirst._gate.questions import MOST_QUESTIONS
from askfirst._gate.state import GateState, RecordQuestion, WriteQuestion
from askfirst._language import keys_of


def open_questions(
    state: GateState, questions: Sequence[Question], *, by_model: bool
) -> list[Question]:
    """Add questions to the open round, or start one. Those that fit are returned."""
    opened = []
    for question in questions:
        twins = (each for each in state.open if _is_twin(state, each, question, by_model=by_model))
        if twin := next(twins, None):
            if twin not in opened:
                opened.append(twin)
        elif sum(each.fact != PROSE for each in state.open) < MOST_QUESTIONS:
            taken = {each.fact for each in state.open}
            numbers = range(1, MOST_QUESTIONS + 1)
            facts = [question.fact, *(f"{question.fact}_{n}" for n in numbers[1:])]
            facts = [f"q{n}" for n in numbers] if by_model else facts
            opened.append(_open(state, question, next(f for f in facts if f not in taken)))
    return opened


def _is_twin(state: GateState, opened: Question, new: Question, *, by_model: bool) -> bool:
    if isinstance(new, WriteQuestion):
        return state.confirms.get(opened.fact) == new.call
    return wording_of(opened) == wording_of(new) if by_model else opened.fact == new.fact


def wording_of(question: Question) -> str:
    """What is the same for a question that is put again."""
    return " | ".join(
        " ".join(keys_of(each)) for each in [question.text, *sorted(question.options)]
    )


def open_prose(state: GateState, question: Question) -> Question:
    """The model's latest question in prose replaces an earlier one that got no reply."""
    opened = _open(state, question, PROSE)
    state.open = [each for each in state.open if each.fact != PROSE or each is opened]
    return opened


def close(state: GateState) -> None:
    state.open, state.identifying, state.charged = [], [], False
    state.watched, state.confirms, state.prompt = [], {}, None


def _open(state: GateState, question: Question, fact: str) -> Question:
    state.request.interruptions += not state.open and not state.watched
    if isinstance(question, RecordQuestion):
        others = [each for each in state.identifying if each.fact != fact]
        state.identifying = others + [replace(each, fact=fact) for each in question.purposes]
        state.reader.asked |= {fact: question.asked} if question.asked else {}
    if isinstance(question, WriteQuestion):
        state.confirms[fact] = question.call
    elif not state.charged and (not isinstance(question, RecordQuestion) or question.charged):
        state.request.rounds, state.charged = state.request.rounds + 1, True
    state.open.append(replace(plain(question), fact=fact, round=state.request.interruptions))
    return state.open[-1]


def plain(question: Question) -> Question:
    return Question(**{each.name: getattr(question, each.name) for each in fields(Question)})
