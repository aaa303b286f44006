"""What is known in a conversation, and on whose word."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from askfirst._errors import InputError
from askfirst._gate.arguments import Argument
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.speaking import voice_for
from askfirst._gate.state import GateState
from askfirst._language import (
    ChoiceState,
    MentionLog,
    ParsedMessage,
    RecordMentions,
    UserMessage,
    as_number,
    choice_for,
    name_words,
    named_choices,
    normalise,
    polar_mentions,
    read_value,
    same,
)
from askfirst._messages import Call, leaves
from askfirst._policy import Choice, Policy
from askfirst._sentences import Voice

_ROOTED_OR_GLOB = re.compile(r"^(?:\.\.|~)?/\S*$|^[\w./-]*\*[\w./*-]*$")
_COMPLETED = re.compile(r"([^,]{3,60}), ?([^\W\d][^\d,]{1,24})(?:, ?[^\d,]{2,24})?")
_OWN_ENDING = re.compile(r",? ([A-Z])[A-Za-z]")
_REACH = 3


@dataclass(frozen=True, slots=True)
class UngroundedArgument:
    """An argument's value that has no ground."""

    argument: Argument
    value: object
    """`None` when the call leaves it out."""
    instead: tuple[object, ...]
    """The values that do have ground."""
    refused: bool
    """The user has said no to it, so it may not even be assumed."""
    completed: bool = False
    """It is the user's word with a short ending of the model's, as "Fremont, CA" is."""


class Ledger:
    """A gate's state, with what follows from it under a policy.

    Only the user's words are saved, and not their reading, so a saved gate outlives a change to
    the policy or to a word list.
    """

    def __init__(self, policy: Policy, state: GateState) -> None:
        self.policy, self.state = policy, state
        self.arguments = _arguments(policy, of_entities=False)
        """By tool, those that hold a choice or a stated value."""
        self.targets = _arguments(policy, of_entities=True)
        """By tool, those that hold a record's id."""
        self.every_argument = [each for listed in self.arguments.values() for each in listed]
        self._standing = {each: ChoiceState() for each in self.every_argument if each.rule.choices}
        self.today = _today(state.context.get("today"))
        self._speech: list[ParsedMessage] = []
        self.remarks = MentionLog()
        self.books: dict[str, EntityResolver] = {}
        for name in policy.entities:
            self.books[name] = EntityResolver(name, policy, state, self.remarks, self.books)
        for said in state.said:
            self._read(said)

    def add(self, said: UserMessage) -> ParsedMessage:
        self.state.said.append(said)
        return self._read(said)

    def _read(self, said: UserMessage) -> ParsedMessage:
        speech = ParsedMessage(said.text, self.today)
        self._speech.append(speech)
        self.remarks.append(RecordMentions(said, speech))
        named = {
            each: named_choices(speech, each.rule, each.fact, replying=each.fact in said.about)
            for each in self._standing
        }
        # "Paris" in reply to "From where?" says nothing of where to.
        taken = {m.start for each in named if each.fact in said.about for m, _ in named[each]}
        for argument, mentions in named.items():
            if argument.fact not in said.about:
                mentions = [each for each in mentions if each[0].start not in taken]
            self._standing[argument] = self._standing[argument].after(speech, mentions)
        return speech

    @property
    def may_ask(self) -> bool:
        """Whether there is a round left, or one open that a question can join."""
        cap = self.policy.max_rounds
        return cap is None or self.state.charged or self.state.request.rounds < cap

    def chosen(self, argument: Argument) -> tuple[Choice, ...]:
        """The choices that the user's own words make."""
        return self._standing[argument].chosen if argument.rule.choices else ()

    def gaps(self, call: Call) -> list[UngroundedArgument]:
        found = (
            (self._choice_gap if argument.rule.choices else self._stated_gap)(argument, value)
            for argument in self.arguments.get(call.name, ())
            for value in argument.values(call.args)
        )
        return [gap for gap in found if gap]

    def replies_about(self, fact: str) -> list[ParsedMessage]:
        """This request's replies to questions about `fact`."""
        start = self.state.request.start
        pairs = zip(self.state.said[start:], self._speech[start:], strict=True)
        return [speech for said, speech in pairs if fact in said.about]

    def ground_of(self, argument: Argument) -> str:
        """Whose word an argument with no gap stands on."""
        if self.chosen(argument) or not self._known(argument.fact):
            return "the user said it"
        return "a tool provided it" if argument.fact in self.state.found else "the context holds it"

    def is_given(self, argument: Argument, value: object) -> bool:
        """Whether the context or a tool holds this value, and the user has not ruled it out."""
        gap = (self._choice_gap if argument.rule.choices else self._stated_gap)(argument, value)
        known = self._known(argument.fact)
        if argument.rule.choices:
            value = choice_for(argument.rule, value)
            known = [choice_for(argument.rule, each) for each in known]
        return not gap and any(same(value, each) for each in known)

    @property
    def voice(self) -> Voice:
        return voice_for(self.policy, self.state)

    def _known(self, fact: str) -> list[object]:
        return list(leaves([self.state.context.get(fact), self.state.found.get(fact)]))

    def _choice_gap(self, argument: Argument, value: object) -> UngroundedArgument | None:
        standing = self._standing[argument]
        grounded = standing.chosen
        if not standing.overrides:
            known = (choice_for(argument.rule, each) for each in self._known(argument.fact))
            grounded = tuple(c for c in known if c is not None and c not in standing.ruled_out)
        choice = None if value is None else choice_for(argument.rule, value)
        if choice is not None and choice in grounded:
            return None
        instead = () if choice in standing.doubted else grounded
        return UngroundedArgument(argument, value, instead, refused=choice in standing.ruled_out)

    def _stated_gap(self, argument: Argument, value: object) -> UngroundedArgument | None:
        stance = None if value is None else self._stance_on(value, argument.fact)
        known = [
            each
            for each in self._known(argument.fact)
            if (said := self._stance_on(each, argument.fact)) == "meant"
            or (said is None and not self._gives_another(each, argument.fact))
        ]
        if stance == "meant" or any(same(value, each) for each in known):
            return None
        answered_otherwise = as_number(value) is not None and any(
            isinstance(quantity, Decimal)
            for reply in self.replies_about(argument.fact)
            for quantity in reply.quantities
        )
        refused = stance in ("negated", "corrected") or answered_otherwise
        completed = stance is None and not known and self._is_completed(value, argument.fact)
        return UngroundedArgument(argument, value, tuple(known), refused, completed)

    def _is_completed(self, value: object, fact: str) -> bool:
        match = _COMPLETED.fullmatch(value) if isinstance(value, str) else None
        if not match or self._stance_on(match[1], fact) != "meant":
            return False
        # "Portland, Maine" may become "Portland, ME", and never "Portland, OR".
        endings = (
            _OWN_ENDING.match(speech.written, speech.tokens[mention.end - 1].end)
            for speech in self._speech[self.state.request.start :]
            for mention in speech.mentions(match[1])
        )
        initials = (own[1] for own in endings if own)
        return all(initial == match[2][0].upper() for initial in initials)

    def _gives_another(self, known: object, fact: str) -> bool:
        """Whether the user has given a value of their own in place of the one that was known."""
        kinds = tuple(type(each) for each in read_value(known).quantities[:1])
        for speech in self._speech[self.state.request.start :]:
            ends = [mention.end for mention in speech.mentions(name_words(fact))]
            spans = (
                s for q, found in speech.quantities.items() if isinstance(q, kinds) for s in found
            )
            if ends and any(0 <= span.start - end <= _REACH for span in spans for end in ends[-3:]):
                return True
            if "@" in str(known) and any("@" in token.key for token in speech.tokens):
                return True
        return False

    def _stance_on(self, value: object, fact: str) -> str | None:
        """How the user last spoke of `value` in this request."""
        wanted = read_value(value)
        kind = type(wanted.quantities[0]) if wanted.quantities else type(None)
        # /build is not build, and logs/* is not logs.
        literal = normalise(str(value)) if _ROOTED_OR_GLOB.search(str(value)) else ""
        corrected = False
        for place in reversed(range(self.state.request.start, len(self._speech))):
            speech = self._speech[place]
            if isinstance(value, bool):
                replying = fact in self.state.said[place].about
                mentions = polar_mentions(speech, value, fact, replying=replying)
            else:
                mentions = speech.mentions(wanted) if literal in speech.text else []
            correction = speech.corrected.get(kind, -1) if wanted.quantities else -1
            if mentions:
                last = mentions[-1]
                return "corrected" if corrected or last.start < correction else last.stance
            corrected = corrected or correction >= 0
        return None


def _arguments(policy: Policy, *, of_entities: bool) -> dict[str, list[Argument]]:
    return {
        tool: [
            Argument(*each) for each in rules.args.items() if bool(each[1].entity) == of_entities
        ]
        for tool, rules in policy.tools.items()
    }


def _today(value: object) -> date | None:
    if value is None:
        return None
    day = next(iter(read_value(str(value).partition("T")[0]).quantities), None)
    if not isinstance(day, date) or not 1000 < day.year < 9000:
        raise InputError(f"The context's `today` is {value!r}. Write a date, such as 2026-03-31.")
    return day
