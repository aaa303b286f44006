"""Guessing which records a tool returns, and where in its result they are."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from askfirst._drafting import words
from askfirst._drafting.profile import Profile, entity_named, is_about, is_person, split
from askfirst._drafting.shapes import Shape, step
from askfirst._language import name_words, plural

_DEPTH = 3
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


def lookups(tool: Profile, id_names: dict[str, str]) -> list[Finder]:
    """`id_names` has the usual name of each entity's id."""
    if tool.effect[0] != "read" or tool.verb in words.CHECKS:
        return []
    subject = _entity(tool.subject, id_names)
    if tool.gives.item.fields:
        found = _in_schema(tool.gives, "", subject, id_names, None, _DEPTH)
        return list({each.entity: each for each in reversed(list(found))}.values())[::-1]
    if subject is None:
        return []
    if tool.gives.item.kinds <= {"string", "number"} and (
        words.IDS.intersection(_before_preposition(tool.words))
        or ("array" in tool.gives.kinds and tool.gives.item.kinds)
    ):
        return [Finder(subject, {}, "it seems to return bare ids")]
    paths = {"id": _any_id(id_names[subject])}
    if "array" not in tool.gives.kinds:
        paths = {"records": _any_wrapper(tool, subject)} | paths
    return [Finder(subject, paths, _UNSEEN)]


def may_be_held(entity: str) -> bool:
    return entity in words.OWNED | words.PAYMENTS or any(entity == part for _, part in words.PARTS)


def held_by(holder: str, entity: str, id_name: str, *, is_found: bool) -> Iterator[Finder]:
    """The records that a `holder`'s record is likely to list, where no schema shows it."""
    id, reason = _any_id(id_name), f"its record may list the {name_words(plural(entity))}"
    if is_person(holder) and entity in words.OWNED:
        # With the brackets, a count such as `orders: 1` is not taken for an id.
        paths = {"records": f"{plural(entity)}[]", "id": f"{id} || @"}
        # Once a tool finds an entity, an id that the user types must be found too.
        yield Finder(entity, paths, reason, is_subject=False, active=is_found)
    elif not is_found and (key := _part_key(holder, entity)):
        yield Finder(entity, {"records": f"{key}[] || {key}.*", "id": id}, reason, is_subject=False)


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


def _in_schema(
    shape: Shape,
    path: str,
    expected: str | None,
    entities: Mapping[str, str],
    total: str | None,
    depth: int,
    *,
    inside: bool = False,
) -> Iterator[Finder]:
    """The lookups at `path` and below it. Its name suggests the entity `expected`."""
    record, listed = shape.item, "array" in shape.kinds
    paths = {"records": path} if path else {}
    totals = {"total": total} if total and listed else {}
    reason = "from the schema of its result"
    if listed and expected and record.kinds and record.kinds <= {"string", "number"}:
        yield Finder(expected, paths | totals, reason, is_subject=not inside)
    elif listed and expected and not record.fields:
        paths |= {"id": _any_id(entities[expected])}
        yield Finder(expected, paths | totals, _UNSEEN, is_subject=not inside)
    entity = _entity("_".join(split(record.text("title"))), entities) or expected
    ids = [name for name in record.fields if entity and entity_named(name, entity) == entity]
    if entity and ids and (listed or not inside):
        yield Finder(entity, paths | {"id": step(ids[0])} | totals, reason, record, not inside)
        inside = True
    if listed or not depth:  # Records inside several others would be taken for one list.
        return
    prefix = f"{path}." if path else ""
    counts = {"_".join(split(n)): n for n, each in record.fields.items() if "number" in each.kinds}
    count = next((counts[n] for n in map("_".join, map(split, words.TOTALS)) if n in counts), None)
    for name, each in record.fields.items():
        noun = "_".join(split(name))
        named = entity_named(name) if "array" in each.kinds else None
        within = _entity(named or noun, entities)
        if not within and not inside and (each.item.fields or noun in words.WRAPPERS):
            within = expected
        yield from _in_schema(
            each,
            prefix + step(name),
            within,
            entities,
            None if inside else prefix + step(count) if count else total,
            depth - 1,
            inside=inside or (expected is not None and within != expected),
        )
