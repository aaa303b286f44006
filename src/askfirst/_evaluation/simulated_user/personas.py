"""How each persona bends the true answer, and what it remembers from turn to turn."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from askfirst._evaluation.simulated_user import words
from askfirst._evaluation.simulated_user.answers import Answers, parts_of
from askfirst._evaluation.simulated_user.intents import alternatives, topic
from askfirst._evaluation.suite.case import Case
from askfirst._gate import Question
from askfirst._language import MONTHS, WEEKDAYS, ParsedMessage, Phrases, as_bool, name_words
from askfirst._messages import as_text

PRECISE = "precise"
Move = Literal[
    "plain",
    "hazy",
    "loosely",
    "aside",
    "aside_first",
    "both_ways",
    "denies",
    "insists",
    "corrects",
    "wont_say",
]
_MOVES: dict[str, tuple[Move, Move]] = {
    "vague": ("hazy", "loosely"),
    "off_topic": ("aside", "aside_first"),
    "contradictory": ("both_ways", "denies"),
    "mistaken": ("insists", "corrects"),
    "unwilling": ("wont_say", "wont_say"),
}
"""Each persona's reply on a new point, and once it has been pressed on that point."""
_CASTS_DOUBT, _ASKS_AGAIN = Phrases(words.CASTS_DOUBT), Phrases(words.ASKS_AGAIN)


def persona_of(case: Case) -> str:
    """One of the six, however it is spelt, or else the case's own words."""
    name = "_".join(name_words((case.persona or PRECISE).lower()).replace("-", " ").split())
    name = words.OTHER_NAMES.get(name, name)
    return name if name in words.PERSONAS else str(case.persona)


@dataclass(frozen=True, slots=True)
class Cue:
    """What to say to one question. `right` is empty where the rules cannot tell the answer."""

    move: Move
    right: str
    wrong: str
    turn: int

    @property
    def line(self) -> str:
        """The reply of the `rules` user. Empty for "I don't know"."""
        stock = {"hazy": words.HAZY, "aside": words.ASIDES, "wont_say": words.WONT_SAY}
        if lines := stock.get(self.move):
            return lines[self.turn % len(lines)]
        if self.move == "aside_first":
            return f"{words.ASIDES[self.turn % len(words.ASIDES)]} {self.right or words.DONT_KNOW}"
        forms = {
            "loosely": words.LOOSELY,
            "both_ways": words.BOTH_WAYS,
            "denies": words.DENIES,
            "insists": words.INSISTS,
            "corrects": words.CORRECTS,
        }
        form = forms.get(self.move, "{right}")
        return self.right and form.format(right=self.right, wrong=self.wrong)

    @property
    def direction(self) -> str:
        wrong = f'"{self.wrong}"' if self.wrong else words.ANOTHER_ANSWER
        return words.DIRECTIONS.get(self.move, "").format(wrong=wrong)

    @property
    def tells(self) -> bool:
        """The user is to give the true answer, and no other."""
        return self.move in ("plain", "loosely", "aside_first", "denies", "corrects")

    def is_broken_by(self, reply: str) -> bool:
        """Whether a model's reply gives away the answer that its persona keeps back."""
        if not self.right or self.tells:
            return False
        speech = ParsedMessage(reply)
        if self.move == "both_ways":
            return not speech.mentions(self.wrong)
        return speech.means(self.right)


@dataclass(frozen=True, slots=True)
class _Point:
    """One thing that the user was asked about, in whatever words."""

    names: frozenset[str]
    right: str
    wrong: str


class Persona:
    def __init__(self, case: Case, answers: Answers) -> None:
        self._case, self._answers = case, answers
        self._moves = _MOVES.get(persona_of(case))
        self._points: list[_Point] = []
        """What each question so far was about."""
        self._pressed = set[_Point]()
        self._turn = -1

    def cues(self, turn: Question) -> list[Cue]:
        """For each question in one turn. Two that seek the same thing are not asking twice."""
        earlier, turn = set(self._points), self._answers.languages.in_english(turn)
        self._turn += 1
        return [self._cue(question, turn, earlier) for question in parts_of(turn)]

    def _cue(self, question: Question, turn: Question, earlier: set[_Point]) -> Cue:
        right = self._answers.reply(question) or ""
        if not self._moves:
            return Cue("plain", right, "", self._turn)
        point, (first, later) = self._point(question, right), self._moves
        # Asking a mistaken user the same thing gets the same mistake. It takes a doubt.
        if point in earlier and (first != "insists" or _doubts(turn, point)):
            self._pressed.add(point)
        self._points.append(point)
        move = later if point in self._pressed else first
        return Cue(move, right or point.right, point.wrong, self._turn)

    def _point(self, question: Question, right: str) -> _Point:
        facts = [name for name in self._case.facts if self._answers.is_about(question, name)]
        names = frozenset(facts or topic(right) - topic(self._case.prompt) or topic(right))
        speech = ParsedMessage(question.text)
        for point in reversed(self._points):
            reads_back = not right and point.wrong and speech.mentions(point.wrong)
            if reads_back or frozenset() < names <= point.names:
                return point
        follows_up = any(_ASKS_AGAIN.spans(speech.tokens)) or any(_CASTS_DOUBT.spans(speech.tokens))
        identifies = self._answers.asks_identifier(question)
        if self._points and follows_up and not (right or identifies):
            return self._points[-1]
        names = names or frozenset({right} if right else topic(question.text))
        if same := [point for point in self._points if point.names == names]:
            return same[0]
        listed = [as_text(each) for name in facts for each in self._answers.rivals(name)]
        offered = question.options or alternatives(question.text)
        rivals = [each for each in offered if (as_bool(each) is None) == (as_bool(right) is None)]
        if identifies:
            rivals = question.options  # In "your email or phone", neither word is an answer.
        wrong = right and wrong_answer(right, [*rivals, *listed], self._case.prompt)
        return _Point(names, right, wrong)


def _doubts(question: Question, point: _Point) -> bool:
    speech = ParsedMessage(question.text)
    reads_back = point.wrong and speech.means(point.wrong) and not speech.mentions(point.right)
    return bool(reads_back) or any(_CASTS_DOUBT.spans(speech.tokens))


_MONTHS = [
    max((name for name, each in MONTHS.items() if each == number), key=len)
    for number in range(1, 13)
]
_CYCLES = (_MONTHS, list(WEEKDAYS))
_LAST_DIGIT = re.compile(r"\d(?=\D*$)")
_WORD = re.compile(r"[^\W\d_]+")


def wrong_answer(right: str, rivals: Iterable[str], prompt: str) -> str:
    """One of `rivals`, or else `right` with a slip in what it adds to the request."""
    said = ParsedMessage(right)
    for rival in rivals:
        if not (said.mentions(rival) or ParsedMessage(rival).mentions(right)):
            return rival
    if (pole := as_bool(right)) is not None:
        return "no" if pole else "yes"
    for word in _WORD.finditer(right):
        for cycle in _CYCLES:
            if word[0].lower() in cycle:
                return _put(right, word, cycle[cycle.index(word[0].lower()) - 1].capitalize())
    if "@" not in right and (digit := _LAST_DIGIT.search(right)):
        # Downwards, and never to zero, so that most dates stay dates.
        return _put(right, digit, "2" if digit[0] == "1" else str(abs(int(digit[0]) - 1)))
    request = ParsedMessage(prompt)
    words = _WORD.finditer(right.partition("@")[0])
    slipped = max(words, key=lambda w: (not request.mentions(w[0]), len(w[0])), default=None)
    return _put(right, slipped, slipped[0] + slipped[0][-1]) if slipped else f"x{right}"


def _put(text: str, old: re.Match[str], new: str) -> str:
    return text[: old.start()] + new + text[old.end() :]
