"""The section of a final answer that lists what the user never said."""

from collections.abc import Iterable

from askfirst._gate.ledger import UngroundedArgument
from askfirst._gate.questions import label
from askfirst._gate.state import Request
from askfirst._language import name_words
from askfirst._sentences import PLAIN, Voice

# The lines are kept in plain English, and put into the user's language as they are shown.
_HEADING, _DEFAULT = PLAIN.say("assumptions"), PLAIN.say("default_value")
_LEADS = {key: f"- {PLAIN.say(key, question='')}" for key in ("not_asked", "not_answered")}
_NOT_ASKED, _NOT_ANSWERED = _LEADS.values()


def note_values(request: Request, gaps: Iterable[UngroundedArgument]) -> None:
    for gap in gaps:
        value = _DEFAULT if gap.value is None else gap.value
        _note(request, f"- {name_words(gap.argument.fact)}: {value}")


def note_questions(request: Request, questions: Iterable[str]) -> None:
    for question in questions:
        _note(request, _NOT_ASKED + question)


def note_unanswered(request: Request, question: str) -> None:
    _note(request, _NOT_ANSWERED + question)


def note_answered(request: Request, question: str) -> None:
    lines = {" ".join((each + question).split()) for each in (_NOT_ASKED, _NOT_ANSWERED)}
    request.assumptions = [each for each in request.assumptions if each not in lines]


def _note(request: Request, line: str) -> None:
    line = " ".join(line.split())
    if line not in request.assumptions:
        request.assumptions.append(line)


def shown(voice: Voice, request: Request) -> list[str]:
    return [_in_voice(voice, line) for line in request.assumptions]


def _in_voice(voice: Voice, line: str) -> str:
    for key, lead in _LEADS.items():
        if line.startswith(lead):
            return voice.say(key, question=line.removeprefix(lead))
    name, colon, value = line.removeprefix("- ").partition(": ")
    value = voice.say("default_value") if value == _DEFAULT else label(voice, value)
    return f"{voice.name(name)}{colon}{value}"


def with_assumptions(voice: Voice, request: Request, text: str) -> str:
    """`text` with the section. One that the model wrote itself is no proof, so it stays beside."""
    section = "\n".join([voice.say("assumptions"), *(f"- {e}" for e in shown(voice, request))])
    return text if not request.assumptions or section in text else f"{text}\n\n{section}".lstrip()


def without_questions(answer: str) -> str:
    """`answer` without the questions in its section, which name every reading and choose none."""
    return "\n".join(
        line for line in answer.split("\n") if not line.startswith((_NOT_ASKED, _NOT_ANSWERED))
    )


def own_text(answer: str) -> str:
    """`answer` as the model wrote it, without the section."""
    text, heading, lines = f"\n\n{answer}".rpartition(f"\n\n{_HEADING}\n")
    is_section = heading and all(line.startswith("- ") for line in lines.split("\n"))
    return text.strip() if is_section else answer
