"""What a user's message asks of the conversation itself: a person, or a choice made for them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from askfirst._language.english import user as words
from askfirst._language.text.inflection import singulars_and_plurals
from askfirst._language.text.tokens import Phrases, Token, keys_of
from askfirst._language.user.message import ParsedMessage, negated_in

_ASKS_FOR_PERSON = re.compile("|".join(words.ASKS_FOR_PERSON))
_CODE = re.compile(r"`[^`]{0,500}`|(?<!\S)(?=\S{0,200}(?:[*/\\_=<>{}|]|\w\.\w\w)[^\s*])\S+")
_NOUNS_FOR_PERSON = {form for e in words.NOUNS_FOR_PERSON for form in singulars_and_plurals(e)}
_HANDS_OVER = re.compile(words.HANDS_OVER)
_PERSON_ALONE = re.compile(words.PERSON_ALONE)
_NOT_ASKING_NOW = Phrases(words.NOT_ASKING_NOW)
_LEAVES_CHOICE = Phrases(words.LEAVES_CHOICE)
_DECLINES = Phrases(words.DECLINES)
_POLITE = Phrases(words.POLITE)


def wants_person(speech: ParsedMessage) -> bool:
    if _NOUNS_FOR_PERSON.isdisjoint(token.key for token in speech.tokens):
        return False
    if (prose := _CODE.sub(_as_one_word, speech.text)) != speech.text:
        speech = ParsedMessage(prose)  # The "agent" of agent-*.jsonl is a file's name.
    tokens = speech.tokens
    conditional = _NOT_ASKING_NOW.sentences(tokens)
    for _, sentence in groupby(tokens, lambda token: token.sentence):
        if _PERSON_ALONE.fullmatch(" ".join(token.key for token in sentence)):
            return True
    for clause in _clauses(tokens):
        if tokens[clause.start].sentence in conditional:
            continue
        keys = [tokens[position].key for position in clause]
        offsets = list(accumulate(len(key) + 1 for key in keys))
        for match in _ASKS_FOR_PERSON.finditer(" ".join(keys)):
            if clause.start + bisect_right(offsets, match.start()) not in speech.negated:
                return True
    return False


def _as_one_word(code: re.Match[str]) -> str:
    """Emphasis, or a missing space after a full stop, makes no code."""
    is_prose = re.fullmatch(r"[*_]*[a-z]+[*_]*[.!?,]*|[a-z]+\.(?:get|can|please|i)", code[0])
    return code[0] if is_prose else "code"


def hands_over(text: str) -> bool:
    """Whether an agent says that it is passing the user to a person."""
    speech = ParsedMessage(text)
    clauses = (speech.tokens[each.start : each.stop] for each in speech.clauses)
    return any(
        _HANDS_OVER.search(" ".join(token.key for token in clause)) and not any(negated_in(clause))
        for clause in clauses
    )


def leaving_choice(speech: ParsedMessage, *, replying: bool = True) -> Iterator[str]:
    """For each clause that leaves a choice to the agent, the rest of it, which may say which."""
    if replying and core(speech) in words.LEAVES_CHOICE_ALONE:
        yield ""
    for clause in _clauses(speech.tokens):
        tokens = speech.tokens[clause.start : clause.stop]
        spans = list(_LEAVES_CHOICE.spans(tokens))
        if spans and clause.start + spans[0].start not in speech.negated:
            yield _without(tokens, {p for span in spans for p in span} | _POLITE.positions(tokens))


def declines(speech: ParsedMessage) -> bool:
    """Whether a reply is empty, or says that the user cannot or will not answer."""
    return not speech.tokens or any(_DECLINES.spans(speech.tokens))


def pointed_at(speech: ParsedMessage, options: Sequence[str]) -> list[str]:
    """The options that a reply such as "2", "the latter" or "both" points at without a name."""
    if any(speech.mentions(option) for option in options):
        return []
    reply = core(speech)
    if reply in words.EVERY_OPTION:
        return list(options)
    if reply.isdecimal() and any(key[0].isdigit() for o in options for key in keys_of(o)):
        return []  # Among numbers, "2" is a number of the user's own.
    return [
        option for option, names in zip(options, words.ORDINALS, strict=False) if reply in names
    ]


def core(speech: ParsedMessage) -> str:
    """A reply without the words that it could do without."""
    return _without(speech.tokens, _POLITE.positions(speech.tokens))


def _without(tokens: Sequence[Token], dropped: set[int]) -> str:
    return " ".join(token.key for place, token in enumerate(tokens) if place not in dropped)


def _clauses(tokens: Sequence[Token]) -> Iterator[range]:
    start = 0
    for _, clause in groupby(tokens, lambda token: token.clause):
        yield range(start, start := start + len(list(clause)))
