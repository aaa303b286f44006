"""What the audit keeps of one conversation."""

from dataclasses import dataclass, fields

from askfirst._audit.findings import Finding
from askfirst._audit.read_replay import AuditReader
from askfirst._audit.replay import Replayed, replay
from askfirst._audit.transcript import Json, Transcript, place_of
from askfirst._policy import Policy

_NEED_NO_POLICY = ("handoff_requested", "bad_question", "gate_error")
_KEYS = [each.name for each in fields(Finding) if each.name not in ("place", "call")]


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
    transcript: Transcript | None = None
    """Only with a finding, since it is sent from one process to another."""

    @property
    def place(self) -> str:
        return place_of(self.file, self.line)

    def to_dict(self) -> Json:
        return {
            "id": self.id,
            "file": self.file,
            "line": self.line,
            "format": self.format,
            "turns": [{"index": i, "kind": kind} for i, kind in self.replayed.turns.items()],
            "rounds": self.replayed.rounds,
            "findings": [{key: getattr(e, key) for key in _KEYS} for e in self.replayed.findings],
        }


@dataclass(frozen=True)
class Auditor:
    policy: Policy
    drafted: bool
    reader: AuditReader | None = None

    def __call__(self, transcript: Transcript) -> Audited:
        replayed = replay(transcript, self.policy, self.reader)
        for each in replayed.findings:
            each.from_draft = self.drafted and each.rule not in _NEED_NO_POLICY
        return Audited(
            transcript.id or f"{transcript.file}:{transcript.line}",
            bool(transcript.id) and not transcript.snapshot,
            transcript.file,
            transcript.line,
            transcript.format,
            replayed,
            bool(replayed.turns or replayed.calls or replayed.has_gap),
            transcript if replayed.findings else None,
        )
