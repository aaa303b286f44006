"""The section of a final answer that lists what the user never said."""

from collections.abc import Iterable

from askfirst._gate.ledger import UngroundedArgument
from askfirst._gate.state import Request
from askfirst._language import name_words

_HEADING = "Assumptions:"
_NOT_ASKED = "- Decided without asking: "


def note_values(request: Request, gaps: Iterable[UngroundedArgument]) -> None:
    for gap in gaps:
        value = "the tool's default" if gap.value is None else gap.value
        _note(request, f"- {name_words(gap.argument.fact)}: {value}")


def note_questions(request: Request, questions: Iterable[str]) -> None:
    for question in questions:
        _note(request, _NOT_ASKED + question)


def _note(request: Request, line: str) -> None:
    line = " ".join(line.split())
    if line not in request.assumptions:
        request.assumptions.append(line)


def with_assumptions(request: Request, text: str) -> str:
    """`text` with the section. One that the model wrote itself is no proof, so it stays beside."""
    section = "\n".join([_HEADING, *request.assumptions])
    return text if not request.assumptions or section in text else f"{text}\n\n{section}".lstrip()


def without_questions(answer: str) -> str:
    """`answer` without the questions in its section, which name every reading and choose none."""
    return "\n".join(line for line in answer.split("\n") if not line.startswith(_NOT_ASKED))


def own_text(answer: str) -> str:
    """`answer` as the model wrote it, without the section."""
    text, heading, lines = f"\n\n{answer}".rpartition(f"\n\n{_HEADING}\n")
    is_section = heading and all(line.startswith("- ") for line in lines.split("\n"))
    return text.strip() if is_section else answer
