"""Why a write whose every value was said may all the same not be what the user asked for.

Each check sets the call beside the clauses of the request. A doubt costs one question, which a tap
answers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from askfirst._gate.arguments import Argument
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._gate.writes import ProposedWrite, Side
from askfirst._language import (
    Clause,
    Detail,
    Exchange,
    ParsedMessage,
    Value,
    choice_for,
    is_sum,
    is_wrong_end,
    kind_of_quantity,
    name_words,
    named_choices,
    read_value,
    stems_in,
)

_MOST_MESSAGES, _MOST_SLOTS = 20, 20


def doubt_about(ledger: Ledger, write: ProposedWrite, *, is_agreed: bool) -> str | None:
    """A yes settles the record and the values that were named, and perhaps not the action."""
    topic = ledger.topic[-_MOST_MESSAGES:]
    slots = list(_slots(ledger, write))[:_MOST_SLOTS]
    messages = [[_Part(c, write, slots) for c in each.clauses] for each in topic]
    named = (e.put for e in topic if e.accepts or e.pick is not None)
    if is_agreed and any(write.record_in(each) or write.values_in(each) for each in named):
        return _other_action(ledger, write, topic, messages)
    return (
        (None if is_agreed else _not_asked(write, topic, messages))
        or _other_tool(write, topic, messages)
        or _other_action(ledger, write, topic, messages)
        or next(filter(None, (_other_record(each, messages) for each in write.records)), None)
        or next(filter(None, (_other_value(write, each, messages) for each in slots)), None)
    )


@dataclass(frozen=True, eq=False)
class _Slot:
    """One governed value of the call. A day with a time is two."""

    argument: Argument
    value: Value
    choice: object = None


def _slots(ledger: Ledger, write: ProposedWrite) -> Iterator[_Slot]:
    for argument in ledger.arguments.get(write.call.name, ()):
        for value in (each for each in argument.values(write.call.args) if each is not None):
            if argument.rule.choices:
                yield _Slot(argument, read_value(value), choice_for(argument.rule, value))
            else:
                yield from (
                    _Slot(argument, Value("", "", (q,))) for q in read_value(value).quantities
                )


class _Part:
    """What one clause says of one write."""

    def __init__(self, clause: Clause, write: ProposedWrite, slots: list[_Slot]) -> None:
        self.clause, self._write, self._slots = clause, write, slots
        self._sides: dict[_Slot, Side] = {}

    @cached_property
    def named(self) -> dict[EntityResolver, Side]:
        """For each kind of record, whether it names the call's."""
        text, named = self.clause.text, {}
        for book, ids in self._write.records.items():
            side = book.side_of(ids, text)
            # "Move her to basic" does not speak of whoever is on basic.
            if own := [e for slot in self._slots for e in text.mentions(slot.value) if side]:
                places = {place for each in own for place in range(each.start, each.end)}
                rest = book.side_of(ids, text.only(range(len(text.tokens)), places))
                side = rest if side == "other" else rest or side
            named[book] = side
        return named

    @cached_property
    def record(self) -> Side:
        """Whether the call's records are what it is about."""
        sides = set(self.named.values())
        cores = self.clause.cores if "own" in sides else []
        sides.update(self._write.record_in(each) for each in cores)
        return "other" if "other" in sides else "own" if "own" in sides else None

    @cached_property
    def action(self) -> Side:
        """The "closed" of "mark it closed" is a value, and not the name of `close_deal`."""
        stems = self.clause.stems - self._write.choice_words
        return self._write.action_among_siblings(stems | self._write.verbs_like(self.clause.verb))

    @cached_property
    def verb(self) -> str:
        """The "Leo" of "and Leo for 3" only looks like one."""
        text = self.clause.text
        rest = text.only(range(len(text.tokens)), text.places_of(self.clause.verb))
        is_name = self.record and not self._write.record_in(rest)
        return (
            ""
            if is_name or self._write.values_in(text) > self._write.values_in(rest)
            else self.clause.verb
        )

    @property
    def asks(self) -> bool:
        force = self.clause.force
        if self.clause.is_vague and not (self.record or self.action or self.gives_value):
            return False
        return force == "asks" or (bool(self.action) and force in ("states", "fragment"))

    @property
    def gives_value(self) -> bool:
        return any(self.side(each) == "own" for each in self._slots)

    def own_details(self, slot: _Slot) -> list[Detail]:
        return [each for each in self.clause.details if each.is_in([slot.value])]

    def rivals(self, slot: _Slot) -> list[Detail]:
        """What it gives of the slot's kind that neither the call nor the call's record holds."""
        kind = kind_of_quantity(slot.value.quantities[0])
        known = [*self._write.values, *self._write.record_values]
        found = (e for e in self.clause.details if e.kind == kind and not e.is_in(known))
        replaces = self._write.replaces_field(slot.argument.fact)
        return [e for e in found if not self.clause.is_relative(e, replaces_value=replaces)]

    def side(self, slot: _Slot) -> Side:
        if slot not in self._sides:
            self._sides[slot] = self._side(slot)
        return self._sides[slot]

    def _side(self, slot: _Slot) -> Side:
        if not (rule := slot.argument.rule).choices:
            return "own" if self.own_details(slot) else "other" if self.rivals(slot) else None
        named = named_choices(self.clause.text, rule, slot.argument.fact, replying=False)
        meant = {choice for mention, choice in named if mention.stance == "meant"}
        others = meant - {each.choice for each in self._slots}
        return "own" if slot.choice in meant else "other" if others else None

    def weight(self, without: _Slot) -> int:
        """How much of the rest of the call it speaks for."""
        sides = [self.record, *(self.side(e) for e in self._slots if e is not without)]
        sides += ["own" for each in self._write.stated_names if self.clause.text.means(each)]
        is_aside = self.clause.force in ("states", "weighs", "inquires") and self.action != "own"
        return 2 * (sides.count("own") - sides.count("other")) - 3 * is_aside


_Messages = list[list[_Part]]


def _not_asked(write: ProposedWrite, topic: list[Exchange], messages: _Messages) -> str | None:
    parts = [part for message in messages for part in message]
    if write.siblings and _only_names_record(write, topic, parts):
        return "nobody has said what is to be done with this record"
    if any(each.accepts or each.pick is not None or each.acts.says_go_ahead for each in topic):
        return None
    if not any(part.asks and part.action == "own" for part in parts):
        for last in topic[-1:]:
            actions = {write.action_among_siblings(stems_in(each)) for each in last.options}
            if last.acts.agrees and actions >= {"own", "other"}:
                return "a yes to several actions picks none"
    if any(part.asks and part.action != "other" for part in parts):
        return None
    if any(p.clause.force == "weighs" and (p.action == "own" or p.record == "own") for p in parts):
        return "the user has only weighed it, or made it depend on something"
    if any(write.action_in(part.clause.reported) == "own" for part in parts):
        return "the user has only told of it as done"
    wishes = (p for p in parts if p.clause.force == "fragment" and write.side_of(p.clause.text))
    if any(part.clause.force == "inquires" for part in parts) and not any(wishes):
        inquires = (each.only_inquires for each in topic if each.acts.all)
        return "the user has only asked a question" if all(inquires) else None
    return None


def _only_names_record(write: ProposedWrite, topic: list[Exchange], parts: list[_Part]) -> bool:
    """ "About my August bill." "Do you mean this one?" "Yes." """
    if not any(each.prompt.move == "yes_or_no" and each.accepts for each in topic):
        return False
    offers = (
        e.prompt.move in ("go_ahead", "offer") or write.words & stems_in(e.put) for e in topic
    )
    return not any(offers) and not any(part.asks or part.gives_value for part in parts)


def _other_tool(write: ProposedWrite, topic: list[Exchange], messages: _Messages) -> str | None:
    """The call's values were given with another tool's name, and this one's has not come up."""
    giving = [p.clause for message in messages for p in message if p.gives_value]
    if not giving or not all(write.is_rival_named(each.stems) for each in giving):
        return None
    said = {word for each in topic for word in stems_in(each.put) | stems_in(each.speech)}
    return "the user gave these values for another tool" if write.is_rival_named(said) else None


def _other_action(
    ledger: Ledger, write: ProposedWrite, topic: list[Exchange], messages: _Messages
) -> str | None:
    """Nobody has named this tool's action, and the words fit another's on the same record."""
    if not write.siblings:
        return None
    parts = [p for m in messages for p in m if p.record != "other" or p.clause.is_replaced]
    asking = [part for part in parts if part.asks]
    if any(part.action == "own" for part in asking):
        return None
    if agreed := [each for each in topic if each.accepts]:  # The agent has its own words for it.
        if any(write.words & stems_in(each.put, each.put_aside) for each in agreed):
            return None
        is_other = write.action_among_siblings(agreed[-1].proposed) == "other"
        is_other = is_other or _suits_sibling(ledger, write, agreed[-1].put, agreed[-1].new_days)
    else:
        # "Now the chair" and "do it again" carry on with the last action.
        goes_on = any(each.tool in write.siblings for each in ledger.state.writes[-1:])
        goes_on = goes_on and all(part.verb in ("", "do") for part in asking)
        acting = [[e for e in m if e in asking and (e.action or e.verb)] for m in messages]
        latest = next(filter(None, reversed(acting)), [])
        is_other = goes_on or any(part.action == "other" for part in latest)
        is_other = is_other or any(
            _suits_sibling(ledger, write, e.clause.text, e.clause.details)
            for e in parts
            if e.record == "own" and (e.asks or e.clause.force == "fragment")
        )
    return "the user asked for another tool's action on this record" if is_other else None


def _suits_sibling(
    ledger: Ledger, write: ProposedWrite, text: ParsedMessage, details: list[Detail]
) -> bool:
    """Whether it gives a value or a record that another tool takes, and this one does not."""
    own = {each.fact for each in ledger.arguments[write.call.name]}
    for argument in (e for each in write.siblings for e in ledger.arguments[each]):
        if argument.rule.stated and not own:
            if any(not e.is_in([*write.values, *write.record_values]) for e in details):
                return True
        elif argument.rule.choices and argument.fact not in own:
            named = named_choices(text, argument.rule, "", replying=False)
            if any(read_value(choice) not in write.record_values for _, choice in named):
                return True
    books = {ledger.books[str(e.rule.entity)] for t in write.siblings for e in ledger.targets[t]}
    return any(not e.is_identity and e not in write.records and e.named_in(text) for e in books)


def _other_record(book: EntityResolver, messages: _Messages) -> str | None:
    """The record was named, but no request is about it."""
    why = None
    for place, message in enumerate(messages):
        own = [part for part in message if part.named[book] == "own"]
        if not own:
            continue
        wanted = _wanted(message)
        if any(e.record == "own" and (e in wanted or e.clause.replaces) for e in own):
            return None
        later = [part for each in messages[place + 1 :] for part in each if part.asks]
        if any(e.record == "other" or e.clause.wants_the_other for e in wanted) or all(
            e.record == "other" for e in own
        ):
            why = "the user named this record, and asked for this action on another"
        elif any(part.record is None and part.action != "other" for part in later):
            return None
        elif all(part.clause.force == "inquires" for part in own):
            why = "the user has only asked about this record"
        elif not why:
            return None
    return why


def _wanted(message: list[_Part]) -> list[_Part]:
    """The parts that a request for this action covers: itself, its list, or what it points at."""
    is_named = any(part.asks and part.action == "own" for part in message)
    wanted: list[_Part] = []
    goes_on = False
    for place, part in enumerate(message):
        if part.asks and (part.action or part.verb or not part.clause.verb):
            goes_on = part.action == "own" or not (part.action or (is_named and part.verb))
            if goes_on and not part.record:
                before = [each for each in message[:place] if each.record]
                before = [] if part.clause.wants_the_other else before
                wanted += before[-1:] if part.clause.points_at_one else before
        elif not part.asks and part.clause.force != "fragment":
            goes_on = goes_on and not any(each.record for each in wanted)
        wanted += [part] * (goes_on and part.clause.force != "inquires")
    return wanted


def _other_value(write: ProposedWrite, slot: _Slot, messages: _Messages) -> str | None:
    message = next((m for m in reversed(messages) if any(p.side(slot) == "own" for p in m)), [])
    own, fact = [part for part in message if part.side(slot) == "own"], slot.argument.fact
    if not own:
        return None
    if all(_is_misplaced(write, slot, part) for part in own):
        return f"the user's words give this value another role than the {name_words(fact)}"
    rivals = [p for p in message if not p.clause.is_replaced and _has_rival(p, slot, own)]
    if any(each.clause.wavers for each in rivals) or all(each.clause.wavers for each in own):
        return f"the user has not settled on this {name_words(fact)}"
    if rivals and slot.value in write.record_values:
        return f"the record has this {name_words(fact)} already, and the user gave another"
    is_taken = all(each.record == "other" for each in own)
    ends_list = not any(each.verb for each in own)  # "Kim and Sam tomorrow"
    if is_taken and not any(
        each.record == "own"
        and (ends_list or each.clause.force == "fragment")
        and not each.side(slot)
        for each in message
    ):
        return f"the user gave this {name_words(fact)} for another record"
    best = max(each.weight(slot) for each in own)
    if not any(e.clause.replaces for e in own) and any(e.weight(slot) > best for e in rivals):
        return f"the user gave another {name_words(fact)} with the rest of this call"
    return None


def _has_rival(part: _Part, slot: _Slot, own: list[_Part]) -> bool:
    if part.clause.force == "inquires":
        return False
    if slot.argument.rule.choices:
        named = named_choices(part.clause.text, slot.argument.rule, "", replying=False)
        return part.side(slot) == "other" or len({choice for _, choice in named}) > 1
    roles = {detail.role for each in own for detail in each.own_details(slot)}
    roles.update(["$"] if is_sum(slot.argument.fact) else ())  # It is not the 3 of "3 hours".
    return any(not e.role or e.role in roles or "" in roles for e in part.rivals(slot))


def _is_misplaced(write: ProposedWrite, slot: _Slot, part: _Part) -> bool:
    argument, clause = slot.argument, part.clause
    if argument.rule.choices:
        named = named_choices(clause.text, argument.rule, argument.fact, replying=False)
        mentions = [mention for mention, choice in named if choice == slot.choice]
        others = [mention for mention, choice in named if choice != slot.choice]
        return all(is_wrong_end(clause.text, each, argument.fact, others) for each in mentions)
    replaces = write.replaces_field(argument.fact)
    return all(
        clause.is_relative(each, replaces_value=replaces)
        if each.kind == "number"
        else clause.is_bound(each, argument.fact)
        for each in part.own_details(slot)
    )
