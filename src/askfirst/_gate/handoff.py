"""Handing a conversation over to a person, and the summary that they get."""

from collections.abc import Iterator
from dataclasses import replace

from askfirst._gate import rounds
from askfirst._gate.decision import Decision
from askfirst._gate.entities.identifiers import start_over
from askfirst._gate.entities.resolver import EntityResolver
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import spoken
from askfirst._gate.state import Escalation
from askfirst._language import name_words
from askfirst._messages import as_text, leaves

_MOST_DENIALS = 3
_MOST_LISTED = 8


def count_denial(ledger: Ledger, decision: Decision, what: str, counted: set[str]) -> Decision:
    """`decision`, or an escalation if the agent is stuck. `counted` are this turn's denials."""
    denials, key = ledger.state.denials, f"{decision.rule} {what}"
    denials[key] = denials.get(key, 0) + (key not in counted)
    counted.add(key)
    if denials[key] < _MOST_DENIALS or not ledger.state.enforce:
        return decision
    reason = f"The agent is stuck: it was denied {_MOST_DENIALS} times by the rule {decision.rule}."
    return replace(decision, kind="escalate", message=reason)


def hand_over(ledger: Ledger, decision: Decision) -> Decision:
    state = ledger.state
    if not state.enforce:
        return replace(decision, kind="deny")
    if not state.escalation:
        rule = str(decision.rule)
        state.escalation = Escalation(rule, decision.message, decision.fact, decision.evidence)
    told = summary(ledger)
    rounds.close(state)
    message = f"{decision.message}\n{told}\nHand over to a person."
    return replace(decision, message=message, summary=told)


def hand_back(ledger: Ledger) -> None:
    """The agent starts afresh with its questions, and keeps all that it knows."""
    state = ledger.state
    state.escalation, state.wants_person, state.handed_over, state.denials = None, False, False, {}
    state.request.rounds, state.request.left_to_agent = 0, []
    for reading in state.reader.readings.values():
        reading.asks_for_person = ""
    state.reader.person_declined = len(state.said)
    for book in ledger.books.values():
        start_over(book)


def summary(ledger: Ledger) -> str:
    """It holds ids and the user's own words, and no candidate's private fields."""
    sections = {
        "Asked": _asked(ledger),
        "Known": _known(ledger),
        "Unresolved": _unresolved(ledger),
        "Tried": _tried(ledger),
    }
    return "\n".join(f"{name}: {'; '.join(said) or 'nothing'}" for name, said in sections.items())


def _asked(ledger: Ledger) -> Iterator[str]:
    """The first message says who is writing. All of this request's are kept whole."""
    said = ledger.state.said
    for each in [*said[:1], *said[max(1, len(said) - len(ledger.topic)) :]]:
        if text := " ".join(each.text.split()):
            yield f'"{text}"'


def _known(ledger: Ledger) -> Iterator[str]:
    facts = ledger.state.context | ledger.state.found
    facts |= {each.fact: c for each in ledger.every_argument if (c := ledger.chosen(each))}
    for fact, value in facts.items():
        yield f"{fact}: {' and '.join(map(as_text, leaves(value)))}"
    for book in ledger.books.values():
        for id in list(book.resolved(for_write=True))[:_MOST_LISTED]:
            yield f"{name_words(book.name)} {id} ({book.evidence(id, for_write=True)})"


def _unresolved(ledger: Ledger) -> Iterator[str]:
    state = ledger.state
    for book in ledger.books.values():
        if (book.search.lookups or book.search.asked) and not any(book.resolved(for_write=True)):
            yield f"which {name_words(book.name)}{_among(book)}"
    stopped = state.escalation
    if stopped and stopped.fact and stopped.fact not in ledger.books:
        yield f"{stopped.fact} ({stopped.evidence})"
    yield from (f"no reply to: {question.text}" for question in state.open)


def _among(book: EntityResolver) -> str:
    if not (lookup := book.candidates):
        return ""
    more = ", ..." if lookup.count > len(lookup.ids[:_MOST_LISTED]) else ""
    return f", of {lookup.count} ({', '.join(lookup.ids[:_MOST_LISTED])}{more})"


def _tried(ledger: Ledger) -> Iterator[str]:
    for book in ledger.books.values():
        for lookup in list(book.search.lookups.values())[-_MOST_LISTED:]:
            yield f"{lookup.name} matched {lookup.count}"
        for identifier in book.search.asked:
            declined = " (not given)" if identifier in book.search.declined else ""
            yield f"asked for the {spoken(identifier)}{declined}"
    for write in ledger.state.writes[-_MOST_LISTED:]:
        yield f"ran {write.tool}"
    yield from (f"called {tool}" for tool in ledger.state.tried)
    facts = dict.fromkeys(fact for said in ledger.state.said for fact in said.about)
    yield from (f"asked for the {name_words(fact)}" for fact in facts)
