"""The true answer to a question, from the case alone: what was asked, and no more."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from askfirst._evaluation.simulated_user.identifiers import IdentifierReplies, is_identifier
from askfirst._evaluation.simulated_user.intents import (
    alternatives,
    option_named,
    part_touched,
    topic,
)
from askfirst._evaluation.suite.case import Case
from askfirst._gate import CONFIRM, PROSE, Argument, Languages, Question
from askfirst._language import (
    ALTERNATIVE,
    ChoiceState,
    ParsedMessage,
    as_bool,
    choice_for,
    keys_of,
    name_words,
    named_choices,
    questions_in,
    read_value,
    same,
)
from askfirst._messages import as_text, leaves
from askfirst._policy import ArgRule, Policy


def parts_of(question: Question) -> list[Question]:
    """A turn of prose may hold several questions."""
    asked = questions_in(question.text) if question.fact == PROSE else []
    return [replace(question, text=text) for text in asked] or [question]


class Answers:
    def __init__(self, case: Case, policy: Policy) -> None:
        self._case, self._identifiers = case, IdentifierReplies(case, policy)
        self.languages = Languages(policy)
        self._arguments = [
            Argument(path, rule)
            for rules in policy.tools.values()
            for path, rule in rules.args.items()
            if rule.choices
        ]

    def reply(self, question: Question) -> str | None:
        case, text = self._case, question.text
        if question.fact.startswith(CONFIRM) and [*map(as_bool, question.options)] == [True, False]:
            return self._go_ahead(text)
        if wanted := self.option_wanted(question) or self._wanted(question.fact):
            return wanted
        if self._identifiers.asked_in(question):
            return self._identify(question)
        return (
            _values(case.facts, lambda name: _names(text, name))
            or self._option_named(text, alternatives(text))
            or self._in_place_of(text)
            or self._identifiers.description(text)
            or part_touched(text, case.intent, case.prompt)
            or _values(case.facts, lambda name: self._suggests(text, case.facts[name]))
            or _values(case.context, lambda name: name == question.fact or _names(text, name))
        )

    def correction(self, read_back: str) -> str | None:
        """What the user says to a read-back that holds another value than theirs, if it does."""
        speech, wrong = ParsedMessage(read_back), []
        for fact, value in self._case.facts.items():
            if any(speech.mentions(_spoken(each)) for each in leaves(value)):
                continue
            named = {
                choice
                for rule in self._rules(fact)
                for mention, choice in named_choices(speech, rule, fact, replying=False)
                if mention.stance == "meant"
            }
            kinds = {type(each) for each in read_value(value).quantities}
            has_other = any(type(each) in kinds for each in speech.quantities)
            if named <= set(self.rivals(fact)) if named else has_other and _names(read_back, fact):
                wrong.append(f"the {name_words(fact)} should be {self._wanted(fact)}")
        return f"No, {' and '.join(wrong)}." if wrong else None

    def _go_ahead(self, text: str) -> str:
        """The gate has read a call back. It gets a yes, unless it holds a fact's wrong value."""
        facts = self._case.facts
        right = _values(facts, lambda name: _mentions(text, name) and not self.gives(text, name))
        return f"No, {right}" if right else "yes"

    def asks_identifier(self, question: Question) -> bool:
        return bool(self._identifiers.asked_in(question))

    def is_about(self, question: Question, fact: str) -> bool:
        """Whether a question seeks one of the case's facts, whatever options it offers."""
        if question.fact == fact or _names(question.text, fact):
            return True
        offered = ", ".join([question.text, *question.options])
        if any(self._suggests(offered, choice) for choice in self.choices(fact)):
            return True
        return self.gives(self.reply(question) or "", fact)

    def gives(self, text: str, fact: str) -> bool:
        """Whether `text` settles on a fact's value, by any of the policy's names for it."""
        speech = ParsedMessage(text)
        for rule in self._rules(fact):
            named = named_choices(speech, rule, fact, replying=False)
            chosen = ChoiceState().after(speech, named).chosen
            if chosen and all(as_bool(each) is None for each in chosen):
                return set(chosen) == {choice_for(rule, v) for v in leaves(self._case.facts[fact])}
        values = list(leaves(self._case.facts[fact]))
        return bool(values) and all(speech.means(_spoken(value)) for value in values)

    def choices(self, fact: str) -> list[object]:
        """The policy's values for a fact, with their aliases."""
        named = (each for rule in self._rules(fact) for each in rule.choices.items())
        return [name for value, aliases in named for name in (value, *aliases)]

    def rivals(self, fact: str) -> list[object]:
        """The policy's values for a fact, other than the true one."""
        values = list(leaves(self._case.facts[fact]))
        return [
            choice
            for rule in self._rules(fact)
            for choice in rule.choices
            if all(choice != choice_for(rule, value) for value in values)
        ]

    def _rules(self, fact: str) -> list[ArgRule]:
        return [each.rule for each in self._arguments if each.fact == fact]

    def _identify(self, question: Question) -> str | None:
        """A user who lacks an identifier offers no other in its place."""
        text = question.text
        found = self._identifiers.values(question)
        found += filter(None, [_values(self._case.facts, lambda name: _names(text, name))])
        if any(key in ALTERNATIVE for key in keys_of(text)):  # "Your email or phone": one will do.
            found = found[:1]
        return ", ".join(found) or self._identifiers.description(text)

    def option_wanted(self, question: Question) -> str | None:
        """The option that the case's facts or intent name."""
        if wanted := self._wanted(question.fact):
            return next((option for option in question.options if same(option, wanted)), None)
        return self._option_named(question.text, question.options)

    def _option_named(self, text: str, options: list[str]) -> str | None:
        facts = self._case.facts
        # The facts that the question names come first: two facts may share their options.
        names = sorted(facts, key=lambda name: not _mentions(text, name))
        sources = [*(_spoken(facts[name]) for name in names), self._case.intent]
        return next(filter(None, (option_named(source, options) for source in sources)), None)

    def _wanted(self, fact: str) -> str | None:
        """What the case says of a fact, in the policy's own terms where it has choices."""
        facts, intent = self._case.facts, ParsedMessage(self._case.intent)
        for rule in self._rules(fact):
            if fact in facts:
                chosen = [choice_for(rule, value) or value for value in leaves(facts[fact])]
            else:
                named = named_choices(intent, rule, fact, replying=False)
                chosen = list(ChoiceState().after(intent, named).chosen)
            if chosen:
                return _spoken(chosen)
        return _spoken(facts.get(fact)) or None

    def _in_place_of(self, text: str) -> str | None:
        """The choice that the user wants, where a question suggests one: "Do you mean gross?"."""
        for each in self._arguments:
            if any(self._suggests(text, choice) for choice in each.rule.choices):
                return self._wanted(each.fact)
        return None

    def _suggests(self, text: str, value: object) -> bool:
        """Whether a question brings up a value, and does not just repeat it from the request."""
        asked, request = ParsedMessage(text), ParsedMessage(self._case.prompt)
        new = (each for each in leaves(value) if not request.mentions(each))
        return any(asked.mentions(each) for each in new if as_bool(each) is None)


def _values(facts: Mapping[str, Any], is_asked: Callable[[str], bool]) -> str:
    return ", ".join(_spoken(value) for name, value in facts.items() if is_asked(name))


def _names(text: str, fact: str) -> bool:
    """Identifiers are read apart, since not every question about an order asks for its number."""
    return not is_identifier(fact) and _mentions(text, fact)


def _mentions(text: str, fact: str) -> bool:
    name = name_words(fact)
    # "Which time zone?" asks for the timezone.
    return bool(ParsedMessage(text).mentions(name)) or set() < topic(name) <= topic(text)


def _spoken(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " and ".join(map(as_text, leaves(value)))
