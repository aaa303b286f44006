"""One conversation on its way through the gate, in a framework that runs the loop.

For each of the model's turns an adapter calls `review`, `put` and `hold`, then `slot`, `start` and
`finish` for each call, and `end_turn`. Once `ending` is true, `last_words` stand in for the model.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from askfirst._errors import InputError
from askfirst._gate import Decision, Gate, Question, Replies, either
from askfirst._inbox.inbox import Inbox
from askfirst._messages import Call, Message
from askfirst._policy import effect_of
from askfirst.adapters._asking import put, put_blocking
from askfirst.adapters._deferral import Saved, defer
from askfirst.adapters._frameworks.journal import Journal
from askfirst.adapters._frameworks.memory import Memory, dump, pack
from askfirst.adapters._frameworks.results import Readable
from askfirst.adapters._frameworks.setup import Setup
from askfirst.adapters._offer import introduction, slot_for
from askfirst.adapters._outcome import NoAnswer, assumptions_of
from askfirst.adapters._recording import harmless
from askfirst.adapters._replies import NOTICE, reply_to
from askfirst.adapters._turn import Slot, Turn, call_again, is_redacted

HANDED_OVER = "This needs a person, so I am handing it over."
WITHHELD = "[This message was withheld.]"
_LEAK = "leaked_candidate"

Invoke = Callable[[Call], Awaitable[Any]]
"""Runs one of the agent's tools outside the framework's loop. Only a measurement does that."""


class Session:
    def __init__(self, setup: Setup, gate: Gate, memory: Memory, journal: Journal | None) -> None:
        self.gate, self.memory = setup.recording.on(gate, memory.id), memory
        self.policy, self.enforce = setup.policy, setup.recording.enforce
        self.has_ask_tool = self.enforce
        self._setup, self._journal = setup, journal

    @property
    def instructions(self) -> str:
        """What is added to the system prompt."""
        known = introduction(self.gate._ledger.state.context)
        return f"{self._setup.prompt}\n\n{known}".strip() if self.enforce else ""

    @property
    def ending(self) -> bool:
        """Whether the run is to end, with no more turns for the model."""
        return self.enforce and self.memory.state in ("asked", "deferred", "handed_over")

    def keeps(self, tool: str) -> bool:
        """Whether one of the application's tools is offered. Ours replaces its own ask tool."""
        return not self.enforce or effect_of(self.policy, tool) != "ask"

    def check_tools(self, tools: Mapping[str, Any], schema_of: Callable[[Any], Any]) -> None:
        if self.enforce:
            self._setup.check_tools(tools, schema_of)

    def save(self) -> str:
        if self._journal:
            self._journal.memory = self.memory
        return dump(self.memory, self.gate.save())

    def hear(self, messages: Iterable[Message]) -> Turn | None:
        """Take in what was said since the last save. Returns the turn that this cut short."""
        left = None
        for each in messages:
            if each.role == "user" and NOTICE not in each.text:
                left = self._hear(each.text) or left
            elif each.role == "assistant" and each.text.strip() and not each.calls:
                with harmless("Reading an earlier message"):
                    Gate.say(self.gate, each.text)  # It was sent, so this is no decision to record.
        return left

    def review(
        self, text: str, calls: Sequence[Call], *, cut_off: bool = False, output: str | None = None
    ) -> str:
        """Decide a whole turn. `output` is its structured answer as JSON, if it has one.

        Returns the text that is to stand in the history. The answer stands if the turn is `final`,
        and its fields must leave the history too if the text is `WITHHELD`.
        """
        self.end_turn()
        memory = self.memory
        if not self.enforce:
            memory.state, memory.turn = "working", Turn([*map(Slot, calls)])
            said = text if output is None else _as_code(output)
            memory.turn.watch(self.gate, said, final=output is not None or not calls)
            memory.turn.text = memory.turn.text if output is None else None
            return text
        turn = memory.turn = Turn([slot_for(call, cut_off=cut_off) for call in calls])
        if self.ending:
            for slot in turn.slots:
                slot.end(f"{slot.call.name} did not run, because this run is ending.", error=True)
            return ""
        memory.state, memory.text, memory.assumptions = "working", None, []
        final = not calls and output is None
        turn.review(self.gate, self.policy, text, final=final, wrote=memory.wrote)
        leaks = turn.remark.strip() and self._copy().say(text, final=False).rule == _LEAK
        if leaks or turn.stopped_by == _LEAK:
            text, turn.remark = WITHHELD, ""
        if output is not None and self._goes_as_planned(turn):
            turn.remark = ""
            turn.review_text(self.gate, _as_code(output), final=True, wrote=True)
            turn.text, text = None, WITHHELD if turn.stopped_by == _LEAK else text
        return turn.text if turn.final and turn.text is not None else text

    async def run_measured(self, invoke: Invoke) -> None:
        """Under `askfirst eval` the turn's calls run here. Otherwise the framework runs them."""

    async def put(self) -> None:
        """Put the turn's questions to the user, if the application has a function for that."""
        while (turn := self.memory.turn) and turn.questions and callable(ask := self._setup.ask):
            self.answer(await put(ask, turn.questions))

    def put_blocking(self) -> None:
        while (turn := self.memory.turn) and turn.questions and callable(ask := self._setup.ask):
            self.answer(put_blocking(ask, turn.questions))

    def hold(self, *, can_pause: bool) -> bool:
        """Whether the framework must pause for questions that are left. Else they end the run."""
        memory = self.memory
        if not ((turn := memory.turn) and turn.questions):
            return False
        memory.waiting, memory.text = turn.questions, in_words(turn.questions)
        if can_pause and self._setup.ask is None:
            memory.state = "paused"
            return True
        memory.state, left = "asked", [slot for slot in turn.slots if slot.stage != "done"]
        turn.cut_short()
        for slot in left:
            asked = f'The user is being asked: "{memory.text}"'
            is_ask = effect_of(self.policy, slot.call.name) == "ask"
            later = f"{slot.call.name} did not run. {asked} Then call it again, if they want it."
            slot.end(asked if is_ask else later, error=not is_ask)
        return False

    def answer(self, replies: Replies, *, can_run: bool = True) -> None:
        """Take in the replies. Unless its calls `can_run` still, the model makes them again."""
        memory, turn = self.memory, self.memory.turn
        assert turn
        if any(reply_to(question, replies).strip() for question in turn.questions):
            memory.failures = 0
        memory.state, memory.waiting, memory.text = "working", [], None
        turn.answer(self.gate, self.policy, replies)
        if can_run:
            turn.review_calls(self.gate)
        else:
            turn.cut_short()

    def slot(self, call: Call, *, has_picks: bool = False) -> Slot:
        """What was decided about a call that the framework is about to run. If `done`, it must not.

        One that is not as it was reviewed, since other code made or changed it, is reviewed now.
        If the call `has_picks` written in, the model's own guess is such a change.
        """
        turn = self.memory.turn
        twins = [slot for slot in turn.slots if slot.call.id == call.id] if turn else []
        guesses = [] if has_picks else [each for each in twins if each.call == call]
        reviewed = [each for each in twins if (each.allowed or each.call) == call]
        slot = next(iter(guesses + reviewed), None)
        if slot is None:
            slot = self._review_alone(call, turn)
            if turn:
                turn.slots = [*(each for each in turn.slots if each.call.id != call.id), slot]
        if slot.stage in ("allowed", "running", "done"):
            return slot
        return Slot(call, "done", result=call_again(call), error=True)

    def start(self, slot: Slot) -> bool:
        """Whether to run the call now. If not, the slot has its result."""
        if slot.stage == "done" or not slot.allowed:
            return False
        call = replace(slot.allowed, id=slot.call.id)
        if self._journal and effect_of(self.policy, call.name) != "read":
            if done := self._journal.resume.already_ran(call):
                self.finish(slot, Readable(done.result), error=done.error)
                slot.note = f"{call.name} had already run, and was not run again. It gave:"
                return False
            self._journal.start_write(call)
        slot.stage = "running"
        return True

    def finish(self, slot: Slot, result: Readable, *, error: bool) -> bool:
        """Take in a call's result. Returns whether the model must get the slot's in its place."""
        slot.observe(self.gate, self.policy, result.data, error=error)
        if not self.enforce:
            return False
        effect = effect_of(self.policy, slot.call.name)
        self.memory.wrote |= effect == "write" and not slot.error
        if effect == "handoff" and not slot.error:
            self.memory.handoff = slot.summary
        if self._journal:
            self._journal.finish_write(slot.call, slot.result, error=slot.error)
        if result.has_media:
            return is_redacted(result.data, slot.result)
        return bool(slot.note) or slot.result != result.data

    def end_turn(self) -> Turn | None:
        """Close the turn. Its `follow_up` is for the model, after the results."""
        memory = self.memory
        if not (turn := memory.turn):
            return None
        memory.turn = None
        if not turn.over:
            turn.cut_short()
        if self.ending:
            turn.follow_up = ""
            return turn
        final_text = turn.text
        turn.close(self.gate)
        memory.failures = turn.count_failure(self.gate, memory.failures)
        memory.handoff = memory.handoff or turn.handoff
        if turn.handoff is not None:
            memory.state, turn.final, turn.follow_up = "handed_over", False, ""
        elif turn.final:
            self.conclude(final_text)
        return turn

    def conclude(self, text: str | None) -> None:
        """The run has its answer, which is structured if there is no `text`."""
        memory = self.memory
        memory.state = "answered" if memory.handoff is None else "handed_over"
        memory.text, memory.resumes = text, None
        memory.assumptions = assumptions_of(self.gate) if self.enforce else []

    def last_words(self, history: Callable[[], Any], *, can_speak: bool = True) -> str:
        """The text that ends the run. An inbox stores what `history` gives, as JSON data."""
        memory, inbox = self.memory, self._setup.ask
        if memory.state == "asked" and isinstance(inbox, Inbox):
            saved = Saved(self.gate, pack({"id": memory.id, "history": history()}))
            if self._journal:
                entry = self._journal.resume.defer(memory.waiting, saved)
            else:
                entry = defer(inbox, self._setup.adapter, memory.waiting, saved)
            memory.state, memory.entry = "deferred", entry
        memory.text, memory.resumes = memory.text or HANDED_OVER, None
        if self._journal:
            self._journal.memory = memory
        if not can_speak:
            raise NoAnswer(_NO_ANSWER[memory.state], memory.outcome)
        return memory.text

    def _hear(self, text: str) -> Turn | None:
        memory, left = self.memory, self.memory.turn
        if memory.entry and self.enforce:
            raise InputError(
                f"A question is waiting in the inbox as entry {memory.entry.id}. Answer it there, "
                "and resume. After that, go on from the history of the resumed run."
            )
        if left:
            for slot in left.slots:  # The framework may have started any call that was allowed.
                if slot.stage == "allowed" and memory.state != "paused":
                    slot.stage = "running"
            left.cut_short()
            self.end_turn()
        self.gate.hear(text)
        memory.state = "working" if memory.handoff is None else "handed_over"
        memory.text, memory.entry, memory.waiting, memory.assumptions = None, None, [], []
        memory.wrote, memory.failures = False, 0
        return left

    def _goes_as_planned(self, turn: Turn) -> bool:
        stopped = turn.questions or turn.follow_up or turn.handoff is not None
        return not stopped and all(slot.allowed == slot.call for slot in turn.slots)

    def _review_alone(self, call: Call, turn: Turn | None) -> Slot:
        if not self.enforce:
            Turn([slot := Slot(call)]).watch(self.gate, "", final=False)
            return slot
        refusal = f"{call.name} did not run, because the gate has not seen this turn."
        if turn and not self.ending:
            [trial] = self._copy().review([call])  # No question could be put from here.
            if trial.call == call:
                Turn([slot := Slot(call)]).review_calls(self.gate)
                return slot
            refusal = _refusal(call, trial)
        return Slot(call, "done", result=refusal, error=True)

    def _copy(self) -> Gate:
        """A gate on which to try something, which counts and records nothing."""
        return Gate.restore(self.policy, self.gate.save())


_NO_ANSWER = {
    "asked": "The agent has a question, and its output cannot hold one. Let the framework pause, "
    "or give the adapter an `ask=`. The question is in this error's `outcome`.",
    "deferred": "The agent's question waits in the inbox. The entry is in this error's `outcome`.",
    "handed_over": "The agent has handed over. The summary is in this error's `outcome`.",
}


def _refusal(call: Call, trial: Decision) -> str:
    if trial.kind == "deny":
        return trial.message
    return f"{call.name} did not run as it was written. Call it again, directly and by itself."


def _as_code(output: str) -> str:
    """The gate reads no question into code, and still finds private values in it."""
    return f"```\n{' '.join(output.splitlines())}\n```"


def in_words(questions: Sequence[Question]) -> str:
    return "\n".join(
        f"{each.text} ({either(each.options)})" if each.options else each.text for each in questions
    )
