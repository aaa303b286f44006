"""Replaying one conversation through a watching gate, with one finding for each mistake."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from askfirst._audit import asks
from askfirst._audit.context import context_of
from askfirst._audit.findings import OF_A_RECORD, OF_A_VALUE, Finding, finding_of
from askfirst._audit.gaps import gap_in
from askfirst._audit.read_replay import AuditReader, specs_in
from askfirst._audit.transcript import Garbled, LogEntry, Transcript, Unreadable
from askfirst._audit.turns import LoggedResult, LoggedTurn, steps_of
from askfirst._drafting.claude_code import name_in
from askfirst._errors import InputError
from askfirst._gate import Decision, ShadowGate, key_of
from askfirst._language import TurnKind, hands_over, turn_kind
from askfirst._messages import Call
from askfirst._policy import Policy, effect_of

_Read = Callable[[ShadowGate, Policy, list[Call]], None]


@dataclass(slots=True)
class Replayed:
    turns: dict[int, TurnKind] = field(default_factory=dict)
    """By index."""
    findings: list[Finding] = field(default_factory=list)
    rounds: list[int] = field(default_factory=list)
    """Of questions, for each request."""
    calls: list[str] = field(default_factory=list)
    judged: bool = False
    """Whether the agent did anything after the user's first words. Before them all is a guess."""
    unjudged: str = ""
    """Why it was not, or was only in part."""
    has_gap: bool = False
    """The log lacks some of what happened."""


def replay(transcript: Transcript, policy: Policy, reader: AuditReader | None = None) -> Replayed:
    """What the user took back did happen, so it is judged. What follows does not rest on it."""
    entries, context, done = transcript.entries, context_of(transcript), Replayed()
    kept: list[int] = []
    read = partial(reader.read, tools=list(specs_in(transcript.tools))) if reader else None
    for start, end in pairwise([0, *transcript.rewinds, len(entries)]):
        try:
            run = _Replay(ShadowGate(policy, context), policy, read)
        except InputError as error:
            raise Unreadable(str(error).rstrip(".")) from None
        kept = [place for place in kept if place < transcript.rewinds[start]]
        run.play(steps_of(entries, kept))
        run.done, run.mistakes = done, {}
        run.play(steps_of(entries, range(start, end)))
        done.findings += sorted(run.mistakes.values(), key=lambda each: each.place)
        kept += range(start, end)
    gap = transcript.unjudged or gap_in(entries, policy)
    if gap and any(each.role == "user" for each in entries):
        done.judged, done.unjudged, done.has_gap = bool(done.findings), gap, True
    elif not done.judged:
        done.unjudged = "the log has nothing from the user before the agent's turns"
    return done


class _Replay:
    def __init__(self, gate: ShadowGate, policy: Policy, read: _Read | None) -> None:
        self._gate, self._policy, self._read = gate, policy, read
        self.done = Replayed()
        self.mistakes: dict[Hashable, Finding] = {}
        self._heard, self._request = 0, -1
        self._since_heard: list[tuple[str | None, Finding]] = []
        """What was acted on without asking, by the fact or the entity that it lacked."""
        self._open_facts: list[str] = []
        self._wrote = False
        self._offered: dict[Hashable, Finding] = {}
        """The records that the agent has offered for a yes since the user last spoke."""
        self._accepted: dict[Hashable, Finding] = {}

    def play(self, steps: Iterable[LogEntry | LoggedTurn | LoggedResult]) -> None:
        for step in steps:
            if isinstance(step, LoggedTurn):
                self.turn(step)
            elif isinstance(step, LoggedResult):
                self.result(step)
            elif step.text.strip():  # A picture alone says nothing that the gate can read.
                self.hear(step.text)

    def hear(self, text: str, replies: dict[str, str] | None = None) -> None:
        if replies:
            self._gate.answer(replies)
        else:
            self._gate.hear(text)
        self._heard, self._since_heard, self._wrote = self._heard + 1, [], False
        self._accepted |= self._offered if self._offered and self._gate.heard_yes else {}
        self._open_facts, self._offered = [], {}
        if self._gate.request != self._request:
            self._request = self._gate.request
            self.done.rounds.append(0)

    def turn(self, turn: LoggedTurn) -> None:
        self.done.judged |= self._heard > 0
        asked = []
        turn = replace(turn, entries=[(p, self._in_english(each)) for p, each in turn.entries])
        for place, entry in turn.entries:
            if entry.text.strip() and not entry.subagent:
                final = turn.last and entry is turn.entries[-1][1]
                asked += [(entry, entry.text)] if self._say(place, entry, final=final) else []
        calls = [
            (place, entry, self._named(call))
            for place, entry in turn.entries
            for call in entry.calls
            if not isinstance(call.args, Garbled)
        ]
        if self._read and calls and self._heard:
            self._read(self._gate, self._policy, [call for *_, call in calls])
        decisions = self._gate.review([call for *_, call in calls]) if calls else []
        for (place, entry, call), decision in zip(calls, decisions, strict=True):
            self._called(place, entry, call, decision)
            if effect_of(self._policy, call.name) == "ask":
                asked.append((entry, "\n".join(asks.questions_of(call))))
        for entry, text in asked:
            # An ask tool and the words beside it are one question, on however many rows.
            self._asked(asked[0][0] if entry.calls else entry, text)
        if asked and self.done.rounds:
            self.done.rounds[-1] += 1
        if ("person", self._heard) in self.mistakes:
            self._gate.drop_handoff()

    def _in_english(self, entry: LogEntry) -> LogEntry:
        text = entry.text and self._gate.in_english(entry.text)
        return entry if text == entry.text else replace(entry, text=text)

    def _say(self, place: int, entry: LogEntry, *, final: bool) -> bool:
        kind, decision = turn_kind(entry.text), self._gate.say(entry.text, final=final)
        if self.done.turns.get(entry.index) != "question":
            self.done.turns[entry.index] = kind
        self._note(decision, place, entry, None)
        if ("person", self._heard) in self.mistakes and hands_over(entry.text):
            self._handed_over()
        return kind == "question"

    def _named(self, call: Call) -> Call:
        if call.name.startswith("mcp__"):
            call = replace(call, name=name_in(self._policy, call.name))
        return asks.in_standard_form(call) if effect_of(self._policy, call.name) == "ask" else call

    def _called(self, place: int, entry: LogEntry, call: Call, decision: Decision) -> None:
        self.done.calls.append(call.name)
        effect = effect_of(self._policy, call.name)
        if not self._only_makes_sure(decision, call):
            self._note(decision, place, entry, call)
        self._wrote |= effect == "write"
        if effect == "handoff":
            self._handed_over()
        elif effect == "ask" and decision.kind == "ask":
            self._open_facts += [each.fact for each in decision.questions]

    def _only_makes_sure(self, decision: Decision, call: Call) -> bool:
        """A live gate would read the record again, or check a yes, but nobody has guessed."""
        if decision.rule == "needs_lookup":
            return self._gate.is_only_stale(call)
        return decision.rule == "unconfirmed_write" and self._gate.heard_plain_yes

    def _handed_over(self) -> None:
        """A look at the account on the way to a hand-off does not ignore the request."""
        self._gate.drop_handoff()
        if not self._wrote:
            self.mistakes.pop(("person", self._heard), None)

    def _asked(self, entry: LogEntry, text: str) -> None:
        self.done.turns[entry.index] = "question"
        late = [(lack, each) for lack, each in self._since_heard if each.asked_at is None]
        about = self._gate.asks_about(text) if late else set()
        for lack, finding in late:
            if lack in about:
                finding.asked_late(entry.index)

    def result(self, step: LoggedResult) -> None:
        call, entry = self._named(step.call), step.entry
        if isinstance(step.call.args, Garbled):
            return
        if effect_of(self._policy, call.name) != "ask":
            self._gate.observe(call, entry.result, error=entry.error)
        elif not entry.error and not entry.subagent:
            replies = asks.replies_in(entry.result, asks.questions_of(call))
            fits = len(replies) == len(self._open_facts)
            self.hear(
                "\n".join(replies),
                dict(zip(self._open_facts, replies, strict=False)) if fits else None,
            )

    def _note(self, decision: Decision, place: int, entry: LogEntry, call: Call | None) -> None:
        if decision.rule is None or decision.kind == "allow" or not self._heard:
            return
        writes = call is not None and effect_of(self._policy, call.name) == "write"
        found = finding_of(decision, entry.index, place, call.name if call else None, write=writes)
        found.subagent, found.call = entry.subagent, call
        lack, key = self._mistake(decision, place, call)
        if decision.rule == "leading_question" and self._offer(found, key, entry, call):
            return
        if call and (offer := self._accepted.get(key)):
            offer.led_to(found)
            return
        earlier = self.mistakes.setdefault(key, found)
        if earlier is not found and writes and not earlier.write and key != ("person", self._heard):
            # The harm is done by the first write, so the finding stands there.
            found.also_at = [i for i in (earlier.index, *earlier.also_at) if i != found.index]
            self.mistakes[key] = found
        elif found.index not in (earlier.index, *earlier.also_at[-1:]):
            earlier.also_at.append(found.index)
        if lack and self.mistakes[key] is found:
            self._since_heard.append((lack, found))

    def _offer(self, found: Finding, key: Hashable, entry: LogEntry, call: Call | None) -> bool:
        """Note a guess that is offered for a yes, and say whether it was already acted on."""
        entity = str(found.fact)
        acted = [each for lack, each in self._since_heard if lack == entity and each.write]
        for each in acted:
            each.asked_late(entry.index)
        if not acted:
            text = "\n".join(asks.questions_of(call)) if call else entry.text
            records = (("record", entity, id) for id in self._gate.offered(entity, text))
            self._offered |= dict.fromkeys(records, self.mistakes.get(key, found))
        return bool(acted)

    def _mistake(
        self, decision: Decision, place: int, call: Call | None
    ) -> tuple[str | None, Hashable]:
        """What the agent should have asked about, and what is equal for one mistake's decisions."""
        rule = decision.rule
        if call and rule in OF_A_RECORD and (record := self._gate.guessed_record(call)):
            entity, _ = record
            return entity, (rule, entity) if rule == "unread_candidates" else ("record", *record)
        if call and rule in OF_A_VALUE:
            values = self._gate.guessed_values(call, decision.fact)
            return decision.fact, ("value", decision.fact, *values)
        keys: dict[str | None, Hashable] = {
            "handoff_requested": ("person", self._heard),
            "awaiting_answer": (rule, self._heard),
            "unconfirmed_write": (rule, self._heard),
            "round_cap": (rule, self._request),
            "repeated_question": (rule, self._request),
            "unmet_precondition": (rule, decision.message),
            "leaked_candidate": (rule, decision.evidence),
            "leading_question": (rule, decision.fact),
            "unread_candidates": (rule, decision.fact),
        }
        return None, keys.get(rule) or (rule, key_of(call) if call else place)
