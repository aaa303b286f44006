"""What is known in a conversation, and on whose word."""

from dataclasses import dataclass
from datetime import date

from askfirst._errors import InputError
from askfirst._gate.arguments import Argument
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.speaking import Languages
from askfirst._gate.state import GateState
from askfirst._language import (
    ChoiceState,
    Exchange,
    MentionLog,
    ParsedMessage,
    UserMessage,
    Value,
    answers_otherwise,
    as_bool,
    asks_for_same,
    choice_for,
    gives_another,
    is_completed,
    is_taken_up,
    named_choices,
    read_value,
    same,
    stance_on,
)
from askfirst._messages import Call, leaves
from askfirst._policy import Choice, Policy
from askfirst._sentences import Voice

_GROUNDED = ("meant", "agreed")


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
        self.languages = Languages(policy)
        self.arguments = _arguments(policy, of_entities=False)
        """By tool, those that hold a choice or a stated value."""
        self.targets = _arguments(policy, of_entities=True)
        """By tool, those that hold a record's id."""
        self.every_argument = [each for listed in self.arguments.values() for each in listed]
        self.states_values = any(each.rule.stated for each in self.every_argument)
        self.today = _today(state.context.get("today"))
        self.read_anew()

    def read_anew(self) -> None:
        self.last_chosen: dict[Argument, int] = {}
        """The place of the latest message to change each choice's standing, or to name one."""
        self._standing = {each: ChoiceState() for each in self.every_argument if each.rule.choices}
        self.dialogue: list[Exchange] = []
        self.remarks = MentionLog()
        self.books: dict[str, EntityResolver] = {}
        for name in self.policy.entities:
            self.books[name] = EntityResolver(
                name, self.policy, self.state, self.remarks, self.books
            )
        for said in self.state.said:
            self._read(said)

    def read(self, said: UserMessage) -> Exchange:
        return Exchange(self.languages.glossed(said, self.every_argument), self.today)

    def add(self, said: UserMessage) -> Exchange:
        self.state.said.append(said)
        return self._read(said)

    def _read(self, said: UserMessage) -> Exchange:
        exchange = self.read(said)
        speech = exchange.speech
        self.dialogue.append(exchange)
        self.remarks.append(exchange.remark)
        for argument, standing in self._standing.items() if said.prompt else ():
            if not said.about or argument.fact in said.about:
                self._settle(argument, _after_agreeing(exchange, argument, standing))
        named = {
            each: named_choices(speech, each.rule, each.fact, replying=each.fact in said.about)
            for each in self._standing
        }
        # "Paris" in reply to "From where?" says nothing of where to.
        taken = {m.start for each in named if each.fact in said.about for m, _ in named[each]}
        for argument, mentions in named.items():
            if said.is_foreign and not exchange.acts.agrees:
                mentions = [
                    e for e in mentions if not as_bool(e[1]) or _is_alias(speech, argument, e[1])
                ]
            if argument.fact not in said.about:
                mentions = [each for each in mentions if each[0].start not in taken]
            self._settle(argument, self._standing[argument].after(speech, mentions))
        return exchange

    def _settle(self, argument: Argument, standing: ChoiceState) -> None:
        if standing is not self._standing[argument]:
            self._standing[argument], self.last_chosen[argument] = standing, len(self.dialogue) - 1

    @property
    def topic(self) -> list[Exchange]:
        """The exchanges whose values count: this request's, and those that it carries on from."""
        return self.dialogue[max(0, self.state.request.start - self.state.request.carried) :]

    @property
    def may_ask(self) -> bool:
        """Whether there is a round left, or one open that a question can join."""
        cap = self.policy.max_rounds
        return cap is None or self.state.charged or self.state.request.rounds < cap

    def chosen(self, argument: Argument) -> tuple[Choice, ...]:
        """The choices that the user's own words make."""
        return self._standing[argument].chosen if argument.rule.choices else ()

    def gaps(self, call: Call) -> list[UngroundedArgument]:
        arguments = self.arguments.get(call.name, ())
        beside = [read_value(each) for each in leaves(call.args)] if arguments else []
        found = (
            self._gap(argument, value, beside)
            for argument in arguments
            for value in argument.values(call.args)
        )
        return [gap for gap in found if gap and not self._is_repeated(gap, call, beside)]

    def _is_repeated(self, gap: UngroundedArgument, call: Call, beside: list[Value]) -> bool:
        """Whether "the same" gives the value: that of the tool's last call, or of the record."""
        argument = gap.argument
        if gap.refused or gap.value is None or not argument.rule.stated:
            return False
        last = [each.args for each in self.state.writes[-1:] if each.tool == call.name]
        earlier = any(same(gap.value, each) for args in last for each in argument.values(args))
        held = (
            value
            for target in self.targets.get(call.name, ())
            for id in target.values(call.args)
            for value in leaves(self.books[str(target.rule.entity)].fields_of(id))
        )
        if not earlier and not any(same(gap.value, each) for each in held):
            return False
        return asks_for_same(self.topic, gap.value, None if earlier else argument.fact, beside)

    def replies_about(self, fact: str) -> list[ParsedMessage]:
        """This request's replies to questions about `fact`."""
        exchanges = self.dialogue[self.state.request.start :]
        return [each.speech for each in exchanges if fact in each.said.about]

    def ground_of(self, argument: Argument) -> str:
        """Whose word an argument with no gap stands on."""
        if self.chosen(argument) or not self._known(argument.fact):
            return "the user said it or agreed to it"
        return "a tool provided it" if argument.fact in self.state.found else "the context holds it"

    def is_given(self, argument: Argument, value: object) -> bool:
        """Whether the context or a tool holds this value, and the user has not ruled it out."""
        gap = self._gap(argument, value, [])
        known = self._known(argument.fact)
        if argument.rule.choices:
            value = choice_for(argument.rule, value)
            known = [choice_for(argument.rule, each) for each in known]
        return not gap and any(same(value, each) for each in known)

    @property
    def voice(self) -> Voice:
        return self.languages.of(self.state)

    def _known(self, fact: str) -> list[object]:
        return list(leaves([self.state.context.get(fact), self.state.found.get(fact)]))

    def _gap(
        self, argument: Argument, value: object, beside: list[Value]
    ) -> UngroundedArgument | None:
        """`beside` are the values of its call."""
        if argument.rule.choices:
            return self._choice_gap(argument, value)
        return self._stated_gap(argument, value, beside)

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

    def _stated_gap(
        self, argument: Argument, value: object, beside: list[Value]
    ) -> UngroundedArgument | None:
        fact, topic = argument.fact, self.topic
        stance = None if value is None else stance_on(topic, value, fact, beside)
        if stance in _GROUNDED:
            return None
        known = [
            each
            for each in self._known(fact)
            if (said := stance_on(topic, each, fact, beside)) in _GROUNDED
            or (said is None and not gives_another(topic, each, fact))
        ]
        if any(same(value, each) for each in known):
            return None
        if stance is None and value is not None and self._is_taken_up(value, beside):
            return None
        refused = stance in ("negated", "corrected", "replaced")
        refused = refused or answers_otherwise(self.replies_about(fact), value)
        completed = stance is None and not known and is_completed(topic, value, fact)
        return UngroundedArgument(argument, value, tuple(known), refused, completed)

    def _is_taken_up(self, value: object, beside: list[Value]) -> bool:
        since = self.dialogue[self.state.writes[-1].at if self.state.writes else 0 :]
        return any(each.prompt.found for each in since) and is_taken_up(since, value, beside)


def _after_agreeing(exchange: Exchange, argument: Argument, standing: ChoiceState) -> ChoiceState:
    """A choice that the agent named, and the user picked or agreed to, is the user's."""
    texts = [exchange.picked] if exchange.picked else []
    if not texts and exchange.accepts and not exchange.options:
        # "Your card was charged. Shall I refund it?" does not undo an earlier "by voucher".
        texts = [exchange.asked] if standing.overrides else [exchange.asked, exchange.put]
    for text in texts:
        named = named_choices(text, argument.rule, argument.fact, replying=False)
        meant = [each for each in named if each[0].stance == "meant" or exchange.picked]
        if len({value for _, value in meant}) == 1 and as_bool(meant[0][1]) is None:
            others = tuple(each for each in standing.ruled_out if each != meant[0][1])
            return ChoiceState((meant[0][1],), others, overrides=True)
        if named:
            break
    return standing


def _is_alias(speech: ParsedMessage, argument: Argument, choice: Choice) -> bool:
    return any(map(speech.mentions, argument.rule.choices[choice]))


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
