"""The model's own questions about records: those that identify one, and those that lead."""

from askfirst._gate.decision import Decision, deny
from askfirst._gate.entities.identifiers import next_identifier, waiting_for_lookup
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.entities.rules import no_path_left
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import spoken
from askfirst._gate.state import Identifying
from askfirst._language import (
    Descriptions,
    ParsedMessage,
    Phrase,
    after_which,
    asks_for_own,
    is_named,
    is_open_question,
    lists_alternatives,
    name_words,
    names_an_id,
    parsed,
)


def note_named(ledger: Ledger, text: str) -> None:
    """Remember the ids that the agent has shown, which a "yes" or a "both" may refer to."""
    speech = parsed(text, ledger.today)
    for book in ledger.books.values():
        if named := book.ids_in(speech):
            book.search.named, book.search.named_at = named, len(ledger.remarks)


def identifying(ledger: Ledger, fact: str, text: str) -> list[Identifying]:
    """What a question of the model's would find out about the entities."""
    speech, found = ParsedMessage(text), []
    for book in ledger.books.values():
        if book.is_identity and _is_settled(book):
            continue
        named = [each for each in book.identifiers if is_named(speech, each)]
        found += [Identifying(fact, book.name, each) for each in named]
        if book.entity.confirm and not named and len(ids := book.ids_in(speech)) == 1:
            if not book.evidence(ids[0], for_write=True) and _leads(book, speech):
                found.append(Identifying(fact, book.name, confirms=ids[0]))
        elif not named and _asks_which(book, speech):
            found.append(Identifying(fact, book.name))
    # One order number is one try, and the account has to be found first.
    first = [each for each in found if ledger.books[each.entity].is_identity]
    taken = {each.identifier for each in first}
    return first + [
        Identifying(fact, each.entity) if each.identifier in taken - {None} else each
        for each in found
        if each not in first
    ]


def _asks_which(book: EntityResolver, speech: ParsedMessage) -> bool:
    if not (asked := after_which(speech)):
        return False
    if any(noun in book.cues.own for noun in asked.values()):
        return True
    if None in asked.values() and book.candidates is not None and not _is_settled(book):
        return True
    return any(each.span.start in asked for each in _descriptions(book, speech))


def _descriptions(book: EntityResolver, speech: ParsedMessage) -> list[Phrase]:
    return book.terms.phrases(speech) if book.entity.match_on else []


def _described(book: EntityResolver) -> Descriptions:
    """A guess from the first page of a list is a guess too."""
    return book.of_all if book.has_partial_list else book.descriptions


def _is_settled(book: EntityResolver) -> bool:
    return next(book.resolved(), None) is not None


def dead_end(ledger: Ledger, purposes: list[Identifying]) -> Decision | None:
    """The model's own question for an identifier is no way round the end of the list."""
    for book in (ledger.books[each.entity] for each in purposes if each.identifier):
        if book.is_identity and not next_identifier(book) and not waiting_for_lookup(ledger, book):
            return no_path_left(book, "the model asked again, with every identifier tried")
    return None


def asks_who(ledger: Ledger, questions: list[str]) -> Decision | None:
    """An email may be wanted for something else, so the model may insist."""
    state = ledger.state
    if not state.enforce or any(key.startswith("signed_in ") for key in state.denials):
        return None
    facts = {name_words(each.fact) for each in ledger.every_argument}
    for book in (each for each in ledger.books.values() if each.signed_in):
        others = {i for each in ledger.books.values() if each is not book for i in each.identifiers}
        own = [e for e in book.identifiers if e not in others and name_words(e) not in facts]
        if any(asks_for_own(ParsedMessage(e), [*own, f"{book.name}_id"]) for e in questions):
            noun = name_words(book.name)
            return deny(
                "signed_in",
                f"This was not sent, because the user is signed in as {noun} {book.signed_in}. "
                "Do not ask who they are. Go on with that id.",
                book.name,
                f"the context holds the {noun}'s id",
            )
    return None


def leading_question(ledger: Ledger, questions: list[str], text: str = "") -> Decision | None:
    """`text` is the whole message, which may hold the guess: "I found A-12. Is that it?"."""
    for book in ledger.books.values():
        if book.entity.confirm or not book.candidates or _is_settled(book):
            continue
        beside_guess = _points_at_one(book, ParsedMessage(text))
        if any(
            _leads(book, ParsedMessage(each), beside_guess=beside_guess) for each in {*questions}
        ):
            noun, identifier = name_words(book.name), next_identifier(book) or book.identifiers[0]
            return deny(
                "leading_question",
                f"This was not sent, because it offers a guess at the {noun} for a yes. "
                f"Ask an open question instead, such as for the {spoken(identifier)}.",
                book.name,
                f"a yes-or-no question points at a candidate, and no {noun} is resolved",
            )
    return None


def offered(book: EntityResolver, speech: ParsedMessage) -> set[str]:
    """The candidates that a text names, or else those that it describes."""
    return {*book.ids_in(speech)} or {id for e in _descriptions(book, speech) for id in e.fits}


def _points_at_one(book: EntityResolver, speech: ParsedMessage) -> bool:
    """By its id, or by a description that goes beyond the user's own."""
    own = (each for each in _descriptions(book, speech) if each.fits)
    narrow = (each for each in own if len(each.fits) == 1 or not _described(book).has_said(each))
    described = {frozenset(each.fits) for each in narrow}
    return len(described | {frozenset([id]) for id in book.ids_in(speech)}) == 1


def _leads(book: EntityResolver, speech: ParsedMessage, *, beside_guess: bool = False) -> bool:
    ids, phrases = book.ids_in(speech), _descriptions(book, speech)
    if not ids and not phrases and not beside_guess:
        return False
    is_choice = len(ids) > 1 or len({frozenset(each.fits) for each in phrases}) > 1
    if is_choice and lists_alternatives(speech):
        return False
    # "Do you have the lamp's order number?" is answered by the number.
    named = any(is_named(speech, each) for each in book.identifiers)
    wants_identifier = not ids and (named or names_an_id(speech))
    return not (is_open_question(speech) or wants_identifier)
