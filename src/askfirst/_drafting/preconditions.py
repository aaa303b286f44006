"""Guessing what must be read or checked before a write."""

from collections.abc import Iterator, Sequence
from typing import Any

from askfirst._drafting import words
from askfirst._drafting.guesses import Guess
from askfirst._drafting.profile import Parameter, Profile, is_about, split
from askfirst._drafting.shapes import step


def is_access_check(tool: Profile) -> bool:
    return (
        tool.effect[0] == "read"
        and tool.verb in words.CHECKS
        and not words.ACCESS.isdisjoint([*tool.words, "access" * (tool.verb == "can")])
    )


def preconditions(write: Profile, tools: Sequence[Profile]) -> Iterator[Guess]:
    loc = ("tools", write.name, "after")
    reads = [tool for tool in tools if tool.effect[0] == "read"]
    for check in (tool for tool in reads if tool.verb in words.CHECKS):
        same = _shared(check, write)
        if is_access_check(check):
            # With nothing in common it is a check of the user, which holds for every write.
            if same or not check.ids:
                yield Guess(loc, *_access(check, same))
        elif same and len(same) == sum(each.required for each in check.parameters):
            yield Guess(loc, _entry(check, same), "a check. Add `when` for what it must find")
    if write.verb in words.EDITS | {"write", "overwrite"}:
        openers = [tool for tool in reads if _opens_target(tool, write)]
        if reader := max(openers, key=lambda tool: _fitness(tool, write), default=None):
            entry = _entry(reader, [each for each in _shared(reader, write) if _locates(each)])
            if write.verb in words.EDITS:
                yield Guess(loc, entry, "read it before editing it")
            else:
                yield Guess(loc, entry, "this would also stop it making a new one", active=False)


def _shared(read: Profile, write: Profile) -> list[Parameter]:
    taken = {each.path for each in write.parameters}
    return [
        each for each in read.parameters if each.path in taken and (each.required or each.entity)
    ]


def _locates(parameter: Parameter) -> bool:
    return bool(parameter.entity) or parameter.is_a(words.LOCATORS)


def _opens_target(read: Profile, write: Profile) -> bool:
    return read.verb in words.OPENS and any(
        each.is_a(words.LOCATORS)
        or (each.entity and is_about(read.subject, each.entity) and read.subject == write.subject)
        for each in _shared(read, write)
    )


def _fitness(read: Profile, write: Profile) -> tuple[bool, ...]:
    """read_text_file shows what an edit would change, and get_file_info does not."""
    return read.verb in words.SHOWS_CONTENT, read.subject == write.subject, "text" in read.words


def _entry(tool: Profile, same: list[Parameter]) -> dict[str, Any]:
    return {"tool": tool.name} | ({"same": [each.path for each in same]} if same else {})


def _access(check: Profile, same: list[Parameter]) -> tuple[dict[str, Any], str]:
    """Without `when`, a refusal would count as a check that was passed."""
    entry = _entry(check, same)
    if check.gives.kinds == {"boolean"}:
        return entry | {"when": "@"}, "an access check, which returns true or false"
    flags = [name for name, shape in check.gives.fields.items() if "boolean" in shape.kinds]
    if granting := [name for name in flags if words.VERDICTS.intersection(split(name))]:
        return entry | {"when": step(granting[0])}, "an access check"
    return entry | {"when": "allowed"}, "an access check. Set `when` to what is true on success"
