"""The rules for a call that names a record. Like the others, they change nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from askfirst._gate.decision import Decision, Question, deny, escalate
from askfirst._gate.entities import identifiers, privacy
from askfirst._gate.entities.resolver import TYPED, EntityResolver
from askfirst._gate.entities.searches import read_query
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import MOST_OPTIONS, either
from askfirst._language import Supplied, as_typed, name_words, same
from askfirst._messages import Call, leaves
from askfirst._policy import effect_of, rules_for

_MOST_LISTED = 8
_A_CANDIDATE = "it is a candidate, and reading it resolves nothing"


@dataclass(frozen=True, slots=True)
class Target:
    """A record that a call is about."""

    fact: str
    book: EntityResolver
    id: str | None
    evidence: str | None


def targets(ledger: Ledger, call: Call) -> list[Target]:
    writes = effect_of(ledger.policy, call.name) == "write"
    finds = {each.entity for each in rules_for(ledger.policy, call.name).finds}
    found = []
    for argument in ledger.targets.get(call.name, ()):
        book = ledger.books[str(argument.rule.entity)]
        looks_up = not writes and book.name in finds
        for value in argument.values(call.args):
            if value is None:
                found += [] if looks_up else [Target(argument.fact, book, None, None)]
                continue
            id = book.known_as(value)
            is_candidate = looks_up and not book.is_identity and id in book.search.records
            evidence = _A_CANDIDATE if is_candidate else book.evidence(value, for_write=writes)
            # In "move the ticket to Dana", the second record is what the first is moved to.
            if (
                writes
                and not evidence
                and any(not each.book.is_identity and each.book is not book for each in found)
            ):
                evidence = book.as_destination(id)
            found.append(Target(argument.fact, book, id, evidence))
    return found


def unresolved(ledger: Ledger, call: Call) -> list[Target]:
    """Identities come first, since the other records are found under them."""
    missing = [each for each in targets(ledger, call) if not each.evidence]
    return sorted([*missing, *_borrowed(ledger, call)], key=lambda each: not each.book.is_identity)


def _borrowed(ledger: Ledger, call: Call) -> Iterator[Target]:
    """An identity's search by a value that can only have come from one of its candidates."""
    for finds in rules_for(ledger.policy, call.name).finds:
        book = ledger.books[finds.entity]
        if not book.is_identity or not book.search.records:
            continue
        for each in read_query(ledger, call, finds).criteria:
            if each.grounded or isinstance(each.value, bool):
                continue
            holders = [
                id
                for id, record in book.search.records.items()
                if any(same(each.value, value) for value in (id, *leaves(record.fields)))
            ]
            if holders and not any(book.evidence(id, for_write=False) for id in holders):
                yield Target(each.name, book, holders[0], None)


def repeated_lookup(ledger: Ledger, call: Call) -> Decision | None:
    for finds in rules_for(ledger.policy, call.name).finds:
        book = ledger.books[finds.entity]
        if not book.is_identity or not book.candidates:
            continue
        earlier = book.search.lookups.get(read_query(ledger, call, finds).key)
        if earlier and earlier.count > 1 and earlier.at == len(ledger.remarks):
            if next(book.resolved(), None) is not None:
                continue
            target = Target(book.name, book, None, None)
            evidence = (
                f"{earlier.name} matched {earlier.count}, and the user has said nothing since"
            )
            return _look_up(ledger, call, target) or _ask(
                ledger, call, [target], "repeated_lookup", evidence
            )
    return None


def known_identity(ledger: Ledger, call: Call) -> Decision | None:
    """Once it is known who the user is, they cannot mend an id that is left out or made up.

    An id that no lookup has returned still earns one question, since it may be a second account.
    """
    for target in unresolved(ledger, call):
        book = target.book
        if book.signed_in and (target.id is None or book.typed_at(target.id) is None):
            return _point_to(book.signed_in, call, target)
        known = next(book.resolved(for_write=True), None) if book.is_identity else None
        made_up = target.id not in book.search.records and bool(book.search.asked)
        if known and (target.id is None or made_up):
            return _point_to(known, call, target)
    return None


def _point_to(known: str, call: Call, target: Target) -> Decision:
    fault = f"{target.fact} is {'left out' if target.id is None else 'wrong'}"
    return deny(
        "unresolved_target",
        f"{call.name} did not run, because {fault}. "
        f"Call {call.name} again, with {target.fact}: {known}",
        target.fact,
        f"{fault}, though {name_words(target.book.name)} {known} is resolved",
    )


def needs_lookup(ledger: Ledger, call: Call) -> Decision | None:
    denials = (_look_up(ledger, call, target) for target in unresolved(ledger, call))
    return next(filter(None, denials), None)


def _look_up(ledger: Ledger, call: Call, target: Target) -> Decision | None:
    book = target.book
    waiting = identifiers.waiting_for_lookup(ledger, book)
    if target.id and _awaits_return(ledger, book, target.id):
        waiting.append(Supplied(target.fact, target.id, sure=True))
    # What merely looks like an identifier is worth one denial, and then the question.
    if any(key.startswith("needs_lookup ") for key in ledger.state.denials):
        waiting = [each for each in waiting if each.sure]
    if not waiting:
        return None
    name, value = waiting[-1].identifier, as_typed(ledger.remarks, waiting[-1].value)
    noun = name_words(book.name)
    return deny(
        "needs_lookup",
        f"{call.name} did not run, because the {noun} has not been looked up. "
        f"Call {either(book.finders)} now, with the {name} that the user gave: {value}",
        target.fact,
        f"the user has given a value for {name}, which no lookup of the {noun} has used",
    )


def _awaits_return(ledger: Ledger, book: EntityResolver, id: str) -> bool:
    """Whether the user typed this id, and a lookup might still return it."""
    if book.evidence(id, for_write=False) != TYPED or (typed := book.typed_at(id)) is None:
        return False
    since = [
        (each, key, lookup)
        for each in ledger.books.values()
        for key, lookup in each.search.lookups.items()
        if lookup.at > typed
    ]
    if any(not lookup.count and f'"{id.casefold()}"' in key for _, key, lookup in since):
        return False
    called = {lookup.name.partition("(")[0] for each, _, lookup in since if each is book}
    return not called.issuperset(book.finders)


def unread_candidates(ledger: Ledger, call: Call) -> Decision | None:
    missing = unresolved(ledger, call)
    for target in missing if missing and not missing[0].book.is_identity else ():
        book, id = target.book, target.id
        if id and id in book.search.records and book.descriptions.fit(id) == "unread":
            return read_the_rest(book, id, target.fact, f"{call.name} did not run")
    return None


def read_the_rest(book: EntityResolver, id: str, fact: str, stopped: str) -> Decision:
    unread = book.descriptions.unread(id) or [id]
    return deny(
        "unread_candidates",
        f"{stopped}, because another {name_words(book.name)} may fit the user's words too. "
        f"First read {', '.join(unread[:_MOST_LISTED])}"
        f"{' and the rest' if unread[_MOST_LISTED:] else ''}.",
        fact,
        f"the user's words fit {id}, with {len(unread)} of the candidates unread",
    )


def unresolved_target(ledger: Ledger, call: Call) -> Decision | None:
    if missing := unresolved(ledger, call):
        return _ask(ledger, call, missing, "unresolved_target", "; ".join(map(_lack, missing)))
    return None


def _lack(target: Target) -> str:
    book = target.book
    if target.id is None:
        return f"{target.fact} is left out"
    if target.id not in book.search.records:
        return f"no lookup has returned this {target.fact}"
    listing = [each for each in book.search.lookups.values() if target.id in each.ids]
    if listing and listing[-1].count > 1:
        among = f"one of {listing[-1].count} that {listing[-1].name} matched"
        if book.is_identity or not book.entity.match_on:
            return f"{target.id} is {among}, and nothing from the user singles it out"
        unread = len(book.descriptions.blank - {target.id})
        among += f" ({unread} never read)" if unread else ""
        by = either(["id", *identifiers.details_of(book)])
        return f"{target.id} is {among}, and the user has not singled it out by its {by}"
    return f"{target.id} was not found by a complete lookup of the user's latest details"


def _ask(ledger: Ledger, call: Call, missing: list[Target], rule: str, evidence: str) -> Decision:
    first, questions = missing[0], dict[str, Question]()
    if first.book.signed_in:
        return _point_to(first.book.signed_in, call, first)
    for target in missing:
        if not (question := _question(ledger, target)):
            if target is first:
                return _dead_end(call, target, evidence)
        elif _is_due(target, first, question):
            questions.setdefault(question.fact, question)
    nouns = dict.fromkeys(name_words(each.book.name) for each in missing)
    subject = f"{' and the '.join(nouns)} {'is' if len(nouns) == 1 else 'are'}"
    return Decision(
        kind="ask",
        rule=rule,
        message=f"{call.name} did not run, because the {subject} not identified. "
        "Wait for the user's answer.",
        questions=list(questions.values()),
        fact=first.fact,
        evidence=evidence,
    )


def _dead_end(call: Call, target: Target, evidence: str) -> Decision:
    """It is none if the user's reply has settled the record, and the model has passed it over."""
    book = target.book
    replied = (id for id in book.resolved(for_write=True) if book.is_reply(id))
    known = next(replied, None)
    return _point_to(known, call, target) if known else no_path_left(book, evidence)


def _is_due(target: Target, first: Target, question: Question) -> bool:
    """Until the account is found, an order is asked about once: the account may settle it."""
    if target.book.is_identity or not first.book.is_identity:
        return True
    tried = (*first.book.search.asked, *target.book.search.asked)
    return question.fact not in tried and not target.book.entity.confirm


def _question(ledger: Ledger, target: Target) -> Question | None:
    book, id = target.book, target.id
    identifier = identifiers.next_identifier(book)
    if identifier and (ids := _options(ledger, book, id)):
        return identifiers.choice_among(ledger.voice, book, identifier, ids)
    is_real = id in book.search.records or not book.finders
    if book.entity.confirm and id and is_real and id not in book.search.unconfirmed:
        return identifiers.confirmation_of(ledger.voice, book, target.fact, id)
    return identifiers.question_for(ledger.voice, book, identifier) if identifier else None


def _options(ledger: Ledger, book: EntityResolver, guess: str | None) -> list[str]:
    """The few records that the user may mean, in the order of the lookup."""
    ids = book.shortlist(guess) if book.entity.match_on else []
    if not 2 <= len(ids) <= MOST_OPTIONS or book.descriptions.blank.intersection(ids):
        return []
    labels = "\n".join(identifiers.label_of(book, id) for id in ids)
    return [] if any(privacy.leaks(ledger, labels)) else ids


def no_path_left(book: EntityResolver, evidence: str) -> Decision:
    noun = name_words(book.name)
    reason = f"The {noun} cannot be identified, and nothing else is left to ask for."
    return escalate("no_path_left", reason, book.name, evidence)
