"""What a Python function shows of its result, without being called."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import make_dataclass
from functools import reduce
from keyword import iskeyword
from operator import or_
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import PydanticUserError, TypeAdapter

from askfirst._drafting.shapes import Shape
from askfirst._gate import lookup_result
from askfirst._messages import leaves

_DEPTH = 4
_LOOKUP = {"match_count": {"type": "integer"}, "matches": {"type": "array"}}


def result_schema(function: Callable[..., Any]) -> dict[str, Any] | None:
    schema = None
    with suppress(PydanticUserError, NameError, TypeError, KeyError):
        returned = TypeAdapter[Any](_readable(get_type_hints(function)["return"], _DEPTH))
        schema = returned.json_schema(mode="serialization")  # As the gate reads a result.
    if not Shape.of(schema).item.fields and _makes_lookup_result(function):
        return {"properties": _LOOKUP, "additionalProperties": True}
    return schema


def _readable(hint: Any, depth: int) -> Any:
    """Before Python 3.12, pydantic refuses the standard library's TypedDict."""
    if is_typeddict(hint):
        if depth <= 0:
            return dict
        fields = [(name, _readable(each, depth - 1)) for name, each in get_type_hints(hint).items()]
        named = [each for each in fields if each[0].isidentifier() and not iskeyword(each[0])]
        return make_dataclass(hint.__name__, named)
    given = get_args(hint)
    args = tuple(_readable(each, depth) for each in given)
    if args == given:
        return hint
    origin = get_origin(hint)
    return reduce(or_, args) if origin in (Union, UnionType) else origin[args]


def _makes_lookup_result(function: Callable[..., Any]) -> bool:
    """Whether its code names the helper, or the keys that the helper writes."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    named = [*code.co_names, *leaves(code.co_consts)] if code else []
    return lookup_result.__name__ in named or all(key in named for key in _LOOKUP)
