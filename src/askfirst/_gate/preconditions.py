"""Calls that must come first: the `after` and `before_answer` entries."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import jmespath

from askfirst._gate.arguments import values_at
from askfirst._gate.decision import Decision, deny
from askfirst._gate.entities.extract import id_text
from askfirst._gate.ledger import Ledger
from askfirst._messages import Call, as_text, search
from askfirst._policy import Policy, Precondition, rules_for

_MET, _FAILED, _UNTRUE = "met", "failed", "untrue"
_NEVER, _PENDING = "never", "pending"
_NOT_SENT = "This answer was not sent"
_MOST_COMBINATIONS = 1000
_MISSING = {
    _NEVER: "no call to {tool}{same} has returned",
    _PENDING: "the call to {tool}{same} in this turn has not returned yet",
    _FAILED: "the latest call to {tool}{same} failed",
    _UNTRUE: "`{when}` is not true of the latest result of {tool}{same}",
}
_CURES = {
    _NEVER: "Call {tool}{same} first, and read its result.",
    _PENDING: "Read its result first.",
    _FAILED: "Call {tool}{same} again, or tell the user that this cannot be done.",
    _UNTRUE: "Call {tool} again only if that can change. If not, tell the user what is in the way.",
}


def waits_for(policy: Policy, tool: str) -> bool:
    return any(entry.tool == tool for entry in _entries(policy))


def forget(ledger: Ledger, tool: str) -> None:
    checks = ledger.state.checks
    ledger.state.checks = {key: checks[key] for key in checks if json.loads(key)[0] != tool}


def note_result(ledger: Ledger, call: Call, data: object, *, failed: bool) -> None:
    for entry in _entries(ledger.policy):
        if entry.tool == call.name:
            holds = not entry.when or _is_true(entry.when, data)
            outcome = _FAILED if failed else _MET if holds else _UNTRUE
            keys = (_key(entry, values) for values in _combinations(entry, call.args))
            ledger.state.checks.update(dict.fromkeys(keys, outcome))


def _is_true(path: str, data: object) -> bool:
    fields = _compared_with(jmespath.compile(path).parsed)
    return search(path, data) is True and all(isinstance(data, dict) and f in data for f in fields)


def _compared_with(node: Any) -> Iterator[str]:
    """In `status != denied`, denied is a field. If it is missing, its quotes were forgotten."""
    if node["type"] == "comparator" and all(each["type"] != "literal" for each in node["children"]):
        yield from (each["value"] for each in node["children"] if each["type"] == "field")
    elif node["type"] in ("and_expression", "or_expression", "not_expression"):
        for child in node["children"]:
            yield from _compared_with(child)


def unmet_before_call(ledger: Ledger, call: Call, running: Sequence[Call] = ()) -> Decision | None:
    """`running` are the calls of the same turn, whose results nobody has seen."""
    entries = rules_for(ledger.policy, call.name).after
    return _first_unmet(ledger, entries, call.args, running, f"{call.name} did not run")


def unmet_before_answer(ledger: Ledger) -> Decision | None:
    return _first_unmet(ledger, ledger.policy.before_answer, {}, (), _NOT_SENT)


def _first_unmet(
    ledger: Ledger,
    entries: Iterable[Precondition],
    args: dict[str, Any],
    running: Sequence[Call],
    stopped: str,
) -> Decision | None:
    for entry in entries:
        # A check that is being repeated may yet say no. A second read changes nothing.
        again = [each for each in running if each.name == entry.tool and entry.when]
        pending = {_key(entry, v) for each in again for v in _combinations(entry, each.args)}
        for values in _combinations(entry, args):
            key = _key(entry, values)
            outcome = _PENDING if key in pending else ledger.state.checks.get(key, _NEVER)
            if values and all(value is None for value in values):
                outcome = _NEVER  # Leaving the arguments out of both calls matches nothing.
            if outcome != _MET:
                return _denial(entry, values, outcome, stopped)
    return None


def _denial(
    entry: Precondition, values: tuple[object, ...], outcome: str, stopped: str
) -> Decision:
    pairs = zip(entry.same, values, strict=True)
    given = " and ".join(n if value is None else f"{n} {as_text(value)}" for n, value in pairs)
    words = {"tool": entry.tool, "when": entry.when, "same": given and f" with {given}"}
    missing = _MISSING[outcome].format(**words)
    cure = _CURES[outcome] if stopped != _NOT_SENT else "Call {tool} now, and answer after that."
    message = f"{stopped}, because {missing}. {cure.format(**words)}"
    same = f" with the same {' and '.join(entry.same)}" if entry.same else ""
    evidence = _MISSING[outcome].format(**words | {"same": same})
    return deny("unmet_precondition", message, entry.tool, evidence)


def _entries(policy: Policy) -> Iterator[Precondition]:
    yield from policy.before_answer
    for rules in policy.tools.values():
        yield from rules.after


def _combinations(entry: Precondition, args: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    """A call with a list of paths counts for each path in it."""
    for count, values in enumerate(product(*(values_at(name, args) for name in entry.same))):
        if count == _MOST_COMBINATIONS:
            raise OverflowError(entry.tool)
        yield values


def _key(entry: Precondition, values: tuple[object, ...]) -> str:
    # Case and punctuation count here: App.toml and app.toml may be two files.
    plain = [None if each is None else id_text(each).removeprefix("./") for each in values]
    return json.dumps([entry.tool, entry.same, entry.when, plain])
