"""One entity's records: which are resolved, and on what evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from string import ascii_lowercase
from typing import Any, Literal

from askfirst._gate.entities.extract import id_text
from askfirst._gate.questions import MOST_OPTIONS
from askfirst._gate.state import GateState, Lookup, Record, Search
from askfirst._language import (
    Acts,
    Cues,
    Descriptions,
    MentionLog,
    Nouns,
    ParsedMessage,
    RecordMentions,
    Terms,
    UserMessage,
    has_digit,
    is_mentioned,
    keys_of,
    name_words,
    names_another_id,
    singulars_and_plurals,
)
from askfirst._messages import leaves
from askfirst._policy import Policy

_MOST_ID_WORDS, _LONG_NUMBER, _FEW_RECORDS, _LONGEST_TYPED_ID = 3, 6, 100, 1000
_SHORT_NUMBER = 3
TYPED = "the user typed it"
IN_CONTEXT = "the context holds it"
_PROVIDED = "a tool provided it"
_DESCRIBED = {
    "alone": "the user's words fit it and no other candidate",
    "in a set": "the user asked for a set that holds it",
}


class EntityResolver:
    def __init__(
        self,
        name: str,
        policy: Policy,
        state: GateState,
        remarks: MentionLog,
        shelf: Mapping[str, "EntityResolver"],
    ) -> None:
        self.name, self.entity = name, policy.entities[name]
        self.search = state.searches.setdefault(name, Search())
        self.is_identity = bool(self.entity.private)
        self.identifiers = self.entity.ask_for or (f"{name}_id",)
        self.finders = [
            tool
            for tool, rules in policy.tools.items()
            if any(each.entity == name for each in rules.finds)
        ]
        self.id_names = _id_names(name, policy)
        """What an argument or a key of the context is called when it holds one of its ids."""
        self._by_key = defaultdict[str, list[str]](list)
        others = {noun for other in policy.entities if other != name for noun in _nouns(other)}
        self.cues = Cues(name, _nouns(name), others, self._by_key)
        self._remarks, self._shelf = remarks, shelf
        self._state = state
        self._in_context = self._context_ids(state.context)
        self._context_codes = _context_codes(state.context, self.cues.others)
        for id in self.search.records:
            self._by_key[key_of_id(id)].append(id)
        self._descriptions: tuple[list[str], Descriptions] | None = None
        self._of_all: Descriptions | None = None
        self._resolving: set[str] = set()

    def record(self, id: str) -> Record:
        """The record that a lookup is about to fill in."""
        if id not in self.search.records:
            self._by_key[key_of_id(id)].append(id)
        self._descriptions = self._of_all = None
        return self.search.records.setdefault(id, Record())

    def known_as(self, value: object) -> str:
        """`value` as the tools write it, if it is a known record's id in another spelling."""
        id = id_text(value)
        alike = self._by_key.get(key_of_id(id), [])
        return alike[0] if len(alike) == 1 else id

    def same_for(self, value: object) -> str:
        """What all spellings of an id share, even once its record is forgotten."""
        id = id_text(value)
        return id if len(self._by_key.get(key_of_id(id), ())) > 1 else key_of_id(id)

    def fields_of(self, value: object) -> dict[str, Any]:
        record = self.search.records.get(self.known_as(value)) if value is not None else None
        return record.fields if record and not self.is_identity else {}

    def ids_in(self, speech: ParsedMessage) -> list[str]:
        """The known records that a text names by their ids."""
        few = len(self._by_key) < _FEW_RECORDS
        wanted = {*filter(speech.may_hold, self._by_key)} if few else self._by_key
        if not wanted:
            return []
        keys = [token.key for token in speech.tokens]
        ids: dict[str, None] = {}
        for start in range(len(keys)):
            for run in accumulate(keys[start : start + _MOST_ID_WORDS]):
                if run in wanted:
                    ids |= dict.fromkeys(self._by_key[run])
        remark = RecordMentions(UserMessage(speech.text), speech)
        return [id for id in ids if is_mentioned(remark, id, self.cues)]

    def named_in(self, speech: ParsedMessage) -> set[str]:
        """The records that a text names by their ids, or else those that it may describe."""
        return {*self.ids_in(speech)} or {id for each in self._fits(speech) for id in each}

    def side_of(self, ids: set[str], speech: ParsedMessage) -> Literal["own", "other"] | None:
        """Whether a text speaks of one of these records, or only of others."""
        remark = RecordMentions(UserMessage(speech.text), speech)
        if any(is_mentioned(remark, id, self.cues) for id in ids):
            return "own"
        if named := self.named_in(speech):
            return "other" if named.isdisjoint(ids) else "own"
        return "other" if any(names_another_id(remark, id, self.cues) for id in ids) else None

    def sole_in(self, speech: ParsedMessage) -> str | None:
        """The record that a text names, or that fits all it says, if there is just one."""
        ids = {*self.ids_in(speech)}
        if not ids and (fits := self._fits(speech)):
            ids = set(fits[0].intersection(*fits[1:]))
        return next(iter(ids)) if len(ids) == 1 else None

    def _fits(self, speech: ParsedMessage) -> list[frozenset[str]]:
        phrases = self._listed.terms.phrases(speech) if self.entity.match_on else []
        return list({each.fits for each in phrases if each.fits})

    def shortlist(self, guess: str | None = None) -> list[str]:
        """The records of a lookup that counts. Of a long list, those that fit the user's words."""
        lookups = [e for e in self.search.lookups.values() if e.count > 1 and self.counts(e)]
        ids = next((e.ids for e in reversed(lookups) if guess in e.ids), None)
        ids = ids or (lookups[-1].ids if lookups else [])
        if len(ids) <= MOST_OPTIONS:
            return ids
        return [id for id in ids if id in self.descriptions.last_described]

    def typed_at(self, id: str) -> int | None:
        place = self._remarks.history(id, self.cues).since
        if place is None:
            return self._number_typed_at(id)
        if len(self._by_key.get(key_of_id(id), ())) > 1:
            # 12-3 and 1-23 are two records, so here the punctuation counts.
            written = {word.strip(".,;:!?()") for word in self._remarks[place].said.text.split()}
            return place if id in written else None
        return place

    def as_destination(self, id: str) -> str | None:
        """The evidence for a record that another is to be moved to, or changed into."""
        place = self.descriptions.destinations.get(id, -1) if self.entity.match_on else -1
        if self.is_identity or place < self._state.request.start or self.descriptions.blank:
            return None
        return None if self.is_taken_back(id, place + 1) else _DESCRIBED["alone"]

    def is_reply(self, id: str) -> bool:
        """Whether the user's last message, in reply to a question about this entity, names it."""
        latest = self._remarks[-1:]
        if not latest or self.name not in latest[0].said.identifies:
            return False
        last = len(self._remarks) - 1
        typed = self._remarks.history(id, self.cues).last == last
        if id in self.search.records and self.search.records[id].resolved_at > last:
            return True
        return typed or (
            bool(self.entity.match_on) and self.descriptions.described_at.get(id) == last
        )

    def _number_typed_at(self, id: str) -> int | None:
        """People leave the W out of #W2378156. That is safe if no other record has its number."""
        number = key_of_id(id).lstrip(ascii_lowercase)
        shortest = _LONG_NUMBER if self.is_identity else _SHORT_NUMBER
        if id not in self.search.records or len(number) < shortest or not number.isdecimal():
            return None
        place = self._remarks.history(number, self.cues).since
        is_unique = place is not None and sum(key.endswith(number) for key in self._by_key) == 1
        return place if is_unique else None

    def evidence(self, value: object, *, for_write: bool) -> str | None:
        """Why this is the record that the user means, or nothing if that is not known."""
        id = self.known_as(value)
        if id in self._resolving:  # Two entities that are each looked up by the other.
            return None
        self._resolving.add(id)
        try:
            evidence = self._evidence(id, for_write)
            is_target = evidence and for_write and not self.is_identity and evidence != IN_CONTEXT
            return None if is_target and self._is_left_behind(id) else evidence
        finally:
            self._resolving.discard(id)

    def _is_left_behind(self, id: str) -> bool:
        """Whether its request is finished, and a later one names another record."""
        if (last := self._last_named(id)) < 0 or last >= self._state.request.start:
            return False
        later = range(last + 1, len(self._remarks))
        start = next((p for p in later if self._remarks[p].said.opens_request), len(self._remarks))
        wrote = any(each.at > last for each in self._state.writes[-1:])
        if not wrote and not any(Acts(each).of("request") for each in self._remarks[start:]):
            return False
        others = (each for each in self.search.records if each != id)
        return any(self._last_named(each, typed=False) >= start for each in others) or any(
            names_another_id(remark, id, self.cues) for remark in self._remarks[start:]
        )

    def places_behind(self, id: str) -> list[int]:
        """The places of the user's messages on which a resolved record rests."""
        record = self.search.records.get(id, Record())
        histories = (self._remarks.history(each) for each in record.resolved_from)
        places = [self.typed_at(id), self._last_named(id), *(each.since for each in histories)]
        return [each for each in places if each is not None]

    def _last_named(self, id: str, *, typed: bool = True) -> int:
        """The place of the user's latest message to speak of a record, or to lead to it alone."""
        places = [self._remarks.history(id, self.cues).last if typed else -1]
        if record := self.search.records.get(id):
            places += [record.resolved_at - 1, record.renewed_at - 1]
            places += [self.search.lookups[key].at - 1 for key in record.alone_in]
            if self.entity.match_on:
                places.append(self.descriptions.described_at.get(id, -1))
        return max(places)

    def _evidence(self, id: str, for_write: bool) -> str | None:
        record = self.search.records.get(id)
        for since, evidence in self._settled(id, record):
            if not self.is_taken_back(id, since):
                return evidence
        if (typed := self.typed_at(id)) is not None and not self._is_overruled(id, typed):
            if not for_write or not self.finders:
                return TYPED
            if record and record.returned_at > typed and not self.is_identity:
                return f"{TYPED}, and a lookup has returned it since"
            if record and record.read and not self.is_identity:
                return f"{TYPED}, and a lookup by that id has returned it"
        fit = self.descriptions.fit(id) if record and not self.is_identity else None
        return _DESCRIBED.get(fit) if fit and not self.is_taken_back(id, 0) else None

    def _settled(self, id: str, record: Record | None) -> Iterator[tuple[int, str]]:
        """Each event that resolved the record, with the count of messages before it."""
        is_current = self.search.identity in (None, id)
        if key_of_id(id) in self._in_context or (
            is_current and key_of_id(id) in self._context_codes
        ):
            yield 0, IN_CONTEXT
        if self._state.found and not self.is_identity and key_of_id(id) in self._provided():
            yield 0, _PROVIDED
        if not record or not is_current:
            return
        if record.resolved_by and self._still_meant(record.resolved_from, record.resolved_at):
            yield record.resolved_at, record.resolved_by
        for key in () if self.is_identity else record.alone_in:
            lookup = self.search.lookups[key]
            if lookup.ids == [id] and self.counts(lookup):
                yield self._objections_from(record), f"{lookup.name} returned it and no other"

    @property
    def signed_in(self) -> str | None:
        """The user's own id, if the application has said who they are."""
        ids = list(self._in_context.values()) if self.is_identity else []
        return ids[0] if len(ids) == 1 and self.evidence(ids[0], for_write=True) else None

    def is_given(self, value: object) -> bool:
        """Whether the context or a tool names this record, and the user has not taken it back."""
        return self.evidence(value, for_write=True) in (IN_CONTEXT, _PROVIDED)

    def _provided(self) -> dict[str, str]:
        return self._context_ids(self._state.found)

    def _objections_from(self, record: Record) -> int:
        """No list revives a record that the user has ruled out. But an opening "I don't want the
        lamp" is why they have come."""
        first = record.first_at or 0
        return first if any(each.is_unwanted for each in self._remarks[:first]) else 0

    def is_taken_back(self, id: str, since: int) -> bool:
        if since == len(self._remarks):
            return False
        history = self._remarks.history(id, self.cues)
        return history.is_taken_back(since) or self._is_ruled_out(id, since)

    def _is_overruled(self, id: str, typed: int) -> bool:
        """Whether the user has described this record as the wrong one since last typing its id."""
        return self._is_ruled_out(id, max(typed, self._remarks.history(id, self.cues).last) + 1)

    def _still_meant(self, searched: list[str], since: int) -> bool:
        """Whether the user stands by the values that a lookup searched by."""
        if any(self._remarks.history(value).is_taken_back(since) for value in searched):
            return False
        corrections = self._remarks.corrections_since(since)
        if self.is_identity:  # An account falls with the mistaken order number that found it.
            own = {"me", *self.cues.own, *(w for e in self.identifiers for w in keys_of(e)[:1])}
            if not own.isdisjoint(self._remarks.disowned_since(since) - {*self.cues.others}):
                return False
            books = self._shelf.values() if corrections else ()
            ids = ((book, book.known_as(each)) for book in books for each in searched)
            return not any(
                book.of_all.ruled_out_at.get(id, -1) >= since or book._is_withdrawn(id, since)
                for book, id in ids
            )
        # "Sorry, I meant the lamp" undoes a search for "chair".
        words = [each for each in searched if not has_digit(each)]
        return all(remark.speech.mentions(word) for remark in corrections for word in words)

    def _is_ruled_out(self, id: str, since: int) -> bool:
        if not self.entity.match_on or id not in self.search.records or since == len(self._remarks):
            return False
        if not any(each.may_rule_out for each in self._remarks[since:]):
            return False
        if self._is_withdrawn(id, since):
            return True
        if id in (descriptions := self.descriptions).terms.values:
            return descriptions.ruled_out_at.get(id, -1) >= since
        return self.of_all.ruled_out_at.get(id, -1) >= since

    def _is_withdrawn(self, id: str, since: int) -> bool:
        """Whether the message after the one that typed an id corrects it to something else."""
        if id not in self.search.records or not self._remarks.corrections_since(since):
            return False
        after = self._remarks.history(id, self.cues).last + 1
        if not self.entity.match_on or after < max(since, 1):
            return False
        among = self.descriptions if id in self.descriptions.terms.values else self.of_all
        return among.withdraws(id, after)

    @property
    def of_all(self) -> Descriptions:
        """Of every record seen, in a complete list or not. They rule out, and resolve nothing."""
        return self._up_to_date(self._all)

    @property
    def _all(self) -> Descriptions:
        self._of_all = self._of_all or self._describe(self.search.records, takes_sets=False)
        return self._of_all

    def _up_to_date(self, descriptions: Descriptions) -> Descriptions:
        for remark in self._remarks[descriptions.places_read :]:
            descriptions.read(remark)
        return descriptions

    def _describe(self, records: Mapping[str, Record], *, takes_sets: bool = True) -> Descriptions:
        paths = self.entity.match_on
        lists = (path.partition("[")[0] for path in paths if "[" in path)
        nouns = Nouns(self.cues.own, {noun for name in lists for noun in _nouns(name)})
        return Descriptions(self.name, records, paths, nouns, takes_sets=takes_sets)

    def counts(self, lookup: Lookup) -> bool:
        """Whether a lookup is complete and grounded."""
        return (
            lookup.complete
            and lookup.grounded
            and self._still_meant(lookup.searched, lookup.at)
            and all(
                entity in self._shelf and self._shelf[entity].evidence(id, for_write=False)
                for entity, id in lookup.under
            )
        )

    @property
    def descriptions(self) -> Descriptions:
        return self._up_to_date(self._listed)

    @property
    def terms(self) -> Terms:
        """The words for the candidates, also those on the first page of a list."""
        return (self._all if self.has_partial_list else self._listed).terms

    @property
    def has_partial_list(self) -> bool:
        return any(
            each.count > 1 and not self.counts(each) for each in self.search.lookups.values()
        )

    @property
    def _listed(self) -> Descriptions:
        keys = [key for key, lookup in self.search.lookups.items() if self.counts(lookup)]
        if self._descriptions is None or self._descriptions[0] != keys:
            ids = (id for key in keys for id in self.search.lookups[key].ids)
            self._descriptions = keys, self._describe({id: self.search.records[id] for id in ids})
        return self._descriptions[1]

    @property
    def candidates(self) -> Lookup | None:
        """The latest lookup that left the choice open."""
        lookups = reversed(self.search.lookups.values())
        return next((each for each in lookups if each.count > 1), None)

    def resolved(self, *, for_write: bool = False) -> Iterator[str]:
        ids = dict.fromkeys([*self._in_context.values(), *self.search.records])
        ids = ids if self.search.identity is None else {self.search.identity: None}
        return (id for id in ids if self.evidence(id, for_write=for_write))

    def _context_ids(self, context: Mapping[str, Any]) -> dict[str, str]:
        ids: list[object] = []
        for key, value in context.items():
            name = name_words(key)
            if name in self.id_names and isinstance(value, dict):
                names = self.id_names | {"id"}
                ids += [each for inner, each in value.items() if name_words(inner) in names]
            elif name in self.id_names:
                ids += leaves(value)
        return {key_of_id(id_text(id)): id_text(id) for id in ids}


def _context_codes(context: Mapping[str, Any], others: Collection[str]) -> set[str]:
    """Under a name that says nothing, 7 may be anything, while C-7 is plainly an id."""
    return {
        key_of_id(value)
        for key, value in context.items()
        if _is_code(value) and not any(word in others for word in name_words(key).split())
    }


def _is_code(value: object) -> bool:
    key = key_of_id(value) if isinstance(value, str) and " " not in value else ""
    return any(map(str.isdigit, key)) and any(map(str.isalpha, key)) and "@" not in key


def key_of_id(id: str) -> str:
    return id if len(id) > _LONGEST_TYPED_ID else _short_key(id)


@lru_cache(maxsize=4096)
def _short_key(id: str) -> str:
    return "".join(keys_of(id)) or id


def _nouns(name: str) -> set[str]:
    return singulars_and_plurals(name_words(name).rpartition(" ")[2])


def _id_names(entity: str, policy: Policy) -> set[str]:
    own = name_words(entity)
    names = {own, f"{own} id", f"{own} ids", f"{own} number"}
    for rules in policy.tools.values():
        paths = [path for path, rule in rules.args.items() if rule.entity == entity]
        paths += [each.id for each in rules.finds if each.entity == entity and each.id]
        names |= {name_words(path.rpartition(".")[2].rstrip("[*]")) for path in paths}
    return names - {"id", "ids"}
