"""A watching gate for a replay, which also has to tell one mistake from the next."""

from collections.abc import Iterable, Mapping
from typing import Any

from askfirst._gate.decision import PROSE, Decision
from askfirst._gate.entities import asking
from askfirst._gate.entities import rules as records
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.gate import Gate
from askfirst._gate.readings.updates import drop_person
from askfirst._gate.user_input import facts_in
from askfirst._language import ParsedMessage
from askfirst._messages import Call
from askfirst._policy import Policy


class ShadowGate(Gate):
    def __init__(self, policy: Policy, context: Mapping[str, Any]) -> None:
        super().__init__(policy, context=context, enforce=False)

    @property
    def request(self) -> int:
        """A number that changes when the user starts a new request."""
        return self._ledger.state.request.start

    def say(self, text: str, *, final: bool = True) -> Decision:
        decision = super().say(text, final=final)
        if decision.rule == "leading_question":
            # What the user described is no guess of the agent's. It stopped reading too soon.
            book = self._ledger.books[str(decision.fact)]
            fitting = book.descriptions.first_to_fit()
            if fitting and {*book.ids_in(ParsedMessage(text))} <= {fitting}:
                return records.read_the_rest(book, fitting, book.name, "This was not sent")
        return decision

    def in_english(self, text: str) -> str:
        """A logged question of a gate's own. It also tells in what language the reply will be."""
        english, voice = self._ledger.languages.recogniser.text(text)
        if voice:
            self._ledger.state.reader.language = voice.language
        return english

    def offered(self, entity: str, text: str) -> set[str]:
        return asking.offered(self._ledger.books[entity], ParsedMessage(text))

    @property
    def heard_yes(self) -> bool:
        return any(each.says_yes for each in self._ledger.remarks[-1:])

    @property
    def heard_plain_yes(self) -> bool:
        """With no condition or reservation."""
        return any(each.acts.agrees for each in self._ledger.dialogue[-1:])

    def drop_handoff(self) -> None:
        """Go on past a request for a person, which would else hide every later mistake."""
        state = self._ledger.state
        state.wants_person = False
        drop_person(self._ledger, len(state.said))

    def lacks_reading(self, calls: Iterable[Call]) -> bool:
        state = self._ledger.state
        readings = filter(None, (state.reader.readings.get(each.name) for each in calls))
        return any(each.failure and each.heard == len(state.said) for each in readings)

    def go_by_rules(self) -> None:
        """Until a reader is next called on."""
        self._ledger.state.reader.tried = False

    def guessed_record(self, call: Call) -> tuple[str, str | None] | None:
        """The entity and the id at the root of a guess: an order falls with its customer."""
        for target in records.unresolved(self._ledger, call):
            return self._root(target.book, target.id, depth=len(self._ledger.books))
        return None

    def _root(self, book: EntityResolver, id: str | None, depth: int) -> tuple[str, str | None]:
        listings = (each for each in book.search.lookups.values() if depth and id in each.ids)
        for entity, holder in (pair for each in listings for pair in each.under):
            if not (above := self._ledger.books[entity]).evidence(holder, for_write=False):
                return self._root(above, holder, depth - 1)
        return book.name, id

    def is_only_stale(self, call: Call) -> bool:
        """Whether the user typed each id, and all that is lacking is a second look at it."""
        missing = records.unresolved(self._ledger, call)
        return bool(missing) and all(
            not each.book.is_identity
            and each.id in each.book.search.records
            and each.book.evidence(each.id, for_write=False)
            for each in missing
        )

    def guessed_values(self, call: Call, fact: str | None) -> list[str]:
        return [str(gap.value) for gap in self._ledger.gaps(call) if gap.argument.fact == fact]

    def asks_about(self, text: str) -> set[str]:
        """The facts and the entities that a question would find out."""
        entities = {each.entity for each in asking.identifying(self._ledger, PROSE, text)}
        return entities.union(facts_in(self._ledger, text, by_choices=True))
