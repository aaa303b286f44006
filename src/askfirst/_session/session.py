"""One conversation on its way through the gate. Events go in, and each `Turn` says what is next.

For each of the model's turns a driver calls `read`, `model_turn` and `put`, then `start` and
`tool_result` for each call, and `end_turn`. A driver that has several turns open at once uses
`review` in place of `model_turn`, and passes its turn on.
"""

import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Self

from askfirst._errors import InputError
from askfirst._gate import Decision, Replies, SessionGate, briefs_for, has_failed
from askfirst._inbox import Inbox, Resume, Round, Saved, Write, defer
from askfirst._language import turn_kind
from askfirst._messages import Call, ToolSpec, as_data, as_text, leaves, plain_data
from askfirst._models import UNREADABLE_ARGS
from askfirst._policy import ASK_TOOL, Effect, effect_of, rules_for
from askfirst._reader import read, read_blocking
from askfirst._results import read_result
from askfirst._session import asking, telemetry
from askfirst._session.memory import Memory
from askfirst._session.notices import NOTICE, introduction, reply_to, unknown_outcome
from askfirst._session.recorded_gate import RecordedGate
from askfirst._session.setup import Setup
from askfirst._session.stops import Stop
from askfirst._session.telemetry import harmless
from askfirst._session.turn import BAD_CALL, Slot, Turn, is_redacted

_UNCHECKED = "The result could not be checked, so it is withheld. The call did run."
# The gate counts only its own denials, and a loop on a model's turns must end.
_MOST_FAILURES = 6
_LOST_TURN_COUNTS = 3


class Session:
    def __init__(
        self,
        setup: Setup,
        memory: Memory | None = None,
        gate: RecordedGate | None = None,
        resume: Resume | None = None,
    ) -> None:
        """A `gate` that was saved in the other mode goes on in the setup's."""
        self.setup, self.policy, self.enforce = setup, setup.policy, setup.enforce
        self.memory, self.resume = memory or Memory(), resume
        gate = gate or RecordedGate(setup.policy, context=setup.context_in())
        gate.enforce, gate.listener = setup.enforce, setup.listener or self._record
        gate.watches = setup.watches
        self.gate: SessionGate = gate
        self.has_ask_tool = setup.by_default and not setup.watches(ASK_TOOL)
        self.memory.own_id = setup.id_in() or self.memory.own_id
        self.memory.watching = not setup.by_default
        self._again = False
        self._spec_of: Callable[[str], ToolSpec | None] = lambda name: None

    @classmethod
    def resumed(cls, setup: Setup, memory: Memory, resume: Resume) -> Self:
        """Go on from an entry. Hours may have passed, so the model says again what it wants."""
        session = cls(setup, memory, RecordedGate.restore(setup.policy, resume.gate), resume)
        memory.entry, memory.resumes = None, resume.entry.id
        if not resume.progressed:
            asked = memory.turn or Turn(questions=list(resume.entry.questions))
            session.replies(resume.replies, asked, can_run=False)
        if resume.unknown:
            session.hand_over(unknown_outcome(resume.unknown, resume.earlier))
        session.abandon()
        return session

    @property
    def instructions(self) -> str:
        """What is added to the system prompt."""
        return self.setup.prompt

    @property
    def ending(self) -> bool:
        """Whether the run is to end, with no more turns for the model."""
        return self.enforce and self.memory.state in ("asked", "deferred", "handed_over")

    @property
    def _steers(self) -> bool:
        """Whether a model that refuses, breaks off or keeps failing is the session's concern."""
        return self.gate.enforce and self.setup.by_default

    def effect(self, call: Call) -> Effect:
        return effect_of(self.policy, call.name)

    def keeps(self, tool: str) -> bool:
        """Whether one of the application's tools is offered. Ours replaces its own ask tool."""
        return self.setup.watches(tool) or effect_of(self.policy, tool) != "ask"

    def offer(
        self,
        tools: Mapping[str, Any],
        schema_of: Callable[[Any], Any],
        description_of: Callable[[Any], Any] = lambda tool: tool.description,
    ) -> None:
        """Take in the tools that the model is about to be offered, by name."""

        def spec_of(name: str) -> ToolSpec | None:
            if (tool := tools.get(name)) is None:
                return None
            return ToolSpec(name, description_of(tool) or "", schema_of(tool) or {})

        self._spec_of = spec_of
        with nullcontext() if self.enforce else harmless("Checking the tools"):
            self.setup.check_tools(tools, schema_of)
            self.find_handoff_tool(tools, schema_of)

    def find_handoff_tool(self, tools: Mapping[str, Any], schema_of: Callable[[Any], Any]) -> None:
        """It must need nothing but the summary, since any other value would be a guess."""
        self.memory.handoff_tool = None
        for name in (name for name in tools if effect_of(self.policy, name) == "handoff"):
            schema = schema_of(tools[name]) or {}
            texts = [key for key, each in schema.get("properties", {}).items() if _is_text(each)]
            required = schema.get("required", [])
            if len(required) <= 1 and {*required} <= {*texts}:
                self.memory.handoff_tool = (name, next(iter(required or texts), None))
                return

    def introduce(self) -> str:
        """What is known of the user, the first time. In the system prompt it spoils the cache."""
        if self.memory.introduced or not self.setup.by_default:
            return ""
        self.memory.introduced = True
        return introduction(self.gate.context)

    def user(self, text: str) -> Turn | None:
        """Take in a message of the user's. Returns the unfinished turn that it has ended."""
        memory = self.memory
        if memory.entry and self.enforce:
            raise InputError(
                f"A question is waiting in the inbox as entry {memory.entry.id}. Answer it there, "
                "and resume. After that, go on from the resumed conversation."
            )
        self.abandon()
        left = self.end_turn()
        self.gate.hear(text)
        memory.state = "working" if memory.handoff is None else "handed_over"
        memory.text, memory.entry, memory.waiting, memory.assumptions = None, None, [], []
        memory.wrote, memory.failures = False, 0
        return left

    def needs_reading(self, text: str, calls: Sequence[Call]) -> bool:
        """Text that asks holds the calls beside it, so their reading would be of no use."""
        if not self.setup.reader or not calls or self.ending:
            return False
        asks = self.setup.by_default and turn_kind(text) in ("question", "confirmation")
        return not asks and bool(briefs_for(self.gate, calls))

    def read(self, text: str, calls: Sequence[Call]) -> None:
        """Get the readings that a turn needs, if the policy has a reader."""
        if self.setup.reader and self.needs_reading(text, calls):
            read_blocking(self.setup.reader, self.gate, calls, self._specs(calls))

    async def aread(self, text: str, calls: Sequence[Call]) -> None:
        if self.setup.reader and self.needs_reading(text, calls):
            await read(self.setup.reader, self.gate, calls, self._specs(calls))

    def _specs(self, calls: Sequence[Call]) -> list[ToolSpec]:
        with harmless("Describing a tool"):
            return list(filter(None, map(self._spec_of, {each.name for each in calls})))
        return []

    def model_turn(
        self,
        text: str,
        calls: Sequence[Call],
        stop: Stop = "whole",
        offered: Collection[str] | None = None,
    ) -> Turn:
        """Decide a whole turn. `offered` names the tools, if the driver knows them all."""
        self.end_turn()
        memory = self.memory
        if self.ending:
            ending = "did not run, because this run is ending."
            turn = Turn([Slot(c, "done", result=f"{c.name} {ending}", error=True) for c in calls])
        else:
            memory.state, memory.text, memory.assumptions = "working", None, []
            turn = self.review(text, calls, stop, offered)
        memory.turn = turn
        return turn

    def review(
        self,
        text: str,
        calls: Sequence[Call],
        stop: Stop = "whole",
        offered: Collection[str] | None = None,
    ) -> Turn:
        gate, final = self.gate, not calls and stop != "paused"
        if not self.enforce:
            (turn := Turn([*map(Slot, calls)])).watch(gate, text, final=final)
            return turn
        turn = Turn([self._slot(call, stop, offered) for call in calls])
        is_empty = stop == "cut_off" and not (calls or text.strip())
        if self._steers and stop == "refused":
            turn.handoff, turn.lost = f"The model refused to go on.\n{gate.summary()}", True
        elif self._steers and (stop == "broken" or is_empty):
            turn.follow_up = f"{NOTICE}Your last turn was lost. Make it again, and be brief."
            turn.lost = True
        else:
            turn.review(gate, text, final=final, wrote=self.memory.wrote)
        return turn

    async def put(self, turn: Turn | None) -> None:
        """Put a turn's questions to the user, if the application has a function for that."""
        while turn and turn.questions and callable(ask := self.setup.ask):
            with asking.speaking(self.gate.voice):
                self.replies(await asking.put(ask, turn.questions), turn)

    def put_blocking(self, turn: Turn | None) -> None:
        while turn and turn.questions and callable(ask := self.setup.ask):
            with asking.speaking(self.gate.voice):
                self.replies(asking.put_blocking(ask, turn.questions), turn)

    def replies(self, replies: Replies, turn: Turn | None = None, *, can_run: bool = True) -> None:
        """Take in a round's replies. Unless its calls `can_run`, the model makes them again."""
        memory = self.memory
        turn = turn or memory.turn
        assert turn
        if any(reply_to(question, replies).strip() for question in turn.questions):
            memory.failures = 0
        memory.state, memory.waiting, memory.text = "working", [], None
        turn.answer(self.gate, replies)
        # Most hosts cannot wait for a reader here, so the model makes such calls again.
        left = [slot.call for slot in turn.slots if slot.stage != "done"]
        if can_run and not self.needs_reading("", left):
            self._again = True
            try:
                turn.review_calls(self.gate)
            finally:
                self._again = False
        else:
            turn.cut_short()

    def defer(self, payload: object) -> None:
        """Store the waiting round in the inbox, with all that is needed to go on from it."""
        memory, inbox, saved = self.memory, self.setup.ask, Saved(self.gate, payload)
        assert isinstance(inbox, Inbox)
        asked = Round(memory.waiting, memory.conversation_id, self.gate.request)
        if self.resume:
            memory.entry = self.resume.defer(asked, saved)
        else:
            memory.entry = defer(inbox, self.setup.adapter, asked, saved)
        memory.state, memory.resumes, self.resume = "deferred", None, None

    def start(self, slot: Slot) -> bool:
        """Whether to run the call now. If not, the slot has its result."""
        if slot.stage == "done" or not slot.allowed:
            return False
        call = replace(slot.allowed, id=slot.call.id)
        if self.resume and self.effect(call) != "read":
            if done := self.resume.already_ran(call):
                self.tool_result(slot, done.result, error=done.error)
                slot.note = f"{call.name} had already run, and was not run again. It gave:"
                return False
            self.resume.start_write(call)
        slot.stage = "running"
        return True

    def tool_result(self, slot: Slot, result: object, *, error: bool = False) -> bool:
        """Take in a call's result. Returns whether the model must get the slot's in its place."""
        name = slot.call.name
        read = read_result(result, partial(self.gate.can_read, name))
        error = error or read.failed or has_failed(rules_for(self.policy, name), read.data)
        slot.end(self._observe(slot, read.data, error=error), error=error)
        if not self.enforce:
            return False
        is_exempt = self.gate.is_exempt(slot.call) and self.memory.handoff is None
        if not (is_exempt and self.effect(slot.call) == "handoff"):
            self.note_effect(self.effect(slot.call), slot.summary, failed=error)
        if self.resume and self.resume.is_running(slot.call):
            self.resume.finish_write(Write(slot.call, slot.result, error), self._progress())
        if read.has_media:
            return is_redacted(read.data, slot.result)
        return bool(slot.note) or slot.result != read.data

    def note_effect(self, effect: Effect, summary: str = "", *, failed: bool) -> None:
        memory = self.memory
        memory.wrote |= effect == "write" and not failed
        if effect == "handoff" and not failed:
            memory.handoff, memory.transferred = memory.handoff or summary, True

    def abandon(self) -> None:
        """Give up the open turn. A write that it left running may or may not have taken effect."""
        if not (turn := self.memory.turn):
            return
        running = (slot.allowed for slot in turn.slots if slot.stage == "running" and slot.allowed)
        if self.enforce and (writes := [call for call in running if self.effect(call) != "read"]):
            self.hand_over(unknown_outcome(writes))
        turn.cut_short()
        turn.text = turn.text if turn.final else None

    def end_turn(self) -> Turn | None:
        """Close the open turn. Its `follow_up` is for the model, after the results."""
        memory = self.memory
        if not (turn := memory.turn):
            return None
        memory.turn = None
        if not turn.over:
            turn.cut_short()
        if not self.ending:
            turn.close(self.gate)
            self._count_failure(turn)
            if turn.handoff is not None:
                self.hand_over(summary=turn.handoff)
            elif turn.final:
                self.conclude(turn.text)
        if self.ending and not turn.final:
            turn.follow_up = ""
        return turn

    def conclude(self, text: str | None) -> None:
        """The run has its answer, which is structured if there is no `text`."""
        memory = self.memory
        memory.state = "answered" if memory.handoff is None else "handed_over"
        memory.text, memory.assumptions = text, self.gate.assumptions if self.enforce else []
        self.deliver()

    def hand_over(self, reason: str = "", *, summary: str | None = None) -> None:
        """The first summary stands. One is written from `reason`, unless the gate gave it."""
        memory = self.memory
        summary = f"{reason}\n{self.gate.summary()}" if summary is None else summary
        memory.state, memory.text, memory.handoff = "handed_over", None, memory.handoff or summary

    def hand_back(self) -> None:
        """Let the agent have the user's next message, if the conversation was handed over."""
        memory = self.memory
        if memory.handoff is None:
            return
        self.gate.hand_back()
        memory.state, memory.handoff, memory.transferred = "answered", None, False

    def transfer(self) -> Slot | None:
        """Once a conversation is handed over, open a turn with the call to its `handoff` tool."""
        memory = self.memory
        if memory.state != "handed_over" or memory.transferred or not memory.handoff_tool:
            return None
        (name, argument), memory.transferred = memory.handoff_tool, True
        args = {argument: memory.handoff} if argument else {}
        call = Call(name, args, id=f"askfirst_{secrets.token_hex(8)}")
        memory.turn = Turn([slot := Slot(call, "allowed", allowed=call)], by_session=True)
        return slot

    def deliver(self) -> None:
        """The application is getting the answer or the hand-off, which finishes a resumed entry."""
        memory = self.memory
        memory.resumes = None
        if self.resume:
            self.resume.ending = {"text": memory.text, "handoff": memory.handoff}

    def save_progress(self) -> None:
        if self.resume and (progress := self._progress()):
            self.resume.save(progress)

    def _progress(self) -> Saved | None:
        """With the history at hand, a resume's next attempt can start from here."""
        memory = self.memory
        return Saved(self.gate, memory.dump(self.setup.adapter)) if memory.messages else None

    def _slot(self, call: Call, stop: Stop, offered: Collection[str] | None) -> Slot:
        """A call that could never run is kept from the gate, which might ask the user about it."""
        if self.gate.is_exempt(call) and not self._steers:
            return Slot(call)
        if stop not in ("whole", "paused"):
            cure = "The turn was cut off before its end. Make the call again."
        elif self.gate.wants_person and self.effect(call) != "handoff":
            return Slot(call)  # The gate hands over, however broken the call.
        elif offered is not None and call.name not in offered:
            cure = f"There is no such tool. The tools are: {', '.join(offered) or 'none'}."
        elif UNREADABLE_ARGS in call.args:
            cure = "Its arguments are not a JSON object. Mend the call and try again."
        else:
            return Slot(call)
        refusal = f"{call.name} did not run. {cure}"
        return Slot(call, "done", rule=BAD_CALL, result=refusal, error=True)

    def _observe(self, slot: Slot, data: object, *, error: bool) -> Any:
        """What the model may see of a result."""
        assert slot.allowed
        if not self.enforce or self.gate.is_exempt(slot.allowed):
            with harmless("Watching a result"):
                if self.effect(slot.call) == "ask" and not error:
                    self.gate.hear(" and ".join(map(as_text, leaves(as_data(data)))))
                self.gate.observe(slot.allowed, data, error=error)
            return data
        try:
            return plain_data(self.gate.observe(slot.allowed, data, error=error))
        except Exception:
            return _UNCHECKED

    def _count_failure(self, turn: Turn) -> None:
        memory, failed = self.memory, bool(turn.slots) and all(slot.error for slot in turn.slots)
        weight = _LOST_TURN_COUNTS if turn.lost else int(failed)
        memory.failures = memory.failures + weight if weight and self._steers else 0
        if memory.failures >= _MOST_FAILURES and turn.handoff is None:
            lost = "its model's turns are cut off or broken. Check its `max_tokens`"
            how = lost if turn.lost else f"its calls failed in {_MOST_FAILURES} turns in a row"
            turn.handoff = f"The agent is stuck: {how}.\n{self.gate.summary()}"

    def _record(self, decision: Decision, subject: Call | str) -> None:
        setup, tool = self.setup, subject.name if isinstance(subject, Call) else None
        given = telemetry.Circumstances(
            conversation=self.memory.conversation_id,
            enforced=not setup.watches(tool),
            again=self._again,
            unlisted=tool is not None and not setup.lists(tool),
            exists=tool is None or setup.has(tool),
            content=setup.log_content,
        )
        telemetry.record(decision, subject, given)
        if tool:
            setup.warn_if_misspelt(tool)


def _is_text(schema: Any) -> bool:
    """Whether an argument takes any text."""
    forms = schema.get("anyOf", [schema]) if isinstance(schema, dict) else []
    closed = {"enum", "const", "format", "pattern"}
    return any(each.get("type") == "string" and closed.isdisjoint(each) for each in forms)
