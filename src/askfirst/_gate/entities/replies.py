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
    is_mentioned,
    name_words,
    supplied_in,
    whole_reply,
)

_MOST_SUPPLIED = 20
_PICKED = "the user picked it from those that were put to them"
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
    picked = _take_picks(ledger, asked)
    given = [] if picked else supplied_in(remark, known, wanted)
    refuses = bool(wanted) and (declines(remark.speech) or (remark.says_no and not given))
    given = given or ([] if refuses or picked or not wanted else whole_reply(remark, wanted))
    kept = [each for each in state.supplied if each not in given and _stands(ledger, each)]
    state.supplied = [*kept, *given][-_MOST_SUPPLIED:]
    for each in asked:
        book = ledger.books.get(each.entity)
        if book and each.confirms:
            _confirm(ledger, book, each.confirms, remark)
        elif book and each.identifier:
            answered = picked or any(one.identifier == each.identifier for one in given)
            _count_try(ledger, book, each.identifier, answered=answered, refuses=refuses)
    for book in ledger.books.values() if to_agent else ():
        if book.search.records and not book.is_identity and not wanted:
            _take_agreement(ledger, book)


def _take_agreement(ledger: Ledger, book: EntityResolver) -> None:
    exchange = ledger.dialogue[-1]
    takes_up = exchange.accepts or (exchange.prompt.move == "statement" and exchange.acts.agrees)
    for named in book.named_in(exchange.put) if exchange.accepts else ():
        book.search.records[named].renewed_at = len(ledger.remarks)
    if not book.entity.confirm or not (takes_up or len(book.search.named) == 1):
        return
    if exchange.pick is not None:
        return
    # What the agent has just described comes before an id that it named some turns ago.
    if book.search.named_at < len(ledger.remarks) - 1 and book.named_in(exchange.put):
        if takes_up and not exchange.options:
            id = book.sole_in(exchange.asked) or book.sole_in(exchange.put)
            if id and id in (book.named_in(exchange.meant()) or {id}):
                _resolve(ledger, book, id, _SAID_YES)
    elif len(book.search.named) == 1:
        _confirm(ledger, book, book.search.named[0], exchange.remark, asked_by_gate=False)


def _take_picks(ledger: Ledger, asked: Sequence[Identifying]) -> bool:
    """Resolve the record that the user has picked from those put to them. Never an identity."""
    exchange, picked = ledger.dialogue[-1], False
    among = {each.entity: each.among for each in asked if each.among}
    for book in ledger.books.values():
        if book.is_identity or not (book.search.records or book.name in among):
            continue
        if book.name in among:
            ids = among[book.name]
            id = ids.get(exchange.picked.written) if exchange.picked else None
            id = None if id and _is_anothers_number(exchange.remark, book, id) else id
            id = exchange.said.text if exchange.said.text in ids.values() else id
        else:
            id = book.sole_in(exchange.picked) if exchange.picked else _the_other(ledger, book)
        if id:
            _resolve(ledger, book, id, _PICKED)
        picked = picked or (bool(id) and not exchange.acts.all[1:])
    return picked


def _is_anothers_number(remark: RecordMentions, book: EntityResolver, id: str) -> bool:
    """ "My customer number is 1" does not pick the option that shows order 1."""
    has_other = any(each.key in book.cues.others for each in remark.tokens)
    return has_other and remark.speech.names(id) and not is_mentioned(remark, id, book.cues)


def _the_other(ledger: Ledger, book: EntityResolver) -> str | None:
    """ "No, the other one", after the agent has put one of two to the user."""
    exchange = ledger.dialogue[-1]
    if not exchange.proposes or not exchange.wants_the_other:
        return None
    wrong = book.sole_in(exchange.asked) or book.sole_in(exchange.put)
    pairs = (book.shortlist(wrong), book.named_in(exchange.put), book.descriptions.last_described)
    pair = next((each for each in pairs if wrong in each and len(each) == 2), ())
    other = next((each for each in pair if each != wrong), None)
    return other if other in (book.named_in(exchange.meant()) or pair) else None


def _resolve(ledger: Ledger, book: EntityResolver, id: str, evidence: str) -> None:
    record = book.search.records.get(id) or book.record(id)
    record.resolved_at, record.resolved_by = len(ledger.remarks), evidence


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
    exchange = ledger.dialogue[-1]
    agrees = exchange.agrees and not exchange.wants_the_other and id in book.ids_in(exchange.put)
    if (remark.says_yes or agrees) and not others:
        _resolve(ledger, book, id, _SAID_YES)
    elif asked_by_gate or remark.says_no or others:
        book.search.unconfirmed = list(dict.fromkeys([*book.search.unconfirmed, id]))
        book.search.named = []
