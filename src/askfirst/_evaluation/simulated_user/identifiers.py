"""How the `rules` user answers a question for an order number, an email or the like."""

import re
from collections.abc import Iterator, Sequence

from askfirst._evaluation.simulated_user import words
from askfirst._evaluation.simulated_user.intents import topic
from askfirst._evaluation.suite.case import Case
from askfirst._gate import Question
from askfirst._language import (
    ParsedMessage,
    RecordMentions,
    UserMessage,
    declines,
    is_named,
    kind_of,
    name_words,
    supplied_in,
)
from askfirst._messages import as_text, leaves
from askfirst._policy import Policy

_WHICH = rf"\b(?:{'|'.join(words.ASKS_WHICH)})\s+(?:(?:{'|'.join(words.OF_YOURS)})\s+)*"
_CLAUSE = re.compile(r"[.,;:!?](?:\s|$)")
_IDENTIFYING = re.compile(r"@|\d{3}")


def is_identifier(name: str) -> bool:
    return bool(name_words(name)) and kind_of(name) != "other"


class IdentifierReplies:
    def __init__(self, case: Case, policy: Policy) -> None:
        self._case, self._held = case, case.context | case.facts
        listed = [
            identifier
            for name, entity in policy.entities.items()
            for identifier in entity.ask_for or (f"{name}_id",)
        ]
        self._known = list(filter(is_identifier, dict.fromkeys([*self._held, *listed])))
        self._details = {
            name_words(path.rpartition(".")[2].partition("[")[0])
            for entity in policy.entities.values()
            for path in entity.match_on
        }

    def asked_in(self, question: Question) -> list[str]:
        """The identifiers that a question asks for, whether or not the user has them."""
        if question.fact in self._known:
            return [question.fact]
        text = question.text
        own = [name for name in self._known if _names(text, name) or _points_at(text, name)]
        return own + [each for each in words.IDENTIFIERS if ParsedMessage(text).mentions(each)]

    def values(self, question: Question) -> list[str]:
        """Those of them that the user has."""
        found = (self._value(name, name == question.fact) for name in self.asked_in(question))
        return list(dict.fromkeys(filter(None, found)))

    def description(self, text: str) -> str | None:
        """What tells the user's record from the others, for "Which lamp?" or "Describe it"."""
        case = self._case
        which = topic(" ".join(re.findall(rf"{_WHICH}(\w+)", text, re.I)))
        invited = any(ParsedMessage(text).mentions(each) for each in words.ASKS_DESCRIPTION)
        if not self._details or not (invited or which & topic(case.prompt)):
            return None
        details = [value for name, value in case.facts.items() if name_words(name) in self._details]
        return " ".join(map(as_text, leaves(details))) or next(_narrowing(case), None)

    def _value(self, identifier: str, by_name: bool) -> str:
        """From the facts or the context, under any of its names, or else from the case's words."""
        held, case = self._held, self._case
        if same := [each for each in self._known if each in held and _is_same(each, identifier)]:
            value = held[identifier if identifier in same else same[-1]]
            return " and ".join(as_text(each) for each in leaves(value) if each is not None)
        # An intent may give a bare "A-17". In a request, that may be anything.
        asked = [identifier] if by_name and case.intent != case.prompt else []
        written = list(self._written(case.intent, identifier, asked))
        return " and ".join(written or self._written(case.prompt, identifier, []))

    def _written(self, text: str, identifier: str, asked: Sequence[str]) -> Iterator[str]:
        names = [*words.IDENTIFIERS, *self._known, identifier]
        for each in supplied_in(
            RecordMentions(UserMessage(text), ParsedMessage(text)), names, asked
        ):
            if each.sure and _is_same(each.identifier, identifier):
                typed = re.search(re.escape(each.value), text, re.I)
                yield typed[0] if typed else each.value


def _names(text: str, identifier: str) -> bool:
    return is_named(ParsedMessage(text), identifier)


def _points_at(text: str, identifier: str) -> bool:
    """Both "Which order?" and "Is it order A-17?" ask for the `order_id`."""
    noun = re.escape(name_words(identifier).rpartition(" ")[0])
    return bool(noun and re.search(rf"{_WHICH}{noun}s?\b|\b{noun} #?[a-z-]*\d", text, re.I))


def _is_same(one: str, other: str) -> bool:
    """An `order_number` is an `order_id`, and a `mobile` is a `phone`."""
    return one == other or (_names(name_words(one), other) and _names(name_words(other), one))


def _narrowing(case: Case) -> Iterator[str]:
    """The clauses of the intent that say more of something in the request."""
    told = topic(case.prompt)
    for clause in _CLAUSE.split(case.intent):
        own = topic(clause)
        if (
            own & told
            and own - told
            and not (_IDENTIFYING.search(clause) or declines(ParsedMessage(clause)))
        ):
            yield clause.strip()
