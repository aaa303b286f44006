"""Drafting a policy from tools' names and schemas."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from askfirst._drafting import words
from askfirst._drafting.details import detail, doubt_about_repeats, is_coded
from askfirst._drafting.guesses import Draft, Guess, is_key
from askfirst._drafting.lookups import Finder, held_by, looks_like_a_person, lookups, unseen
from askfirst._drafting.preconditions import is_access_check, preconditions
from askfirst._drafting.profile import Parameter, Profile, entity_named, is_person, split
from askfirst._drafting.shapes import step
from askfirst._language import singular
from askfirst._messages import ToolSpec
from askfirst._policy import is_path

ASIDE = "a second id. Delete this if users leave it to the agent"
_IF_FOUND = "no tool is known to return these ids. Switch this on once a `finds` does"
_USUALLY_PRIVATE = ["email", "phone", "address"]
_USUALLY_DESCRIBING = "item || product || title || subject || name || items[].name"
_OF_A_PAYMENT = ["source || type", "brand", "last_four || last4"]
_IF_IT_RETURNS_THEM = "nothing else finds them. Switch this on if it returns them"
_IF_IT_HOLDS_ITS_ID = "switch this on if the record holds its own id, to check an id that is typed"


def draft_policy(specs: Sequence[ToolSpec]) -> Draft:
    """A tool whose name no file can hold is left out, and so counts as a write."""
    drafter = _Drafter([Profile(s) for s in {s.name: s for s in specs if is_key(s.name)}.values()])
    guesses = [
        *(guess for entity in drafter.id_names for guess in drafter.entity(entity)),
        *(guess for tool in drafter.tools for guess in drafter.tool(tool)),
    ]
    return Draft([guess for guess in guesses if all(map(is_key, guess.loc))])


class _Drafter:
    def __init__(self, tools: list[Profile]) -> None:
        self.tools = tools
        _merge_roles(tools)
        self._acting = [tool for tool in tools if tool.effect[0] in ("read", "write")]
        names = defaultdict[str, Counter[str]](Counter)
        for each in (each for tool in self._acting for each in _ids(tool)):
            names[str(each.entity)][_id_name(each)] += 1
        self.id_names = {entity: seen.most_common(1)[0][0] for entity, seen in names.items()}
        changed = {p.entity for tool in tools if tool.effect[0] == "write" for p in _ids(tool)}
        self._held = {entity: name for entity, name in self.id_names.items() if entity in changed}
        self._can_search = any(each.verb in words.EXPLORES for each in self._acting)
        self._taken_twice = {
            entity
            for tool in self._acting
            for entity, count in _counted(_ids(tool)).items()
            if count > 1
        }
        self._lookups: dict[Profile, list[Finder]] = {}
        self._finding = defaultdict[str, dict[Profile, None]](dict)
        for tool in tools:
            self._note(tool, lookups(tool, self.id_names))
        for tool in tools:
            self._note(tool, list(self._with_unseen_records(tool)))
        unfound = [entity for entity in self.id_names if not self._searches(entity)]
        for tool in tools:
            self._note(tool, self._lookups[tool] or self._by_elimination(tool, unfound))
        for tool in tools:
            # Once a tool finds an entity, an id that the user types must be found too.
            self._note(
                tool, [e for e in self._lookups[tool] if self._searches(e.entity) or not e.made]
            )
        self._has_unseen_records = any(not t.gives.fields and self._reads_by_id(t) for t in tools)

    def _note(self, tool: Profile, found: list[Finder]) -> None:
        self._lookups[tool] = found
        for each in found:
            self._finding[each.entity][tool] = None

    def _with_unseen_records(self, tool: Profile) -> Iterator[Finder]:
        """A tool's lookups, fitted to the other tools where no schema shows what it returns."""
        for found in self._lookups[tool]:
            entity = found.entity
            if tool.gives.fields or "records" not in found.paths or not tool.takes_id_of(entity):
                yield found
                continue
            # The gate would withhold a person's record that does not repeat its own id.
            like_others = any(t is not tool and "id" in e.paths for t, e in self._finders(entity))
            if like_others or not self._is_identity(entity):
                yield found
            else:
                yield replace(found, reason=_IF_IT_HOLDS_ITS_ID, active=False)
            for other, id_name in self._held.items():
                finders = [each for each, f in self._finders(other) if f.is_subject]
                if all(each.takes_id_of(other) for each in finders):
                    yield from held_by(entity, other, id_name, is_found=bool(finders))

    def _by_elimination(self, tool: Profile, unfound: list[str]) -> list[Finder]:
        """A search that shows nothing of its result may return the people whom nothing finds."""
        people = [each for each in unfound if is_person(each) and not tool.takes_id_of(each)]
        searches = tool.effect[0] == "read" and tool.verb in words.SEARCHES
        by_name = any(
            p.is_a(words.NAMES | words.OF_PEOPLE | words.SEARCH_TEXT) for p in tool.parameters
        )
        if len(people) != 1 or not (searches and by_name) or tool.gives.item.fields:
            return []
        found = unseen(tool, people[0], self.id_names[people[0]])
        if any(each.is_a(words.OF_PEOPLE) for each in tool.parameters):
            return [found]
        return [replace(found, reason=_IF_IT_RETURNS_THEM, active=False)]

    def _reads_by_id(self, tool: Profile) -> bool:
        return any(tool.takes_id_of(each.entity) for each in self._lookups[tool])

    def _searches(self, entity: str) -> list[tuple[Profile, Finder]]:
        return [(tool, each) for tool, each in self._finders(entity) if not each.made]

    def _is_person(self, entity: str) -> bool:
        """By its name, or by records with a name and an email that are searched for by those."""
        return is_person(entity) or any(
            looks_like_a_person(found.record) and tool.searches_by & (words.NAMES | words.OF_PEOPLE)
            for tool, found in self._finders(entity)
        )

    def _finders(self, entity: str) -> list[tuple[Profile, Finder]]:
        pairs = ((tool, each) for tool in self._finding[entity] for each in self._lookups[tool])
        return [(tool, each) for tool, each in pairs if each.entity == entity and each.active]

    def _is_identity(self, entity: str) -> bool:
        """Only one record of an identity is resolved at a time, so no call may need two."""
        return self._is_person(entity) and entity not in self._taken_twice

    def entity(self, entity: str) -> Iterator[Guess]:
        loc, finders = ("entities", entity), self._finders(entity)
        searches = [tool for tool, found in finders if found.is_subject]
        if self._is_person(entity) and (identifiers := _identifiers(searches, entity)):
            yield Guess((*loc, "ask_for"), identifiers, "what its lookups take, best first")
        else:
            yield Guess((*loc, "ask_for"), [self.id_names[entity]], "the user may know its id")
        records = [found.record for _, found in finders]
        if self._is_identity(entity):
            fields = [path for record in records for path, *_ in record.nested(1)]
            if private := [f for f in dict.fromkeys(fields) if words.PERSONAL & {*split(f)}]:
                yield Guess((*loc, "private"), private, "the personal fields of its records")
            else:
                yield Guess((*loc, "private"), _USUALLY_PRIVATE, "a person. List the real fields")
        elif self._is_person(entity):
            yield Guess((*loc, "match_on"), ["name", "email"], "a call may name several people")
        else:
            describing = [
                path
                for record in records
                for path, name, shape, _ in record.nested(2)
                if "string" in shape.item.kinds
                and words.DESCRIBING.issuperset(split(name)[-1:] or [""])
                and not (words.PEOPLE | words.PERSONAL).intersection(split(path))
            ]
            declared = {path for record in records for path, *_ in record.nested(2)}
            # Its other values may be options, which let wrong records through.
            marks = self._made_from(entity, words.DAYS | words.REFERENCES)
            if describing := describing + [each for each in marks if each in declared]:
                paths = list(dict.fromkeys(describing))
                yield Guess((*loc, "match_on"), paths, "what a user would call one by")
            elif finders:
                is_unseen = not any(record.fields for record in records)
                reason = "list the fields that a user would call one by"
                usual = _OF_A_PAYMENT if entity in words.PAYMENTS else [_USUALLY_DESCRIBING]
                paths = [*usual, *self._made_from(entity)] if is_unseen else ["name"]
                yield Guess((*loc, "match_on"), paths, reason, active=is_unseen)

    def _made_from(self, entity: str, kind: frozenset[str] | None = None) -> list[str]:
        """A record holds the values that it was made from, and users call it by those."""
        makers = (tool for tool, found in self._finders(entity) if found.made)
        given = (each for tool in makers for each in tool.parameters if each.required)
        given = (each for each in given if kind is None or each.is_a(kind))
        return list(
            dict.fromkeys(
                p.path if is_path(p.path) else step(p.path) for p in given if _describes(p)
            )
        )

    def tool(self, tool: Profile) -> Iterator[Guess]:
        loc, (effect, reason) = ("tools", tool.name), tool.effect
        yield Guess((*loc, "effect"), effect, reason)
        if tool not in self._acting:
            return
        if "error" in tool.gives.fields:
            yield Guess((*loc, "failed"), "error", "its result has a field for an error")
        # Paging is the model's own choice, and would leave every search without ground.
        by = [each.path for each in tool.parameters if not each.is_a(words.TECHNICAL)]
        for found in self._lookups[tool]:
            searched = {"by": by} if len(by) < len(tool.parameters) else {}
            entry = {
                "entity": found.entity,
                **found.paths,
                **({"by": []} if found.made else searched),
            }
            yield Guess((*loc, "finds"), entry, found.reason, found.active)
        if not is_access_check(tool):
            yield from filter(None, (self._argument(tool, each) for each in tool.parameters))
        if effect == "write":
            yield from preconditions(tool, self.tools)

    def _argument(self, tool: Profile, parameter: Parameter) -> Guess | None:
        sought = {each.entity for each in self._lookups[tool] if each.is_subject}
        if parameter not in _ids(tool):
            if any(map(self._is_person, sought)) or (
                parameter.entity and parameter not in tool.ids
            ):
                return None  # The gate has its own rules for the search for a person.
            return detail(tool, parameter, can_search=self._can_search)
        loc, entity = ("tools", tool.name, "args", parameter.path), str(parameter.entity)
        free = entity in sought and not (self._is_identity(entity) and parameter.required)
        if free and self._others_may_list(entity, tool):
            return None  # Candidates must stay free to be read one by one.
        if reason := doubt_about_repeats(tool, parameter):
            return Guess(loc, {"entity": entity}, reason, active=False)
        if parameter.required and self._is_aside(tool, parameter):
            # With no known way to find an id, its rule would stop the right calls with the wrong.
            is_known = any(found.record.fields for _, found in self._searches(entity))
            if self._has_unseen_records and not is_known:
                return Guess(loc, {"entity": entity}, _IF_FOUND, active=False)
            return Guess(loc, {"entity": entity}, ASIDE)
        if parameter.required or (tool.effect[0] == "write" and entity in tool.subject):
            return Guess(loc, {"entity": entity}, "an id, which must not be guessed")
        if sought:
            return None
        reason = "an optional id, and with a rule the gate also asks when it is left out"
        return Guess(loc, {"entity": entity}, reason, active=False)

    def _is_aside(self, tool: Profile, parameter: Parameter) -> bool:
        """Whether a write takes this id beside its target's, with no lookup of its own."""
        entity = str(parameter.entity)
        others = {str(each.entity) for each in _ids(tool) if each.required} - {entity}
        is_target = _is_named(tool, entity) and "new" not in parameter.words
        return (
            tool.effect[0] == "write"
            and not (is_target or self._is_person(entity))
            and any(self._is_person(each) or _is_named(tool, each) for each in others)
            and not any(found.is_subject for _, found in self._searches(entity))
        )

    def _others_may_list(self, entity: str, tool: Profile) -> bool:
        """Whether its ids can come from another tool. A person's record often holds them."""
        return any(
            each.entity == entity or (is_person(each.entity) and not each.record.fields)
            for other, found in self._lookups.items()
            if other is not tool
            for each in found
        )


def _merge_roles(tools: list[Profile]) -> None:
    """An `assignee_id` is the id of a user, where users are the only people that can be found."""
    reads = [tool for tool in tools if tool.effect[0] == "read"]
    subjects = {tool.subject for tool in reads}
    for tool in reads:
        fields = tool.gives.nested(2)
        ids = (entity_named(name) for _, name, _, holder in fields if looks_like_a_person(holder))
        subjects |= words.PEOPLE.intersection(ids)
    if len(people := {each for each in subjects if each in words.PEOPLE}) == 1:
        roles = dict.fromkeys(words.PLAYED_BY_PEOPLE - subjects, *people)
        for tool in tools:
            tool.parameters = [
                replace(each, entity=roles.get(str(each.entity), each.entity))
                for each in tool.parameters
            ]


def _is_named(tool: Profile, entity: str) -> bool:
    return not set(entity.split("_")).isdisjoint(tool.words)


def _describes(parameter: Parameter) -> bool:
    shape, unfit = parameter.shape.item, words.PERSONAL | words.NAMES | words.COMPOSED
    is_free_text = "string" in shape.kinds and not shape.values
    is_internal = parameter.entity and parameter.words[-1] not in words.REFERENCES
    return is_free_text and not is_internal and unfit.isdisjoint(parameter.words)


def _ids(tool: Profile) -> list[Parameter]:
    return [each for each in tool.ids if is_key(each.path) and not is_coded(each)]


def _counted(ids: list[Parameter]) -> Counter[str | None]:
    """How many ids of each entity a call holds. A list counts as two."""
    return Counter(each.entity for each in ids for _ in range(1 + ("[]" in each.path)))


def _id_name(parameter: Parameter) -> str:
    """`item_id`, for `new_item_ids` too, and for a bare `item` or `id`."""
    if parameter.words == ["id"] or "_".join(parameter.words) == parameter.entity:
        return f"{parameter.entity}_id"
    if (words.ROLES | words.PLAYED_BY_PEOPLE).intersection(parameter.words):
        return f"{parameter.entity}_{parameter.words[-1]}"
    return singular(parameter.name)


def _identifiers(searches: list[Profile], entity: str) -> list[str]:
    """A record's own id comes late, since few people know theirs."""
    unique, order = words.IDENTIFIERS[:4], words.IDENTIFIERS
    ranked: dict[str, float] = {}
    for each in (each for tool in searches for each in tool.parameters):
        if each.entity:
            ranked[_id_name(each)] = len(unique) - (0.1 if each.entity == entity else 0.2)
        elif places := [order.index(word) for word in each.words if word in order]:
            ranked[each.name] = min(places)
        elif each.is_a(words.SEARCH_TEXT):
            ranked.setdefault(order[0], 0)
    described = {word for tool in searches for word in tool.searches_by}
    return sorted(ranked, key=ranked.__getitem__) or [each for each in unique if each in described]
