"""The ask tool, and the gate's own questions. Their words come from the catalogue."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askfirst._gate.arguments import Argument
from askfirst._gate.decision import PROSE, Question
from askfirst._language import as_bool, name_words, normalise
from askfirst._messages import ToolSpec
from askfirst._policy import ASK_TOOL
from askfirst._sentences import PLAIN, Voice, is_english

MOST_QUESTIONS = MOST_OPTIONS = 4
_NUMBERED = {f"q{number}" for number in range(1, MOST_QUESTIONS + 1)}
_MOST_LISTED = 12
_LONGEST_VALUE = 80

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


def is_models(question: Question) -> bool:
    return question.fact == PROSE or question.fact in _NUMBERED


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def question_for(voice: Voice, argument: Argument) -> Question:
    name, choices = called(voice, argument.fact), list(choice_labels(voice, argument))
    own = voice.own(argument.rule.question)
    if 2 <= len(choices) <= MOST_OPTIONS:
        text = own or voice.say("which_choice", name=name)
        return Question(fact=argument.fact, text=text, options=choices)
    if 0 < len(choices) <= _MOST_LISTED:
        text = voice.say("what_value_of", name=name, choices=voice.either(choices))
    else:
        text = voice.say("what_value", name=name)
    return Question(fact=argument.fact, text=own or text)


def choice_labels(voice: Voice, argument: Argument) -> dict[str, str]:
    """By what the user is shown, each choice. Two that would look alike keep their own names."""
    values = [str(each) for each in argument.rule.choices]
    labels = {label(voice, each): each for each in values}
    return labels if len(labels) == len(values) else {each: each for each in values}


def label(voice: Voice, value: object) -> str:
    if (pole := as_bool(value)) is not None and not is_english(voice.language):
        return voice.say("yes" if pole else "no")
    return voice.names.get(name_words(str(value)), str(value))


def yes_or_no(voice: Voice) -> list[str]:
    return [voice.say("yes"), voice.say("no")]


def called(voice: Voice, name: str) -> str:
    return voice.name(name_words(name))


def for_identifier(voice: Voice, noun: str, identifier: str, *, again: bool) -> str:
    """About an identity, of which nothing may be shown."""
    key = "check_identifier" if again else "identify"
    return voice.say(key, noun=called(voice, noun), name=voice.name(spoken(identifier)))


def which_record(voice: Voice, noun: str, identifier: str, details: Sequence[str]) -> str:
    names = {"noun": called(voice, noun), "name": voice.name(spoken(identifier))}
    if not details:
        return voice.say("name_record", **names)
    return voice.say("describe_record", **names, details=voice.either(map(voice.name, details)))


def record_label(id: str, details: Iterable[object]) -> str:
    shown = ", ".join(dict.fromkeys(each for each in map(_short, details) if each != id))
    return f"{shown} ({id})" if shown else id


def go_ahead(voice: Voice, tool: str, values: Mapping[str, Sequence[object]]) -> str:
    """`values` are those of the call, by fact."""
    details = "; ".join(
        f"{voice.name(spoken(fact))}: {voice.listed(map(_short, each))}"
        for fact, each in values.items()
    )
    words = " ".join(name_words(tool.rpartition("__")[2]).split())
    action = voice.names.get(name_words(tool)) or voice.name(words)
    return voice.say("confirm_call" if details else "confirm_action", action=action, values=details)


def spoken(identifier: str) -> str:
    return " ".join("ID" if word == "id" else word for word in name_words(identifier).split())


def _short(value: object) -> str:
    text = " ".join(str(value)[: 2 * _LONGEST_VALUE].split())
    return text[:_LONGEST_VALUE] + "..." * (len(text) > _LONGEST_VALUE)


either = PLAIN.either
"""For what a model or a developer reads."""
