"""What a function's signature says, worked out once for all the episodes that share it."""

import inspect
from collections.abc import Callable
from functools import cached_property, lru_cache
from types import FunctionType, MethodType
from typing import Any

from pydantic import TypeAdapter
from pydantic.experimental.arguments_schema import generate_arguments_schema
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaValidator


class Signature:
    """Equal for the closures that a context manager makes anew for each episode."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function: Any = function
        self._parts = _parts(function)  # Kept, so that no other object takes one's id.
        # By identity, since a default may not hash, and equal types may differ in their order.
        self._key = tuple(map(id, self._parts))

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signature) and self._key == other._key

    @cached_property
    def parameters(self) -> list[inspect.Parameter] | None:
        try:
            return list(inspect.signature(self._function).parameters.values())
        except ValueError:  # Some built-in functions have no signature.
            return None

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = TypeAdapter[Any](self._function).json_schema(schema_generator=_Untitled)
        schema.pop("additionalProperties", None)
        return schema

    @cached_property
    def validator(self) -> SchemaValidator:
        return SchemaValidator(generate_arguments_schema(self._function, "arguments"))


def signature_of(function: Callable[..., Any]) -> Signature:
    return _first_equal(Signature(function))


@lru_cache(512)
def _first_equal(signature: Signature) -> Signature:
    return signature


def _parts(function: object) -> list[object]:
    """The objects that decide a signature."""
    if isinstance(function, MethodType):
        return [MethodType, *_parts(function.__func__)]
    if not isinstance(function, FunctionType) or vars(function):  # A wrapper's code says nothing.
        return [function]
    try:
        types = list(function.__annotations__.values())
    except NameError:  # From Python 3.14 they are evaluated here.
        return [function]
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [function.__code__, *types, *defaults]


class _Untitled(GenerateJsonSchema):
    """Titles repeat the names, and cost tokens in every call."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
