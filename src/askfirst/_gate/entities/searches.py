"""What a lookup searches by, and whether each of those values has ground."""

import json
from dataclasses import dataclass
from typing import Any

from askfirst._gate.arguments import values_at
from askfirst._gate.entities.extract import field_values, id_text, is_paging
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._language import bears, is_prose, name_words, same
from askfirst._messages import Call, leaves, plain_data
from askfirst._policy import Finds


@dataclass(frozen=True, slots=True)
class Criterion:
    """One value that a lookup searches by."""

    name: str
    value: object
    book: EntityResolver | None
    """The entity that it is an id of."""
    grounded: bool


@dataclass(frozen=True, slots=True)
class Query:
    key: str
    """The same for each page of one search."""
    name: str
    criteria: list[Criterion]
    unbounded: bool
    """It gives none of the arguments that the policy says it searches by."""

    @property
    def grounded(self) -> bool:
        return not self.unbounded and all(each.grounded for each in self.criteria)


def read_query(ledger: Ledger, call: Call, finds: Finds, only: str | None = None) -> Query:
    """`only` is the one record that it returned. Reading that by its id needs no ground."""
    args = plain_data(call.args)
    names = [name for name in args if not is_paging(name)] if finds.by is None else finds.by
    given = sorted((pair for name in names for pair in _named_values(name, args)), key=str)
    criteria = [_criterion(ledger, call, finds, pair, only) for pair in given]
    key = json.dumps([call.name, [[name, _folded(value)] for name, value in given]])
    by = ", ".join(dict.fromkeys(name for name, _ in given))
    return Query(key, f"{call.name}({by})", criteria, unbounded=bool(finds.by) and not given)


def is_stray(query: Query, fields: dict[str, Any]) -> bool:
    """Whether a search's one hit is somebody else, who only has a note that mentions the value."""
    for each in query.criteria:
        if each.book or isinstance(each.value, bool):
            continue
        holders = [value for value in leaves(fields) if bears(value, each.value)]
        if any(same(value, each.value) for value in holders):
            continue
        if own := list(field_values(fields, each.name)):
            if not any(bears(value, each.value) for value in own) and (
                holders or str(each.value).replace(" ", "").isalpha()
            ):
                return True
        elif holders and all(map(is_prose, holders)):
            return True
    return False


def _folded(value: object) -> str:
    return " ".join(id_text(value).casefold().split())


def _named_values(name: str, args: dict[str, Any]) -> list[tuple[str, object]]:
    if isinstance(inner := args.get(name), dict):
        return [pair for key in inner if not is_paging(key) for pair in _named_values(key, inner)]
    return [(name.rstrip("[*]"), value) for value in values_at(name, args) if value is not None]


def _criterion(
    ledger: Ledger, call: Call, finds: Finds, given: tuple[str, object], only: str | None
) -> Criterion:
    name, value = given
    if book := _book_of(ledger, call, finds, name, value):
        is_read = book.name == finds.entity and book.known_as(value) == only
        grounded = not is_read and bool(book.evidence(value, for_write=False))
        return Criterion(name, value, book, grounded)
    known = leaves([ledger.state.context, ledger.state.found])
    chosen = (
        choice
        for argument in ledger.arguments.get(call.name, ())
        if argument.fact == name
        for choice in ledger.chosen(argument)
    )
    grounded = ledger.remarks.history(value).since is not None or any(
        same(value, each) for each in (*known, *chosen)
    )
    return Criterion(name, value, None, grounded)


def _book_of(
    ledger: Ledger, call: Call, finds: Finds, name: str, value: object
) -> EntityResolver | None:
    for target in ledger.targets.get(call.name, ()):
        if target.fact.rpartition(".")[2] == name.rpartition(".")[2] and target.rule.entity:
            return ledger.books[target.rule.entity]
    words = name_words(name.rpartition(".")[2])
    if words in ("id", "ids"):
        return ledger.books[finds.entity]
    books = ledger.books.values()
    # A plain "customer" may hold a name, and a "query" may hold an id.
    named = (each for each in books if words in each.id_names and words != name_words(each.name))
    holding = (each for each in books if each.known_as(value) in each.search.records)
    return next(named, None) or next(holding, None)
