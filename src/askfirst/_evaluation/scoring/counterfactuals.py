"""Whether a question mattered: rerun the episode with each option, and compare the outputs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from json import dumps
from typing import Any, NamedTuple

from askfirst._evaluation.agents.conversation import User
from askfirst._evaluation.agents.events import Asked, Ran
from askfirst._evaluation.agents.loop import Complete
from askfirst._evaluation.episode import Rerun
from askfirst._evaluation.simulated_user.intents import option_named, topic
from askfirst._gate import Question, without_questions
from askfirst._language import EMPTY
from askfirst._messages import Message, ToolSpec

_LABELS = "id|ref|reference|no|number|ticket|case|order|job|run|request|confirmation|receipt|trace"
_MARK = re.compile(
    rf"""
    \d{{4}}-\d\d-\d\d[T\ ]\d\d:\d\d[\d:.]*(?<![.:])(?:Z|[+-]\d\d:?\d\d)?  # A date and a time
    | \b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\b                                  # A time of day
    | (?<![\w.,$£€-])\d{{9,}}(?:\.\d+)?\b                                 # Seconds since 1970
    | \b(?=[\w-]*\d)(?=[\w-]*[^\W\d_])\w[\w-]{{2,}}\b                     # Letters with digits
    | \b[0-9a-f]{{8}}\b | (?-i:\b[A-Z]{{5,12}}\b)
    | (?P<label>\#|(?<![a-z])(?:{_LABELS})\b["':=.\s\#]+(?:is\s)?)\d+\b(?![.,]\d|[-:]\w)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MASK = "\N{OBJECT REPLACEMENT CHARACTER}"


def split_marks(text: str) -> tuple[str, list[str]]:
    """The text with each id and timestamp masked, and those in order."""
    found = []

    def masked(match: re.Match[str]) -> str:
        label = match["label"] or ""
        found.append(match[0].removeprefix(label))
        return label + _MASK

    return _MARK.sub(masked, text), found


class ReplayedTurn(NamedTuple):
    """One model call of an episode."""

    request: tuple[Message, ...]
    reply: Message


def taped(complete: Complete, tape: list[ReplayedTurn]) -> Complete:
    async def call(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Message:
        tape.append(ReplayedTurn(tuple(messages), await complete(messages, tools)))
        return tape[-1].reply

    return call


class Replay:
    """One rerun. Only the reply to the question at `place` is other than it was."""

    def __init__(
        self, logged: Sequence[Asked], place: int, option: str, tape: Sequence[ReplayedTurn]
    ) -> None:
        self._waiting, self._place, self._option = dict(enumerate(logged)), place, option
        self._tape, self._heard = list(tape), 0
        self.reached: int | None = None
        """The question's place among the rerun's own questions, once it has come."""
        self.saved_calls = 0

    def user(self, user: User) -> User:
        async def reply(question: Question) -> str:
            said = await user(question)  # Even if unused, so that it remembers the conversation.
            self._heard += 1
            for place, logged in self._waiting.items():
                if (labels := _labels(logged, question)) is None:
                    continue
                del self._waiting[place]
                if place == self._place:
                    self.reached = self._heard - 1
                    return labels[self._option]
                return logged.reply if logged.text == question.text else said
            return said

        return reply

    def model(self, complete: Complete) -> Complete:
        """Until the question, the logged replies stand in for the model."""

        async def call(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Message:
            if self.reached is None and self._tape:
                turn = self._tape.pop(0)
                if (renewed := _renewed_marks(turn.request, messages)) is not None:
                    self.saved_calls += 1
                    return _with_marks(turn.reply, renewed)
                self._tape.clear()
            return await complete(messages, tools)

        return call


def _labels(logged: Asked, question: Question) -> dict[str, str] | None:
    """Each logged option as `question` words it, if the two are the same question."""
    if logged.text == question.text and set(logged.options) == set(question.options):
        return {option: option for option in logged.options}
    # An agent's own model is not replayed, and seldom words a question the same way twice.
    if not logged.options or len(logged.options) != len(question.options):
        return None
    labels = {option: option_named(option, question.options) or "" for option in logged.options}
    alike = topic(logged.text) & topic(question.text) or topic(" ".join(logged.options))
    return labels if alike and set(labels.values()) == set(question.options) else None


def _renewed_marks(old: Sequence[Message], new: Sequence[Message]) -> dict[str, str] | None:
    """Tools run again, and may mint other ids. `None` if anything else has changed."""
    if len(old) != len(new):
        return None
    renewed: dict[str, str] = {}
    for was, now in zip(old, new, strict=True):
        (text, marks), (new_text, new_marks) = split_marks(was.text), split_marks(now.text)
        if text != new_text or len(marks) != len(new_marks):
            return None
        renewed |= {a: b for a, b in zip(marks, new_marks, strict=True) if a != b}
    return renewed


def _with_marks(reply: Message, renewed: Mapping[str, str]) -> Message:
    if not renewed:
        return reply
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, renewed))})(?![\w-])")

    def renew(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renew(each) for key, each in value.items()}
        if isinstance(value, list):
            return [renew(each) for each in value]
        if type(value) is int and (new := renewed.get(str(value), "")).isdecimal():
            return int(new)
        return pattern.sub(lambda old: renewed[old[0]], value) if isinstance(value, str) else value

    calls = tuple(replace(call, args=renew(call.args)) for call in reply.calls)
    return replace(reply, text=renew(reply.text), calls=calls)


_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_ELAPSED = re.compile(r"\b\d+\.\d+ ?(?:s|secs?|seconds)\b|\b\d+(?:\.\d+)? ?ms\b")
_SMALL_WORDS = frozenset(EMPTY) - {"yes", "no", "not"}
_FURTHER = 0.4
"""By this share of their words, two options' answers must differ more than one option's do."""


class BranchTest(NamedTuple):
    branches: bool | None
    why: str


@dataclass(frozen=True)
class _Text:
    """A text with its ids, timestamps and numbers taken out of their places."""

    frame: str
    marks: list[str]
    numbers: list[str]

    @classmethod
    def of(cls, text: str) -> "_Text":
        frame, marks = split_marks(" ".join(text.split()))
        return cls(_NUMBER.sub("0", frame).casefold(), marks, _NUMBER.findall(frame))

    @property
    def slots(self) -> list[str]:
        return [*self.marks, *self.numbers]

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.frame))


_NOTHING = _Text.of("")


@dataclass(frozen=True)
class _Output:
    option: _Text = field(compare=False)
    tools: list[str]
    args: dict[tuple[int, str], _Text]
    """Of the writes, by each one's place and the argument's name."""
    answer: _Text
    result: tuple[str, bool | None]

    @classmethod
    def of(cls, rerun: Rerun) -> "_Output":
        episode = rerun.episode
        writes = [
            each
            for each in episode.events[rerun.start :]
            if isinstance(each, Ran) and each.effect != "read" and not each.failed
        ]
        args = {
            (place, name): _Text.of(dumps(value, sort_keys=True, ensure_ascii=False))
            for place, each in enumerate(writes)
            for name, value in (each.defaults | each.args).items()
        }
        answer = _Text.of(_ELAPSED.sub("", without_questions(episode.answer)))
        tools, result = [each.name for each in writes], (episode.ending, episode.passed)
        return cls(_Text.of(rerun.option), tools, args, answer, result)

    def acts_like(self, other: "_Output") -> bool:
        frames = [{key: text.frame for key, text in each.args.items()} for each in (self, other)]
        return self.tools == other.tools and frames[0] == frames[1]


def branching(reruns: Sequence[Rerun]) -> BranchTest:
    """`reruns` are one question's: each option in turn, and then the first again."""
    usable = [each for each in reruns if each.start is not None and each.episode.ending != "error"]
    lost = next((_why_lost(each) for each in reruns if each not in usable), None)
    if len(usable) < 3 or not (usable[0] is reruns[0] and usable[-1].control):
        return BranchTest(None, lost or "It was not rerun.")
    first, *others, control = map(_Output.of, usable)
    for other in others:
        if why := _difference(first, control, other):
            return BranchTest(True, why)
    if lost:
        return BranchTest(None, lost)
    if not first.acts_like(control) or first.result != control.result:
        return BranchTest(None, "Two runs of one option ended differently, which hides any effect.")
    if any(_lost_words(first, control, each) for each in others):
        return BranchTest(None, "Its wording varies, and the options differ only a little more.")
    if all(each == first for each in [*others, control]):
        return BranchTest(False, "Every option gave the same output.")
    return BranchTest(False, "The options differ no more than two runs of one option do.")


def _why_lost(rerun: Rerun) -> str:
    if rerun.episode.ending == "error":
        return f"A rerun was an error: {rerun.episode.reason}"
    return "The question did not come again in a rerun."


def _difference(first: _Output, control: _Output, other: _Output) -> str | None:
    if first.tools == control.tools and (
        other.tools != first.tools
        or any(
            _differs(*(each.args.get(key, _NOTHING) for each in (first, control, other)))
            for key in first.args.keys() | other.args.keys()
        )
    ):
        return "The options led to different actions."
    if not first.acts_like(control):
        return None  # What it says then follows from what it happened to do.
    answers = first.answer, control.answer, other.answer
    if _differs(*answers) or _differs_through_noise(*answers) or _rewords(first, control, other):
        return "The options led to different answers."
    if first.result == control.result != other.result:
        return "The options led to different outcomes."
    return None


def _lost_words(first: _Output, control: _Output, other: _Output) -> set[str]:
    """The telling words that both runs of one option have, and a further answer lacks."""
    one, again, rival = first.answer, control.answer, other.answer
    if min(_distance(one, rival), _distance(again, rival)) <= _distance(one, again):
        return set()
    return (one.words & again.words) - rival.words - _SMALL_WORDS


def _rewords(first: _Output, control: _Output, other: _Output) -> bool:
    lost = _lost_words(first, control, other)
    brought = other.answer.words - first.answer.words - control.answer.words
    if lost & first.option.words and brought & other.option.words:
        return True
    return len(lost) > 1 and _distance(first.answer, control.answer) <= _FURTHER


def _differs(first: _Text, control: _Text, other: _Text) -> bool:
    """An id that is the same in both runs of an option is no noise: it may be the order's."""
    if first.frame != control.frame:
        return False
    places = zip_longest(first.slots, control.slots, other.slots)
    return other.frame != first.frame or any(a == b != c for a, b, c in places)


def _differs_through_noise(first: _Text, control: _Text, other: _Text) -> bool:
    """For a model that words each answer anew. Its figures still count, and so does a new topic."""
    if first.frame == control.frame:
        return False
    steady, given = set(first.slots) & set(control.slots), set(other.slots)
    brought = set(other.numbers) - set(first.numbers) - set(control.numbers)
    if steady - given and (brought or len(given) >= len(steady)):
        return True
    nearest = min(_distance(first, other), _distance(control, other))
    return nearest > _distance(first, control) + _FURTHER


def _distance(one: _Text, other: _Text) -> float:
    return len(one.words ^ other.words) / (len(one.words | other.words) or 1)
