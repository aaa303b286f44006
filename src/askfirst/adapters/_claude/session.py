"""One conversation of the SDK's on its way through the gate. Each hook has a method here."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from askfirst._drafting import claude_code
from askfirst._gate import Gate, Question, Replies, own_text, with_assumptions
from askfirst._gate.entities.privacy import withheld
from askfirst._inbox.inbox import Inbox
from askfirst._messages import as_text
from askfirst._policy import Policy, effect_of, rules_for
from askfirst.adapters._asking import AskFunction, put
from askfirst.adapters._claude import memory, outputs, tools
from askfirst.adapters._claude.memory import ADAPTER, Memory
from askfirst.adapters._claude.outputs import HALT, Json, joined
from askfirst.adapters._deferral import Resume, Saved, defer, written
from askfirst.adapters._recording import Recording
from askfirst.adapters._replies import NOTICE, recount, replied, reply_to
from askfirst.adapters._turn import Slot, Turn, call_again, is_redacted

_RELAY = (
    "You cannot reach the user. Stop now, and say in your report what you could not do. "
    "The question will be put to the user when you have reported."
)
_RELAYED = "A subagent needed this. Go on with it, and pass it to any subagent that you start."
_HALTED = "This did not run, because the turn is being ended."


@dataclass(frozen=True, slots=True)
class Setup:
    """What all the conversations of one `guard` share."""

    policy: Policy
    ask: AskFunction | Inbox
    context: Mapping[str, Any]
    gate_type: type[Gate] = Gate
    before_asking: Callable[[Gate, Memory, Json], Awaitable[None]] | None = None
    """Given the conversation with a round open, and the hook's input, for a measurement to fork."""
    recording: Recording | None = None

    @property
    def enforce(self) -> bool:
        return not self.recording or self.recording.enforce

    def recorded(self, gate: Gate, conversation: str) -> Gate:
        return self.recording.on(gate, conversation) if self.recording else gate


class Session:
    def __init__(self, setup: Setup, id: str = "") -> None:
        self.gate = setup.recorded(setup.gate_type(setup.policy, context=setup.context), id)
        self.memory = Memory()
        self.fault: Exception | None = None
        """What went wrong in a hook. Nothing more runs until the user's next message."""
        self.on_disk = b""
        self.resume: Resume | None = None
        self._setup, self._policy = setup, setup.policy
        self._floor = asyncio.Lock()  # Hooks run at once, but the user is one.
        self._opening: str | None = None
        self._running: dict[str, Slot] = {}
        self._tickets: dict[str, int] = {}
        self._hidden: dict[str, str] = {}
        """By call, a line of its result that the model must not see."""
        self._remarks: list[str] = []
        self._notes: list[str] = []
        self._shown = ""
        self._stale = False
        """The user has spoken since the model made this turn's calls."""
        self._reminded = False

    @property
    def _halted(self) -> bool:
        known = self.memory
        return bool(self.fault or known.state == "handed_over" or self._in_inbox)

    @property
    def _in_inbox(self) -> bool:
        """Whether only a resume of the entry may go on, since that keeps a record of its writes."""
        return self.memory.state == "deferred" or bool(self.memory.entry and not self.resume)

    async def prompt(self, data: Json) -> Json:
        async with self._floor:
            known, text = self.memory, data["prompt"]
            if known.state == "handed_over":
                return outputs.block("This conversation has been handed over to a person.")
            if self._in_inbox:
                return outputs.block(f"Answer entry {known.entry} in the inbox, and resume that.")
            known.state = "working"
            if text.strip() == self._opening:
                self._opening = None
            elif self._is_users(text):
                self.gate.hear(text)
                known.text, known.wrote, known.waiting, self.fault = None, False, [], None
                self._remarks, self._stale, self._reminded = [], False, False
            given, known.introduced = {} if known.introduced else self._setup.context, True
            return outputs.introduce(given)

    async def display(self, data: Json) -> Json:
        """Calls may yet follow this text, so a copy of the gate tries it as the final answer."""
        self._remarks.append(text := data["delta"])
        trial = Gate.restore(self._policy, self.gate.save()).say(text)
        self._shown = "" if self._halted else trial.text or ""
        if self._shown and not trial.questions:  # "Is that right?" may be the last word too.
            self._shown = with_assumptions(self.gate._ledger.state.request, self._shown)
        return {} if self._shown == text else outputs.display(self._shown)

    async def before(self, data: Json) -> Json:
        async with self._floor:
            if self._halted:
                return outputs.deny(_HALTED)
            slot, in_main = Slot(tools.call_of(self._policy, data)), "agent_id" not in data
            if in_main and self._stale and effect_of(self._policy, slot.call.name) == "write":
                return outputs.deny(call_again(slot.call))
            turn = self._review(slot, data["cwd"], in_main=in_main)
            answers: dict[str, str] = {}
            while turn.questions and in_main and callable(self._setup.ask):
                self._stale |= turn.model_asked
                answers = await self._put(turn, self._setup.ask, data)
                turn.review_calls(self.gate)
                self._stale |= slot.stage != "allowed"
            self._carry_over(turn)
            if self._stale and in_main and slot.call.name in claude_code.SUBAGENT:
                return outputs.deny(call_again(slot.call))  # Its task predates the reply.
            if slot.stage == "allowed":
                return self._start(slot, data["tool_input"])
            if slot.call.name == claude_code.ASK and (
                answered := _answered(slot.call.args, answers)
            ):
                return outputs.specific(
                    "PreToolUse", permissionDecision="allow", updatedInput=answered
                )
            relay = _RELAY if self.memory.waiting and not in_main else ""
            return outputs.deny(joined(slot.note, as_text(slot.result), relay))

    async def after(self, data: Json) -> Json:
        call = tools.call_of(self._policy, data)
        slot = self._running.pop(call.id, None) or Slot(call, allowed=call)
        if data["hook_event_name"] == "PostToolUseFailure":
            if data.get("is_interrupt"):  # Its outcome is unknown, and stays so on record.
                self._tickets.pop(call.id, None)
            self._fail(slot, data["error"])
            return outputs.context("PostToolUseFailure", _ran_as(slot))
        response = data["tool_response"]
        result = tools.result_of(response)
        slot.observe(self.gate, self._policy, result, error=False)
        if tools.was_set_aside(response) and self._finds_identity(call.name):
            slot.result = withheld(call.name, "it is too large")
        self._finish(slot)
        if not is_redacted(result, slot.result):
            return outputs.context("PostToolUse", _ran_as(slot))
        shown = as_text(slot.result)
        if hidden := [line for line in tools.lines_of(response) if line not in shown]:
            self._hidden[call.id] = max(hidden, key=len)
        return outputs.specific(
            "PostToolUse",
            updatedToolOutput=tools.in_shape(response, shown),
            additionalContext=_ran_as(slot) or None,
        )

    async def batch(self, data: Json) -> Json:
        """All of a turn's calls have their results, and the model has not seen them yet."""
        for each in data["tool_calls"]:
            try:
                self._check_result(each)
            except Exception:
                self.expose(each["tool_name"])
                raise
        if "agent_id" in data:
            return HALT if self._halted else {}
        async with self._floor:
            if self.memory.waiting and not self._halted:
                if callable(self._setup.ask):
                    await self._put(Turn(), self._setup.ask, data)
                    self._notes.append(_RELAYED)
                else:
                    await self._defer(data)
            notes, self._notes, self._remarks, self._stale = self._notes, [], [], False
            return HALT if self._halted else outputs.context("PostToolBatch", *notes)

    async def stop(self, data: Json) -> Json:
        async with self._floor:
            known, turn, text = self.memory, Turn(), data.get("last_assistant_message", "")
            shown, self._shown, self._remarks = self._shown, "", []
            self._note_scheduled(data)
            if not self._halted:
                turn.review_text(self.gate, text, final=True, wrote=known.wrote)
            notice, relaying = turn.follow_up, bool(known.waiting)
            self._carry_over(turn)
            if known.waiting and not self._halted:
                if callable(self._setup.ask):
                    await self._put(turn, self._setup.ask, data)
                else:
                    await self._defer(data)
            notes, self._notes = self._notes, []
            if self._halted:
                return HALT
            if relaying or not turn.final:
                return outputs.block(joined(notice, *notes))
            return self._conclude(turn.text or "", shown)

    def take_up(self, resume: Resume, known: Memory) -> str:
        """Go on from an entry. Returns the prompt that tells the model of the replies."""
        self.resume, known.entry = resume, resume.entry.id
        done = ", ".join(written(each.call) for each in resume.earlier if not each.error)
        prompt = self.go_on(resume.gate, known, resume.replies, done)
        if resume.handoff:
            self._hand_over(resume.handoff)
        return prompt

    def go_on(self, gate: Gate, known: Memory, replies: Replies, done: str = "") -> str:
        """Go on from a saved conversation, with the replies to its open round."""
        self.gate, self.memory = gate, known
        asked, known.waiting, known.state = known.waiting, [], "working"
        Turn(questions=asked).answer(self.gate, self._policy, replies)
        self._opening = replied(asked, replies, done)
        return self._opening

    def expose(self, tool: str) -> None:
        """A result that the model must not see is in the CLI's history, where it stays."""
        self._hand_over(
            f"What {tool} returned may hold private data, and could not be redacted. "
            "The conversation was ended before the model saw it."
        )

    def _is_users(self, prompt: str) -> bool:
        return not (prompt.startswith("<task-notification>") or prompt in self.memory.scheduled)

    def _note_scheduled(self, data: Json) -> None:
        self.memory.scheduled += [
            prompt
            for each in data.get("session_crons", ())
            if (prompt := each.get("prompt")) and prompt not in self.memory.scheduled
        ]

    def _review(self, slot: Slot, cwd: str, *, in_main: bool) -> Turn:
        turn = Turn([slot])
        if in_main:
            text, self._remarks = "\n\n".join(self._remarks), []
            if text.strip():
                turn.review_text(self.gate, text, final=False, wrote=self.memory.wrote)
                self._notes.append(turn.follow_up)
        if in_main and slot.call.name == claude_code.STRUCTURED:  # After it, Stop can hold nothing.
            turn.review_text(self.gate, "", final=True, wrote=self.memory.wrote)
            self._reminded = True
            if not turn.final:
                slot.end(turn.follow_up, error=True)
        if read := tools.empty_read(self._policy, slot.call, cwd):
            self.gate.observe(read, tools.EMPTY_FILE)
        turn.review_calls(self.gate)
        return turn

    def _carry_over(self, turn: Turn) -> None:
        """Keep what a turn leaves open: its hand-off, or questions that cannot be put just now."""
        if turn.handoff is not None:
            self._hand_over(turn.handoff)
        self.memory.waiting = _merged(self.memory.waiting, turn.questions)

    def _hand_over(self, summary: str) -> None:
        known = self.memory
        known.state, known.text, known.handoff = "handed_over", None, known.handoff or summary

    async def _put(self, turn: Turn, ask: AskFunction, data: Json) -> dict[str, str]:
        """Put the whole open round to the user. Returns each reply by its question's text."""
        asked = turn.questions = _merged(self.memory.waiting, turn.questions)
        if self._setup.before_asking:
            await self._setup.before_asking(self.gate, replace(self.memory, waiting=asked), data)
        replies = await put(ask, asked)
        self.memory.waiting = []
        own = {fact for slot in turn.slots for fact in slot.facts}
        turn.answer(self.gate, self._policy, replies)
        if others := [each for each in asked if each.fact not in own]:
            self._notes.append(recount(others, replies))
        return {each.text: reply_to(each, replies) for each in asked}

    async def _defer(self, data: Json) -> None:
        transcript = await memory.transcript_at(data)
        known, inbox = self.memory, self._setup.ask
        assert isinstance(inbox, Inbox)
        saved = Saved(self.gate, memory.dump(known, transcript=transcript))
        if self.resume:
            entry = self.resume.defer(known.waiting, saved)
        else:
            entry = await asyncio.to_thread(defer, inbox, ADAPTER, known.waiting, saved)
        known.state, known.entry = "deferred", entry.id

    def _start(self, slot: Slot, given: Json) -> Json:
        assert slot.allowed
        call = replace(slot.allowed, id=slot.call.id)
        if self.resume and effect_of(self._policy, call.name) != "read":
            if done := self.resume.already_ran(call):
                slot.observe(self.gate, self._policy, done.result, error=done.error)
                self._finish(slot)
                again = f"{call.name} had already run, and was not run again. It gave:"
                return outputs.deny(joined(again, as_text(done.result)))
            self._tickets[call.id] = self.resume.start_write(call)
        self._running[call.id] = slot
        # No "allow", which would skip the application's own permissions.
        amended = tools.input_of(call)
        return outputs.specific("PreToolUse", updatedInput=None if amended == given else amended)

    def _check_result(self, data: Json) -> None:
        """`data` has a call's result as the model is about to see it."""
        id, response = data["tool_use_id"], data.get("tool_response")
        if slot := self._running.pop(id, None):  # The application refused it.
            self._fail(slot, tools.result_of(response))
        hidden = self._hidden.pop(id, None)
        if hidden and any(hidden in line for line in tools.lines_of(response)):
            self.expose(data["tool_name"])

    def _fail(self, slot: Slot, error: object) -> None:
        slot.observe(self.gate, self._policy, error, error=True)
        self._finish(slot)
        if is_redacted(error, slot.result):  # No hook can rewrite an error.
            self.expose(slot.call.name)

    def _finish(self, slot: Slot) -> None:
        effect = effect_of(self._policy, slot.call.name)
        self.memory.wrote |= effect == "write" and not slot.error
        if effect == "handoff" and not slot.error:
            self.memory.handoff = slot.summary
        if self.resume and slot.call.id in self._tickets:
            ticket = self._tickets.pop(slot.call.id)
            self.resume.finish_write(ticket, slot.result, error=slot.error)

    def _finds_identity(self, tool: str) -> bool:
        finds = rules_for(self._policy, tool).finds
        return any(self._policy.entities[each.entity].private for each in finds)

    def _conclude(self, answer: str, shown: str) -> Json:
        section = answer.removeprefix(own_text(answer)).strip()
        if section not in shown and not self._reminded:
            self._reminded = True
            return outputs.block(f"{NOTICE}Give your answer again, and end it with:\n{section}")
        known = self.memory
        known.entry = None
        known.text, known.state = answer, "answered" if known.handoff is None else "handed_over"
        return {}


def _merged(earlier: list[Question], later: list[Question]) -> list[Question]:
    return list({question.fact: question for question in [*earlier, *later]}.values())


def _answered(args: Json, replies: Mapping[str, str]) -> Json | None:
    """The ask tool's input with its answers, unless one lacks, which the CLI would pass over."""
    texts = [each["question"] for each in args["questions"]]
    answers = {text: replies.get(text.strip(), "").strip() for text in texts}
    return {"questions": args["questions"], "answers": answers} if all(answers.values()) else None


def _ran_as(slot: Slot) -> str:
    """What the model must know of a call that ran, beside its result."""
    args = slot.allowed.args if slot.allowed else {}
    picks = [f"{key} = {as_text(v)}" for key, v in args.items() if v != slot.call.args.get(key)]
    ran = f"This ran with {' and '.join(picks)}, as the user chose." if picks else ""
    return joined(slot.note, ran)
