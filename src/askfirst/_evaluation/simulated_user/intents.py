"""Finding the one part of an intent that a question touches."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from askfirst._evaluation.simulated_user import words
from askfirst._language import ALTERNATIVE, EMPTY, MONTHS, WEEKDAYS, ParsedMessage, Phrases, keys_of

_VAGUE = Phrases(words.VAGUE)
_ASKS_WHEN, _ASKS_NUMBER = Phrases(words.ASKS_WHEN), Phrases(words.ASKS_NUMBER)
_ASKS_PLACE = Phrases(words.ASKS_PLACE)
_PART = re.compile(rf"[.,;:!?](?:\s|$)|[\n()]|\s(?=(?:{'|'.join(words.OPENS_PART)})\s)", re.I)
_WHEN = {*MONTHS, *WEEKDAYS, *words.PERIODS}
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_EMPTY = frozenset(EMPTY)


def topic(text: str) -> set[str]:
    """The words that carry meaning, with singular and plural as one."""
    keys = (key for key in keys_of(text) if key not in _EMPTY)
    return {re.sub(r"(?<=...)(?:ies|y|es|e|s)$", "", key) for key in keys}


def option_named(intent: str, options: Sequence[str]) -> str | None:
    """The one option that `intent` means, by its whole label or else by its own words."""
    speech = ParsedMessage(intent)
    whole = [option for option in options if speech.means(option)]
    longest = max(whole, key=len, default="")
    if whole and all(ParsedMessage(longest).mentions(option) for option in whole):
        return longest
    meant = topic(" ".join(t.key for p, t in enumerate(speech.tokens) if p not in speech.negated))
    topics = [topic(option) for option in options]
    shared = {
        word for one in topics for other in topics if one is not other for word in one & other
    }
    scores = [len((each - shared) & meant) for each in topics]
    best = max(scores, default=0)
    return options[scores.index(best)] if best and scores.count(best) == 1 else None


def alternatives(question: str) -> list[str]:
    """The words that a question in prose sets against each other, as in "gross or net"."""
    speech = ParsedMessage(question)
    content = [t for t in speech.tokens if t.key not in _EMPTY or t.key in ALTERNATIVE]
    found = []
    for one, other in pairwise(content):
        if one.key in ALTERNATIVE or other.key in ALTERNATIVE:
            found.append(other if one.key in ALTERNATIVE else one)
        elif speech.text.startswith(",", one.end):
            found.append(one)
    if not any(token.key in ALTERNATIVE for token in content):
        return []
    return list(dict.fromkeys(speech.text[token.start : token.end] for token in found))


def part_touched(question: str, intent: str, prompt: str) -> str | None:
    """The clause of `intent` that `question` is about."""
    speech, asked, told = ParsedMessage(question), topic(question), topic(prompt)
    if intent != prompt:
        # Most questions repeat the request's words. Only "Which revenue?" is about one of them.
        asked -= told if any(_VAGUE.spans(speech.tokens)) else told - _singled_out(speech)
    parts = [_trimmed(part) for part in _PART.split(intent) if topic(part)]

    def fit(part: str) -> tuple[bool, int, int]:
        own = topic(part)
        touches = len(own & asked) + _is_of_kind(part, speech)
        return bool(touches and own - told), len(own & asked - told), touches

    best = max(parts, key=fit, default="")
    # Where the intent adds to the request, a part that only repeats the request answers nothing.
    return best if fit(best)[0] or (fit(best)[2] and intent == prompt) else None


def _singled_out(question: ParsedMessage) -> set[str]:
    keys = [t.key for t in question.tokens if t.key not in _EMPTY or t.key in words.ASKS_WHICH]
    return topic(" ".join(key for before, key in pairwise(keys) if before in words.ASKS_WHICH))


def _trimmed(part: str) -> str:
    first, _, rest = part.strip().partition(" ")
    return rest if first.lower() in words.DANGLING else part.strip()


def _is_of_kind(part: str, question: ParsedMessage) -> bool:
    """Whether `part` is a time, an amount or a place, and the question asks for one."""
    keys, asked = keys_of(part), question.tokens
    found = ParsedMessage(part).quantities
    when = any(key in _WHEN or _YEAR.fullmatch(key) for key in keys)
    if when or any(not isinstance(each, Decimal) for each in found):
        return any(_ASKS_WHEN.spans(asked))
    if found:
        return any(_ASKS_NUMBER.spans(asked))
    return bool(keys) and keys[0] in words.OPENS_PLACE and any(_ASKS_PLACE.spans(asked))
