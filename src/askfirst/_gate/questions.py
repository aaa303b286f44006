"""The ask tool, and every sentence of the gate's own that a user can see."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askfirst._gate.arguments import Argument
from askfirst._gate.decision import Question
from askfirst._language import name_words, normalise
from askfirst._messages import ToolSpec
from askfirst._policy import ASK_TOOL

MOST_QUESTIONS = MOST_OPTIONS = 4
_MOST_LISTED = 12
_LONGEST_VALUE = 80

YES, NO = "yes", "no"
ASSUMPTIONS = "Assumptions:"
NOT_ASKED = "- Decided without asking: "
NOT_ANSWERED = "- Decided without an answer: "

_TEXT = {"type": "string"}
_OPTION = {
    "type": "object",
    "properties": {"label": _TEXT, "description": _TEXT},
    "required": ["label"],
}
_QUESTION = {
    "type": "object",
    "properties": {"question": _TEXT, "options": {"type": "array", "items": _OPTION}},
    "required": ["question"],
}
ASK_TOOL_SPEC = ToolSpec(
    ASK_TOOL,
    "Ask the user 1-4 questions when the request is unclear. Give each 2-4 options, or none.",
    {
        "type": "object",
        "properties": {"questions": {"type": "array", "items": _QUESTION}},
        "required": ["questions"],
    },
)


class BadQuestion(ValueError):
    """An ask that cannot be put to the user."""


def read_questions(args: Mapping[str, Any]) -> list[Question]:
    """The questions in the ask tool's arguments."""
    entries = args.get("questions")
    if not isinstance(entries, list | tuple) or not 1 <= len(entries) <= MOST_QUESTIONS:
        raise BadQuestion(f"`questions` must be a list of 1 to {MOST_QUESTIONS} questions.")
    return [_read_question(entry, f"q{number}") for number, entry in enumerate(entries, 1)]


def _read_question(entry: object, fact: str) -> Question:
    if not isinstance(entry, Mapping) or not (text := _text(entry.get("question"))):
        raise BadQuestion("Each question needs its text in `question`.")
    given = entry.get("options") or []
    if not isinstance(given, list | tuple):
        raise BadQuestion("`options` must be a list.")
    options = [each if isinstance(each, Mapping) else {"label": each} for each in given]
    labels = [_text(option.get("label")) for option in options]
    distinct = {" ".join(normalise(label).split()) for label in labels if label}
    if options and not 2 <= len(distinct) == len(options) <= MOST_OPTIONS:
        raise BadQuestion(f"Give each question 2 to {MOST_OPTIONS} different options, or none.")
    described = zip(labels, (_text(option.get("description")) for option in options), strict=True)
    descriptions = {label: description for label, description in described if description}
    return Question(fact=fact, text=text, options=labels, descriptions=descriptions)


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def question_for(argument: Argument) -> Question:
    name, choices = name_words(argument.fact), [str(value) for value in argument.rule.choices]
    if 2 <= len(choices) <= MOST_OPTIONS:
        text = argument.rule.question or f"Which {name} do you want?"
        return Question(fact=argument.fact, text=text, options=choices)
    text = f"What should the {name} be?"
    if 0 < len(choices) <= _MOST_LISTED:
        text += f" It can be {either(choices)}."
    return Question(fact=argument.fact, text=argument.rule.question or text)


def for_identifier(noun: str, identifier: str, *, again: bool) -> str:
    """About an identity, of which nothing may be shown."""
    name, noun = spoken(identifier), name_words(noun)
    if again:
        return f"I have not found the {noun} yet. Could you check the {name} and send it again?"
    return f"To find the right {noun} record, could you give me the {name}?"


def which_record(noun: str, identifier: str, details: Sequence[str]) -> str:
    text = f"Which {name_words(noun)} do you mean? Please give me the {spoken(identifier)}"
    return text + (f", or describe it by its {either(details)}." if details else ".")


def which_of_these(noun: str) -> str:
    return f"Which {name_words(noun)} do you mean?"


def is_it(noun: str, id: str) -> str:
    return f"Do you mean {name_words(noun)} {id}?"


def record_label(id: str, details: Iterable[object]) -> str:
    shown = ", ".join(dict.fromkeys(each for each in map(_short, details) if each != id))
    return f"{shown} ({id})" if shown else id


def go_ahead(tool: str, values: Mapping[str, Sequence[object]]) -> str:
    """`values` are those of the call, by fact."""
    listed = (f"{spoken(fact)}: {', '.join(map(_short, each))}" for fact, each in values.items())
    details = "; ".join(listed)
    action = " ".join(name_words(tool.rpartition("__")[2]).split())
    return f"Shall I go ahead with this: {action}{details and f' ({details})'}?"


def assumed_value(fact: str, value: object) -> str:
    shown = "the tool's default" if value is None else value
    return f"- {name_words(fact)}: {shown}"


def spoken(identifier: str) -> str:
    return " ".join("ID" if word == "id" else word for word in name_words(identifier).split())


def _short(value: object) -> str:
    text = " ".join(str(value)[: 2 * _LONGEST_VALUE].split())
    return text[:_LONGEST_VALUE] + "..." * (len(text) > _LONGEST_VALUE)


def either(values: Iterable[object]) -> str:
    *most, last = map(str, values)
    return f"{', '.join(most)} or {last}" if most else last
