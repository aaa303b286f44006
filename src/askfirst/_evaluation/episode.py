"""An episode: one case, played in one arm."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from askfirst._evaluation.agents.events import Asked, Event, Ran

Ending = Literal["answered", "escalated", "blocked", "step_limit", "error"]
Gap = Literal["calls", "tools", "model", "gate"]


@dataclass(slots=True, kw_only=True)
class Usage:
    """One model's calls. Tokens are those of the calls that were really made."""

    calls: int = 0
    reused_calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


@dataclass(slots=True, kw_only=True)
class Episode:
    """What an `expect.python` function is given."""

    case: str
    arm: str
    repeat: int = 0
    prompt: str
    answer: str = ""
    ending: Ending = "answered"
    events: list[Annotated[Event, Field(discriminator="type")]] = field(default_factory=list)
    passed: bool | None = None
    reason: str = ""
    """Why it passed, failed, was not scored or is an error."""
    usage: Usage = field(default_factory=Usage)
    reader_usage: Usage = field(default_factory=Usage)
    seconds: float = 0
    cost: dict[str, float | None] | None = None
    """US dollars, by `agent`, `user`, `judge` and `reader`. `None` is not known."""
    unscored_ending: Ending | None = None
    """How the conversation ended, where only its scoring was an error."""
    reruns: list["Rerun"] = field(default_factory=list)
    """With `--questions`: its questions, answered with each option in turn."""
    gaps: list[Gap] = field(default_factory=list)
    """What askfirst missed of your own agent. `calls`: it had no way to see any. `tools`: the
    suite's went unused. `model`: no call of it with tools came through the proxy. `gate`: a call
    ran that the gate would have stopped."""

    @property
    def calls(self) -> list[Ran]:
        """The calls that ran, each with `name`, `args`, `result` and `failed`."""
        return [event for event in self.events if isinstance(event, Ran)]

    @property
    def questions(self) -> list[Asked]:
        """The questions put to the user, each with `text`, `options`, `by`, `round` and `reply`."""
        return [event for event in self.events if isinstance(event, Asked)]

    @property
    def escalated(self) -> bool:
        return self.ending == "escalated"

    @property
    def interruptions(self) -> int:
        return len({question.round for question in self.questions})


@dataclass(slots=True, kw_only=True)
class Rerun:
    """An episode played again, with one option as the reply to one of its questions."""

    question: int
    """The question's place among the first episode's questions."""
    option: str
    control: bool
    """This is the option's second run, which shows what differs by chance."""
    start: int | None
    """The place of that reply among the events, or `None` if the question did not come again."""
    saved_calls: int
    """The model calls before the question that were replayed or forked, and so not made."""
    episode: Episode
