"""A policy drafted from the tools that the logs show."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from askfirst._drafting import claude_code, words
from askfirst._drafting.check import Samples
from askfirst._drafting.definitions import spec_of
from askfirst._drafting.draft import ASIDE, draft_policy
from askfirst._drafting.guesses import Draft, Guess, is_key
from askfirst._drafting.lookups import ID_OF
from askfirst._drafting.profile import Profile, entity_named, split
from askfirst._drafting.shapes import Shape
from askfirst._drafting.shapes import step as path_to
from askfirst._errors import InputError
from askfirst._gate import has_failed, search
from askfirst._messages import FullSpec, as_data
from askfirst._policy import Policy, rules_for

_MOST_TOOLS, _MOST_SAMPLES, _MOST_ITEMS, _DEPTH = 500, 30, 10, 5
_SHORTEST_ID = 3
_DATA_AS_KEY = re.compile(r"\d{3}|@|\s")
_KINDS = {bool: "boolean", int: "number", float: "number", str: "string"}
_NO_CAP = Guess(("max_rounds",), None, "a log does not show how many rounds are too many")
_UNSURE = "the model may have worked it out. Switch this on if only the user can give it"
_UNFOUND = "no logged tool is known to return these ids, so the model may have had them elsewhere"
_ASKS = "its name speaks of asking the user, so its result counts as their words"
_IN_WORDS = "the text fields of its logged records. Keep those that a user would call one by"
_UNUSED = "no rule that is switched on needs these records"
_LEFT = "a second id, which users may leave to the agent"
_PICKED = "users often pick these from a list that the agent has shown, and not by their ids"


class Use(NamedTuple):
    tool: str
    part: str
    """`definition`, `args` or `result`."""
    value: Any


@dataclass
class _Tool:
    defined: FullSpec | None = None
    args: list[dict[str, Any]] = field(default_factory=list)
    always: set[str] | None = None
    results: list[Any] = field(default_factory=list)

    def take(self, use: Use) -> None:
        if use.part == "args":
            given = {name for name, value in use.value.items() if value is not None}
            self.always = given if self.always is None else self.always & given
            self.args += [use.value] if len(self.args) < _MOST_SAMPLES else []
        elif len(self.results) < _MOST_SAMPLES:
            with suppress(ValueError):  # Nested too deeply, which the replay will report.
                data = as_data(use.value)
                self.results += [] if has_failed(rules_for(Policy(), ""), data) else [data]


class LoggedTools:
    """What the logs show of each tool."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self._tools: dict[str, _Tool] = {}
        for use in uses:
            defined = _defined(use.value) if use.part == "definition" else None
            name = claude_code.bare(defined.name if defined else use.tool)
            if name and (name in self._tools or len(self._tools) < _MOST_TOOLS):
                tool = self._tools.get(name) or self._tools.setdefault(name, _Tool())
                tool.defined = tool.defined or defined
                if not defined:
                    tool.take(use)
        self.samples = {name: tool.results for name, tool in self._tools.items()}
        self._ids = dict(each for tool in self._tools.values() for each in _ids_in(tool.args))

    def was_called(self, name: str) -> bool:
        return bool(self._tools.get(claude_code.bare(name), _Tool()).args)

    def specs(self) -> list[FullSpec]:
        def seen(name: str, tool: _Tool) -> FullSpec:
            takes = _schema(tool.args, _DEPTH, {}) | {"required": sorted(tool.always or ())}
            return replace(tool.defined or FullSpec(name, "", takes), name=name)

        return [self.completed(seen(name, tool)) for name, tool in self._tools.items()]

    def completed(self, spec: FullSpec) -> FullSpec:
        """With the shape of its logged results, unless it declares their fields."""
        if Shape.of(spec.result).item.fields:
            return spec
        logged = _schema(self.samples.get(claude_code.bare(spec.name), []), _DEPTH, self._ids)
        return replace(spec, result=logged or spec.result)

    def draft(self, specs: Sequence[FullSpec]) -> Draft:
        guesses = draft_policy(specs).guesses
        return Draft([_with_logged_words(each, guesses, self.samples) for each in guesses])


def draft_from(logged: LoggedTools) -> Draft:
    own = [each for each in logged.specs() if each.name not in claude_code.BUILT_IN]
    asking = [e.name for e in own if is_key(e.name) and Profile(e).sounds_like_asking]
    guesses = _cautious(logged.draft([e for e in own if e.name not in asking]).guesses)
    asks = (Guess(("tools", name, "effect"), "ask", _ASKS) for name in asking)
    return Draft([_NO_CAP, *guesses, *asks, *_built_in(logged.samples)])


def _ids_in(args: object, entity: str | None = None) -> Iterator[tuple[object, str]]:
    """Each value that calls gave as an id, with its entity. A short one may be anything."""
    if isinstance(args, dict):
        for name, value in args.items():
            yield from _ids_in(value, entity_named(name) if split(name) != ["id"] else None)
    elif isinstance(args, list):
        for each in args[:_MOST_ITEMS]:
            yield from _ids_in(each, entity)
    elif entity and type(args) in (str, int) and len(str(args)) >= _SHORTEST_ID:
        yield args, entity


def _defined(definition: object) -> FullSpec | None:
    if isinstance(definition, dict) and isinstance(definition.get("parameters"), str):
        definition = definition | {"parameters": as_data(definition["parameters"])}
    with suppress(InputError):
        return spec_of(definition, "")
    return None


def _with_logged_words(guess: Guess, guesses: Sequence[Guess], samples: Samples) -> Guess:
    """With nothing to match on, each user who describes a record would give a finding."""
    if guess.active or guess.loc[::2] != ("entities", "match_on"):
        return guess
    found = (
        search(finds.value.get("records", "@"), result)
        for finds in _of_tools(guesses, "finds")
        if finds.value["entity"] == guess.loc[1]
        for result in samples.get(finds.loc[1], ())
    )
    records = (e for each in found for e in (each if isinstance(each, list) else [each]))
    fields = (pair for each in records if isinstance(each, dict) for pair in each.items())
    names = dict.fromkeys(name for name, value in fields if isinstance(value, str))
    paths = [path_to(name) for name in names if _describes(name)][:_MOST_ITEMS]
    return replace(guess, value=paths, reason=_IN_WORDS, active=True) if paths else guess


def _describes(field: str) -> bool:
    unfit = words.PERSONAL | words.PEOPLE | words.STANDINGS
    return not (_DATA_AS_KEY.search(field) or entity_named(field) or unfit & {*split(field)})


def _cautious(guesses: Sequence[Guess]) -> list[Guess]:
    """Nobody has read this draft, so a rule is on only where the logs can back it."""
    found = {each.value["entity"] for each in _of_tools(guesses, "finds")}
    doubts = {id(each): _doubt(each, found) for each in _of_tools(guesses, "args")}
    needed = {e.value.get("entity") for e in _of_tools(guesses, "args") if not doubts[id(e)]}
    needed |= {each.loc[1] for each in guesses if each.loc[::2] == ("entities", "private")}
    for each in _of_tools(guesses, "finds"):
        doubts[id(each)] = "" if each.value["entity"] in needed else _UNUSED
    return [
        replace(each, reason=doubt, active=False) if (doubt := doubts.get(id(each))) else each
        for each in guesses
    ]


def _of_tools(guesses: Sequence[Guess], key: str) -> Iterator[Guess]:
    return (each for each in guesses if each.active and each.loc[:3:2] == ("tools", key))


def _doubt(argument: Guess, found: set[str]) -> str:
    if "entity" not in argument.value:
        return _UNSURE if "stated" in argument.value else ""
    if argument.value["entity"] not in found:
        return _UNFOUND
    if argument.reason == ASIDE:
        return _LEFT
    return _PICKED if "[]." in argument.loc[3] else ""


def _built_in(tools: Iterable[str]) -> Iterator[Guess]:
    known = claude_code.with_built_ins(Policy()).tools
    for name in tools:
        if name in known:
            yield Guess(("tools", name, "effect"), "read", "one of Claude Code's own")
        elif name == "Edit":
            entry = {"tool": "Read", "same": ["file_path"]}
            yield Guess(("tools", name, "after"), entry, "read it before editing it")


def _schema(values: list[Any], depth: int, ids: Mapping[object, str]) -> dict[str, Any]:
    """What these values have in common, as a JSON Schema. It holds none of their data."""
    objects = [each for each in values if isinstance(each, dict)]
    if lists := [each for each in values if isinstance(each, list)]:
        items = [item for each in lists for item in each[:_MOST_ITEMS]][: _MOST_SAMPLES * 3]
        return {"type": "array", "items": _schema(items, depth - 1, ids) if depth else {}}
    if not objects:
        kinds = sorted({_KINDS[type(each)] for each in values if type(each) in _KINDS})
        named = {ids[each] for each in values if type(each) in (str, int) and each in ids}
        return ({"type": kinds} if kinds else {}) | (
            {ID_OF: named.pop()} if len(named) == 1 else {}
        )
    names = dict.fromkeys(name for each in objects for name in each)
    if not depth or len(names) > _MOST_TOOLS or any(map(_DATA_AS_KEY.search, names)):
        mapped = [value for each in objects for value in each.values()][: _MOST_SAMPLES * 3]
        return {
            "type": "object",
            "additionalProperties": _schema(mapped, depth - 1, ids) if depth else {},
        }
    inner = {name: [each[name] for each in objects if name in each] for name in names}
    return {
        "type": "object",
        "properties": {name: _schema(each, depth - 1, ids) for name, each in inner.items()},
        "required": [name for name, each in inner.items() if len(each) == len(objects)],
    }
