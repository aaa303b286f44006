"""A draft: guesses with their reasons, as a policy and as commented YAML."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby
from typing import Any

from askfirst._policy import Policy

_HEADER = """\
# A draft. Each comment marks a guess: read it, then keep, mend or delete the line.
# A line that is commented out is a rule that you may want.
"""
_ON_RECORDS = """\
#
# Resolved is neither authenticated nor authorised. A unique name resolves a record, and `private`
# only keeps namesakes' details apart. Put whatever needs an access check behind an `after` entry.
"""
_LISTS = ("finds", "after")
_PLAIN = re.compile(r"[A-Za-z_](?:[\w .-]*\w)?", re.ASCII)
_RESERVED = ("true", "false", "null", "yes", "no", "on", "off")
_LONGEST_KEY = 1000
_WIDTH = 100


@dataclass(frozen=True)
class Guess:
    loc: tuple[str, ...]
    value: Any
    """For `finds` and `after`, one entry of the list."""
    reason: str
    active: bool = True


@dataclass(frozen=True)
class Draft:
    guesses: Sequence[Guess]

    @property
    def policy(self) -> Policy:
        data: dict[str, Any] = {}
        for guess in filter(lambda each: each.active, self.guesses):
            holder = data
            for key in guess.loc[:-1]:
                holder = holder.setdefault(key, {})
            if _is_listed(guess):
                holder.setdefault(guess.loc[-1], []).append(guess.value)
            else:
                holder[guess.loc[-1]] = guess.value
        return Policy.load(data)

    @property
    def text(self) -> str:
        has_entities = any(each.loc[0] == "entities" for each in self.guesses)
        header = _HEADER + (_ON_RECORDS if has_entities else "") + "version: 1\n"
        return header + "".join(f"{line}\n" for line in _lines(self.guesses, 0))

    @property
    def bare_text(self) -> str:
        """The rules that are switched on, with no comments."""
        on = [replace(each, reason="") for each in self.guesses if each.active]
        return "\n".join(filter(None, _lines(on, 0)))


def is_key(name: str) -> bool:
    """Whether YAML can hold `name` as a key."""
    return name != "<<" and len(flow(name).encode()) < _LONGEST_KEY and _whole(name) == name


def _is_listed(guess: Guess) -> bool:
    return len(guess.loc) == 3 and guess.loc[2] in _LISTS


def _lines(guesses: Sequence[Guess], depth: int) -> Iterator[str]:
    indent = "  " * depth
    for key, grouped in groupby(guesses, lambda each: each.loc[depth]):
        group = list(grouped)
        start = f"{indent}{'' if any(each.active for each in group) else '# '}{flow(key)}:"
        if depth < 2 and (depth == 0 or group[0] is not guesses[0]):
            yield ""
        if len(group[0].loc) > depth + 1:
            yield start
            yield from _lines(group, depth + 1)
        elif _is_listed(group[0]):
            yield start
            for each in group:
                entry = f"{indent}  {'' if each.active else '# '}- {flow(each.value)}"
                yield from _commented(entry, each.reason)
        else:
            yield from _commented(f"{start} {flow(group[0].value)}", group[0].reason)


def _commented(line: str, reason: str) -> Iterator[str]:
    comment = f"# Guess: {''.join(c if c.isprintable() else '?' for c in reason)}."
    if not reason:
        yield line
    elif len(line) + len(comment) + 2 <= _WIDTH:
        yield f"{line}  {comment}"
    else:
        yield " " * (len(line) - len(line.lstrip())) + comment
        yield line


def flow(value: object) -> str:
    """`value` as YAML on one line. PyYAML would fold it, and would leave 1e3 and ~ to chance."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, float):
        return (figures := f"{Decimal(str(value)):f}") + ".0" * ("." not in figures)
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    if _PLAIN.fullmatch(value) and value.lower() not in _RESERVED:
        return value
    escaped = (c if c.isprintable() else f"\\U{ord(c):08x}" for c in _whole(value))
    return '"' + "".join("\\" + c if c in ('"', "\\") else c for c in escaped) + '"'


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()
