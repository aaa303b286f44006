"""How a run of an agent ended, on any framework."""

from dataclasses import dataclass, field
from typing import Literal

from askfirst._errors import Blocked
from askfirst._gate import Gate, Question
from askfirst._inbox.inbox import Entry


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a run ended. A framework takes a question or a hand-off for a success too."""

    state: Literal["answered", "paused", "asked", "deferred", "handed_over", "unfinished"]
    text: str | None = None
    """What to show the user: the final answer with any assumptions, or the questions."""
    handoff: str | None = None
    """The summary for the person who takes over."""
    entry: Entry | None = None
    """The questions that wait in the inbox."""
    questions: list[Question] = field(default_factory=list)
    """The round that waits for the user's replies."""
    assumptions: list[str] = field(default_factory=list)
    """What the final answer rests on and the user never said, also when it is structured."""


class NoAnswer(Blocked):
    """A run had to end with a question or a hand-off, which its type of output cannot hold."""

    def __init__(self, message: str, outcome: Outcome) -> None:
        super().__init__(message, outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return str(self.args[0])


def assumptions_of(gate: Gate) -> list[str]:
    return [line.removeprefix("- ") for line in gate._ledger.state.request.assumptions]
