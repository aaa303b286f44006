"""A message of the user's, read for what it says of records.

It differs from the reading of a choice. "I don't need gross" rules gross out, while "I don't need
the lamp" says which order has to go back, and "keep the lamp" says which does not.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from askfirst._language.english import records as words
from askfirst._language.english import user
from askfirst._language.text.tokens import Phrases, Token
from askfirst._language.user.intents import core
from askfirst._language.user.message import ParsedMessage, negated_in
from askfirst._language.user.readings import plain_answer
from askfirst._sentences import is_english

_NEGATIONS = Phrases([*user.NEGATES_CLAUSE, "not"])
_NO_MORE, _ACTED_ON = Phrases(words.NO_MORE), Phrases(words.ACTED_ON)
_KEEPS, _KEPT = Phrases(words.KEEPS), Phrases(words.KEPT)
_REPLACES, _ADDS = Phrases([*words.REPLACES, *user.CORRECTION]), Phrases(words.ADDS)
_JOINS, _NO = Phrases(words.JOINS), Phrases(user.NO)
_YES, _AGREES, _DISAGREES = Phrases(user.YES), Phrases(words.AGREES), Phrases(words.DISAGREES)
_POINTS_BACK = Phrases(words.POINTS_BACK)
_KEEPS_THAT, _CORRECTS = Phrases(words.KEEPS_THAT), Phrases(words.CORRECTS)
_MAYBE = Phrases(words.MAYBE)
_NEGATIONS_OF_VERB, _NOT_TO_BE = Phrases(user.NEGATES_CLAUSE), Phrases(words.NOT_TO_BE)
_BULLET = re.compile(r"\n[ \t]*[-*\u2022] ?$")
_REACH, _ITEM_WORDS = 4, 6

Move = Literal["go_ahead", "offer", "read_back", "yes_or_no", "question", "statement"]


@dataclass(slots=True)
class Prompt:
    """What was last put to the user, without which their reply means nothing."""

    text: str
    move: Move = "statement"
    options: list[str] = field(default_factory=list)
    found: list[str] = field(default_factory=list)
    """The names in it of one item that a tool found."""
    calls: list[str] = field(default_factory=list)
    """The calls that the gate itself asks a yes for."""


@dataclass(slots=True)
class UserMessage:
    text: str
    about: list[str] = field(default_factory=list)
    """The facts whose questions it replies to."""
    identifies: list[str] = field(default_factory=list)
    """The entities whose questions it replies to."""
    offered: dict[str, list[str]] = field(default_factory=dict)
    """By entity, the ids that the agent had just named."""
    prompt: Prompt | None = None
    opens_request: bool = False
    is_too_long: bool = False
    """It was past the limit, so its text is left out."""
    language: str = ""
    """The tag of the language that the gate spoke at the time."""

    @property
    def is_foreign(self) -> bool:
        """Its words may only look English: the "y" of "y cuánto cuesta" is no yes."""
        return not is_english(self.language)


class RecordMentions:
    def __init__(self, said: UserMessage, speech: ParsedMessage) -> None:
        self.said, self.speech = said, speech

    @cached_property
    def tokens(self) -> list[Token]:
        return self.speech.tokens

    @cached_property
    def core(self) -> str:
        return core(self.speech)

    @cached_property
    def parts(self) -> list[range]:
        """Its clauses, cut again at "and". Each speaks of one thing."""
        joins = {span.start for span in _JOINS.spans(self.tokens)}
        parts: list[range] = []
        for clause in self.speech.clauses:
            starts = [p for p in clause if p == clause.start or p in joins]
            parts += map(range, starts, [*starts[1:], clause.stop])
        return parts

    @cached_property
    def set_aside(self) -> set[int]:
        """The positions of words that say which record is not meant."""
        aside: set[int] = set()
        for clause in self.speech.clauses:
            tokens = self.tokens[clause.start : clause.stop]
            aside.update(clause.start + p for p in negated_in(tokens, _complaints(tokens)))
        for part in self.parts:
            tokens = self.tokens[part.start : part.stop]
            keeps = next(_keeping(tokens), None)
            if keeps and part.start + keeps.start not in aside:
                aside.update(part[keeps.stop :])
            if (kept := next(_KEPT.spans(tokens), None)) and kept.start:
                aside.update(part[: kept.start])
            if (spared := next(_NOT_TO_BE.spans(tokens), None)) and _is_passive(tokens, spared):
                aside.update(part[: spared.start])
        for before, part in pairwise(self.parts):
            tokens = self.tokens[part.start : part.stop]
            if any(part[span.start] not in aside for span in _KEEPS_THAT.spans(tokens)):
                aside.update(before)
        self._carry_on(aside)
        return aside

    def _carry_on(self, aside: set[int]) -> None:
        """Add what a negation covers past the end of its own part."""
        tokens, text = self.tokens, self.speech.text
        listing = forbidding = False
        whole: int | None = None
        for before, part in pairwise(self.parts):
            last, first = tokens[before[-1]], tokens[part.start]
            gap, goes_on = text[last.end : first.start], last.sentence == first.sentence
            if listing:
                listing = self._is_item(part) and not self._heads_list(part)
            else:
                forbidding = self._forbids(before, aside)
                runs_on = goes_on and before[-1] in aside and _is_code(last) and self._is_item(part)
                listing = forbidding and (":" in gap or runs_on)
            # "Do not, under any circumstances, cancel it."
            if (
                goes_on
                and _NEGATIONS_OF_VERB.positions(tokens[before.start : before.stop])
                >= {len(before) - 1}
                and self._is_interrupted(part)
            ):
                whole = first.sentence
            # "All my orders but A-1."
            excepts = first.key == words.BUT and goes_on and self._is_item(part[1:])
            if excepts and any(tokens[p].key in words.WHOLE for p in before[-_ITEM_WORDS:]):
                listing = True
            if listing or whole == first.sentence:
                aside.update(part)

    def _forbids(self, part: range, aside: set[int]) -> bool:
        """A plain "not" leads to no list: "Not A-1, A-2" asks for A-2."""
        tokens = self.tokens[part.start : part.stop]
        keeps = any(part[each.start] not in aside for each in _keeping(tokens))
        negates = any(_NEGATIONS_OF_VERB.spans(tokens)) and part[-1] in aside
        return keeps or negates or any(each.key in words.SPARES for each in tokens)

    def _is_item(self, part: range) -> bool:
        """Whether it only names a thing, and says nothing of it."""
        tokens = self.tokens[part.start : part.stop]
        if not 0 < len(tokens) <= _ITEM_WORDS or any(_REPLACES.spans(tokens)):
            return False
        opening = self.speech.text[max(0, tokens[0].start - 4) : tokens[0].start]
        keys = [each.key for each in tokens if each.key not in (*words.JOINS, words.OR)]
        if _BULLET.search(opening) or (len(tokens) == 1 and not _is_code(tokens[0])):
            return not any(key in user.POLITE for key in keys[:1] if len(keys) == 1)
        has_verb = any(key in words.IS for key in keys)
        return bool(keys) and not has_verb and (keys[0] in words.DEFINITE or has_digit(keys[0]))

    def _heads_list(self, part: range) -> bool:
        return self.speech.text.startswith(":", self.tokens[part[-1]].end)

    def _is_interrupted(self, part: range) -> bool:
        return self.tokens[part.start].key in words.INTERRUPTS

    @property
    def may_rule_out(self) -> bool:
        return bool(self.set_aside) or self.corrects is not None

    @cached_property
    def is_unwanted(self) -> bool:
        """Whether it says that something is not wanted, which may be a reason to return it."""
        negated = (self.tokens[position].key for position in self.speech.negated)
        return words.WANT in negated and not any(_ACTED_ON.spans(self.tokens))

    @cached_property
    def corrects(self) -> int | None:
        """The position from which it puts right an earlier slip."""
        if any(_ADDS.spans(self.tokens)):
            return None
        return min(_CORRECTS.positions(self.tokens), default=None)

    @cached_property
    def disowned(self) -> set[str]:
        """The nouns of "wrong email" and "that's not my order". "Not me" gives "me"."""
        short = (each for each in self.parts if len(each) <= _ITEM_WORDS + 2)
        texts = (" ".join(self.tokens[place].key for place in each) for each in short)
        nouns = {match[1] for each in texts if (match := re.fullmatch(words.DISOWNS, each))}
        return nouns if nouns.isdisjoint(words.ONESELF) else {*nouns, "me"}

    @property
    def only_corrects(self) -> bool:
        """Whether it says that something was wrong, and not what is right: "not that one"."""
        said = _CORRECTS.positions(self.tokens) | _REPLACES.positions(self.tokens)
        return self.corrects is not None and len(said) == len(self.tokens)

    @cached_property
    def renames(self) -> bool:
        """Whether it puts a slip right by naming a thing in words: "My bad, it's the chair"."""
        if self.corrects is None or self.said.about or any(map(_is_code, self.tokens)):
            return False
        return any(token.key in words.DEFINITE for token in self.tokens[self.corrects + 1 : -1])

    @cached_property
    def doubted(self) -> set[int]:
        """The positions of the words in alternatives that the user has not chosen between."""
        tokens = self.tokens
        maybes = [tokens[span.start].sentence for span in _MAYBE.spans(tokens)]
        sentences = {s for pair in pairwise(maybes) if pair[1] - pair[0] <= 1 for s in pair}
        doubted: set[int] = set()
        for position, token in enumerate(tokens):
            if token.key != words.OR or not position:
                continue
            after = tokens[position + 1 : position + _REACH + 1]
            numbered = any(map(_is_code, after))
            if not numbered and not any(each.key in words.OPENS_NAME for each in after[:1]):
                continue  # "Return A-1 or exchange it" names one order.
            if tokens[position - 1].sentence != token.sentence:
                sentences |= {token.sentence - 1, token.sentence}
            elif numbered or _is_code(tokens[position - 1]):
                doubted.update(range(position - 1, position + len(after) + 1))
            elif after[0].key in words.DEFINITE:  # "The blue lamp or the blue rug"
                around = range(max(position - 2, 0), position + len(after[:3]) + 1)
                doubted.update(p for p in around if tokens[p].sentence == token.sentence)
        return doubted | {p for p, token in enumerate(tokens) if token.sentence in sentences}

    @cached_property
    def replacing(self) -> dict[int, int]:
        """By sentence, the position from which what it names replaces what was named before."""
        found = {}
        for span in _REPLACES.spans(self.tokens):
            trailing = span.stop == len(self.tokens) or self._ends_clause(span.stop - 1)
            instead = trailing and self.tokens[span.start].key == words.REPLACES[0]
            if span.start not in self.speech.negated and not self._negates_next(span):
                found[self.tokens[span.start].sentence] = 0 if instead else span.start
        found |= dict.fromkeys(range(max(_POINTS_BACK.sentences(self.tokens), default=0)), 0)
        if (start := self.corrects) is not None:
            sentence = self.tokens[start].sentence
            found = {sentence: start, sentence + 1: start} | found
        if self.says_no:
            found.setdefault(0, 0)
            if len(self.tokens) > 1 and self.tokens[1].sentence:
                found.setdefault(1, 0)
        adding = _ADDS.sentences(self.tokens)
        return {sentence: start for sentence, start in found.items() if sentence not in adding}

    def replaces(self, position: int) -> bool:
        return position >= self.replacing.get(self.tokens[position].sentence, len(self.tokens))

    def _ends_clause(self, position: int) -> bool:
        return self.tokens[position].clause != self.tokens[position + 1].clause

    def _negates_next(self, span: range) -> bool:
        """ "Instead of" rules out what follows, and replaces nothing by itself."""
        return span.stop < len(self.tokens) and self.tokens[span.stop].key == words.OF

    @cached_property
    def new_values(self) -> set[int]:
        """The words for what a record is to become, as in "move my flight to May 19"."""
        found: set[int] = set()
        for part in self.parts:
            marks: tuple[str, ...] = ()
            for position in part:
                key = self.tokens[position].key
                if key in words.CHANGES_TO or key in words.CHANGES_FOR:
                    marks, verb = words.TO if key in words.CHANGES_TO else words.FOR, position
                elif key in marks and position > verb + 1 and not self._ends_route(position):
                    moved = self.tokens[verb + 1 : position]
                    if not all(e.key in words.NO_RECORD or self._is_sum(e) for e in moved):
                        found.update(self._phrase_from(position, part.stop))
                    marks = ()
        return found

    def _is_sum(self, token: Token) -> bool:
        is_small = token.key.isdecimal() and len(token.key) < _REACH
        return is_small or self.speech.text[token.start - 1] in "$\u00a3\u20ac"

    def _ends_route(self, position: int) -> bool:
        before = self.tokens[max(0, position - _REACH + 1) : position]
        return any(token.key == words.FROM for token in before)

    def _phrase_from(self, start: int, stop: int) -> Iterator[int]:
        yield start
        for position in range(start + 1, min(stop, start + _REACH + 1)):
            if self.tokens[position].key in words.RESTRICTS:
                return
            yield position

    @cached_property
    def says_no(self) -> bool:
        tokens = self.tokens
        alone = len(tokens) == 1 or (len(tokens) > 1 and self._ends_clause(0))
        return alone and _NO.length_at(tokens, 0) > 0

    @cached_property
    def says_yes(self) -> bool:
        tokens = self.tokens
        if self.said.is_foreign:
            return plain_answer(self.speech.text) is True
        if not tokens or self.says_no or self.speech.has_bare_no or any(_DISAGREES.spans(tokens)):
            return False
        agreeing = (span for span in _AGREES.spans(tokens) if not self.is_in_question(span.start))
        asks = self.is_in_question(0) and (len(tokens) == 1 or not self._ends_clause(0))
        opens = _YES.length_at(tokens, 0) > 0 and not asks
        if tokens[0].key in words.WEAK_YES:
            opens = opens and self.core in ("", *user.YES)
        return opens or any(span.start not in self.speech.negated for span in agreeing)

    def is_in_question(self, position: int) -> bool:
        return self.tokens[position].sentence in self._questions

    @cached_property
    def _questions(self) -> set[int]:
        return {t.sentence for t in self.tokens if self.speech.text.startswith("?", t.end)}


def _keeping(part: list[Token]) -> Iterator[range]:
    """The "leave" of "cancel my leave" is a noun."""
    for span in _KEEPS.spans(part):
        if not any(each.key in words.DEFINITE for each in part[: span.start][-2:]):
            yield span


def _is_passive(part: list[Token], negation: range) -> bool:
    after = [each.key for each in part[negation.stop - 1 : negation.stop + 2]]
    return negation.start > 0 and any(key in words.PASSIVE for key in after)


def has_digit(key: str) -> bool:
    return not key.isalpha() and any(map(str.isdigit, key))


def _is_code(token: Token) -> bool:
    return "@" in token.key or has_digit(token.key)


def _complaints(clause: list[Token]) -> Iterator[int]:
    """The positions of the negations that tell of trouble with a record, or of no use for it."""
    acted_on, no_more = any(_ACTED_ON.spans(clause)), any(_NO_MORE.spans(clause))
    keys = [*(token.key for token in clause), "", ""]
    for span in _NEGATIONS.spans(clause):
        verb = span.stop
        while keys[verb] in words.BEFORE_COMPLAINT and verb < span.stop + _REACH:
            verb += 1
        complains = keys[verb] in words.COMPLAINTS or (no_more and keys[verb] == words.WANT)
        complains = complains and not acted_on and keys[verb + 1] not in words.NO_COMPLAINT_BEFORE
        fails = keys[span.start] in words.FAILS or keys[verb] == words.LET
        if complains or keys[0] == words.WHY or (fails and keys[verb] not in words.MEANS):
            yield from span
