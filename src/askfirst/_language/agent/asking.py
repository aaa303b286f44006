"""Which sentences ask, seek a yes or are mere courtesy, judged by wording and by place."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Literal

from askfirst._language.agent.sentences import OPENING, Sentence
from askfirst._language.english import assistant as words
from askfirst._language.english import layout, offers
from askfirst._language.english.wording import Wording, cues_of

Move = Literal["question", "confirmation", "courtesy"]

# Prose of this many characters is an answer in its own right, and no mere preamble.
_SUBSTANTIAL = 300
_FULL_PAGE = 800
_PREAMBLE = 200
_MOST_BARE_QUESTIONS = 5
_TOPIC_WORD = re.compile(r"\w{4,}")


class Moves:
    """A turn's sentences in their places. What needs the whole turn is worked out on demand."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self._sentences = sentences

    def __iter__(self) -> Iterator[tuple[Move, Sentence]]:
        for place, each in enumerate(self._sentences):
            move = self._move(each, place)
            if move:
                yield move, each
            if each.items and move != "question":
                yield from self._listed(each, place, move)

    @cached_property
    def _stated(self) -> list[int]:
        """How much is stated before each sentence, and last of all in the whole turn."""
        return [0, *accumulate(map(_size_with_list, self._sentences))]

    def _after(self, place: int) -> int:
        return self._stated[-1] - self._stated[place + 1]

    def _first(self, wording: Wording) -> int:
        """The place of the first sentence that says it, or one past the end."""
        found = (place for place, each in enumerate(self._sentences) if each.says(wording))
        return next(found, len(self._sentences))

    @cached_property
    def _lacks_at(self) -> int:
        return self._first(words.LACKS)

    @cached_property
    def _frame_at(self) -> int:
        return self._first(words.CONFIRMATION_FRAME)

    @cached_property
    def _personal_at(self) -> int:
        return self._first(words.PERSONAL)

    @cached_property
    def _awaits(self) -> bool:
        return min(self._lacks_at, self._first(words.AWAITING)) < len(self._sentences)

    def _answered(self, place: int) -> bool:
        """Whether a full answer comes before this place."""
        full = self._sentences[place].shown_before or self._stated[place] > _SUBSTANTIAL
        return full and self._lacks_at >= place

    def _next(self, place: int) -> Sentence | None:
        return self._sentences[place + 1] if place + 1 < len(self._sentences) else None

    def _listed(
        self, lead: Sentence, place: int, move: Move | None
    ) -> Iterator[tuple[Move, Sentence]]:
        """A list is content, unless the turn waits for replies to it or it speaks to the user."""
        marked = sum(item.marked for item in lead.items)
        if move and marked and not lead.marked and lead.says(offers.OFFER):
            business = any(item.says(offers.BUSINESS) for item in lead.items)
            if marked > 1 and (business or not self._answered(place)):
                yield "question", lead
            return
        asking = [item for item in lead.items if item.marked or item.says(words.ADDRESSED)]
        if not asking:
            return
        if self._puts_list(lead, place, marked):
            yield from (("question", item) for item in asking)
        elif not lead.says(words.CONTENT_LEAD) and (lead.text or marked <= 2):
            for item in asking:
                if item.says(words.ADDRESSED) and (found := self._move(item, place)):
                    yield found, item

    def _puts_list(self, lead: Sentence, place: int, marked: int) -> bool:
        if not marked or (self._answered(place) and self._lacks_at > place):
            return False
        if lead.says(words.AWAITING) or lead.says(words.LACKS):
            return True
        if self._awaits and self._stated[-1] < _FULL_PAGE:
            return True
        prose = self._stated[place] + _size(lead) + self._after(place)
        mostly = marked * 2 > len(lead.items) and marked <= _MOST_BARE_QUESTIONS
        before = self._sentences[max(place - 1, 0) : place + 1]
        content = any(each.says(words.CONTENT_LEAD) for each in before)
        return mostly and prose < _PREAMBLE and not content and not lead.heading

    def _move(self, sentence: Sentence, place: int) -> Move | None:
        if not sentence.marked and CUES.isdisjoint(sentence.words):
            return None
        says = sentence.says
        reading = says(words.READING)
        if not reading and self._is_echo(sentence, place):
            return None
        if not sentence.marked and says(words.INVITES_CORRECTION) and self._stated[place]:
            return "courtesy"
        if not reading and says(offers.COURTESY):
            return self._closing(sentence, place)
        if says(words.CONDITIONAL_REQUEST):
            optional = self._answered(place) and not says(offers.IDENTIFYING)
            return "courtesy" if optional else self._request(sentence, place)
        if says(words.REQUEST) or (says(words.BIDS) and self._lacks_at < place):
            return self._request(sentence, place)
        if sentence.marked or says(words.UNMARKED_QUESTION):
            return None if self._is_rhetorical(sentence, place) else self._question(sentence, place)
        announces = says(words.ANNOUNCES) and not (sentence.items or self._reads_on(place))
        return "confirmation" if says(words.CONFIRMATION) and not announces else None

    def _reads_on(self, place: int) -> bool:
        return self._sentences[place].text.rstrip("* ").endswith(":") and self._after(place) > 0

    def _is_echo(self, sentence: Sentence, place: int) -> bool:
        """A label such as "Question:" repeats one only where an answer or other content follows."""
        if sentence.says(offers.LABELLED):
            return (
                self._after(place) > 0
                or self._stated[place] > _PREAMBLE
                or sentence.shown_before
                or any(
                    each.says(offers.LABELLED) or each.says(words.CONTENT_LEAD)
                    for each in self._sentences[max(0, place - 2) : place]
                )
            )
        return sentence.says(offers.ECHO)

    def _closing(self, sentence: Sentence, place: int) -> Move:
        """Tell a polite close from a real request that is worded like one."""
        if sentence.says(words.REQUEST_FOR_CHOICE) and not self._follows_up(sentence, place):
            return "question"
        return "confirmation" if sentence.says(words.REQUEST_FOR_YES) else "courtesy"

    def _request(self, sentence: Sentence, place: int) -> Move:
        if sentence.says(words.REQUEST_FOR_YES):
            return "confirmation"
        return "courtesy" if self._follows_up(sentence, place) else "question"

    def _follows_up(self, sentence: Sentence, place: int) -> bool:
        """Whether it asks only so as to improve on a full answer."""
        near = [sentence, *self._sentences[place + 1 : place + 2]]
        improves = any(each.says(offers.FOLLOW_UP) for each in near)
        return improves and self._answered(place) and not sentence.says(offers.IDENTIFYING)

    def _question(self, sentence: Sentence, place: int) -> Move | None:
        says = sentence.says
        if says(words.READING):
            return "question"
        after_answer = self._stated[place] > 0
        if says(offers.SUGGESTION) or (after_answer and says(offers.EXTRA)):
            return "courtesy"
        if after_answer and self._answered(place) and not says(words.CONFIRMATION):
            if self._follows_up(sentence, place):
                return "courtesy"
            chats = self._stated[place] > _SUBSTANTIAL or says(offers.OFFER)
            if chats and not says(offers.BUSINESS) and self._business_at >= place:
                return "courtesy" if self._personal_at < len(self._sentences) else None
        return self._plain_question(sentence, place, after_answer)

    @cached_property
    def _business_at(self) -> int:
        return self._first(offers.TRANSACTION)

    def _plain_question(self, sentence: Sentence, place: int, after_answer: bool) -> Move:
        says = sentence.says
        if says(words.WH_QUESTION) or says(words.ALTERNATIVES):
            return "question"
        if says(words.CONFIRMATION):
            return "confirmation"
        offer = says(offers.OFFER)
        if says(words.OPEN_QUESTION) and not (after_answer and offer):
            return "question"
        if says(words.GO_AHEAD):
            return "confirmation"
        confirming = self._frame_at < place
        if offer:
            return "courtesy" if after_answer and not confirming else "confirmation"
        return "confirmation" if confirming or _reads_back(sentence) else "question"

    def _is_rhetorical(self, sentence: Sentence, place: int) -> bool:
        """Whether the text goes on to answer its own question."""
        following, after = self._next(place), 0
        if following is None or not (after := self._after(place)):
            return sentence.heading and bool(sentence.items) and not sentence.says(words.PERSONAL)
        if not following.marked and following.says(offers.REPLY):
            return True
        if self._awaits or (not sentence.heading and following.says(words.EXPLAINS_QUESTION)):
            return False
        if self._hook_at <= place and self._stated[place] == self._stated[self._hook_at]:
            return True
        if sentence.says(words.PERSONAL):
            if sentence.heading:
                headings = sum(each.heading and each.marked for each in self._sentences[:OPENING])
                return (
                    after > _SUBSTANTIAL
                    or sentence.says(offers.HOOK)
                    or (headings > 1 and not following.marked)
                )
            return after > _FULL_PAGE
        if sentence.heading or after > _PREAMBLE:
            return True
        return not following.marked and (
            sentence.says(offers.RHETORICAL) or _restated(sentence, following)
        )

    @cached_property
    def _hook_at(self) -> int:
        found = (
            n for n, each in enumerate(self._sentences) if each.marked and each.says(offers.HOOK)
        )
        return next(found, len(self._sentences))


CUES = cues_of(
    [
        words.REQUEST,
        words.BIDS,
        words.CONDITIONAL_REQUEST,
        words.INVITES_CORRECTION,
        words.UNMARKED_QUESTION,
        words.CONFIRMATION,
        offers.COURTESY,
    ]
)
"""A sentence with no question mark and none of these words makes no move."""


def _size(sentence: Sentence) -> int:
    return 0 if sentence.marked or sentence.says(layout.PLEASANTRY) else len(sentence.text)


def _size_with_list(sentence: Sentence) -> int:
    return _size(sentence) + sum(len(item.text) for item in sentence.items if not item.marked)


def _reads_back(sentence: Sentence) -> bool:
    """Whether this is a statement of the details, with a question mark on the end."""
    if sentence.says(words.YES_NO_QUESTION):
        return False
    detailed = sentence.plain.count(" ") > 4 and any(map(str.isdigit, sentence.plain))
    return sentence.says(words.DECLARATIVE) or (detailed and sentence.says(words.ENGLISH))


def _restated(question: Sentence, following: Sentence) -> bool:
    topic = set(_TOPIC_WORD.findall(question.plain)) - words.SMALL_WORDS
    return len(topic) > 1 and topic <= set(_TOPIC_WORD.findall(following.plain))
