"""The counts over all conversations, and the worst of them, in memory of a fixed size."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import get_args

from askfirst._audit.findings import RULES
from askfirst._audit.interruptions import Interruptions
from askfirst._audit.kept import Kept
from askfirst._audit.result import Audited
from askfirst._audit.transcript import Json, Skipped
from askfirst._drafting.check import slip_for
from askfirst._language import TurnKind
from askfirst._policy import Policy
from askfirst._reader import ReaderUse
from askfirst._text import counted

_MOST_SKIPPED, _MOST_TOOLS, _MOST_IDS = 1000, 2000, 10_000
_MOST_FILES = 10


@dataclass
class Tally:
    findings: int = 0
    conversations: int = 0
    writes: int = 0
    from_draft: int = 0
    gate: Counter[str] = field(default_factory=Counter)


@dataclass
class Summary:
    policy: Policy
    drafted: bool
    passed_over: Sequence[Path] = ()
    conversations: int = 0
    speaking: int = 0
    judged: int = 0
    with_findings: int = 0
    asked_afterwards: int = 0
    formats: Counter[str] = field(default_factory=Counter)
    turns: Counter[str] = field(default_factory=Counter)
    rounds: Counter[int] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    by_tool: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    skipped_count: int = 0
    kept: Kept = field(default_factory=Kept)
    decisions: Interruptions = field(default_factory=Interruptions)
    reader: ReaderUse | None = None
    over_cost: bool = False
    _ids: set[int] = field(default_factory=set)
    _repeated: int = 0
    _unjudged: Counter[str] = field(default_factory=Counter)
    _in_part: Counter[str] = field(default_factory=Counter)
    _by_rule: dict[str, Tally] = field(default_factory=dict)

    def skip(self, skipped: Skipped) -> None:
        self.skipped_count += 1
        if len(self.skipped) < _MOST_SKIPPED:
            self.skipped.append(skipped)

    def add(self, audited: Audited) -> None:
        done = audited.replayed
        self.conversations += 1
        if audited.named:
            self._repeated += (key := hash((audited.file, audited.id))) in self._ids
            self._ids.update([key] if len(self._ids) < _MOST_IDS else [])
        self.speaking += audited.speaks
        self.judged += done.judged
        if audited.speaks and done.unjudged:
            (self._in_part if done.judged else self._unjudged)[done.unjudged] += 1
        self.with_findings += bool(done.findings)
        self.formats[audited.format] += 1
        self.turns.update(done.turns.values())
        self.rounds.update(done.rounds)
        self.calls.update(n for n in done.calls if n in self.calls or len(self.calls) < _MOST_TOOLS)
        for finding in done.findings:
            tally = self._by_rule.setdefault(finding.rule, Tally())
            tally.findings += 1
            tally.writes += finding.write
            tally.from_draft += finding.from_draft
            tally.gate[finding.gate] += 1
            self.asked_afterwards += finding.asked_at is not None
            if finding.tool:
                self.by_tool[finding.tool] += 1
        for rule in {each.rule for each in done.findings}:
            self._by_rule[rule].conversations += 1
        self.kept.add(audited)

    @property
    def by_rule(self) -> dict[str, Tally]:
        """The worst rule first."""
        return {rule: self._by_rule[rule] for rule in RULES if rule in self._by_rule}

    @property
    def findings(self) -> int:
        return sum(each.findings for each in self._by_rule.values())

    @property
    def from_draft(self) -> int:
        return sum(each.from_draft for each in self._by_rule.values())

    @property
    def kinds(self) -> dict[str, int]:
        return {kind: self.turns[kind] for kind in get_args(TurnKind)}

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f"No rule was applied to {counted(count, 'conversation')} in which {reason}."
            for reason, count in self._unjudged.items()
        ]
        warnings += (
            f"The findings may be wrong or too few for {counted(count, 'conversation')} in which "
            f"{reason}."
            for reason, count in self._in_part.items()
        )
        warnings += of_passed_over(self.passed_over)
        warnings += self._of_the_reader()
        if self._repeated:
            warnings.append(
                f"An earlier record's id is repeated by {counted(self._repeated, 'record')}, and "
                "each was judged as a conversation of its own. If they are steps of one "
                "conversation, name that key conversation_id."
            )
        if self._is_for_other_tools:
            names = ", ".join(name for name, _ in self.calls.most_common(5))
            warnings.append(
                f"The policy names none of the logged tools ({names}), so none "
                "of its rules for a call could fire. Check that it is this agent's."
            )
        logged = {*self.calls, *(each.tool for each in self.decisions.tools if each.tool)}
        return warnings + [
            f"The policy has rules for {name}, which no log calls. Did you mean {close}?"
            for name in self.policy.tools
            if name not in logged and (close := slip_for(name, logged - self.policy.tools.keys()))
        ]

    def _of_the_reader(self) -> Iterator[str]:
        if self.reader and self.reader.failed:
            yield (
                f"The rules decided alone where {counted(self.reader.failed, 'call')} to the "
                f"reader failed. The first: {self.reader.first_failure}"
            )
        if self.over_cost:
            yield (
                "The cost limit stopped the reader, and the rules decided the rest alone. Its "
                "readings are stored, so with a higher --max-cost it goes on from there."
            )

    @property
    def _is_for_other_tools(self) -> bool:
        named = self.policy.tools.keys()
        return bool(not self.drafted and named and self.calls and named.isdisjoint(self.calls))

    @property
    def is_inconclusive(self) -> bool:
        """Whether a lack of findings says too little for a check to pass on it."""
        judged = self.judged + self.decisions.conversations
        missed = self._unjudged.total() + self.skipped_count
        return not judged or missed > judged or self._is_for_other_tools or self.decisions.are_blind

    @property
    def conclusion(self) -> str:
        sentences = [self._of_replays()] if self.speaking else []
        if self.judged and (others := self._unjudged.total()):
            sentences.append(f"{counted(others, 'other')} could not be judged.")
        sentences.append(self.decisions.conclusion)
        if self.skipped:
            sentences.append(f"{counted(self.skipped_count, 'record')} could not be read.")
        return " ".join(filter(None, sentences))

    def _of_replays(self) -> str:
        among = counted(self.judged, "conversation")
        if not self.judged:
            reasons = ", or ".join(self._unjudged)
            return f"Nothing could be judged, since in each conversation {reasons}."
        if self.findings:
            return f"{counted(self.findings, 'finding')} in {self.with_findings:,} of {among}."
        tools = self.policy.tools
        governs = any(tools[n].args or tools[n].after for n in self.calls if n in tools)
        limit = "" if governs else " No rule covers a logged call's arguments, so few could fire."
        return f"No findings in {among}.{limit}"

    def to_dict(self) -> Json:
        return {
            "conclusion": self.conclusion,
            "policy": "draft" if self.drafted else "given",
            "conversations": self.conversations,
            "judged": self.judged,
            "with_findings": self.with_findings,
            "findings": self.findings,
            "from_draft": self.from_draft,
            "asked_afterwards": self.asked_afterwards,
            "by_rule": {rule: each.findings for rule, each in self.by_rule.items()},
            "by_tool": dict(self.by_tool.most_common()),
            "turns": self.kinds,
            "rounds": {str(count): self.rounds[count] for count in sorted(self.rounds)},
            "formats": dict(self.formats),
            "decisions": self.decisions.to_dict(),
            "reader": self.reader and asdict(self.reader),
            "skipped_count": self.skipped_count,
            "skipped": [asdict(each) for each in self.skipped],
            "warnings": self.warnings,
        }


def of_passed_over(files: Sequence[Path]) -> Iterator[str]:
    if files:
        names = ", ".join(map(str, files[:_MOST_FILES]))
        more = f" and {len(files) - _MOST_FILES:,} more" if files[_MOST_FILES:] else ""
        yield (
            f"Passed over {counted(len(files), 'file')} that did not look like a log: "
            f"{names}{more}. To have one read, name it."
        )
