"""Taking a model's policy into a draft, rule by rule. Each is checked, and no guard is lifted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from askfirst._drafting.check import Samples, check_policy, misfits
from askfirst._drafting.guesses import Draft, Guess, is_key
from askfirst._drafting.profile import Profile
from askfirst._errors import InputError
from askfirst._messages import FullSpec, plain_data
from askfirst._policy import Policy

_SECTIONS = ("entities", "tools")
_KEYS = ("ask_for", "private", "match_on", "effect", "failed", "provides", "finds", "args", "after")
_TOLD_APART_BY = {"finds": "entity", "after": "tool"}


@dataclass(frozen=True)
class Revision:
    draft: Draft
    refused: list[str]
    """Each rule that was not taken, with the reason."""


def revise(
    draft: Draft,
    written: Mapping[str, Any],
    author: str,
    specs: Sequence[FullSpec],
    samples: Samples,
) -> Revision:
    reviser, refused = _Reviser(draft, specs, samples), []
    for guess in _guesses(plain_data(written), f"written by {author}"):
        try:
            reviser.take(guess)
        except InputError as error:
            reason = str(error).removeprefix("the policy: ").splitlines()[0]
            refused.append(f"{'.'.join(guess.loc)}: {reason}")
    return Revision(replace(draft, guesses=_grouped(list(reviser.guesses.values()))), refused)


def _guesses(written: Mapping[str, Any], reason: str) -> Iterator[Guess]:
    for section in _SECTIONS:
        for name, keys in _items(written.get(section)):
            if not isinstance(keys, dict | None):
                yield Guess((section, name), keys, reason)
            elif section == "entities" and not keys:
                yield Guess((section, name, "ask_for"), [f"{name}_id"], reason)
            for key, value in _items(keys):
                loc = (section, name, key)
                if key in _TOLD_APART_BY:
                    entries = value if isinstance(value, list) else [value]
                    yield from (Guess(loc, each, reason) for each in entries if each)
                elif key == "args" and isinstance(value, dict):
                    yield from (Guess((*loc, arg), rule, reason) for arg, rule in _items(value))
                elif value:
                    yield Guess(loc, value, reason)


def _items(mapping: object) -> list[tuple[str, Any]]:
    pairs = mapping.items() if isinstance(mapping, dict) else ()
    return [(key, value) for key, value in pairs if is_key(key)]


def _place(guess: Guess) -> tuple[str, ...]:
    """Two guesses in one place are two versions of one rule."""
    key = _TOLD_APART_BY.get(guess.loc[-1]) if len(guess.loc) == 3 else None
    return (*guess.loc, str(guess.value.get(key))) if key else guess.loc


def _grouped(guesses: list[Guess]) -> list[Guess]:
    places = {name: place for place, name in enumerate(dict.fromkeys(g.loc[:2] for g in guesses))}
    return sorted(
        guesses, key=lambda g: (_SECTIONS.index(g.loc[0]), places[g.loc[:2]], _KEYS.index(g.loc[2]))
    )


class _Reviser:
    def __init__(self, draft: Draft, specs: Sequence[FullSpec], samples: Samples) -> None:
        self.guesses = {_place(each): each for each in draft.guesses}
        self._specs, self._samples = {spec.name: spec for spec in specs}, samples

    def take(self, guess: Guess) -> None:
        """Raises `InputError` for a rule that cannot be taken."""
        section, name, key = (*guess.loc, "")[:3]
        if section == "tools" and name not in self._specs:
            raise InputError("there is no such tool.")
        if key == "confirm":
            raise InputError("only a person may let the agent offer a guess for a yes.")
        if key == "private":
            self._policy_of(guess, without="match_on")
            self.guesses.pop((section, name, "match_on"), None)
        policy = self._policy_of(guess) if guess.value is not None else None
        old = self.guesses.get(_place(guess))
        if old and (old.value == guess.value if old.active else policy is None):
            return
        if old and old.active:
            guess = _no_laxer(old, guess)
        if policy is None:
            if old:
                reason = guess.reason.replace("written", "switched off", 1)
                self.guesses[_place(old)] = replace(old, reason=reason, active=False)
            return
        if section == "tools":
            self._check(policy, guess)
        self.guesses[_place(guess)] = guess

    def _policy_of(self, guess: Guess, without: str = "") -> Policy:
        """The rule alone, with the entities that it may name."""
        entities = (each for each in self.guesses.values() if each.loc[0] == "entities")
        kept = [e for e in entities if e.loc not in (guess.loc, (*guess.loc[:2], without))]
        if len(guess.loc) == 2:
            raise InputError("write a mapping here.")
        return Draft([*kept, guess]).policy

    def _check(self, policy: Policy, guess: Guess) -> None:
        _, name, key, *rest = guess.loc
        rules = policy.tools[name]
        specs = [self._specs[name]]
        for entry in rules.after:
            effect = self.guesses.get(("tools", entry.tool, "effect"))
            if not effect or effect.value != "read":
                raise InputError(f"{entry.tool} is not a tool that reads.")
            specs.append(self._specs[entry.tool])
        for problem in [*check_policy(policy, specs), *misfits(policy, self._samples)]:
            if problem.loc[:3] == guess.loc[:3] and not problem.advice:
                raise InputError(problem.message)
        for each in Profile(specs[0]).parameters if key == "args" and rest else ():
            values = each.shape.item.values
            choices = rules.args[rest[0]].choices if each.path == rest[0] else None
            if choices and values and set(choices) != set(values) - {""}:
                raise InputError(f"its choices must be the tool's own: {values}.")


def _no_laxer(old: Guess, new: Guess) -> Guess:
    """A tool's description may be anyone's text, so a model alone cannot lift these guards."""
    key, rule = old.loc[2], new.value if isinstance(new.value, dict) else {}
    if key == "effect" and new.value != "write":
        doubt = f"in doubt. `{new.value}` was {new.reason}: change it if that is so"
        return replace(old, reason=doubt)
    if key == "private":
        fields = new.value if isinstance(new.value, list) else [new.value]
        return replace(new, value=list(dict.fromkeys([*old.value, *fields])))
    if key == "args" and "entity" in old.value and "entity" not in rule:
        raise InputError("this is an id, so it keeps its `entity`.")
    if key == "args" and old.value.get("assume") is False and rule.get("assume") is not False:
        raise InputError("this is too costly to assume, so it keeps `assume: false`.")
    if key == "after" and "when" in old.value and not rule.get("when"):
        raise InputError("without `when`, a refusal would count as a check that was passed.")
    return new
