"""Tool calls as models write them, which is not always well."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from askfirst._errors import nearest
from askfirst._messages import Call, Message, ToolSpec
from askfirst._models.model import UNREADABLE_ARGS

OPEN, CLOSE = "<tool_call>", "</tool_call>"
NAMELESS = "unreadable_call"
_BARE_CALL = re.compile(r'^ *(?=\[?\s*\{\s*"name": *"[^"]+",\s*"arguments":)', re.MULTILINE)
"""Where a line starts a call that lacks its tags."""
_ONE_BRACE_SHORT = re.compile(r"\[.*\}\]", re.DOTALL)


def read_args(raw: object) -> dict[str, Any]:
    if raw is None or raw == "":
        return {}
    try:
        value = json.loads(raw) if isinstance(raw, str) else raw
    except ValueError:
        value = None
    if isinstance(value, dict):
        return value
    return {UNREADABLE_ARGS: raw if isinstance(raw, str) else json.dumps(raw)}


def fitted(call: Call, tools: Sequence[ToolSpec]) -> Call:
    """Without what a small model copies from a schema or a result, and repeats however it is told.

    An unknown argument stays if it may be a slip for one that is missing.
    """
    schema = next((tool.parameters for tool in tools if tool.name == call.name), {})
    if "properties" not in schema or schema.get("additionalProperties"):
        return call
    known, args = schema["properties"], dict(call.args)
    if isinstance(args.get("properties"), dict) and "properties" not in known:
        args = args.pop("properties") | args
    missing = known.keys() - args.keys()
    if UNREADABLE_ARGS not in args and missing.isdisjoint(schema.get("required", ())):
        args = {key: v for key, v in args.items() if key in known or nearest(key, missing)}
    return replace(call, args=args)


def numbered(calls: Iterable[Call], position: int) -> tuple[Call, ...]:
    """Fill in missing ids from the message's position, so that a repeated request is equal."""
    # Some chat templates insist on nine letters or digits.
    return tuple(
        replace(call, id=call.id or f"c{position:05}{index:03}") for index, call in enumerate(calls)
    )


def paired(messages: Sequence[Message]) -> Iterator[Message]:
    """The history with an id on every call, and the same id on its result."""
    waiting: list[Call] = []
    for position, message in enumerate(messages):
        if message.role == "assistant":
            message = replace(message, calls=numbered(message.calls, position))
            waiting = list(message.calls)
        elif message.role == "tool" and waiting:
            wanted = message.answers.id if message.answers else ""
            index = next((i for i, call in enumerate(waiting) if call.id == wanted), 0)
            message = replace(message, answers=waiting.pop(index))
        yield message


def split_calls(output: str) -> tuple[str, list[Call]]:
    """Separate the prose from the calls in `<tool_call>[...]</tool_call>` blocks."""
    if OPEN not in output and output.rstrip().endswith(("}", "]")):
        output = _BARE_CALL.sub(OPEN, output, count=1)
    prose: list[str] = []
    calls: list[Call] = []
    while output:
        before, opened, output = output.partition(OPEN)
        prose.append(before)
        if opened:
            found, output = _read_block(output.lstrip())
            calls += found
    return "".join(prose).strip(), calls


def _read_block(text: str) -> tuple[list[Call], str]:
    """The calls that `text` starts with, and what follows their block."""
    calls: list[Call] = []
    # Decoding comes before any search for the closing tag, which an argument may hold.
    while text.startswith(("[", "{")):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text)
        except ValueError:
            break
        calls += map(_read_call, value if isinstance(value, list) else [value])
        text = text[end:].lstrip(", \n")
    if calls and (CLOSE not in text or OPEN in text.partition(CLOSE)[0]):
        return calls, text
    broken, _, after = text.partition(CLOSE)
    if _ONE_BRACE_SHORT.fullmatch(broken.strip()):
        with suppress(ValueError):
            return [*calls, *map(_read_call, json.loads(broken.strip()[:-1] + "}]"))], after
    if broken.strip("]} \n"):
        name = re.search(r'"name"\s*:\s*"([^"]+)"', broken)
        calls.append(Call(name[1] if name else NAMELESS, {UNREADABLE_ARGS: broken}))
    return calls, after


def _read_call(value: object) -> Call:
    if isinstance(value, dict) and isinstance(value.get("name"), str) and value["name"]:
        return Call(value["name"], read_args(value.get("arguments", value.get("parameters"))))
    return Call(NAMELESS, {UNREADABLE_ARGS: json.dumps(value)})
