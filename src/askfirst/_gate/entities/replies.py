"""What a message of the user's does for the search: an identifier, a refusal or a yes."""

from collections.abc import Sequence

from askfirst._gate.entities.identifiers import give_second_chance
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Identifying
from askfirst._language import (
    RecordMentions,
    Supplied,
    declines,
    has_digit,
    name_words,
    supplied_in,
    whole_reply,
)

_MOST_SUPPLIED = 20
_SAID_YES = "the agent named it and no other, and the user said yes"


def offered(ledger: Ledger) -> dict[str, list[str]]:
    """By entity, the ids that the agent has named since the user last spoke."""
    return {
        name: book.search.named
        for name, book in ledger.books.items()
        if book.search.named_at == len(ledger.remarks)
    }


def entities_of(ledger: Ledger, asked: Sequence[Identifying]) -> list[str]:
    """The entities that a reply speaks of. The 7 that answers "Which order?" is no customer."""
    names = {name_words(each.identifier) for each in asked if each.identifier}
    open_ended = {each.entity for each in asked if not each.identifier}
    described = {each.entity for each in asked}
    return [
        name
        for name, book in ledger.books.items()
        if name in open_ended
        or names & book.id_names
        or (name in described and book.entity.match_on)
    ]


def take_silence(ledger: Ledger, asked: Sequence[Identifying]) -> None:
    for each in asked:
        if each.identifier and each.entity in ledger.books:
            book = ledger.books[each.entity]
            _count_try(ledger, book, each.identifier, answered=False, refuses=True)


def take_reply(ledger: Ledger, asked: Sequence[Identifying], *, to_agent: bool) -> None:
    """Read the latest message. `to_agent` says that it replies to the agent's text, if to any."""
    if not ledger.books:
        return
    remark, state = ledger.remarks[-1], ledger.state
    known = [each for book in ledger.books.values() for each in book.identifiers]
    wanted = [each.identifier for each in asked if each.identifier]
    given = supplied_in(remark, known, wanted)
    refuses = bool(wanted) and (declines(remark.speech) or (remark.says_no and not given))
    given = given or ([] if refuses or not wanted else whole_reply(remark, wanted))
    kept = [each for each in state.supplied if each not in given and _stands(ledger, each)]
    state.supplied = [*kept, *given][-_MOST_SUPPLIED:]
    for each in asked:
        book = ledger.books.get(each.entity)
        if book and each.confirms:
            _confirm(ledger, book, each.confirms, remark)
        elif book and each.identifier:
            answered = any(one.identifier == each.identifier for one in given)
            _count_try(ledger, book, each.identifier, answered=answered, refuses=refuses)
    for book in ledger.books.values() if to_agent else ():
        if book.entity.confirm and len(book.search.named) == 1 and not wanted:
            _confirm(ledger, book, book.search.named[0], remark, asked_by_gate=False)


def _stands(ledger: Ledger, supplied: Supplied) -> bool:
    is_code = has_digit(supplied.value) or "@" in supplied.value
    return not is_code or ledger.remarks.history(supplied.value).since is not None


def _count_try(
    ledger: Ledger, book: EntityResolver, identifier: str, *, answered: bool, refuses: bool
) -> None:
    if not ledger.state.enforce:
        return
    book.search.asked[identifier] = book.search.asked.get(identifier, 0) + 1
    if answered:
        return
    if not refuses:  # "Why do you need that?" has not tried it yet.
        give_second_chance(book, identifier)
        return
    # Who has no order number for their account has none for the order, but may describe that.
    for other in ledger.books.values():
        if other is book or (identifier in other.identifiers and not other.entity.match_on):
            other.search.declined = list(dict.fromkeys([*other.search.declined, identifier]))


def _confirm(
    ledger: Ledger,
    book: EntityResolver,
    id: str,
    remark: RecordMentions,
    *,
    asked_by_gate: bool = True,
) -> None:
    others = [each for each in book.ids_in(remark.speech) if each != id]
    if remark.says_yes and not others:
        record = book.record(id)
        record.resolved_at, record.resolved_by = len(ledger.remarks), _SAID_YES
    elif asked_by_gate or remark.says_no or others:
        book.search.unconfirmed = list(dict.fromkeys([*book.search.unconfirmed, id]))
        book.search.named = []
