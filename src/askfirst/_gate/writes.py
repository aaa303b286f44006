"""How a write can be spoken of: by its tool's name, by its records and by its values."""

from collections.abc import Collection
from functools import cached_property
from itertools import islice
from typing import Literal

from askfirst._gate.arguments import key_of
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._language import (
    CHANGES,
    Act,
    Exchange,
    ParsedMessage,
    Value,
    action_words,
    choice_for,
    details_in,
    keys_of,
    name_words,
    named_choices,
    read_value,
    sets_value,
    stands_for,
    stem,
    stems_in,
)
from askfirst._messages import Call, leaves
from askfirst._policy import effect_of, rules_for

Side = Literal["own", "other"] | None

_MOST_VALUES, _LONGEST_VALUE = 200, 2000
_CHANGES = {*map(stem, CHANGES)}


class ProposedWrite:
    def __init__(self, ledger: Ledger, call: Call) -> None:
        self._ledger, self.call = ledger, call
        self.is_governed = bool(rules_for(ledger.policy, call.name).args)

    @cached_property
    def key(self) -> str:
        return key_of(self.call)

    @cached_property
    def words(self) -> set[str]:
        return self._words_of(self.call.name)

    @cached_property
    def rivals(self) -> dict[str, set[str]]:
        """The words of each other write in the policy."""
        policy = self._ledger.policy
        others = (each for each in policy.tools if each != self.call.name)
        return {t: self._words_of(t) for t in others if effect_of(policy, t) == "write"}

    def _words_of(self, tool: str) -> set[str]:
        books = self._ledger.books.values()
        nouns = [noun for each in books for noun in each.cues.own]
        targets = self._ledger.targets.get(tool, [])
        for each in targets:  # The "standing" of a standing order.
            nouns += name_words(str(each.rule.entity)).split()[:-1]
        words = action_words(tool, nouns)
        records = [e for e in targets if not self._ledger.books[str(e.rule.entity)].is_identity]
        changes = records and (records[1:] or self._ledger.arguments[tool])
        return words | _CHANGES if changes or words & _CHANGES else words

    def action_in(self, stems: set[str]) -> Side:
        """Whose name these words fit best: this tool's, or another's."""
        own = self.words & stems
        best = max((len(each & stems) for each in self.rivals.values()), default=0)
        is_shadowed = any(own < each & stems for each in self.rivals.values())
        return "own" if own and not is_shadowed else "other" if best else None

    def verbs_like(self, said: str) -> set[str]:
        """The tools' verbs for which a user's may stand, if it is none of them as it is."""
        if said in self.words or any(said in each for each in self.rivals.values()):
            return set()
        return {verb for tool in (self.call.name, *self.rivals) if (verb := stands_for(said, tool))}

    def is_rival_named(self, stems: set[str]) -> bool:
        """Whether they hold more than one word of another tool's name, and none of this one's."""
        return self.words.isdisjoint(stems - _CHANGES) and any(
            len(each & stems - _CHANGES) > 1 for each in self.rivals.values()
        )

    def is_named_in_full(self, stems: set[str]) -> bool:
        return self.words - _CHANGES <= stems

    def is_action_of(self, act: Act) -> bool:
        stems = {stem(each) for each in (act.verb, *act.objects)}
        return stem(act.verb) in self.words and self.action_in(stems) == "own"

    @cached_property
    def records(self) -> dict[EntityResolver, set[str]]:
        """An identity is the same for all of a user's writes, so it tells none apart."""
        found: dict[EntityResolver, set[str]] = {}
        for argument in self._ledger.targets.get(self.call.name, ()):
            if not (book := self._ledger.books[str(argument.rule.entity)]).is_identity:
                ids = (book.known_as(e) for e in argument.values(self.call.args) if e is not None)
                found.setdefault(book, set()).update(ids)
        return found

    def record_in(self, speech: ParsedMessage) -> Side:
        sides = {book.side_of(ids, speech) for book, ids in self.records.items()}
        return "other" if "other" in sides else "own" if "own" in sides else None

    @cached_property
    def values(self) -> list[Value]:
        """Those of all its arguments, governed or not."""
        given = list(leaves(self.call.args))[:_MOST_VALUES]
        return [read_value(each) for each in given if len(str(each)) <= _LONGEST_VALUE]

    @cached_property
    def stated_names(self) -> list[Value]:
        """Its stated values that are no number, day or time, such as a payee."""
        arguments = (e for e in self._ledger.arguments.get(self.call.name, ()) if e.rule.stated)
        given = (value for each in arguments for value in each.values(self.call.args))
        names = (read_value(e) for e in islice(given, _MOST_VALUES) if isinstance(e, str))
        return [each for each in names if not each.quantities]

    def values_in(self, speech: ParsedMessage) -> set[object]:
        """Those of its values that a text names, a choice by any of its aliases."""
        parts = (Value("", "", (q,)) for each in self.values for q in each.quantities[1:])
        days = (Value("", "", each.quantities[:1]) for each in self.values if each.quantities[1:])
        found: set[object] = {e for e in (*self.values, *parts, *days) if speech.means(e)}
        for argument in self._ledger.arguments.get(self.call.name, ()):
            if argument.rule.choices:
                given = {choice_for(argument.rule, e) for e in argument.values(self.call.args)}
                named = named_choices(speech, argument.rule, argument.fact, replying=False)
                found |= {c for mention, c in named if c in given and mention.stance == "meant"}
        return found

    @cached_property
    def choice_words(self) -> set[str]:
        arguments = (e for e in self._ledger.arguments.get(self.call.name, ()) if e.rule.choices)
        chosen = (name_words(str(v)) for each in arguments for v in each.values(self.call.args))
        return {stem(key) for each in chosen for key in keys_of(each)} - self.words

    def is_spelt_out_in(self, speech: ParsedMessage) -> bool:
        """Whether it has choices or stated values, and a text names as many of its values."""
        governed = self._ledger.arguments.get(self.call.name, ())
        return bool(governed) and len(self.values_in(speech)) >= len(governed)

    def side_of(self, speech: ParsedMessage) -> Side:
        """Whether a text speaks of this write, or of one like it on another record."""
        if record := self.record_in(speech):
            return record
        is_own = self.action_in(stems_in(speech)) == "own" or self.values_in(speech)
        return "own" if is_own else None

    def is_beside(self, text: ParsedMessage, objects: Collection[str], known: set[str]) -> bool:
        """Whether a request with these objects is for something else. `known` are stems for it."""
        if self.record_in(text) == "own" or self.is_spelt_out_in(text):
            return False
        values, details = [*self.values, *self.record_values], details_in(text)
        others = {each.kind for each in details if not each.is_in(values)}
        if not objects:  # "Cancel it today" says when, and not what.
            return bool(others - {"date", "time"})
        if others:
            return True
        held = (str(each)[:_LONGEST_VALUE] for each in leaves([self.call.args, self._fields]))
        known = known.union(
            self.words,
            (stem(key) for name in self.call.args for key in keys_of(name_words(name))),
            (stem(text.tokens[place].key) for each in details for place in each.span),
            (stem(noun) for book in self._ledger.books.values() for noun in book.cues.own),
            (stem(key) for each in islice(held, _MOST_VALUES) for key in keys_of(each)),
        )
        return not known.issuperset(map(stem, objects))

    @cached_property
    def siblings(self) -> dict[str, set[str]]:
        """The words of each other write that takes the same kind of record."""
        kinds, targets = {book.name for book in self.records}, self._ledger.targets
        return {
            tool: words
            for tool, words in self.rivals.items()
            if any(each.rule.entity in kinds for each in targets[tool])
        }

    def action_among_siblings(self, stems: set[str]) -> Side:
        side = self.action_in(stems)
        if side == "other" and not any(each & stems for each in self.siblings.values()):
            return "own" if self.words & stems else None
        return side

    @cached_property
    def _fields(self) -> list[dict[str, object]]:
        return [book.fields_of(id) for book, ids in self.records.items() for id in ids]

    @cached_property
    def record_values(self) -> list[Value]:
        """What its records hold now. A day with a time is also each of the two."""
        held = list(islice(leaves(self._fields), _MOST_VALUES))
        values = [read_value(each) for each in held if len(str(each)) <= _LONGEST_VALUE]
        texts = (ParsedMessage(each) for each in held if isinstance(each, str) and len(each) < 80)
        values += [
            read_value(t.key)
            for each in texts
            for t in each.tokens
            if t.key.isdecimal() and " " in each.text
        ]
        return values + [Value("", "", (q,)) for each in values for q in each.quantities]

    def replaces_field(self, fact: str) -> bool:
        """Whether an argument is a new value for something, and so no step: `set_limit`'s."""
        name = name_words(fact).removeprefix("new ")
        fields = {name_words(key) for each in self._fields for key in each}
        return name != name_words(fact) or (
            sets_value(self.call.name)
            or (name in fields and bool(self.words & stems_in(ParsedMessage(name))))
        )

    def carries_change(self, reply: Exchange, earlier: list[Exchange], start: int = 0) -> bool:
        """Whether it holds a value with which the user, from `start` on, changed the proposal."""
        if not reply.is_definite:
            return False
        giving = [each for each in reply.clauses if self.values_in(each.text)]
        if reply.acts.refuses and giving and all(each.force == "states" for each in giving):
            return False  # "No, I paid 60 last week" gives a reason.
        new = self.values_in(reply.meant(start)) - self.values_in(reply.put)
        carried = {
            e.kind for e in reply.new_details if e.span.start >= start and e.is_in(self.values)
        }
        # "No, 500" corrects "Shall I pay 400?", while "500 is a lot" only repeats the user's own.
        if any(e.kind in carried and not e.is_in(self.values) for e in reply.put_details):
            return True
        if new.difference(*(self.values_in(each.speech) for each in earlier)):
            return True
        if self.is_governed:
            return False
        known = stems_in(reply.put).union(*(stems_in(each.speech) for each in earlier))
        texts = (str(each)[:_LONGEST_VALUE].replace("/", " ") for each in leaves(self.call.args))
        held = {stem(key) for text in texts for key in keys_of(text)} - known
        return any(stem(word) in held for each in reply.requests(start) for word in each.objects)
