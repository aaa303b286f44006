"""What is wrong with a user's data, in the user's terms."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from askfirst._errors import InputError, nearest

Loc = tuple[str | int, ...]

_SHOWN = 5
_EXPLAINED = 200
_KINDS = {
    "string": "text",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "path": "a path",
    **dict.fromkeys(["list", "tuple", "set", "frozen_set"], "a list"),
    **dict.fromkeys(["dict", "mapping", "model", "model_attributes"], "keys and values"),
}
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 60
_BRIEF.maxlevel = 2


def show(value: object) -> str:
    """A value, short enough for a message."""
    if isinstance(value, bool):
        return str(value).lower()
    return "nothing" if value is None else _BRIEF.repr(value)


def listed(names: Iterable[object], most: int = 20) -> str:
    shown = [show(name) for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def refusal(problems: Sequence[str]) -> InputError:
    """The first few problems as one error."""
    more = f"\n... and {len(problems) - _SHOWN} more, {len(problems)} in all."
    return InputError("\n".join(problems[:_SHOWN]) + (more if problems[_SHOWN:] else ""))


def dotted(loc: Loc) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in loc)
    return "".join(parts).removeprefix(".")


def explain(error: ValidationError, model: type[BaseModel], data: Any) -> list[tuple[Loc, str]]:
    """Each problem's path of keys in `data`, with a message that starts with that path."""
    by_loc: dict[Loc, list[Mapping[str, Any]]] = {}
    for detail in error.errors(include_url=False)[:_EXPLAINED]:
        by_loc.setdefault(_as_written(detail["loc"], data), []).append(detail)
    parents = {loc[:end] for loc in by_loc for end in range(len(loc))}
    misspelt = {
        (*detail["loc"][:-1], nearest(str(detail["loc"][-1]), _keys(model, detail["loc"][:-1])))
        for details in by_loc.values()
        for detail in details
        if detail["type"] == "extra_forbidden"
    }
    problems = []
    for loc, details in by_loc.items():
        # A union fails once for each member. The member that got furthest is the one meant.
        specific = [detail for detail in details if not _kind(detail)]
        if loc in parents:
            specific = [d for d in specific if d["type"] == "missing" and d["loc"] not in misspelt]
        messages = [_message(detail, model) for detail in specific]
        if not messages and loc not in parents:
            messages = [_wrong_kind(details)]
        prefix = f"{dotted(loc)}: " if loc else ""
        problems += [(loc, prefix + message) for message in dict.fromkeys(messages)]
    return problems


def _as_written(loc: Loc, data: Any) -> Loc:
    """`loc` without the steps that unions and validators add."""
    written = []
    for part in loc:
        in_list = isinstance(data, list | tuple) and isinstance(part, int) and part < len(data)
        if in_list or (isinstance(data, Mapping) and part in data):
            written.append(part)
            data = data[part]
    return tuple(written)


def _kind(detail: Mapping[str, Any]) -> str | None:
    name, _, failure = detail["type"].rpartition("_")
    if name == "literal":
        return str(detail["ctx"]["expected"])
    return _KINDS.get(name) if failure in ("type", "parsing") else None


def _wrong_kind(details: list[Mapping[str, Any]]) -> str:
    kinds = " or ".join(dict.fromkeys(str(_kind(detail)) for detail in details))
    value = details[0]["input"]
    cure = " Put it in quotes." if kinds == "text" and isinstance(value, int | float) else ""
    return f"expected {kinds}, but found {show(value)}.{cure}"


def _message(detail: Mapping[str, Any], model: type[BaseModel]) -> str:
    match detail["type"]:
        case "extra_forbidden":
            keys = _keys(model, detail["loc"][:-1])
            if meant := nearest(str(detail["loc"][-1]), keys):
                return f"unknown key. Did you mean {meant!r}?"
            return f"unknown key. The keys here are {listed(keys)}." if keys else "unknown key."
        case "missing":
            return f"the key {detail['loc'][-1]!r} is missing. Add it."
        case "value_error" | "assertion_error":
            return str(detail["ctx"]["error"])
    return f"{detail['msg'].removeprefix('Input ').rstrip('.')}, but found {show(detail['input'])}."


def _keys(annotation: Any, loc: Loc) -> list[str]:
    """The keys that are valid at `loc`."""
    models = _models(annotation, loc)
    return list(dict.fromkeys(key for model in models for key in model.model_fields))


def _models(annotation: Any, loc: Loc) -> Iterator[type[BaseModel]]:
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        yield from _models(args[0], loc)
    elif origin in (Union, UnionType):
        # Unless it is a plain optional, the path holds a label for the member.
        members = [arg for arg in args if arg is not type(None)]
        named = [each for each in members if loc[:1] == (getattr(each, "__name__", None),)]
        for member in named or members:
            yield from _models(member, loc[1:] if len(members) > 1 else loc)
    elif origin is not None:
        for arg in args if loc else ():
            yield from _models(arg, loc[1:])
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not loc:
            yield annotation
        elif field := annotation.model_fields.get(str(loc[0])):
            yield from _models(field.annotation, loc[1:])
