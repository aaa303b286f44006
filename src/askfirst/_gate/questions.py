"""The ask tool, and the wording of the gate's own questions."""

from collections.abc import Iterable, Mapping
from typing import Any

from askfirst._gate.arguments import Argument
from askfirst._gate.decision import Question
from askfirst._language import name_words, normalise
from askfirst._messages import ToolSpec
from askfirst._policy import ASK_TOOL

MOST_QUESTIONS = MOST_OPTIONS = 4
_MOST_LISTED = 12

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


def either(values: Iterable[object]) -> str:
    *most, last = map(str, values)
    return f"{', '.join(most)} or {last}" if most else last
