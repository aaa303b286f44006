"""Plain Python functions as tools, set up afresh for each episode."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack, suppress
from copy import deepcopy
from functools import cached_property, lru_cache, partial
from types import FunctionType, MethodType
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.experimental.arguments_schema import generate_arguments_schema
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaValidator

from askfirst._drafting.returns import result_schema
from askfirst._errors import InputError, describe
from askfirst._evaluation.run.isolation.lane import Lane
from askfirst._evaluation.run.isolation.worker import Worker
from askfirst._messages import FullSpec, ToolSpec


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


_CLEAN_UP_SECONDS = 5
_CURE = (
    "`tools` must name a list of functions, or a context manager that takes the case's context "
    "and yields that list."
)


class BadArguments(ValueError):
    """A model's arguments do not fit the function."""


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function: Any = function
        self.unwrapped = function.func if isinstance(function, partial) else function
        self.name: str = getattr(self.unwrapped, "__name__", type(function).__name__)
        self._signature = signature_of(function)

    @cached_property
    def spec(self) -> ToolSpec:
        try:
            schema = self._signature.schema
        except (PydanticUserError, NameError, TypeError) as error:
            raise InputError(
                f"The tool {self.name} cannot be described to a model "
                f"({describe(error).splitlines()[0]}). Give its arguments types that JSON can hold."
            ) from None
        return ToolSpec(self.name, inspect.getdoc(self.unwrapped) or "", schema)

    @cached_property
    def full_spec(self) -> FullSpec:
        """As much as can be read, since a user's own agent may pass types that JSON cannot hold."""
        parameters: dict[str, Any] = {}
        if (declared := self._signature.parameters) is not None:
            named = [p for p in declared if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
            parameters = {
                "properties": {p.name: {} for p in named},
                "required": [p.name for p in named if p.default is p.empty],
                "additionalProperties": any(p.kind is p.VAR_KEYWORD for p in declared),
            }
        with suppress(InputError):
            parameters |= self.spec.parameters if "properties" in self.spec.parameters else {}
        result = result_schema(self.unwrapped)
        return FullSpec(self.name, inspect.getdoc(self.unwrapped) or "", parameters, result)

    def convert(self, args: dict[str, Any]) -> dict[str, Any]:
        """A model's JSON arguments as the types that the function declares."""
        try:
            return dict(self._signature.validator.validate_python(args)[1])
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise BadArguments("; ".join(faults)) from None

    def defaults(self, args: Mapping[str, Any]) -> dict[str, Any]:
        parameters = self._signature.parameters or ()
        return {
            p.name: p.default for p in parameters if p.default is not p.empty and p.name not in args
        }


def _whole(function: Callable[[], Any]) -> Any:
    """A generator or a cursor can be read only once, and the log needs it as well as the agent."""
    result = function()
    return list(result) if isinstance(result, Iterator) else result


class Toolbox:
    """One episode's tools. `source` is what the suite's `tools` names, or an empty list."""

    def __init__(self, source: object, context: Mapping[str, Any]) -> None:
        self._source, self._context = source, context
        self._exits = AsyncExitStack()
        self._opened = self._made_on_loop = False
        self.worker, self.lane = Worker(), Lane()
        self.tools: dict[str, Tool] = {}

    async def open(self) -> None:
        if self._opened:
            return
        functions = await self._enter() if callable(self._source) else self._source
        if not isinstance(functions, list | tuple) or not all(map(callable, functions)):
            raise InputError(f"The suite's tools are {functions!r:.80}. {_CURE}")
        for tool in map(Tool, functions):
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise InputError(f"Two tools are named {tool.name}. Rename one.")
        self._opened = True

    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.tools.values()]

    def full_specs(self) -> list[FullSpec]:
        return [tool.full_spec for tool in self.tools.values()]

    async def _enter(self) -> object:
        assert callable(self._source)
        manager = await self.worker.run(partial(self._source, deepcopy(self._context)))
        if isinstance(manager, AbstractAsyncContextManager):
            self._made_on_loop = True
            return await self.lane.enter(manager, self._exits)
        if not isinstance(manager, AbstractContextManager):
            if inspect.iscoroutine(manager):
                manager.close()  # Or Python adds a warning that it was never awaited.
            raise InputError(f"The suite's tools gave {manager!r:.80}. {_CURE}")
        functions = await self.worker.run(manager.__enter__)
        self._exits.push_async_callback(
            self.worker.run, partial(manager.__exit__, None, None, None)
        )
        return functions

    async def run(self, function: Callable[[], Any], *, inline: bool = False) -> Any:
        """Run sync or async code of the user's. Unless `inline`, sync code goes to the worker."""
        if inline or inspect.iscoroutinefunction(function) or self._is_tool_of_loop(function):
            return await self.lane.run(partial(_whole, function))
        result = await self.worker.run(partial(_whole, function))
        return await self.lane.run(lambda: result) if inspect.isawaitable(result) else result

    def _is_tool_of_loop(self, function: object) -> bool:
        """A tool runs where it was set up, since a SQLite connection works only there."""
        called = getattr(function, "func", None)
        return self._made_on_loop and any(called is t.unwrapped for t in self.tools.values())

    async def close(self, *, hung: bool = False) -> None:
        """With `hung`, code that is still running is stopped, and the clean-up has a time limit."""
        try:
            if not hung:
                return await self._exits.aclose()
            self._abandon()
            with suppress(TimeoutError):  # Code that is blocked still holds its thread.
                async with asyncio.timeout(_CLEAN_UP_SECONDS), self._exits:
                    await self.lane.settled()
        finally:
            self._abandon()
            self.worker.close()

    def _abandon(self) -> None:
        self.worker.abandon()
        self.lane.abandon()
