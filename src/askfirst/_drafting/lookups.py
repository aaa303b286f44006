"""Guessing which records a tool returns, and where in its result they are."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from askfirst._drafting import words
from askfirst._drafting.profile import IN_DOUBT, Profile, entity_named, is_about, is_person, split
from askfirst._drafting.shapes import Shape, step
from askfirst._language import name_words, plural

ID_OF = "x-id-of"
"""In a schema made from logs: the entity whose id a field's values were later given as."""
_DEPTH = 3
_TOTALS = ["_".join(split(name)) for name in words.TOTALS]
_UNSEEN = "no schema shows its records, so these are the usual keys. Keep the real ones"


@dataclass(frozen=True)
class Finder:
    entity: str
    paths: dict[str, str]
    """Those of `records`, `id` and `total` that it needs."""
    reason: str
    record: Shape = field(default_factory=Shape)
    is_subject: bool = True
    """The tool searches for these records, and does not just list them inside another."""
    active: bool = True
    made: bool = False
    """The tool makes the record, so its arguments are no search."""


def lookups(tool: Profile, id_names: dict[str, str]) -> list[Finder]:
    """`id_names` has the usual name of each entity's id."""
    subject = _entity(tool.subject, id_names)
    if tool.effect[0] == "write":
        return _of_a_write(tool, subject, id_names)
    if tool.effect[0] != "read" or tool.verb in words.CHECKS:
        return []
    if tool.gives.item.item.fields or tool.gives.mapped.fields:
        return _declared(tool, subject, id_names)
    if (logged := tool.gives.item.text(ID_OF)) in id_names:
        return [Finder(logged, {}, "the logs show that it returns bare ids")]
    subject = subject or _described(tool, id_names)
    if subject is None:
        return []
    if tool.gives.item.kinds <= {"string", "number"} and (
        words.IDS.intersection(_before_preposition(tool.words))
        or ("array" in tool.gives.kinds and tool.gives.item.kinds)
    ):
        return [Finder(subject, {}, "it seems to return bare ids")]
    return [unseen(tool, subject, id_names[subject])]


def unseen(tool: Profile, entity: str, id_name: str) -> Finder:
    paths = {"id": _any_id(id_name)}
    if "array" not in tool.gives.kinds:
        paths = {"records": _any_wrapper(tool, entity)} | paths
    return Finder(entity, paths, _UNSEEN)


def looks_like_a_person(record: Shape) -> bool:
    named = {word for name in record.fields for word in split(name)}
    return bool(named & words.NAMES and named & words.OF_PEOPLE)


def _declared(tool: Profile, subject: str | None, id_names: dict[str, str]) -> list[Finder]:
    shape, path = tool.gives, ""
    if list(shape.fields) == ["result"] and "array" not in shape.kinds:
        # An MCP server wraps a list so, and some clients unwrap it.
        shape, path = shape.fields["result"], "not_null(result, @)"
    given = {each.entity for each in tool.ids if each.required}
    found = _SchemaSearch(id_names, given).below(shape, path, subject, None, _DEPTH)
    return list({each.entity: each for each in reversed(list(found))}.values())[::-1]


def _of_a_write(tool: Profile, subject: str | None, id_names: dict[str, str]) -> list[Finder]:
    """A write that returns an id which it was not given has made that record."""
    may_read = tool.effect[1] == IN_DOUBT or tool.verb not in tool.words[:1]
    if may_read and "array" in tool.gives.kinds and tool.gives.item.fields:
        return _declared(tool, subject, id_names)
    given = {each.entity for each in tool.parameters}
    if tool.gives.fields:
        made = {_id_of(name, each, subject): step(name) for name, each in tool.gives.fields.items()}
    else:
        made = {subject: _any_id(id_names[subject])} if subject else {}
    return [
        Finder(
            entity, {"id": id}, "it returns the record that it made", is_subject=False, made=True
        )
        for entity, id in list(made.items())
        if entity in id_names and entity not in given and not is_person(entity)
    ][:1]


def _described(tool: Profile, id_names: dict[str, str]) -> str | None:
    """The entity whose ids its description promises, or that it says it searches for."""
    text = f" {' '.join(split(tool.description[:1000]))} "
    opening = [word for word in tool.described[1:] if word not in words.FILLERS | {"for"}]
    sought = "_".join(_before_preposition(opening))
    for entity, id_name in id_names.items():
        promised = f" {' '.join(split(id_name))} " in text.partition(" return")[2]
        if (promised or sought == entity) and not tool.takes_id_of(entity):
            return entity
    return None


def held_by(holder: str, entity: str, id_name: str, *, is_found: bool) -> Iterator[Finder]:
    """The records that a `holder`'s record is likely to list, where no schema shows it."""
    id, reason = _any_id(id_name), f"its record may list the {name_words(plural(entity))}"
    if key := _part_key(holder, entity):
        if not is_found:
            paths = {"records": f"{key}[] || {key}.*", "id": id}
            yield Finder(entity, paths, reason, is_subject=False)
    elif is_person(holder) and not is_person(entity):
        # With the brackets, a count such as `orders: 1` is not taken for an id.
        paths = {"records": f"{step(plural(entity))}[]", "id": f"{id} || @"}
        # Once a tool finds an entity, an id that the user types must be found too.
        yield Finder(entity, paths, reason, is_subject=False, active=is_found)


def _part_key(holder: str, entity: str) -> str | None:
    if entity in words.PAYMENTS and is_person(holder):
        return "payment_methods"
    return words.PARTS.get((holder, entity))


def _any_id(name: str) -> str:
    return " || ".join(dict.fromkeys([step(name), "id"]))


def _any_wrapper(tool: Profile, entity: str) -> str:
    """A path that fits one record, a list, and a list under any of the usual keys."""
    if tool.takes_id_of(entity):
        keys = [entity]
    elif tool.sounds_plural:  # One order has `items` too, so only these may look there.
        keys = ["matches", plural(entity), "results", "items", "data"]
    else:
        keys = ["matches", plural(entity), entity, "results"]
    return f"not_null({', '.join(map(step, dict.fromkeys(keys)))}, @)"


def _before_preposition(name: list[str]) -> list[str]:
    return name[: next((i for i, word in enumerate(name) if word in words.PREPOSITIONS), None)]


def _entity(noun: str, entities: Collection[str]) -> str | None:
    return max((each for each in entities if is_about(noun, each)), key=len, default=None)


def _id_of(name: str, shape: Shape, owner: str | None) -> str | None:
    return shape.text(ID_OF) or entity_named(name, owner or "")


@dataclass(frozen=True)
class _SchemaSearch:
    entities: Mapping[str, str]
    given: Collection[str | None]
    """The entities whose ids the tool takes, which its result may only repeat."""

    def below(
        self,
        shape: Shape,
        path: str,
        expected: str | None,
        total: str | None,
        depth: int,
        *,
        inside: bool = False,
    ) -> Iterator[Finder]:
        """The lookups at `path` and below it. Its name suggests the entity `expected`."""
        record, listed = shape.item, "array" in shape.kinds
        if shape.mapped.fields:
            record, listed, path = shape.mapped, True, f"{path}.*".removeprefix(".")
        elif listed and "array" in record.kinds:
            record, path = record.item, f"{path}[]"
        paths = {"records": path} if path else {}
        totals = {"total": total} if total and listed else {}
        reason = "from the schema of its result"
        if listed and expected and record.kinds and record.kinds <= {"string", "number"}:
            yield Finder(expected, paths | totals, reason, is_subject=not inside)
        elif listed and expected and not record.fields:
            paths |= {"id": _any_id(self.entities[expected])}
            yield Finder(expected, paths | totals, _UNSEEN, is_subject=not inside)
        if (listed or not inside) and (own := self._own_id(record, expected, inside=inside)):
            yield Finder(own[0], paths | {"id": step(own[1])} | totals, reason, record, not inside)
            inside = True
        if listed or not depth:  # Records inside several others would be taken for one list.
            return
        prefix = f"{path}." if path else ""
        numbers = (name for name, each in record.fields.items() if "number" in each.kinds)
        counts = {"_".join(split(name)): name for name in numbers}
        count = next((counts[n] for n in _TOTALS if n in counts), None)
        for name, each in record.fields.items():
            noun = "_".join(split(name))
            named = _id_of(name, each.item, None) if "array" in each.kinds else None
            within = _entity(named or noun, self.entities)
            if not within and not inside and (each.item.fields or noun in words.WRAPPERS):
                within = expected
            yield from self.below(
                each,
                prefix + step(name),
                within,
                None if inside else prefix + step(count) if count else total,
                depth - 1,
                inside=inside or (expected is not None and within != expected),
            )

    def _own_id(
        self, record: Shape, expected: str | None, *, inside: bool
    ) -> tuple[str, str] | None:
        """The entity of these records and the field of their id, whatever the tool is called."""
        named = _entity("_".join(split(record.text("title"))), self.entities) or expected
        single = {n: each for n, each in record.fields.items() if "array" not in each.kinds}
        if named and (own := [name for name in single if entity_named(name, named) == named]):
            return named, own[0]
        ids = {name: e for name, each in single.items() if (e := _id_of(name, each, None))}
        is_someone = looks_like_a_person(record)
        people = [each for each in self.entities if is_person(each)]
        likely = {
            n: (is_person(e), e in self.entities) if is_someone else () for n, e in ids.items()
        }
        # A record's own id is the bare one, or else the first. The rest point to other records.
        ranked = sorted(ids, key=lambda name: (split(name) == ["id"], likely[name]), reverse=True)
        for name in ranked[:1]:
            entity = ids[name]
            if split(name) == ["id"] and entity not in self.entities and is_someone:
                entity = people[0] if len(people) == 1 else entity
            has_name = any(words.NAMES.intersection(split(each)) for each in record.fields)
            fits = not is_person(entity) or (not inside and (has_name or len(record.fields) == 1))
            if entity in self.entities and entity not in self.given and fits:
                return entity, name
        return None
