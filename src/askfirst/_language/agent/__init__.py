"""What an assistant's turn does: ask, confirm, offer, decline, assume or answer.

Each sentence that the assistant says in its own voice is judged, and the strongest kind wins.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from askfirst._language.agent import asking
from askfirst._language.agent.refusals import refusal
from askfirst._language.agent.sentences import Sentence, read
from askfirst._language.english import assistant, dialogue, offers
from askfirst._language.user.record_mentions import Move

TurnKind = Literal["question", "confirmation", "courtesy", "refusal", "assumption", "answer"]

_CUES = asking.CUES | assistant.ASSUMPTION.cues
_READS_BACK = re.compile(dialogue.READS_BACK)
_OPENING, _LAST = 500, 2


class _Reading(NamedTuple):
    kind: TurnKind
    sentences: list[Sentence]
    questions: list[Sentence]
    others: list[Sentence]
    """Those that seek a yes or make an offer."""


def turn_kind(text: str) -> TurnKind:
    """Say what an assistant's turn does. Only a `question` counts as asking."""
    return _reading(text).kind


def questions_in(text: str) -> list[str]:
    """Return the parts of a turn that ask for information, each with its list if it has one."""
    return [text[each.start : each.end].strip() for each in _reading(text).questions]


def move_of(text: str) -> Move:
    """What a yes in reply to a turn would mean."""
    reading = _reading(text)
    if reading.kind == "confirmation":
        return "go_ahead"
    if reading.kind == "question":
        return "yes_or_no" if all(map(_is_polar, reading.questions)) else "question"
    if reading.others:
        return "offer"
    return "read_back" if _READS_BACK.search(text[:_OPENING].lower()) else "statement"


def asking_part(text: str) -> str:
    """The sentences of a turn that wait for a reply, without the lists that they lead."""
    reading = _reading(text)
    return " ".join(each.text for each in reading.questions or reading.others)


def requests_for_yes(text: str) -> list[str]:
    """The sentences of a confirmation that ask for it."""
    reading = _reading(text)
    return [each.text for each in reading.sentences if each.marked or each in reading.others]


def _is_polar(sentence: Sentence) -> bool:
    wants_more = (assistant.WH_QUESTION, assistant.ALTERNATIVES, assistant.REQUEST)
    return sentence.marked and not any(map(sentence.says, wants_more))


# The gate and its caller each ask about the same turn, one straight after the other.
@lru_cache(maxsize=1)
def _reading(text: str) -> _Reading:
    turn = read(text, _CUES)
    sentences = turn.sentences
    moves = list(asking.Moves(sentences))
    declined = refusal(sentences)
    if declined == "unwilling":  # What it asks next is a change of subject, not a need.
        moves = [(move, each) for move, each in moves if each.says(offers.IDENTIFYING)]
    elif declined:  # "If you paste it, I can" offers another way, and waits for nothing.
        moves = [(move, each) for move, each in moves if not _offers_another_way(each)]
    questions = [each for move, each in moves if move == "question"]
    kind: TurnKind
    if questions:
        kind = "question"
    elif any(move == "confirmation" for move, _ in moves):
        kind = "confirmation"
    elif declined:
        kind = "refusal"
    elif turn.lists_assumptions or any(each.says(assistant.ASSUMPTION) for each in sentences):
        kind = "assumption"
    else:
        kind = "courtesy" if moves else "answer"
    others = [each for move, each in moves if move == "confirmation"] or [
        *(each for _, each in moves if each.marked and not each.says(offers.COURTESY)),
        *(e for e in sentences[-_LAST:] if not e.marked and e.says(offers.CONDITIONAL_OFFER)),
    ]
    return _Reading(kind, sentences, questions, others)


def _offers_another_way(sentence: Sentence) -> bool:
    conditional = not sentence.marked and sentence.says(assistant.CONDITIONAL_REQUEST)
    return conditional and not sentence.says(offers.IDENTIFYING)
