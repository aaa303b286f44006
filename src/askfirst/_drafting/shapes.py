"""What a JSON Schema says of a value. A part that cannot be read says nothing."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import unquote

import jmespath

from askfirst._files.limits import MAX_DIGITS, MAX_TOOL_FIELDS

_KINDS = {"dict": "object", "list": "array", "tuple": "array", "integer": "number"}
_KINDS |= {"float": "number", "int": "number", "str": "string", "bool": "boolean"}
_KINDS |= {kind: kind for kind in ("object", "array", "string", "number", "boolean")}
_MOST_PARTS = 200
_LARGEST = 10.0 ** (MAX_DIGITS - 1)  # A policy file reads a longer number as text.


class NoSuchField(LookupError):
    def __init__(self, name: str, holder: "Shape") -> None:
        super().__init__(name)
        self.name, self.holder = name, holder


@dataclass(frozen=True)
class Shape:
    """A value that fits any of `schemas`. With none, it may be anything."""

    schemas: tuple[object, ...] = ()
    root: object = field(default=None, repr=False)
    """Where a `$ref` starts."""

    @classmethod
    def of(cls, schema: object) -> "Shape":
        return cls((schema,), schema)

    @cached_property
    def _parts(self) -> list[Mapping[str, Any]]:
        """The schemas, with each reference and each member of a union written out."""
        parts: dict[int, Mapping[str, Any]] = {}
        waiting = deque(self.schemas)
        while waiting and len(parts) < _MOST_PARTS:
            part = waiting.popleft()
            if isinstance(part, Mapping) and id(part) not in parts and part.get("type") != "null":
                parts[id(part)] = part
                waiting.append(_referred(self.root, part.get("$ref")))
                waiting += [m for key in ("anyOf", "oneOf", "allOf") for m in _list(part.get(key))]
        return list(parts.values())

    def _all(self, key: str) -> list[Any]:
        return [part[key] for part in self._parts if key in part]

    def text(self, key: str) -> str:
        return next((each for each in self._all(key) if isinstance(each, str)), "")

    @cached_property
    def kinds(self) -> set[str]:
        named = [name for each in self._all("type") for name in _list(each) or [each]]
        implied = ["object"] * bool(self.fields) + ["array"] * bool(self._all("items"))
        return {_KINDS[name] for name in map(str, [*named, *implied]) if name in _KINDS}

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        declared = [each for each in self._all("properties") if isinstance(each, Mapping)]
        return {
            name: Shape(tuple(each[name] for each in declared if name in each), self.root)
            for properties in declared
            for name in properties
        }

    @cached_property
    def required(self) -> set[str]:
        """A strict schema lists every field, and marks an optional one by a null or a default."""
        listed = {str(name) for each in self._all("required") for name in _list(each)}
        return listed - {name for name, each in self.fields.items() if each._is_optional}

    @property
    def _is_optional(self) -> bool:
        members = [m for each in self._all("anyOf") for m in _list(each) if isinstance(m, Mapping)]
        kinds = [*self._all("type"), *(each.get("type") for each in members)]
        return bool(self._all("default")) or any("null" in (k, *_list(k)) for k in kinds)

    @cached_property
    def item(self) -> "Shape":
        """One item of a list. Anything else is its own item."""
        return Shape(tuple(self._all("items")), self.root) if "array" in self.kinds else self

    @cached_property
    def mapped(self) -> "Shape":
        """One value of a mapping whose keys are data."""
        return Shape(() if self.fields else tuple(self._all("additionalProperties")), self.root)

    @cached_property
    def values(self) -> list[Any]:
        """All that it may be, where the schema lists them."""
        if any("type" in part and not {"enum", "const"} & part.keys() for part in self._parts):
            return []
        listed = [*(v for each in self._all("enum") for v in _list(each)), *self._all("const")]
        return list(dict.fromkeys(filter(_may_be_a_choice, listed)))

    def field(self, name: str) -> "Shape":
        if name in self.fields:
            return self.fields[name]
        closed = self._all("properties") and not any(
            extra is not False for extra in self._all("additionalProperties")
        )
        # Text may hold JSON, which the gate reads.
        if (closed and "string" not in self.kinds) or self.kinds == {"array"}:
            raise NoSuchField(name, self)
        return Shape()

    def at(self, path: str) -> "Shape":
        """What a JMESPath leads to. Raises `NoSuchField`."""
        return self._follow(jmespath.compile(path).parsed)

    def _follow(self, node: Any) -> "Shape":
        match node["type"], node["children"]:
            case "field", _:
                return self.field(node["value"])
            case "identity" | "current", _:
                return self
            case "index", _:
                return self.item
            case "subexpression" | "index_expression" | "pipe" | "flatten", steps:
                shape = self
                for step in steps:
                    shape = shape._follow(step)
                return shape
            case "projection" | "filter_projection", [listed, each, *_]:
                item = self._follow(listed).item.item._follow(each)
                return Shape(({"type": "array", "items": {"anyOf": [*item.schemas]}},), self.root)
            case "function_expression", [{"type": "field", "value": name}, *_] if (
                node["value"] == "not_null" and name in self.fields
            ):
                return self.fields[name]
            case "comparator" | "not_expression" | "and_expression", operands:
                for operand in operands:
                    self._follow(operand)
        return Shape()

    def nested(self, depth: int, path: str = "") -> Iterator[tuple[str, str, "Shape", "Shape"]]:
        """Each field within `depth` levels, as its path, its name, its shape and its holder."""
        if not depth:
            return
        prefix = f"{path}[]." if "array" in self.kinds else f"{path}." if path else ""
        for name, shape in self.item.fields.items():
            yield prefix + step(name), name, shape, self.item
            yield from shape.nested(depth - 1, prefix + step(name))

    def size(self, depth: int) -> int:
        """Its fields within `depth` levels, counted no further than one past the limit."""
        return sum(1 for _ in islice(self.nested(depth), MAX_TOOL_FIELDS + 1))


def step(name: str) -> str:
    """A field's name as a JMESPath."""
    if name.isascii() and name.isidentifier():
        return name
    escaped = (c if c.isprintable() and c not in '"\\' else _escape(c) for c in name)
    return f'"{"".join(escaped)}"'


def _escape(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)


def _may_be_a_choice(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) < _LARGEST)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _referred(root: Any, reference: object) -> object:
    if not (isinstance(reference, str) and reference.startswith("#")):
        return None
    for key in reference.split("/")[1:]:
        name = unquote(key).replace("~1", "/").replace("~0", "~")
        if isinstance(root, list) and name.isdecimal() and len(name) < 10:
            root = root[int(name)] if int(name) < len(root) else None
        else:
            root = root.get(name) if isinstance(root, Mapping) else None
    return root
