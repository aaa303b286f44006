"""Taking in a tool's result, and deciding what the model sees of it."""

from typing import Any

from askfirst._gate import consent, preconditions, prompts, review
from askfirst._gate.arguments import key_of
from askfirst._gate.entities import lookup_results, privacy
from askfirst._gate.entities.extract import UnexpectedShape, read_page
from askfirst._gate.entities.searches import read_query
from askfirst._gate.ledger import Ledger
from askfirst._gate.limits import LONGEST_RESULT
from askfirst._gate.readings.updates import note_ran
from askfirst._gate.results import has_failed, in_kind, with_note
from askfirst._messages import Call, as_data, search
from askfirst._policy import effect_of, rules_for


def observe(ledger: Ledger, call: Call, result: object, *, error: bool) -> Any:
    state, tool = ledger.state, rules_for(ledger.policy, call.name)
    guarded = any(ledger.books[each.entity].is_identity for each in tool.finds)
    if tool.provides and call.name not in state.tried:
        state.tried.append(call.name)
    try:
        note_ran(ledger, call, result, error=error)
        replacement = _take_in(ledger, call, result, error=error, guarded=guarded)
    except Exception as fault:  # What cannot be read resolves nothing, and meets no precondition.
        preconditions.forget(ledger, call.name)
        why = str(fault) if isinstance(fault, UnexpectedShape) else type(fault).__name__
        replacement = privacy.withheld(call.name, why) if guarded else None
    shown = result if replacement is None else in_kind(result, replacement)
    _note_outcome(ledger, call, result, shown, error=error, guarded=guarded)
    if not state.enforce:
        return result
    if not state.amended:
        return shown
    picks = state.amended.pop(key_of(review.amend(ledger, call)[0]), None)
    return with_note(shown, picks) if picks else shown


def _note_outcome(
    ledger: Ledger, call: Call, result: object, shown: object, *, error: bool, guarded: bool
) -> None:
    effect = effect_of(ledger.policy, call.name)
    if effect != "write" and (guarded or not ledger.states_values):
        return
    try:
        if error or has_failed(rules_for(ledger.policy, call.name), result):
            return
        data = as_data(shown)
    except Exception:  # A write whose result cannot be read has run all the same.
        data = None
    if effect == "write":
        consent.note_write(ledger, review.amend(ledger, call)[0], data)
    else:
        prompts.note_found(ledger, data)


def _take_in(
    ledger: Ledger, call: Call, result: object, *, error: bool, guarded: bool
) -> dict[str, Any] | None:
    """What replaces the result, if anything does."""
    tool = rules_for(ledger.policy, call.name)
    if not (tool.finds or tool.provides or preconditions.waits_for(ledger.policy, call.name)):
        return None
    if isinstance(result, str | bytes) and len(result) > LONGEST_RESULT:
        raise UnexpectedShape(f"it has more than {LONGEST_RESULT:,} characters")
    data = as_data(result)
    failed = error or has_failed(tool, result)
    preconditions.note_result(ledger, call, data, failed=failed)
    if failed:
        return privacy.scrubbed(ledger, call, data) if guarded else None
    replacement = _enter(ledger, call, data)
    if replacement is None:  # A record that may be someone else's provides nothing.
        found = {fact: search(path, data) for fact, path in tool.provides.items()}
        ledger.state.found |= {fact: value for fact, value in found.items() if value is not None}
    return replacement


def _enter(ledger: Ledger, call: Call, data: object) -> dict[str, Any] | None:
    every, trimmed = rules_for(ledger.policy, call.name).finds, None
    for finds in sorted(every, key=lambda each: not ledger.books[each.entity].is_identity):
        book = ledger.books[finds.entity]
        try:
            page = read_page(finds, book.entity.private, call.args, data)
        except UnexpectedShape as fault:
            if book.is_identity:
                return privacy.withheld(call.name, str(fault))
            continue
        alone = len(page.records) == 1 and page.total in (None, 1) and not book.is_identity
        query = read_query(ledger, call, finds, next(iter(page.records)) if alone else None)
        lookup_results.enter(ledger, book, query, page)
        if privacy.hides(book, page):  # The orders inside a namesake's record are theirs too.
            return privacy.cut_down(book, page, grounded=query.grounded)
        trimmed = trimmed or privacy.without_strays(book, finds, page, call, data)
    return trimmed
