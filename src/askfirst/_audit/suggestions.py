"""The changes to a policy that might lift a finding, should its reader mark it as no mistake."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Literal

from askfirst._audit.findings import OF_A_RECORD, OF_A_VALUE
from askfirst._audit.kept import KeptFinding
from askfirst._gate import Argument, UnexpectedShape, read_page
from askfirst._language import EMPTY, ParsedMessage, choice_for, keys_of, name_words, same
from askfirst._messages import Call, as_data, as_text, leaves
from askfirst._policy import Policy, rules_for

_WORD = re.compile(r"\w+(?:[-'./]\w+)*")
_MOST_WORDS, _MOST_STEPS, _MOST_VALUES, _LONGEST = 12, 20, 500, 4000


@dataclass(frozen=True, slots=True)
class Change:
    says: str
    path: tuple[str, ...]
    """The keys that lead to its place in the policy."""
    how: Literal["add", "set", "remove", "alias"]
    """`add` and `alias` put `value` on a list. One word is an alias of one choice at most."""
    value: object = None
    tier: int = 0
    """A higher one is suggested only when none of a lower one will do."""


def argument_of(kept: KeptFinding, policy: Policy) -> Argument | None:
    """The governed argument that the finding is about."""
    governed = rules_for(policy, kept.finding.tool or "").args.items()
    arguments = (Argument(path, rule) for path, rule in governed)
    fact = kept.finding.fact
    return next((e for e in arguments if fact and fact in (e.fact, e.rule.entity)), None)


def changes_for(kept: KeptFinding, policy: Policy) -> Iterator[Change]:
    """The likeliest first. An identity has none: nothing may loosen how one is established."""
    rule, call, argument = kept.finding.rule, kept.call, argument_of(kept, policy)
    name = (argument and argument.rule.entity) or str(kept.finding.fact)
    entity = policy.entities.get(name)
    if rule == "round_cap" and policy.max_rounds is not None:
        rounds = policy.max_rounds + 1
        yield Change(f"Allow {rounds} rounds of questions.", ("max_rounds",), "set", rounds)
    elif rule == "repeated_write" and call:
        path = ("tools", call.name, "repeatable")
        yield Change(f"Let {call.name} be repeated.", path, "set", True)
    elif rule == "leading_question" and entity and not entity.private:
        says = f"Let the user's yes settle which {name} is meant."
        yield Change(says, ("entities", name, "confirm"), "set", True)
    elif rule in OF_A_RECORD and call and argument and entity and not entity.private:
        yield from _fields_to_match(kept, policy, name, argument.values(call.args))
    elif rule in OF_A_VALUE and call and argument:
        yield from _grounds(kept, policy, call, argument)


def _grounds(kept: KeptFinding, policy: Policy, call: Call, argument: Argument) -> Iterator[Change]:
    path, fact = ("tools", call.name, "args", argument.path), argument.fact
    value, *others = argument.values(call.args)
    if value is not None and not others:
        if argument.rule.choices:
            yield from _aliases(kept, policy, call, argument, value)
        for tool, data in _results(kept, lambda tool: tool != call.name):
            # An item of a list is one among several, and picking it would be a guess.
            at = next((at for at, each in _fields(data) if same(each, value)), None)
            if at and fact not in rules_for(policy, tool).provides:
                says = f"Take {fact} from {at} in the result of {tool}."
                yield Change(says, ("tools", tool, "provides", fact), "set", at, tier=1)
                break
    yield Change(f"Let the agent choose the {fact} of {call.name}.", path, "remove", tier=3)


def _aliases(
    kept: KeptFinding, policy: Policy, call: Call, argument: Argument, value: object
) -> Iterator[Change]:
    """Only a reader knows which words meant the value. An acronym is the best guess."""
    path = ("tools", call.name, "args", argument.path)
    choices, choice = argument.rule.choices, choice_for(argument.rule, value)
    key = as_text(value if choice is None else choice)
    said = "\n".join(reversed(kept.said))[:_LONGEST]
    if choice is None and ParsedMessage(said).mentions(value):
        says = f"Add {key} to the choices for {argument.fact}."
        yield Change(says, (*path, "choices", key), "set", [])
        return
    known = (as_text(each) for pair in choices.items() for each in (pair[0], *pair[1]))
    # The tool's own name ("reset my password") and a record's name say nothing of the choice.
    found = (value for _, data in _lookups(kept, policy) for value in leaves(data))
    others = (as_text(each)[:100] for each in islice(chain(leaves(call.args), found), _MOST_VALUES))
    names = name_words(call.name), name_words(argument.fact)
    taken = {*keys_of(" ".join([*known, *EMPTY, *names, *others]))}
    tiers: dict[str, int] = {}
    free = [e for e in _WORD.finditer(said) if e[0][0].isalpha() and {*keys_of(e[0])} - taken]
    pairs = (said[a.start() : b.end()] for a, b in pairwise(free) if a.end() + 1 == b.start())
    for word in (*(each[0] for each in free), *(each for each in pairs if " " in each)):
        is_acronym = word.isupper() and len(word) > 1 and " " not in word
        tiers[word if is_acronym else word.lower()] = 0 if is_acronym else 2
    for alias in sorted(tiers, key=lambda each: (tiers[each], -len(each)))[:_MOST_WORDS]:
        says = f'Add "{alias}" as an alias of {key}, for the {argument.fact} of {call.name}.'
        yield Change(says, (*path, "choices", key), "alias", alias, tiers[alias])


def _fields_to_match(
    kept: KeptFinding, policy: Policy, entity: str, ids: list[object]
) -> Iterator[Change]:
    """Those of the record's fields that the user gave, and that no other record found shares."""
    said = ParsedMessage("\n".join(kept.said)[-_LONGEST:])
    records: dict[str, dict[str, object]] = {}
    for tool, data in _lookups(kept, policy):
        for finds in (each for each in rules_for(policy, tool).finds if each.entity == entity):
            with suppress(UnexpectedShape):
                for id, record in read_page(finds, (), {}, data).records.items():
                    records[id] = dict(_fields(record)) | records.get(id, {})
    own = records.pop(id := as_text(ids[0]), {})
    for at, value in own.items():
        is_new = at not in policy.entities[entity].match_on and as_text(value) != id
        if is_new and said.means(value) and all(e.get(at) != value for e in records.values()):
            says = f"Let the user name a {entity} by its {at}."
            yield Change(says, ("entities", entity, "match_on"), "add", at)


def _lookups(kept: KeptFinding, policy: Policy) -> Iterator[tuple[str, object]]:
    return _results(kept, lambda tool: bool(rules_for(policy, tool).finds))


def _results(kept: KeptFinding, of: Callable[[str], bool]) -> Iterator[tuple[str, object]]:
    """The latest first."""
    steps = (e for e in reversed(kept.before) if e.result and not e.failed and of(e.tool))
    return ((step.tool, as_data(step.result)) for step in islice(steps, _MOST_STEPS))


def _fields(data: object, depth: int = 3) -> Iterator[tuple[str, object]]:
    """Each text and number that stands in no list, with its JMESPath."""
    for key, value in data.items() if isinstance(data, dict) and depth else ():
        name = key if key.isascii() and key.isidentifier() else json.dumps(key)
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            yield name, value
        yield from ((f"{name}.{at}", each) for at, each in _fields(value, depth - 1))
