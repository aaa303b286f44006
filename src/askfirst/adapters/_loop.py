"""The conversation of a hand-written loop. A subclass adds only its client's wire format."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self, cast

from askfirst._errors import InputError, describe
from askfirst._inbox import Entry, Inbox, Resume
from askfirst._messages import Call, as_data, plain_data
from askfirst._policy import ASK_TOOL
from askfirst._results import read_result
from askfirst._session import (
    Ask,
    Memory,
    PolicySource,
    RecordedGate,
    Session,
    Setup,
    Slot,
    as_policy,
)
from askfirst.adapters._terminal import ask_in_terminal
from askfirst.adapters._wire import Json, Response, description_of, schema_of, users_text

State = Literal["working", "answered", "deferred", "handed_over"]


class Loop(ABC):
    _CLIENT: ClassVar[str]
    _TEXT: ClassVar[str] = "text"

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        context: Mapping[str, Any] | None = None,
        ask: Ask = None,
        enforce: bool = True,
        log_content: bool = False,
        conversation_id: str | None = None,
    ) -> None:
        ask = ask_in_terminal if ask is None else ask
        setup = Setup(
            self._CLIENT,
            policy,
            dict(context or {}),
            ask,
            enforce,
            log_content,
            conversation_id=conversation_id,
        )
        self._session = Session(setup, Memory(state="answered"))
        self._offered: list[str] | None = None
        self._unread: Response | None = None
        """A turn that waits for the reader, since only its caller knows whether to block."""

    @property
    def state(self) -> State:
        """`working` while the model has a turn. Then `answered`, `deferred` or `handed_over`."""
        return cast(State, self._session.memory.state)

    @property
    def conversation_id(self) -> str:
        """As in the decision log and the inbox. It is random unless one was given."""
        return self._session.memory.conversation_id

    @property
    def text(self) -> str | None:
        """What the user may be shown of the latest turn, once it is over. Show them no other."""
        return self._session.memory.text

    @property
    def handoff(self) -> str | None:
        """The summary for the person who takes over."""
        return self._session.memory.handoff

    @property
    def entry(self) -> Entry | None:
        """The inbox's entry, once `state` is `deferred`."""
        return self._session.memory.entry

    @property
    def messages(self) -> list[Any]:
        """The history, for the client. The gate hears nothing that is added here directly."""
        self._check_between_turns()
        return self._session.memory.messages

    def hear(self, content: str | Sequence[Mapping[str, Any]]) -> None:
        """Add a message of the user's: text, or a list of the client's content blocks."""
        session, self._unread = self._session, None
        left = session.user(users_text(content))
        if left and not left.by_session:  # An exception left it unfinished.
            session.memory.messages += self._results(left.slots, left.follow_up)
        said: Any = content if isinstance(content, str) else plain_data(content)
        if known := session.introduce():
            known = f"({known})\n\n"
            block = {"type": self._TEXT, "text": known}
            said = known + said if isinstance(said, str) else [block, *said]
        session.memory.messages.append({"role": "user", "content": said})

    def tool_use(self, response: Any) -> "Calls":
        """Review a model's whole turn. Go through the calls to run with `for` or `async for`."""
        self._check_between_turns()
        if self.state != "working":
            raise InputError(f"The model has no turn while `state` is {self.state!r}.")
        read = self._read(response)
        if self._session.needs_reading(read.text, read.calls):
            self._unread = read
        else:
            self._decide(read)
        return Calls(self)

    def tool_result(self, call: Call, result: object, *, error: bool = False) -> None:
        """Take in the result of a call from `tool_use`. The model sees what the gate allows.

        It may be text, JSON data, a dataclass, a pydantic model, content blocks or an MCP client's
        result. Catch a tool's exception and pass it as the result.
        """
        turn = self._session.memory.turn
        running = (s for s in turn.slots if s.stage == "running") if turn else ()
        if not (slot := next((each for each in running if each.call.id == call.id), None)):
            raise InputError(
                f"{call.name} is not waiting for a result. Give one for each call that "
                "`tool_use` yields, once."
            )
        if isinstance(result, BaseException):
            result, error = f"Error: {describe(result)}", True
        changed = self._session.tool_result(slot, result, error=error)
        if not changed and isinstance(result, list) and read_result(result).has_media:
            slot.result = plain_data(result)
        self._move_on()

    def hand_back(self) -> None:
        """After a hand-off, let the agent have the user's next message."""
        self._check_between_turns()
        self._session.hand_back()

    def save(self) -> str:
        """The conversation as versioned JSON, for its user's next message. It is private data."""
        self._check_between_turns()
        if self.state == "deferred":
            raise InputError("The inbox holds this conversation. Save it once it is resumed.")
        return json.dumps(self._session.memory.dump(self._CLIENT, gate=self._session.gate.save()))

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
        data = as_data(saved.decode(errors="replace") if isinstance(saved, bytes) else saved)
        memory, policy = cls._load(data), as_policy(policy)
        gate = RecordedGate.restore(policy, data.get("gate"))
        enforce = gate.enforce and not memory.watching if enforce is None else enforce
        chat = cls(policy, ask=ask, enforce=enforce, log_content=log_content)
        chat._session = Session(chat._session.setup, memory, gate)
        return chat

    @classmethod
    @contextmanager
    def resume(
        cls, policy: PolicySource, inbox: Inbox, id: str, *, log_content: bool = False
    ) -> Iterator[Self]:
        """Go on from an answered or expired entry. Raises `AlreadyResumed` if another has.

        The entry is finished when the block ends with the work done, so deliver the answer in it.
        """
        policy = as_policy(policy)
        with Resume(inbox, id, cls._CLIENT) as resume:
            memory = cls._load(resume.payload)
            chat = cls(policy, ask=inbox, enforce=not memory.watching, log_content=log_content)
            session = chat._session = Session.resumed(chat._session.setup, memory, resume)
            chat._move_on()
            try:
                yield chat
                if chat.state in ("answered", "handed_over"):
                    session.deliver()
            finally:
                session.resume = None
                if chat.state == "working":  # The next resume may go on, and this object may not.
                    memory.state, memory.turn, memory.entry = "deferred", None, resume.entry
                    resume.ending = None

    @abstractmethod
    def _read(self, response: Any) -> Response: ...

    @abstractmethod
    def _results(self, slots: Sequence[Slot], follow_up: str) -> list[Json]:
        """The messages that answer a turn."""

    @classmethod
    def _load(cls, saved: object) -> Memory:
        damaged = f"This is not a conversation that askfirst.adapters.{cls._CLIENT} saved. "
        return Memory.load(saved, cls._CLIENT, damaged + "Pass what its `save` returned.")

    def _instructions(self, prompt: str = "") -> str:
        return "\n\n".join(filter(None, [prompt, self._session.instructions]))

    def _offer(self, named: Iterable[tuple[str, Any]], ask_tool: Json) -> list[Any]:
        """The application's tools, and `ask_tool` in place of any of its own."""
        session = self._session
        kept = [(name, tool) for name, tool in named if session.keeps(name)]
        session.offer({name: tool for name, tool in kept if name}, schema_of, description_of)
        names = [name for name, _ in kept]
        self._offered = [*names, ASK_TOOL] if all(names) else None  # A toolset names none.
        return [*(tool for _, tool in kept), *[ask_tool] * session.has_ask_tool]

    def _decide(self, read: Response) -> None:
        self._unread = None
        self._session.model_turn(read.text, read.calls, read.stop, self._offered)
        self._session.memory.messages += read.messages
        self._move_on()

    def _start(self) -> Iterator[Call]:
        """Hand out the allowed calls one by one, so that each write is on record before it runs."""
        turn = self._session.memory.turn
        for slot in turn.slots if turn and not turn.questions else ():
            if slot.stage == "allowed" and slot.allowed and self._session.start(slot):
                # A tool may change its arguments.
                yield replace(slot.allowed, args=plain_data(slot.allowed.args), id=slot.call.id)
        self._move_on()
        if not self._session.memory.turn and self._session.transfer():
            yield from self._start()

    def _move_on(self) -> None:
        """Defer the turn's questions, or end it if all its calls have results."""
        session, memory = self._session, self._session.memory
        if not (turn := memory.turn):
            return
        if turn.questions and isinstance(session.setup.ask, Inbox):
            memory.waiting = turn.questions
            session.defer(memory.dump(self._CLIENT))
            memory.turn = None
        elif turn.over:
            session.end_turn()
            if not turn.by_session:
                memory.messages += self._results(turn.slots, turn.follow_up)
                memory.text = turn.text
            if session.resume and self.state != "working":
                session.save_progress()

    def _check_between_turns(self) -> None:
        if self._session.memory.turn or self._unread:
            raise InputError(
                "The last turn is not over. Go through all of `tool_use(response)` with `for` or "
                "`async for`, and give each call's result to `tool_result`."
            )


@dataclass(frozen=True)
class Calls:
    """A turn's calls that may run. Going through them first puts its questions to the user."""

    _chat: Loop

    def __iter__(self) -> Iterator[Call]:
        session = self._chat._session
        if turn := self._chat._unread:
            session.read(turn.text, turn.calls)
            self._chat._decide(turn)
        session.put_blocking(session.memory.turn)
        yield from self._chat._start()

    async def __aiter__(self) -> AsyncIterator[Call]:
        session = self._chat._session
        if turn := self._chat._unread:
            await session.aread(turn.text, turn.calls)
            self._chat._decide(turn)
        await session.put(session.memory.turn)
        for call in self._chat._start():
            yield call
