"""Reading a JSON file of OpenAI, Anthropic or MCP tool definitions."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from askfirst._drafting.profile import ARGUMENT_DEPTH, RESULT_DEPTH
from askfirst._drafting.shapes import Shape
from askfirst._errors import InputError
from askfirst._files.json_text import read_json
from askfirst._files.limits import MAX_FIELDS_IN_ALL, MAX_TOOL_FIELDS, MAX_TOOLS
from askfirst._files.problems import show
from askfirst._language import name_words
from askfirst._messages import FullSpec

_CURE = "Give a list of OpenAI, Anthropic or MCP tool definitions, alone or under `tools`."
_WRAPPERS = ("result", "tools", "functions")
_INPUT = ("parameters", "input_schema", "inputSchema")
_OUTPUT = ("output_schema", "outputSchema")


def read_definitions(path: Path) -> list[FullSpec]:
    text = read_json(path)
    if not (specs := specs_of(_entries(text.values), str(path), text.line)):
        raise InputError(f"{path} defines no tools. {_CURE}")
    return specs


def specs_of(
    entries: Sequence[object], source: str, line_of: Callable[[Any], int | None] = lambda _: None
) -> list[FullSpec]:
    if len(entries) > MAX_TOOLS:
        raise InputError(f"{source} is over the limit of {MAX_TOOLS:,} tools. Split it.")
    specs: dict[str, FullSpec] = {}
    fields = 0
    for number, entry in enumerate(entries, 1):
        line = line_of(entry)
        where = f"{source}, line {line}" if line else f"{source}, tool {number}"
        if (spec := spec_of(entry, where)) is None:
            continue
        if specs.setdefault(spec.name, spec) is not spec:
            raise InputError(f"{where}: two tools are named {show(spec.name)}. Keep one.")
        if (fields := fields + _count_fields(spec, where)) > MAX_FIELDS_IN_ALL:
            limit = f"the limit of {MAX_FIELDS_IN_ALL:,} fields"
            raise InputError(f"{where}: the tools up to here are over {limit}. Split the file.")
    return list(specs.values())


def _count_fields(spec: FullSpec, where: str) -> int:
    if (taken := Shape.of(spec.parameters).size(ARGUMENT_DEPTH)) > MAX_TOOL_FIELDS:
        raise InputError(
            f"{where}: with each $ref written out, {show(spec.name)} takes over the limit of "
            f"{MAX_TOOL_FIELDS:,} fields. Simplify its schema, or leave the tool out."
        )
    return taken + Shape.of(spec.result).size(RESULT_DEPTH)


def _entries(value: object) -> list[object]:
    if isinstance(value, list):
        return [entry for each in value for entry in _entries(each)]
    if isinstance(value, dict) and (key := next((k for k in _WRAPPERS if k in value), None)):
        return _entries(value[key])
    return [value]


def spec_of(entry: Any, where: str) -> FullSpec | None:
    if not isinstance(entry, dict):
        raise InputError(f"{where}: {show(entry)} is not a tool. {_CURE}")
    kind = entry.get("type") or "function"
    if isinstance(inner := entry.get(str(kind)), dict):  # As OpenAI's chat format nests it.
        entry = inner
    name = entry.get("name")
    if name is None and kind not in ("function", "custom", "object"):
        return None  # The provider runs it, as with web_search, so it never meets the gate.
    if not isinstance(name, str) or not name:
        raise InputError(f"{where}: this tool has no `name`. {_CURE}")
    description = entry.get("description")
    return FullSpec(
        name,
        description if isinstance(description, str) else "",
        _schema(entry, _INPUT, where) or {},
        _schema(entry, _OUTPUT, where),
        read_only_in(entry.get("annotations")),
    )


def read_only_in(annotations: object) -> bool | None:
    """What MCP's hints say, whether spelt `readOnlyHint`, `read_only_hint` or `read_only`."""
    given = annotations.items() if isinstance(annotations, dict) else ()
    hints = {name_words(str(name)).removesuffix(" hint"): value for name, value in given}
    if isinstance(read_only := hints.get("read only"), bool):
        return read_only
    return False if hints.get("destructive") is True else None


def _schema(entry: dict[str, Any], keys: tuple[str, ...], where: str) -> dict[str, Any] | None:
    for key in keys:
        if isinstance(schema := entry.get(key), dict):
            return schema
        if schema is not None:
            raise InputError(f"{where}: `{key}` is {show(schema)}. Make it a JSON Schema object.")
    return None
