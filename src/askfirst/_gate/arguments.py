"""The arguments that a policy governs: reading them from a call, and writing a pick into one."""

import json
from dataclasses import dataclass
from typing import Any

import jmespath

from askfirst._messages import Call, leaves, plain_data
from askfirst._policy import ArgRule, is_path


@dataclass(frozen=True, eq=False, slots=True)
class Argument:
    path: str
    rule: ArgRule

    @property
    def fact(self) -> str:
        return self.path.replace("[]", "").replace("[*]", "")

    def values(self, args: dict[str, Any]) -> list[object]:
        """Every value that the call gives. `None` stands for one that it leaves out."""
        return values_at(self.path, args)

    def with_value(self, args: dict[str, Any], value: object) -> dict[str, Any]:
        """A copy of `args` with `value` at this path."""
        steps = [self.path] if self.path in args else self.path.replace("[*]", "[]").split(".")
        return _put(args, steps, value)


def key_of(call: Call) -> str:
    try:
        return f"{call.name} {json.dumps(plain_data(call.args), sort_keys=True)}"
    except (ValueError, RecursionError):  # Circular or too deep. It is still counted.
        return str(call.name)


def values_at(path: str, args: dict[str, Any]) -> list[object]:
    if path in args or not is_path(path):
        return list(leaves(args.get(path))) or [None]
    items, projected, field = path.rpartition("[].")
    if projected:  # A projection would drop the items that lack the field.
        found = [jmespath.search(field, i) for i in jmespath.search(f"{items}[]", args) or [{}]]
    else:
        found = [jmespath.search(path, args)]
    return [value for each in found for value in list(leaves(each)) or [None]]


def _put(holder: object, steps: list[str], value: object) -> dict[str, Any]:
    holder = holder if isinstance(holder, dict) else {}
    name, rest = steps[0].removesuffix("[]"), steps[1:]
    if "[" in name:  # A filter or an index names no one place to write to.
        return holder
    old = holder.get(name)
    listed = name != steps[0] or isinstance(old, list)
    if not rest:
        return {**holder, name: [value] if listed else value}
    if not listed:
        return {**holder, name: _put(old, rest, value)}
    items = old if isinstance(old, list) else []
    return {**holder, name: [_put(item, rest, value) for item in items]}
