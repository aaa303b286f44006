"""What the audit keeps of one conversation."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import NamedTuple

from askfirst._audit.findings import Finding
from askfirst._audit.replay import Replayed, replay
from askfirst._audit.transcript import Json, LogEntry, Transcript, place_of
from askfirst._messages import as_text
from askfirst._policy import Policy
from askfirst._text import counted

_NEED_NO_POLICY = ("handoff_requested", "bad_question", "gate_error")
_LONGEST, _AROUND, _MOST_SHOWN = 2000, 30, 20


class ShownLine(NamedTuple):
    """One thing that a reader of the conversation sees."""

    place: int
    position: int
    role: str
    text: str


@dataclass(slots=True)
class Audited:
    id: str
    named: bool
    """Whether that is the `id` of a record which was taken for a whole conversation."""
    file: str
    line: int
    format: str
    replayed: Replayed
    speaks: bool
    """Whether the agent says or does anything in it."""
    request: str
    lines: list[ShownLine]
    """The conversation around its worst findings. There are none without a finding."""

    @property
    def place(self) -> str:
        return place_of(self.file, self.line)

    @property
    def worst(self) -> Finding:
        return min(self.replayed.findings, key=lambda each: each.rank)

    def to_dict(self) -> Json:
        findings = map(asdict, self.replayed.findings)
        return {
            "id": self.id,
            "file": self.file,
            "line": self.line,
            "format": self.format,
            "turns": [{"index": i, "kind": kind} for i, kind in self.replayed.turns.items()],
            "rounds": self.replayed.rounds,
            "findings": [{k: v for k, v in each.items() if k != "place"} for each in findings],
        }


@dataclass(frozen=True)
class Auditor:
    policy: Policy
    drafted: bool

    def __call__(self, transcript: Transcript) -> Audited:
        replayed, entries = replay(transcript, self.policy), transcript.entries
        for each in replayed.findings:
            each.from_draft = self.drafted and each.rule not in _NEED_NO_POLICY
        said = (each.text for each in entries if each.role == "user" and each.text)
        return Audited(
            transcript.id or f"{transcript.file}:{transcript.line}",
            bool(transcript.id) and not transcript.snapshot,
            transcript.file,
            transcript.line,
            transcript.format,
            replayed,
            bool(replayed.turns or replayed.calls),
            _short(next(said, "")) if replayed.findings else "",
            _lines(entries, replayed.findings),
        )


def _lines(entries: list[LogEntry], findings: list[Finding]) -> list[ShownLine]:
    worst = sorted(findings, key=lambda each: each.rank)[:_MOST_SHOWN]
    around = (range(each.place - _AROUND, each.place + _AROUND) for each in worst)
    places = {place for each in around for place in each if 0 <= place < len(entries)}
    lines: list[ShownLine] = []
    for before, place in pairwise([-1, *sorted(places), len(entries)] if places else []):
        if place > before + 1:
            lines.append(
                ShownLine(-1, -1, "gap", f"{counted(place - before - 1, 'step')} left out")
            )
        lines += _of_entry(place, entries[place]) if place < len(entries) else ()
    return lines


def _of_entry(place: int, entry: LogEntry) -> Iterator[ShownLine]:
    role: str
    if entry.role in ("user", "assistant") and entry.text.strip():
        role = "subagent" if entry.subagent else entry.role
        yield ShownLine(place, entry.index, role, _short(entry.text))
    if entry.role == "tool" and not entry.calls:
        role = "failure" if entry.error else "result"
        yield ShownLine(place, entry.index, role, _short(as_text(entry.result)))
    for call in entry.calls if entry.role == "assistant" else ():
        args = ", ".join(f"{name}={as_text(value)}" for name, value in call.args.items())
        role = "subagent's call" if entry.subagent else "call"
        yield ShownLine(place, entry.index, role, _short(f"{call.name}({args})"))


def _short(text: str) -> str:
    more = len(text) - _LONGEST
    return f"{text[:_LONGEST]}... ({more:,} more characters)" if more > 0 else text
