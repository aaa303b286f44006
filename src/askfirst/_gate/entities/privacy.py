"""Keeping an unresolved candidate's private values from the model and from the user."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from askfirst._gate.decision import Decision, deny
from askfirst._gate.entities.extract import Page, field_values, id_text
from askfirst._gate.entities.identifiers import next_identifier
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import spoken
from askfirst._language import ParsedMessage, has_unknown_codes, name_words, shows, telling_forms
from askfirst._messages import Call, as_text, leaves, plain_data, search
from askfirst._policy import Finds

_PAGE = 20


def hides(book: EntityResolver, page: Page) -> bool:
    return book.is_identity and any(not book.evidence(id, for_write=True) for id in page.records)


def cut_down(book: EntityResolver, page: Page, *, grounded: bool) -> dict[str, Any]:
    """What the model sees of an identity's unresolved result."""
    noun, count = name_words(book.name), max(len(page.ids), page.total or 0)
    if count > 1:
        why = f"{count} {noun} records match"
    elif grounded and not page.partial:
        why = "The one match does not bear the value that was searched for"
    elif grounded:
        why = f"More {noun} records may match than this page shows"
    else:
        why = "This search used a value that the user has not given"
    identifier = next_identifier(book)
    cure = (
        f"Ask the user for the {spoken(identifier)}, then search by it."
        if identifier
        else "Nothing else can tell them apart. Hand over to a person."
    )
    if book.signed_in:
        identifier, cure = None, f"Do not ask who the user is: they are {noun} {book.signed_in}."
    message = f"{why}, so the {noun} is not identified. Do not pick one. {cure}"
    return {
        "match_count": count,
        "ids": page.ids[:_PAGE],
        "ask_for": identifier,
        "message": message,
    }


def without_strays(
    book: EntityResolver, finds: Finds, page: Page, call: Call, data: object
) -> dict[str, Any] | None:
    """The matches alone, if somebody else's record stands beside them, as under "similar"."""
    if not book.is_identity:
        return None
    own = set(map(str, leaves([page.records, plain_data(call.args)])))
    others = list(_other_records(finds, page, data)) if page.records else data
    private = (value for name in book.entity.private for value in field_values(others, name))
    if all(str(value) in own for value in private):
        return None
    return {"match_count": len(page.records), "matches": [*page.records.values()]}


def _other_records(finds: Finds, page: Page, data: object) -> Iterator[object]:
    id = search(finds.id, data) if finds.id and isinstance(data, dict) else None
    if id is not None:
        yield from [] if id_text(id) in page.records else [data]
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _other_records(finds, page, each)


def withheld(tool: str, reason: str) -> dict[str, Any]:
    return {
        "error": f"The result of {tool} is withheld, because it may hold private fields and does "
        f"not have the shape that the policy expects: {reason}."
    }


def scrubbed(ledger: Ledger, call: Call, data: object) -> dict[str, Any] | None:
    """What replaces a failed lookup's result, if that may hold somebody's details."""
    private = [name for book in ledger.books.values() for name in book.entity.private]
    text = as_text(data)
    strange = has_unknown_codes(text, as_text(call.args))
    if any(leaks(ledger, text)) or strange or any(any(field_values(data, n)) for n in private):
        return {
            "error": f"{call.name} failed. Its message is withheld, as it may hold private data."
        }
    return None


def leaked_candidate(ledger: Ledger, text: str) -> Decision | None:
    if not (leak := next(leaks(ledger, text), None)):
        return None
    book, field = leak
    noun, identifier = name_words(book.name), next_identifier(book) or book.identifiers[0]
    return deny(
        "leaked_candidate",
        f"This was not sent, because it holds the {name_words(field)} of a {noun} who may be "
        f"someone else. Leave that out. To find the {noun}, ask for the {spoken(identifier)}.",
        book.name,
        f"the text holds the {field} of an unresolved candidate, which the user has not said",
    )


def leaks(ledger: Ledger, text: str) -> Iterator[tuple[EntityResolver, str]]:
    """Each entity and field of which `text` holds an unresolved candidate's value."""
    books = [each for each in ledger.books.values() if each.is_identity and each.search.records]
    speech = ParsedMessage(text if books else "")
    is_own = cache(partial(_is_own, ledger))
    for book in books:
        for id, record in book.search.records.items():
            for field in book.entity.private:
                forms = (
                    f for value in field_values(record.fields, field) for f in telling_forms(value)
                )
                shown = [form for form in forms if shows(speech, form)]
                if shown and not book.evidence(id, for_write=True) and not all(map(is_own, shown)):
                    yield book, field


def _is_own(ledger: Ledger, form: str) -> bool:
    """Whether a value is the user's own: said, in the context, or on a resolved record."""
    if any(shows(each.speech, form) for each in ledger.remarks):
        return True
    resolved = [
        book.search.records[id].fields
        for book in ledger.books.values()
        for id in book.resolved(for_write=True)
        if id in book.search.records
    ]
    return any(
        shows(ParsedMessage(as_text(v)), form) for v in leaves([ledger.state.context, resolved])
    )
