"""The section of a final answer that lists what the user never said."""

from collections.abc import Iterable

from askfirst._gate.ledger import UngroundedArgument
from askfirst._gate.questions import ASSUMPTIONS, NOT_ANSWERED, NOT_ASKED, assumed_value
from askfirst._gate.state import Request


def note_values(request: Request, gaps: Iterable[UngroundedArgument]) -> None:
    for gap in gaps:
        _note(request, assumed_value(gap.argument.fact, gap.value))


def note_questions(request: Request, questions: Iterable[str]) -> None:
    for question in questions:
        _note(request, NOT_ASKED + question)


def note_unanswered(request: Request, question: str) -> None:
    _note(request, NOT_ANSWERED + question)


def note_answered(request: Request, question: str) -> None:
    lines = {" ".join((each + question).split()) for each in (NOT_ASKED, NOT_ANSWERED)}
    request.assumptions = [each for each in request.assumptions if each not in lines]


def _note(request: Request, line: str) -> None:
    line = " ".join(line.split())
    if line not in request.assumptions:
        request.assumptions.append(line)


def with_assumptions(request: Request, text: str) -> str:
    """`text` with the section. One that the model wrote itself is no proof, so it stays beside."""
    section = "\n".join([ASSUMPTIONS, *request.assumptions])
    return text if not request.assumptions or section in text else f"{text}\n\n{section}".lstrip()


def without_questions(answer: str) -> str:
    """`answer` without the questions in its section, which name every reading and choose none."""
    return "\n".join(
        line for line in answer.split("\n") if not line.startswith((NOT_ASKED, NOT_ANSWERED))
    )


def own_text(answer: str) -> str:
    """`answer` as the model wrote it, without the section."""
    text, heading, lines = f"\n\n{answer}".rpartition(f"\n\n{ASSUMPTIONS}\n")
    is_section = heading and all(line.startswith("- ") for line in lines.split("\n"))
    return text.strip() if is_section else answer
