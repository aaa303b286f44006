"""Remembering what was last put to the user."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from askfirst._gate.decision import PROSE, Question
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import is_models
from askfirst._gate.state import GateState
from askfirst._language import (
    Move,
    ParsedMessage,
    Prompt,
    move_of,
    move_with,
    read_value,
    reads_back,
)
from askfirst._sentences import is_english

_LONGEST = 8000
"""What a long turn asks is at its end."""
_MOST_ITEMS, _MOST_NAMES, _LONGEST_NAME = 50, 20, 80


def waits(prompt: Prompt | None) -> bool:
    """Whether a write waits for the reply to it."""
    return prompt is not None and prompt.move in ("go_ahead", "offer")


def note_said(ledger: Ledger, text: str) -> None:
    """A statement leads up to what follows it, and does not answer the agent's own question."""
    state, move = ledger.state, move_of(text)
    earlier = state.prompt
    may_read_back = move in ("statement", "question") and not state.request.wrote
    if may_read_back and ledger.states_values and reads_back(text[-_LONGEST:], ledger.topic):
        move = "read_back" if move == "statement" else "yes_or_no"
    if earlier and not _only_states(earlier.move):
        if _only_states(move) or (move, earlier.move) == ("offer", "go_ahead"):
            return
    elif earlier:
        text = f"{earlier.text}\n\n{text}"
    text = text[-_LONGEST:]
    state.prompt = Prompt(text, move, found=_item_in(ledger, text))


def forget_statements(state: GateState) -> None:
    """What led up to a write that has run is no part of the next proposal."""
    if state.prompt and _only_states(state.prompt.move):
        state.prompt = None


def _only_states(move: Move) -> bool:
    return move in ("statement", "read_back")


def behind(ledger: Ledger, questions: Sequence[Question]) -> Prompt | None:
    """What one text of the user's replies to."""
    state = ledger.state
    if questions and all(each.fact in state.confirms for each in questions):
        calls = [state.confirms[each.fact] for each in questions]
        return Prompt("\n".join(each.text for each in questions), "go_ahead", calls=calls)
    if all(each.fact == PROSE for each in questions):
        return state.prompt
    [question, *others] = questions
    if others:  # One text replies to each of the round's requests for a go-ahead.
        put = (behind(ledger, [each]) for each in questions)
        waiting = "\n".join(each.text for each in put if each and waits(each))
        return Prompt(waiting[-_LONGEST:], "go_ahead" if waiting else "question")
    if question.fact in state.reader.asked:  # The reader takes the replies to its own.
        return Prompt("", "question")
    prompt = Prompt(question.text, _move_of(ledger, question), question.options)
    if state.prompt and _only_states(state.prompt.move) and prompt.move != "question":
        text = f"{state.prompt.text}\n\n{question.text}"
        return replace(prompt, text=text[-_LONGEST:], found=state.prompt.found)
    return prompt


def _move_of(ledger: Ledger, question: Question) -> Move:
    language = ledger.voice.language
    if is_english(language):
        return move_with(question.text, question.options)
    if not is_models(question):
        return "question"
    move, answers = move_with(question.text, question.options), ledger.languages.answers(language)
    has_no = any(answers.after_no(each) is not None for each in question.options)
    is_unread = move == "offer" and move_of(question.text) != "offer"
    return "yes_or_no" if is_unread or (move == "question" and has_no) else move


def note_found(ledger: Ledger, data: object) -> None:
    """Keep the names in a read's result, one of which the agent may offer."""
    if items := [names for each in islice(_items(data), _MOST_ITEMS) if (names := _names(each))]:
        ledger.state.items = items


def _items(data: object, depth: int = 3) -> Iterator[list[object]]:
    if isinstance(data, dict):
        yield list(data.values())
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        if isinstance(each, dict | list) and depth:
            yield from _items(each, depth - 1)
        elif isinstance(data, list):
            yield [each]


def _names(values: list[object]) -> list[str]:
    texts = (each for each in values if isinstance(each, str) and 1 < len(each) <= _LONGEST_NAME)
    return [each for each in islice(texts, _MOST_NAMES) if not read_value(each).quantities]


def _item_in(ledger: Ledger, text: str) -> list[str]:
    """The names that `text` gives of one found item, with those that the agent gave before."""
    speech, items = ParsedMessage(text), ledger.state.items
    named = [{name for name in item if speech.means(name)} for item in items]
    most = max(named, key=len, default=set())
    if not most or named.count(most) > 1 or not all(each <= most for each in named):
        return []
    item = items[named.index(most)]
    earlier = next((e.prompt.found for e in reversed(ledger.dialogue) if e.prompt.found), [])
    return sorted(most.union(earlier) if set(earlier) <= set(item) else most)
