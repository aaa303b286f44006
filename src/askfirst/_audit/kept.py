"""The worst findings with their conversations, in memory of a fixed size."""

from bisect import insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from askfirst._audit.context import context_of
from askfirst._audit.findings import Finding
from askfirst._audit.result import Audited
from askfirst._audit.transcript import Json, LogEntry, Transcript
from askfirst._audit.turns import LoggedResult, LoggedTurn, steps_of
from askfirst._messages import Call, as_data, as_text, plain_data

MOST_FINDINGS = 2000
_MOST_CHARACTERS, _MOST_OF_ONE = 20_000_000, 1_000_000
_OVERHEAD = 100
"""What a step costs beyond its text, in characters."""
_CUT_TO, _AROUND = 2000, 10

Kind = tuple[str, str | None, bool]
"""A rule, a tool, and whether that writes."""


@dataclass(slots=True)
class KeptStep:
    """A message, or a call with its result."""

    kind: Literal["user", "agent", "call", "result"]
    index: int
    place: int
    turn: int
    """The place at which its turn starts."""
    text: str
    """Of a call, the arguments as JSON."""
    tool: str = ""
    result: str | None = None
    failed: bool = False
    subagent: bool = False
    final: bool = False
    """The user is next to speak."""

    @property
    def size(self) -> int:
        return _OVERHEAD + len(self.text) + len(self.result or "")


@dataclass(eq=False, slots=True)
class KeptConversation:
    id: str
    """The log's own, or empty."""
    place: str
    format: str
    context: Json
    steps: list[KeptStep]
    whole: bool
    """If not, it was too large, and has lost text or steps."""
    size: int
    holders: int = 0


@dataclass(slots=True)
class KeptFinding:
    finding: Finding
    conversation: KeptConversation
    at: int
    """Among the conversation's steps."""
    call_at: int | None
    """Where its call is. That of a guess offered for a yes comes after the offer."""

    @property
    def rank(self) -> tuple[Any, ...]:
        return self.finding.rank

    @property
    def before(self) -> list[KeptStep]:
        return self.conversation.steps[: self.at]

    @property
    def said(self) -> list[str]:
        """By the user, up to here."""
        return [step.text for step in self.before if step.kind == "user"]

    @property
    def call(self) -> Call | None:
        """There is none for a message, or for arguments that were cut."""
        args = None if self.call_at is None else as_data(self.conversation.steps[self.call_at].text)
        return Call(str(self.finding.tool), args) if isinstance(args, dict) else None


class Kept:
    """When it is full, the commonest kind of finding gives way, so that a rare one stays."""

    def __init__(self) -> None:
        self.seen = Counter[Kind]()
        self._kinds: dict[Kind, list[KeptFinding]] = {}
        self._count = self._size = 0
        self._room = MOST_FINDINGS
        """For each kind."""

    def add(self, audited: Audited) -> None:
        findings = audited.replayed.findings
        self.seen.update(map(_kind, findings))
        wanted = sorted(filter(self._has_room, findings), key=lambda each: each.rank)
        if not (wanted and audited.transcript):
            return
        for each in _with_conversation(wanted, audited.transcript, audited.place):
            insort(self._kinds.setdefault(_kind(each.finding), []), each, key=lambda e: e.rank)
            self._hold(each.conversation, 1)
        while self._count > MOST_FINDINGS or self._size > _MOST_CHARACTERS:
            kind, longest = max(self._kinds.items(), key=lambda e: (len(e[1]), e[1][-1].rank))
            self._hold(longest.pop().conversation, -1)
            self._room = len(longest)
            if not longest:
                del self._kinds[kind]

    def _has_room(self, finding: Finding) -> bool:
        kept = self._kinds.get(_kind(finding))
        return not kept or len(kept) < self._room or finding.rank < kept[-1].rank

    def _hold(self, conversation: KeptConversation, change: int) -> None:
        was_held = bool(conversation.holders)
        conversation.holders += change
        self._count += change
        self._size += conversation.size * (bool(conversation.holders) - was_held)

    @property
    def findings(self) -> list[KeptFinding]:
        """The worst first. Among equals the tools take turns."""
        numbered = [pair for kept in self._kinds.values() for pair in enumerate(kept)]
        return [each for _, each in sorted(numbered, key=lambda pair: (pair[1].rank, pair[0]))]


def _kind(finding: Finding) -> Kind:
    return finding.rule, finding.tool, finding.write


def _with_conversation(
    findings: list[Finding], transcript: Transcript, place: str
) -> Iterator[KeptFinding]:
    steps = _steps(transcript.entries)
    first = {step.place: number for number, step in reversed([*enumerate(steps)])}
    found = [(each, *_located(each, steps, first[each.place])) for each in findings]
    whole = sum(step.size for step in steps) <= _MOST_OF_ONE
    numbers = range(len(steps)) if whole else _cut(steps, found)
    steps, moved = [steps[n] for n in numbers], {old: new for new, old in enumerate(numbers)}
    context = plain_data(context_of(transcript))
    size = sum(step.size for step in steps) + len(as_text(context))
    kept = KeptConversation(transcript.id, place, transcript.format, context, steps, whole, size)
    for finding, at, call_at in found:
        if at in moved:
            ran = None if call_at is None else moved.get(call_at)
            yield KeptFinding(replace(finding, call=None), kept, moved[at], ran)


def _located(finding: Finding, steps: list[KeptStep], start: int) -> tuple[int, int | None]:
    """The step that it stands at, and that of its call."""
    if not (call := finding.call):
        return start, None
    args = _as_text(call.args)
    later = (n for n in range(start, len(steps)) if steps[n].text == args)
    ran = next((n for n in later if steps[n].tool.endswith(call.name)), None)
    return ran if ran is not None and steps[ran].place == finding.place else start, ran


def _cut(steps: list[KeptStep], found: list[tuple[Finding, int, int | None]]) -> list[int]:
    """Shorten each step, and choose those that fit: the opening, then those near a finding."""
    for step in steps:
        step.text, step.result = _short(step.text), step.result and _short(step.result)
    by_index = {step.index: number for number, step in enumerate(steps)}
    order = [*range(_AROUND)]
    for finding, at, _ in found:
        cited = [finding.asked_at or -1, *finding.also_at[:_AROUND]]
        order += [at, *range(at - _AROUND, at + _AROUND), *(by_index.get(i, -1) for i in cited)]
    chosen, size = [], 0
    for number in dict.fromkeys([*order, *range(len(steps))]):
        if 0 <= number < len(steps) and (size := size + steps[number].size) <= _MOST_OF_ONE:
            chosen.append(number)
    return sorted(chosen)


def _short(text: str) -> str:
    more = len(text) - _CUT_TO
    return f"{text[:_CUT_TO]}... ({more:,} more characters)" if more > 0 else text


def _steps(entries: list[LogEntry]) -> list[KeptStep]:
    paired = steps_of(entries)
    results = {id(each.call): each.entry for each in paired if isinstance(each, LoggedResult)}
    answered = set(map(id, results.values()))
    turns = {p: each for each in paired if isinstance(each, LoggedTurn) for p, _ in each.entries}
    steps = []
    for place, entry in enumerate(entries):
        turn = turns.get(place)
        start = turn.entries[0][0] if turn else place
        step = KeptStep("user", entry.index, place, start, entry.text, subagent=entry.subagent)
        if entry.role == "user" and entry.text.strip():
            steps.append(step)
        elif turn and entry.text.strip():
            final = turn.last and entry is turn.entries[-1][1]
            steps.append(replace(step, kind="agent", final=final))
        elif entry.role == "tool" and id(entry) not in answered:
            steps.append(replace(step, kind="result", text=_as_text(entry.result)))
        for call in entry.calls:
            steps.append(
                called := replace(step, kind="call", text=_as_text(call.args), tool=call.name)
            )
            if result := results.get(id(call)):
                called.result, called.failed = _as_text(result.result), result.error
    return steps


def _as_text(value: object) -> str:
    try:
        return as_text(value)
    except ValueError:
        return "(nested too deeply to show)"
