"""Which identifier to ask for next, and what became of those that were asked for."""

from itertools import islice

from askfirst._gate import questions
from askfirst._gate.entities.extract import Page, field_values
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.entities.searches import Query
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Identifying, RecordQuestion
from askfirst._language import (
    DATE_IN_FIGURES,
    ParsedMessage,
    Supplied,
    digits_of,
    keys_of,
    kind_of,
    name_words,
    same,
)
from askfirst._messages import leaves, search
from askfirst._sentences import Voice

_MOST_DETAILS = 6


def next_identifier(book: EntityResolver) -> str | None:
    search = book.search
    untried = (
        each
        for each in book.identifiers
        if each not in search.declined
        and search.asked.get(each, 0) < 1 + (each in search.second_chance)
    )
    return next((each for each in untried if not _is_shared(book, each)), None)


def _is_shared(book: EntityResolver, identifier: str) -> bool:
    """Whether all the candidates are known to have the same value."""
    lookup = book.candidates
    if not lookup or not lookup.complete:
        return False
    values = [
        {"".join(keys_of(str(v))) for v in field_values(book.search.records[id].fields, identifier)}
        for id in lookup.ids
    ]
    return bool(values[0]) and all(each == values[0] for each in values)


def question_for(voice: Voice, book: EntityResolver, identifier: str) -> RecordQuestion:
    """It has no options, since they might show somebody else's records."""
    again = bool(book.search.asked.get(identifier))
    if again or book.is_identity:
        text = questions.for_identifier(voice, book.name, identifier, again=again)
    else:
        text = questions.which_record(voice, book.name, identifier, details_of(book))
    if not again and identifier == book.identifiers[0]:  # It may name that one.
        text = voice.own(book.entity.question) or text
    purpose = Identifying(identifier, book.name, identifier)
    return RecordQuestion(fact=identifier, text=text, purposes=[purpose])


def choice_among(
    voice: Voice, book: EntityResolver, identifier: str, ids: list[str]
) -> RecordQuestion:
    among = {label_of(book, id): id for id in ids}
    return RecordQuestion(
        fact=identifier,
        text=which_of_these(voice, book),
        options=list(among),
        purposes=[Identifying(identifier, book.name, identifier, among=among)],
    )


def which_of_these(voice: Voice, book: EntityResolver) -> str:
    noun = questions.called(voice, book.name)
    return voice.own(book.entity.question) or voice.say("pick_record", noun=noun)


def label_of(book: EntityResolver, id: str) -> str:
    fields = book.search.records[id].fields if id in book.search.records else {}
    details = leaves([search(path, fields) for path in book.entity.match_on])
    return questions.record_label(id, islice(details, _MOST_DETAILS))


def confirmation_of(voice: Voice, book: EntityResolver, fact: str, id: str) -> RecordQuestion:
    return RecordQuestion(
        fact=fact,
        text=voice.say("confirm_record", noun=questions.called(voice, book.name), record=id),
        options=questions.yes_or_no(voice),
        purposes=[Identifying(fact, book.name, confirms=id)],
    )


def details_of(book: EntityResolver) -> list[str]:
    return list(dict.fromkeys(map(_field_name, book.entity.match_on)))


def _field_name(path: str) -> str:
    words = name_words(path.rpartition(".")[2].partition("[")[0])
    return words if words.replace(" ", "").isalpha() else "details"


def start_over(book: EntityResolver) -> None:
    """A record has been found, so the next one may be asked for in the same ways."""
    book.search.asked, book.search.second_chance, book.search.declined = {}, [], []


def give_second_chance(book: EntityResolver, identifier: str) -> None:
    book.search.second_chance = list(dict.fromkeys([*book.search.second_chance, identifier]))


def waiting_for_lookup(ledger: Ledger, book: EntityResolver) -> list[Supplied]:
    usable = book.identifiers if book.finders else ()
    return [each for each in ledger.state.supplied if each.identifier in usable]


def note_lookup(ledger: Ledger, book: EntityResolver, query: Query, page: Page) -> None:
    state = ledger.state
    used = [s for s in state.supplied if any(_holds(s, c.name, c.value) for c in query.criteria)]
    if not page.records and not page.total:
        for each in used:
            for asker in ledger.books.values():
                if each.identifier in asker.search.asked:
                    give_second_chance(asker, each.identifier)
    elif state.enforce and query.grounded and max(len(page.records), page.total or 0) > 1:
        names = {name_words(each.name) for each in query.criteria}
        tried = (each for each in book.identifiers if name_words(each) in names)
        book.search.asked = dict.fromkeys(tried, 1) | book.search.asked
    # A namesake's hidden email that happens to be in the result has not been put to any use.
    hidden = book.is_identity and len(page.records) > 1
    returned = [*page.records, *(() if hidden else leaves(page.records))] if state.supplied else []
    state.supplied = [
        each
        for each in state.supplied
        if each not in used and not any(same(each.value, value) for value in returned)
    ]


def _holds(supplied: Supplied, name: str, value: object) -> bool:
    """A supplied value may be a whole reply, and a search may add a prefix to it."""
    text, digits = str(value), "" if "@" in supplied.value else digits_of(supplied.value)
    return bool(
        same(supplied.value, value)
        or ParsedMessage(supplied.value).mentions(text)
        or ParsedMessage(text).mentions(supplied.value)
        or (DATE_IN_FIGURES.fullmatch(supplied.value) and kind_of(name) == "birth")
        or (len(digits) > 3 and digits_of(text).endswith(digits))
    )
