"""What `askfirst check` found. The fields are the keys of its JSON."""

from dataclasses import dataclass
from typing import Any, Literal

from askfirst._reader import ReaderUse

Label = Literal["right_stopped", "wrong_allowed", "open_allowed"]
LABELS: dict[Label, str] = {
    "right_stopped": "Right writes stopped",
    "wrong_allowed": "Wrong writes allowed",
    "open_allowed": "Allowed with nothing settled",
}


@dataclass(frozen=True, slots=True)
class MistakeRate:
    mistakes: int
    writes: int
    rate: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Mistake:
    file: str
    case: str
    label: Label
    said: str
    """The user's last message."""
    tool: str
    args: dict[str, Any]
    decision: str
    rule: str | None
    evidence: str
    step: int | None
    """The step, from 1, at which the conversation was stopped before it came to this write."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    right_stopped: MistakeRate
    wrong_allowed: MistakeRate
    open_allowed: MistakeRate
    mistakes: list[Mistake]

    def of(self, label: Label) -> MistakeRate:
        rate: MistakeRate = getattr(self, label)
        return rate


@dataclass(frozen=True, slots=True, kw_only=True)
class Scorecard:
    conversations: int
    bundled: bool
    rules: Score
    with_reader: Score | None
    reader: ReaderUse | None
    conclusion: str | None
    over_limit: list[Label]

    @property
    def final(self) -> Score:
        return self.with_reader or self.rules
