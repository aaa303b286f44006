"""Guessing which of a tool's arguments only the user can give."""

import re
from typing import Any

from askfirst._drafting import words
from askfirst._drafting.guesses import Guess, is_key
from askfirst._drafting.profile import Parameter, Profile
from askfirst._language import name_words

_LEFT_TO_MODEL = words.COMPOSED | words.TECHNICAL | words.DERIVED
_OPTIONAL = "optional, and with a rule the gate also asks when it is left out"


def detail(tool: Profile, parameter: Parameter, *, can_search: bool) -> Guess | None:
    """The rule for an argument that is not an id."""
    loc = ("tools", tool.name, "args", parameter.path)
    if choices := _choices(parameter):
        doubt = _doubt_about_choices(parameter)
        reason = doubt or "an enum. Add the words that users have for each value"
        return Guess(loc, {"choices": choices}, reason, active=not doubt)
    shape, writes = parameter.shape.item, tool.effect[0] == "write"
    if shape.values or "object" in shape.kinds or parameter.is_a(_LEFT_TO_MODEL):
        return None
    rule: dict[str, Any] = {"stated": True}
    costly = writes and parameter.is_a(words.COSTLY)
    if can_search and parameter.is_a(words.DISCOVERED):
        reason = "the model may have found it, and with a rule the user must name it"
        return Guess(loc, rule, reason, active=False) if writes and parameter.required else None
    if not parameter.required:
        return Guess(loc, rule, _OPTIONAL, active=False) if costly else None
    if doubt := doubt_about_repeats(tool, parameter) or _doubt_about_stated(tool, parameter):
        return Guess(loc, rule, doubt, active=False)
    if costly:
        return Guess(loc, rule | {"assume": False}, "required, and too costly to assume")
    if form := re.search(words.FORM, parameter.shape.text("description")[:1000]):
        rule["question"] = f"What is the {name_words(parameter.name)}? Please give it as {form[1]}."
        return Guess(loc, rule, "required, and each part must come from the user")
    if question := words.QUESTIONS.get("_".join(parameter.words)):
        rule["question"] = question
    if parameter.is_a(words.DAYS):
        return Guess(loc, rule, 'required. For "tomorrow" to count, put `today` in the context')
    return Guess(loc, rule, "required, so the user must say it")


def doubt_about_repeats(tool: Profile, parameter: Parameter) -> str:
    """An edit that takes a list of objects takes the unchanged ones too."""
    names_its_record = any(tool.takes_id_of(word) for word in tool.subject.split("_"))
    if "[]." in parameter.path and tool.verb in words.EDITS and names_its_record:
        return "an edit may repeat what the record holds, and a rule would ask for each value"
    return ""


def _doubt_about_stated(tool: Profile, parameter: Parameter) -> str:
    if "boolean" in parameter.shape.item.kinds:
        return "with a rule, only a plain yes or no grounds it"
    if is_coded(parameter):
        return "a code, which the model works out from other words"
    if "address" in parameter.words and parameter.words[-1] in ("2", "3"):
        return "often empty, and with a rule the gate would then ask"
    others = [each for each in tool.parameters if each.required]
    if parameter.is_a(words.REGIONS) and any("city" in each.words for each in others):
        return "the model works it out from the rest of the address"
    if parameter.words == ["title"] and any(each.is_a(words.BODIES) for each in others):
        return "the model may put it in its own words"
    holder, listed, _ = parameter.path.rpartition("[].")
    if listed and any(each.path.startswith(holder + listed) for each in tool.ids):
        return "it stands beside an id, so it may come from that record"
    return ""


def is_coded(parameter: Parameter) -> bool:
    described = parameter.shape.text("description")[:1000].lower()
    return bool(re.search(words.CODED, described)) and "name" not in described


def _doubt_about_choices(parameter: Parameter) -> str:
    if not parameter.required:
        return _OPTIONAL
    if parameter.is_a(words.ACTIONS | words.TECHNICAL):
        return "the model's choice, and not the user's"
    if any(str(value).lower() in words.NO_PREFERENCE for value in parameter.shape.item.values):
        return "one of its values stands for no preference"
    return ""


def _choices(parameter: Parameter) -> list[Any] | dict[str, list[str]]:
    values = [value for value in parameter.shape.item.values if value != ""]
    if len(values) < 2:
        return []
    if not all(isinstance(value, str) and is_key(value) for value in values):
        return values
    described = parameter.shape.text("description")[:1000]
    aliases = {value: _aliases(value, described) for value in values}
    return aliases if any(aliases.values()) else values


def _aliases(value: str, described: str) -> list[str]:
    """What a description such as "'C' for Celsius" or "M (medium)" calls the value."""
    named = rf"(?<!\w){re.escape(value)}['\"`]?"
    gloss = r"(\w+(?: \w+)??)(?=[,.;)]| or | and |$)"
    return re.findall(rf"{named} (?:for |\(|= |means ){gloss}", described)[:1]
