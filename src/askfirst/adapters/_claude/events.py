"""One conversation of the SDK's: each hook's event, in the session's terms and back.

The CLI shows a turn's calls one at a time, and those of subagents among them. So each call is a
turn of its own, and a question that cannot be put just then waits in the session's memory.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from askfirst._drafting import claude_code
from askfirst._gate import Question, withheld
from askfirst._messages import as_text
from askfirst._policy import rules_for
from askfirst._results import ToolResult, read_result
from askfirst._session import (
    NOTICE,
    Memory,
    Session,
    Slot,
    Turn,
    call_again,
    is_redacted,
    put,
    recount,
    reply_to,
    speaking,
)
from askfirst.adapters._claude import files, outputs, tools
from askfirst.adapters._claude.files import ADAPTER
from askfirst.adapters._claude.outputs import HALT, Json, joined

BeforeAsking = Callable[[Session, Memory, Json], Awaitable[None]]
"""Given the conversation with a round open, and the hook's input, for a measurement to fork."""

_RELAY = (
    "You cannot reach the user. Stop now, and say in your report what you could not do. "
    "The question will be put to the user when you have reported."
)
_RELAYED = "A subagent needed this. Go on with it, and pass it to any subagent that you start."
_HALTED = "This did not run, because the turn is being ended."


class Events:
    def __init__(
        self, session: Session, opening: str = "", before_asking: BeforeAsking | None = None
    ) -> None:
        """`opening` is the prompt that tells a resumed conversation of the replies."""
        self.session, self._policy = session, session.policy
        self.fault: Exception | None = None
        """What went wrong in a hook. Nothing more runs until the user's next message."""
        self.on_disk = b""
        self._opening, self._before_asking = opening, before_asking
        self._floor = asyncio.Lock()  # Hooks run at once, but the user is one.
        self._running: dict[str, Slot] = {}
        self._hidden: dict[str, str] = {}
        """By call, a line of its result that the model must not see."""
        self._remarks: list[str] = []
        self._notes: list[str] = []
        self._shown = ""
        self._stale = False
        """The user has spoken since the model made this turn's calls."""
        self._reminded = False

    @property
    def entry(self) -> str | None:
        """The id of the entry whose resume alone may go on, since that records its writes."""
        known = self.session.memory
        return known.entry.id if known.entry else None if self.session.resume else known.resumes

    @property
    def _halted(self) -> bool:
        return bool(self.fault or self.session.ending or self.entry)

    async def prompt(self, data: Json) -> Json:
        async with self._floor:
            session, text = self.session, data["prompt"]
            if session.memory.state == "handed_over":
                return outputs.block(session.gate.voice.say("already_handed_over"))
            if self.entry:
                return outputs.block(f"Answer entry {self.entry} in the inbox, and resume that.")
            session.memory.state = "working"
            if self._opening and text.strip() == self._opening:
                self._opening = ""
            elif self._is_users(text):
                session.user(text)
                self.fault, self._remarks, self._stale, self._reminded = None, [], False, False
            return outputs.context("UserPromptSubmit", session.introduce())

    async def display(self, data: Json) -> Json:
        """Calls may yet follow this text, so a copy of the gate tries it as the final answer."""
        self._remarks.append(text := data["delta"])
        trial = self.session.gate.copy().say(text)
        self._shown = "" if self._halted else trial.text or ""
        if self._shown and not trial.questions:  # "Is that right?" may be the last word too.
            self._shown = self.session.gate.with_assumptions(self._shown)
        return {} if self._shown == text else outputs.display(self._shown)

    async def before(self, data: Json) -> Json:
        async with self._floor:
            if self._halted:
                return outputs.deny(_HALTED)
            slot, in_main = Slot(tools.call_of(self._policy, data)), "agent_id" not in data
            if in_main and self._stale and self.session.effect(slot.call) == "write":
                return outputs.deny(call_again(slot.call))
            await self.session.aread("\n\n".join(self._remarks * in_main), [slot.call])
            turn = self._review(slot, data["cwd"], in_main=in_main)
            answers: dict[str, str] = {}
            while turn.questions and in_main and callable(self.session.setup.ask):
                self._stale |= turn.model_asked
                answers = await self._put(turn, data)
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
            relay = _RELAY if self.session.memory.waiting and not in_main else ""
            return outputs.deny(joined(slot.told, relay))

    async def after(self, data: Json) -> Json:
        call = tools.call_of(self._policy, data)
        slot = self._running.pop(call.id, None) or Slot(call, allowed=call)
        if data["hook_event_name"] == "PostToolUseFailure":
            if data.get("is_interrupt") and self.session.resume:
                self.session.resume.leave_unknown(call)
            self._fail(slot, data["error"])
            return outputs.context("PostToolUseFailure", _ran_as(slot))
        response = data["tool_response"]
        if call.name == claude_code.ASK and self.session.gate.is_exempt(call):
            self.session.tool_result(slot, response.get("answers"))
            return {}
        result = ToolResult(tools.result_of(data["tool_name"], response), has_media=True)
        redacted = self.session.tool_result(slot, result)
        if tools.was_set_aside(response) and self._finds_identity(call.name):
            slot.result, redacted = withheld(call.name, "it is too large"), True
        if not redacted:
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
            if await self._put_waiting(Turn(), data):
                self._notes.append(_RELAYED)
            notes, self._notes, self._remarks, self._stale = self._notes, [], [], False
            return HALT if self._halted else outputs.context("PostToolBatch", *notes)

    async def stop(self, data: Json) -> Json:
        async with self._floor:
            known, turn, text = self.session.memory, Turn(), data.get("last_assistant_message", "")
            shown, self._shown, self._remarks = self._shown, "", []
            self._note_scheduled(data)
            if not self._halted:
                turn.review_text(self.session.gate, text, final=True, wrote=known.wrote)
            notice, relaying = turn.follow_up, bool(known.waiting)
            self._carry_over(turn)
            await self._put_waiting(turn, data)
            notes, self._notes = self._notes, []
            if self._halted:
                return HALT
            if relaying or not turn.final:
                return outputs.block(joined(notice, *notes))
            return self._conclude(turn.text or "", shown)

    def expose(self, tool: str) -> None:
        """A result that the model must not see is in the CLI's history, where it stays."""
        self.session.hand_over(
            f"What {tool} returned may hold private data, and could not be redacted. "
            "The conversation was ended before the model saw it."
        )

    def _is_users(self, prompt: str) -> bool:
        return not (
            prompt.startswith("<task-notification>") or prompt in self.session.memory.scheduled
        )

    def _note_scheduled(self, data: Json) -> None:
        self.session.memory.scheduled += [
            prompt
            for each in data.get("session_crons", ())
            if (prompt := each.get("prompt")) and prompt not in self.session.memory.scheduled
        ]

    def _review(self, slot: Slot, cwd: str, *, in_main: bool) -> Turn:
        turn = Turn([slot])
        if in_main:
            text, self._remarks = "\n\n".join(self._remarks), []
            if text.strip():
                turn.review_text(
                    self.session.gate, text, final=False, wrote=self.session.memory.wrote
                )
                self._notes.append(turn.follow_up)
        if in_main and slot.call.name == claude_code.STRUCTURED:  # After it, Stop can hold nothing.
            turn.review_text(self.session.gate, "", final=True, wrote=self.session.memory.wrote)
            self._reminded = True
            if not turn.final:
                slot.end(turn.follow_up, error=True)
        if read := tools.empty_read(self._policy, slot.call, cwd):
            self.session.gate.observe(read, tools.EMPTY_FILE)
        turn.review_calls(self.session.gate)
        return turn

    def _carry_over(self, turn: Turn) -> None:
        """Keep what a turn leaves open: its hand-off, or questions that cannot be put just now."""
        if turn.handoff is not None:
            self.session.hand_over(summary=turn.handoff)
        self.session.memory.waiting = _merged(self.session.memory.waiting, turn.questions)

    async def _put_waiting(self, turn: Turn, data: Json) -> bool:
        """Put the waiting round to the user, or else defer it. Returns whether it has replies."""
        session = self.session
        if self._halted or not session.memory.waiting:
            return False
        if callable(session.setup.ask):
            await self._put(turn, data)
            return True
        saved = session.memory.dump(ADAPTER, transcript=await files.transcript_at(data))
        await asyncio.to_thread(session.defer, saved)
        return False

    async def _put(self, turn: Turn, data: Json) -> dict[str, str]:
        """Put the whole open round to the user. Returns each reply by its question's text."""
        session, ask = self.session, self.session.setup.ask
        assert callable(ask)
        asked = turn.questions = _merged(session.memory.waiting, turn.questions)
        if self._before_asking:
            await self._before_asking(session, replace(session.memory, waiting=asked), data)
        own = {fact for slot in turn.slots for fact in slot.facts}
        with speaking(session.gate.voice):
            session.replies(replies := await put(ask, asked), turn)
        if others := [each for each in asked if each.fact not in own]:
            self._notes.append(recount(others, replies))
        return {each.text: reply_to(each, replies) for each in asked}

    def _start(self, slot: Slot, given: Json) -> Json:
        assert slot.allowed
        if not self.session.start(slot):
            return outputs.deny(slot.told)
        self._running[slot.call.id] = slot
        # No "allow", which would skip the application's own permissions.
        amended = tools.input_of(slot.allowed)
        return outputs.specific("PreToolUse", updatedInput=None if amended == given else amended)

    def _check_result(self, data: Json) -> None:
        """`data` has a call's result as the model is about to see it."""
        id, response = data["tool_use_id"], data.get("tool_response")
        if slot := self._running.pop(id, None):  # The application refused it.
            self._fail(slot, response)
        hidden = self._hidden.pop(id, None)
        if hidden and any(hidden in line for line in tools.lines_of(response)):
            self.expose(data["tool_name"])

    def _fail(self, slot: Slot, error: object) -> None:
        self.session.tool_result(slot, error, error=True)
        if is_redacted(read_result(error).data, slot.result):  # No hook can rewrite an error.
            self.expose(slot.call.name)

    def _finds_identity(self, tool: str) -> bool:
        finds = rules_for(self._policy, tool).finds
        return any(self._policy.entities[each.entity].private for each in finds)

    def _conclude(self, answer: str, shown: str) -> Json:
        section = self.session.gate.with_assumptions("")
        section = section if section in answer else ""
        if section not in shown and not self._reminded:
            self._reminded = True
            return outputs.block(f"{NOTICE}Give your answer again, and end it with:\n{section}")
        self.session.conclude(answer)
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
