"""Asking a model to fill in a short form of "Field: text" lines, and reading what it wrote."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from askfirst._evaluation.agents.loop import Complete
from askfirst._files.values import as_text
from askfirst._messages import Message

T = TypeVar("T")
Form = dict[str, str]

_QUOTES = ('""', "''", "\u201c\u201d", "``")
_NOTHING = ("none", "n/a", "unknown", "null", "-", "?")


class Unusable(Exception):
    """What is wrong with a reply, in words for both the model and the user."""


def shown(instructions: str, examples: Sequence[tuple[str, str]], request: str) -> list[Message]:
    """All but the last message is the same for every ticket, so a model computes it once."""
    messages = [Message("system", instructions)]
    for given, reply in examples:
        messages += [Message("user", given), Message("assistant", reply)]
    return [*messages, Message("user", request)]


async def fill(complete: Complete, messages: list[Message], read: Callable[[Form], T]) -> T:
    """A reply that cannot be used earns one more try."""
    reply = await complete(messages, [])
    try:
        return read(fields(reply.text))
    except Unusable as problem:
        notice = f"That cannot be used: {problem}. Write all the lines again, for the same ticket."
    said = Message("assistant", reply.text.strip() or "(nothing)")
    return read(fields((await complete([*messages, said, Message("user", notice)], [])).text))


def fields(reply: str) -> Form:
    """By lower-case name. The first of each counts, since a small model may go on and on."""
    reply = re.sub(r"(?s)<think>.*?(</think>|\Z)", "", reply)
    with suppress(ValueError, RecursionError):
        data = json.loads(reply.strip().strip("`").removeprefix("json"))
        if isinstance(data, dict):
            return {name.lower(): _plain(as_text(value)) for name, value in data.items()}
    form: Form = {}
    for name, text in re.findall(r"(?m)^[-*#>\d. \t]*([A-Za-z]+)\** ?:(?:\*\*)?(.*)", reply):
        form.setdefault(name.lower(), _plain(text))
    return form


def detail_in(form: Form) -> tuple[str, str] | None:
    """The name and the value in "Detail: order number = 4471"."""
    name, _, value = form.get("detail", "").partition("=")
    name = "_".join(re.findall(r"[^\W_]+", name.lower()))
    value = _plain(value.strip().removesuffix("."))
    return (name, value) if name and value else None


def _plain(text: str) -> str:
    """Without the quotes around it, and empty where it only says that there is nothing."""
    text = text.strip()
    if text[:1] + text[-1:] in _QUOTES:
        try:
            text = json.loads(text)
        except ValueError:
            text = text[1:-1] if text[0] not in text[1:-1] else text
    text = text.encode(errors="replace").decode().strip()
    return "" if text.lower().strip(".()") in _NOTHING else text
