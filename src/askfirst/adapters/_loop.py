"""The conversation of a hand-written loop. A subclass adds only its client's wire format."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from askfirst._errors import InputError, describe
from askfirst._gate import Gate, Replies, standing_prompt
from askfirst._inbox.inbox import Entry, Inbox
from askfirst._messages import Call, plain_data
from askfirst._policy import ASK_TOOL, effect_of
from askfirst.adapters import _history
from askfirst.adapters._asking import Ask, PolicySource, as_policy, put, put_blocking, way_to_ask
from askfirst.adapters._deferral import Resume, Saved, defer, unknown_outcome
from askfirst.adapters._offer import check_tools, introduction, slot_for
from askfirst.adapters._recording import Recording, enforces
from askfirst.adapters._replies import reply_to
from askfirst.adapters._turn import Slot, Turn
from askfirst.adapters._wire import Json, Response, text_block, users_text, without_blocks


class Loop(ABC):
    _CLIENT: ClassVar[str]

    entry: Entry | None
    """The inbox's entry, once `state` is `deferred`."""

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        context: Mapping[str, Any] | None = None,
        ask: Ask = None,
        enforce: bool = True,
        log_content: bool = False,
    ) -> None:
        self.entry = None
        self._policy, self._ask = as_policy(policy), way_to_ask(ask)
        self._recording, self._context = Recording(enforce, log_content), dict(context or {})
        self._history = _history.History()
        self._gate = self._recording.on(Gate(self._policy, context=context), self._history.id)
        self._offered: list[str] | None = None
        self._resume: Resume | None = None
        self._tickets: dict[str, int] = {}

    @property
    def state(self) -> _history.State:
        """`working` while the model has a turn. Then `answered`, `deferred` or `handed_over`."""
        return self._history.state

    @property
    def text(self) -> str | None:
        """What the user may be shown of the latest turn, once it is over. Show them no other."""
        return self._history.text

    @property
    def handoff(self) -> str | None:
        """The summary for the person who takes over."""
        return self._history.handoff

    @property
    def messages(self) -> list[Any]:
        """The history, for the client. The gate hears nothing that is added here directly."""
        self._check_between_turns()
        return self._history.messages

    def hear(self, content: str | Sequence[Mapping[str, Any]]) -> None:
        """Add a message of the user's: text, or a list of the client's content blocks."""
        history = self._history
        if history.state == "deferred":
            raise InputError("A question is waiting in the inbox. Answer it there, and resume.")
        text = users_text(content)
        if history.turn:  # An exception or a cancellation left it unfinished.
            self._abandon(history.turn)
        self._gate.hear(text)
        said: Any = content if isinstance(content, str) else plain_data(content)
        if self._context and self._enforce:  # In the system prompt it would spoil the cache.
            known, self._context = f"({introduction(self._context)})\n\n", {}
            said = known + said if isinstance(said, str) else [text_block(known), *said]
        history.messages.append({"role": "user", "content": said})
        history.text, history.wrote, history.failures = None, False, 0
        history.state = "working" if history.handoff is None else "handed_over"

    def tool_use(self, response: Any) -> "Calls":
        """Review a model's whole turn. Go through the calls to run with `for` or `async for`."""
        history = self._history
        self._check_between_turns()
        if history.state != "working":
            raise InputError(f"The model has no turn while `state` is {history.state!r}.")
        read = self._read(response)
        final = not (read.calls or read.paused)
        if self._enforce:
            offered = self._offered
            turn = Turn([slot_for(c, cut_off=read.cut_off, offered=offered) for c in read.calls])
            turn.review(self._gate, self._policy, read.text, final=final, wrote=history.wrote)
        else:
            turn = Turn([*map(Slot, read.calls)])
            turn.watch(self._gate, read.text, final=final)
        history.messages += [read.message] if read.message else []
        history.turn, history.text = turn, None
        self._move_on()
        return Calls(self)

    def tool_result(self, call: Call, result: object, *, error: bool = False) -> None:
        """Take in the result of a call from `tool_use`. The model sees what the gate allows."""
        turn = self._history.turn
        running = (s for s in turn.slots if s.stage == "running") if turn else ()
        slot = next((each for each in running if each.call.id == call.id), None)
        if not (turn and slot):
            raise InputError(
                f"{call.name} is not waiting for a result. Give one for each call that "
                "`tool_use` yields, once."
            )
        if isinstance(result, BaseException):
            result, error = f"Error: {describe(result)}", True
        slot.observe(self._gate, self._policy, without_blocks(result), error=error)
        effect = effect_of(self._policy, call.name)
        self._history.wrote |= effect == "write"
        if effect == "handoff" and not slot.error and self._enforce:
            self._history.handoff = slot.summary
        if self._resume and call.id in self._tickets:
            ticket = self._tickets.pop(call.id)
            self._resume.finish_write(ticket, slot.result, error=slot.error, saved=self._saved())
        self._move_on()

    def save(self) -> str:
        """The conversation as versioned JSON, for its user's next message. It is private data."""
        self._check_between_turns()
        if self.state == "deferred":
            raise InputError("The inbox holds this conversation. Save it once it is resumed.")
        gate, history = self._saved()
        return json.dumps({**history, "gate": gate.save(), "context": plain_data(self._context)})

    @classmethod
    def restore(
        cls,
        policy: PolicySource,
        saved: str | bytes,
        *,
        ask: Ask = None,
        enforce: bool | None = None,
        log_content: bool = False,
    ) -> Self:
        """Go on from what `save` returned. Unless `enforce` is given, it stays as it was."""
        chat = cls(policy, ask=ask)
        try:
            data = json.loads(saved)
        except (ValueError, TypeError):
            data = None
        chat._history = _history.load(data, cls._CLIENT)
        gate = Gate.restore(chat._policy, data.get("gate"))
        chat._recording = Recording(enforces(gate) if enforce is None else enforce, log_content)
        chat._gate = chat._recording.on(gate, chat._history.id)
        chat._context = data.get("context", {})
        return chat

    @classmethod
    @contextmanager
    def resume(
        cls, policy: PolicySource, inbox: Inbox, id: str, *, log_content: bool = False
    ) -> Iterator[Self]:
        """Go on from an answered or expired entry. Raises `AlreadyResumed` if another has.

        The entry is finished when the block ends with the work done, so deliver the answer in it.
        """
        chat = cls(policy, ask=inbox, log_content=log_content)
        with Resume(inbox, id, cls._CLIENT, chat._policy) as resume:
            chat._take_up(resume)
            try:
                yield chat
            finally:
                chat._resume = None
                unfinished, state = chat.state == "working", chat.state
                if unfinished:  # The next resume has the right to go on, and this object has not.
                    chat._history.state, chat._history.turn = "deferred", None
                    chat.entry = resume.entry
            if state in ("answered", "handed_over"):
                resume.finish(text=chat.text, handoff=chat.handoff)

    @abstractmethod
    def _read(self, response: Any) -> Response: ...

    @abstractmethod
    def _results(self, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        """The messages that answer a turn."""

    @property
    def _enforce(self) -> bool:
        return self._recording.enforce

    def _instructions(self, prompt: str = "") -> str:
        return f"{prompt}\n\n{standing_prompt(self._policy)}".lstrip() if self._enforce else prompt

    def _offer(self, named: Iterable[tuple[str, Any]], ask_tool: Json) -> list[Any]:
        """The application's tools, and `ask_tool` in place of any of its own."""
        if not self._enforce:
            return [tool for _, tool in named]
        kept = [(name, tool) for name, tool in named if effect_of(self._policy, name) != "ask"]
        offered = [*(name for name, _ in kept if name), ASK_TOOL]
        if offered != self._offered:
            check_tools(self._policy, {name: _schema_of(tool) for name, tool in kept if name})
        self._offered = offered
        return [*(tool for _, tool in kept), ask_tool]

    def _answer(self, turn: Turn, replies: Replies) -> None:
        self._take_replies(turn, replies)
        turn.review_calls(self._gate)
        self._move_on()

    def _take_replies(self, turn: Turn, replies: Replies) -> None:
        if any(reply_to(question, replies).strip() for question in turn.questions):
            self._history.failures = 0
        turn.answer(self._gate, self._policy, replies)

    def _start(self) -> Iterator[Call]:
        """Hand out the allowed calls one by one, so that each write is on record before it runs."""
        turn = self._history.turn
        for slot in turn.slots if turn and not turn.questions else ():
            if slot.stage != "allowed" or not slot.allowed:
                continue
            call = replace(slot.allowed, id=slot.call.id)
            if self._resume and effect_of(self._policy, call.name) != "read":
                if done := self._resume.already_ran(call):
                    slot.note = f"{call.name} had already run, and was not run again. It gave:"
                    slot.end(done.result, error=done.error)
                    self._move_on()
                    continue
                self._tickets[call.id] = self._resume.start_write(call)
            slot.stage = "running"
            yield replace(call, args=plain_data(call.args))  # A tool may change its arguments.

    def _move_on(self) -> None:
        """Defer the turn's questions, or end it if all its calls have results."""
        history = self._history
        if not (turn := history.turn):
            return
        if turn.questions and isinstance(self._ask, Inbox):
            if self._resume:
                self.entry = self._resume.defer(turn.questions, self._saved())
            else:
                self.entry = defer(self._ask, self._CLIENT, turn.questions, self._saved())
            history.state, history.turn = "deferred", None
        elif turn.over:
            turn.close(self._gate)
            history.failures = turn.count_failure(self._gate, history.failures)
            history.messages += self._results(turn.slots, turn.follow_up)
            history.turn, history.text = None, turn.text
            history.handoff = history.handoff or turn.handoff
            if turn.final or turn.handoff is not None:
                history.state = "answered" if history.handoff is None else "handed_over"
                if self._resume:
                    self._resume.save(self._saved())

    def _take_up(self, resume: Resume) -> None:
        self._history = _history.load(resume.payload, self._CLIENT)
        self._gate = self._recording.on(resume.gate, self._history.id)
        turn = self._history.turn
        if turn and not resume.progressed:
            self._take_replies(turn, resume.replies)
        if turn:  # Hours may have passed, so the model says again what it wants to run.
            self._abandon(turn)
        if resume.handoff:
            self._history.state, self._history.text = "handed_over", None
            self._history.handoff = resume.handoff
        self._resume = resume

    def _abandon(self, turn: Turn) -> None:
        running = (slot.allowed for slot in turn.slots if slot.stage == "running" and slot.allowed)
        writes = [call for call in running if effect_of(self._policy, call.name) != "read"]
        if writes and self._enforce:
            turn.handoff = unknown_outcome(writes, [], self._gate)
        turn.cut_short()
        turn.text = turn.text if turn.final else None
        self._move_on()

    def _saved(self) -> Saved:
        return Saved(self._gate, _history.dump(self._history, self._CLIENT))

    def _check_between_turns(self) -> None:
        if self._history.turn:
            raise InputError(
                "The last turn is not over. Go through all of `tool_use(response)` with `for` or "
                "`async for`, and give each call's result to `tool_result`."
            )


@dataclass(frozen=True)
class Calls:
    """A turn's calls that may run. Going through them first puts its questions to the user."""

    _chat: Loop

    def __iter__(self) -> Iterator[Call]:
        chat = self._chat
        while (turn := chat._history.turn) and turn.questions and callable(chat._ask):
            chat._answer(turn, put_blocking(chat._ask, turn.questions))
        yield from chat._start()

    async def __aiter__(self) -> AsyncIterator[Call]:
        chat = self._chat
        while (turn := chat._history.turn) and turn.questions and callable(chat._ask):
            chat._answer(turn, await put(chat._ask, turn.questions))
        for call in chat._start():
            yield call


def _schema_of(tool: Mapping[str, Any]) -> Any:
    return tool.get("input_schema") or tool.get("function", tool).get("parameters")
