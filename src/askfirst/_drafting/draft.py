"""Drafting a policy from tools' names and schemas."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from askfirst._drafting import words
from askfirst._drafting.details import detail, is_coded
from askfirst._drafting.guesses import Draft, Guess, is_key
from askfirst._drafting.lookups import Finder, held_by, lookups, may_be_held
from askfirst._drafting.preconditions import is_access_check, preconditions
from askfirst._drafting.profile import Parameter, Profile, is_person, split
from askfirst._messages import ToolSpec

_USUALLY_PRIVATE = ["email", "phone", "address"]
_USUALLY_DESCRIBING = "item || product || title || subject || name || items[].name"
_OF_A_PAYMENT = ["source || type", "brand", "last_four || last4"]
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
        self._held = {entity: name for entity, name in self.id_names.items() if may_be_held(entity)}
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

    def _finders(self, entity: str) -> list[tuple[Profile, Finder]]:
        pairs = ((tool, each) for tool in self._finding[entity] for each in self._lookups[tool])
        return [(tool, each) for tool, each in pairs if each.entity == entity and each.active]

    def _is_identity(self, entity: str) -> bool:
        """Only one record of an identity is resolved at a time, so no call may need two."""
        return is_person(entity) and entity not in self._taken_twice

    def entity(self, entity: str) -> Iterator[Guess]:
        loc, finders = ("entities", entity), self._finders(entity)
        searches = [each for tool, found in finders if found.is_subject for each in tool.parameters]
        if is_person(entity) and (identifiers := _identifiers(searches, entity)):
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
        elif is_person(entity):
            yield Guess((*loc, "match_on"), ["name", "email"], "a call may name several people")
        else:
            describing = [
                path
                for record in records
                for path, name, shape, _ in record.nested(2)
                if "string" in shape.item.kinds
                and words.DESCRIBING.issuperset(split(name) or [""])
                and not (words.PEOPLE | words.PERSONAL).intersection(split(path))
            ]
            if describing:
                paths = list(dict.fromkeys(describing))
                yield Guess((*loc, "match_on"), paths, "what a user would call one by")
            elif finders:
                unseen = not any(record.fields for record in records)
                reason = "list the fields that a user would call one by"
                usual = _OF_A_PAYMENT if entity in words.PAYMENTS else [_USUALLY_DESCRIBING]
                paths = usual if unseen else ["name"]
                yield Guess((*loc, "match_on"), paths, reason, active=unseen)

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
            entry = {"entity": found.entity, **found.paths, **searched}
            yield Guess((*loc, "finds"), entry, found.reason, found.active)
        if not is_access_check(tool):
            yield from filter(None, (self._argument(tool, each) for each in tool.parameters))
        if effect == "write":
            yield from preconditions(tool, self.tools)

    def _argument(self, tool: Profile, parameter: Parameter) -> Guess | None:
        sought = {each.entity for each in self._lookups[tool] if each.is_subject}
        if parameter not in _ids(tool):
            if any(map(is_person, sought)) or (parameter.entity and parameter not in tool.ids):
                return None  # The gate has its own rules for the search for a person.
            return detail(tool, parameter, can_search=self._can_search)
        loc, entity = ("tools", tool.name, "args", parameter.path), str(parameter.entity)
        free = entity in sought and not (self._is_identity(entity) and parameter.required)
        if free and self._others_may_list(entity, tool):
            return None  # Candidates must stay free to be read one by one.
        if "[]." in parameter.path and tool.verb in words.EDITS and _names_its_record(tool):
            reason = "an edit may repeat ids that the record holds, and a rule would ask for each"
            return Guess(loc, {"entity": entity}, reason, active=False)
        if parameter.required or (tool.effect[0] == "write" and entity in tool.subject):
            return Guess(loc, {"entity": entity}, "an id, which must not be guessed")
        if sought:
            return None
        reason = "an optional id, and with a rule the gate also asks when it is left out"
        return Guess(loc, {"entity": entity}, reason, active=False)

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
    subjects = {tool.subject for tool in tools if tool.effect[0] == "read"}
    if len(people := {each for each in subjects if each in words.PEOPLE}) == 1:
        roles = dict.fromkeys(words.PLAYED_BY_PEOPLE - subjects, *people)
        for tool in tools:
            tool.parameters = [
                replace(each, entity=roles.get(str(each.entity), each.entity))
                for each in tool.parameters
            ]


def _names_its_record(tool: Profile) -> bool:
    return any(tool.takes_id_of(word) for word in tool.subject.split("_"))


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
    return parameter.name.removesuffix("s")


def _identifiers(searches: list[Parameter], entity: str) -> list[str]:
    """A record's own id comes late, since few people know theirs."""
    unique, order = words.IDENTIFIERS[:4], words.IDENTIFIERS
    ranked: dict[str, float] = {}
    for each in searches:
        if each.entity:
            ranked[_id_name(each)] = len(unique) - (0.1 if each.entity == entity else 0.2)
        elif places := [order.index(word) for word in each.words if word in order]:
            ranked[each.name] = min(places)
        elif each.is_a(words.SEARCH_TEXT):
            ranked.setdefault(order[0], 0)
    return sorted(ranked, key=ranked.__getitem__)
