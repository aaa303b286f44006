"""What kind of reply a question of the agent's is after."""

from collections.abc import Sequence

from askfirst._language.english import records as words
from askfirst._language.user.identifiers import is_named
from askfirst._language.user.message import ParsedMessage

_REACH = 5


def after_which(question: ParsedMessage) -> dict[int, str | None]:
    """By position, the words that a "which" may ask about. The "one" of "which one" is `None`."""
    keys = [token.key for token in question.tokens]
    return {
        position: None if keys[position] == words.ONE else keys[position]
        for start, key in enumerate(keys)
        if key in words.WHICH
        for position in range(start + 1, min(len(keys), start + _REACH))
    }


def is_open_question(question: ParsedMessage) -> bool:
    """Whether a yes would be no answer to it."""
    keys = [token.key for token in question.tokens]
    opens = any(key in words.OPEN for key in keys[:1]) or any(key in words.WHICH for key in keys)
    return opens or any(question.mentions(each) for each in words.REQUESTS)


def asks_for_own(question: ParsedMessage, identifiers: Sequence[str]) -> bool:
    """Whether it asks who the user is, unlike "What is your new email?"."""
    keys = {token.key for token in question.tokens}
    if keys.isdisjoint(words.YOURS) or not keys.isdisjoint(words.NOT_CURRENT):
        return False
    return any(is_named(question, each) for each in identifiers)


def lists_alternatives(question: ParsedMessage) -> bool:
    return any(token.key == words.OR for token in question.tokens)


def names_an_id(question: ParsedMessage) -> bool:
    return any(token.key in words.AN_ID for token in question.tokens)
