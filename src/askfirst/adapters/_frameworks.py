"""Where a framework's conversation is kept: in its history, in the inbox, or in an episode."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

from askfirst._errors import InputError
from askfirst._files.versions import refuse_newer
from askfirst._inbox import Inbox, Resume
from askfirst._session import HostedSession, Memory, RecordedGate, Setup, harmless, replied

KEY = "askfirst"
"""Of the packed text, in a message's metadata."""
_PACKING = 1
_MEASURED = f"{KEY}:measured"
"""In place of the packed text, since an episode keeps its own session."""
_DAMAGED = (
    f"What this conversation's history holds under `{KEY}` is not as askfirst saved it. "
    "Store the history unchanged, or start a new conversation."
)


class Measured(Protocol):
    """What `askfirst.Task` has for `measure`. That class is in a higher layer."""

    def _hosted_by(self, setup: Setup | None = None) -> HostedSession: ...


@dataclass
class Measurement:
    task: Measured
    prompt: str
    history: list[Any] = field(default_factory=list)


class Resumed(NamedTuple):
    history: Any
    """What the adapter gave to `payload`."""
    opening: str
    """The message that tells the model of the replies."""
    packed: str
    """For that message to carry."""


_measurement: ContextVar[Measurement | None] = ContextVar("askfirst_measurement", default=None)
_handing_back: ContextVar[bool] = ContextVar("askfirst_handing_back", default=False)
_histories: WeakKeyDictionary[Measured, list[Any]] = WeakKeyDictionary()


class Conversations:
    """Those of one agent."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._resumes: dict[str, Resume] = {}
        self._starts: dict[str, str] = {}
        """By entry, the conversation as the replies left it."""

    @property
    def enforce(self) -> bool:
        """An episode's arm decides for itself, also about an agent that only watches."""
        return self.setup.enforce or _measurement.get() is not None

    def open(self, packed: object, source: object = None) -> HostedSession:
        """`packed` is the latest in the history. A run's start gives `context=` its `source`."""
        if (measurement := _measurement.get()) and packed in (None, _MEASURED):
            turn = measurement.task._hosted_by().memory.turn
            # An agent that starts inside a tool is not the one being measured.
            if packed or not (turn and any(slot.stage == "running" for slot in turn.slots)):
                return measurement.task._hosted_by(self.setup)
        with nullcontext() if self.setup.enforce else harmless("Opening a conversation"):
            session = self._open(packed, source)
            session.memory.own_id = self.setup.id_in(source) or session.memory.own_id
            if source is not None and _handing_back.get():
                session.hand_back()
            return session
        return HostedSession(self.setup, gate=RecordedGate(self.setup.policy))

    @contextmanager
    def resuming(self, id: str) -> Iterator[Resumed]:
        """Hold an entry, and finish it if the block ends with an answer or a hand-off."""
        setup = self.setup
        if not (isinstance(setup.ask, Inbox) and setup.enforce):
            raise InputError("`resume` needs an adapter that enforces, and has `ask=inbox`.")
        with Resume(setup.ask, id, setup.adapter) as resume:
            stored = unpack(resume.payload)
            session = HostedSession.resumed(setup, _memory(stored, setup.adapter), resume)
            self._resumes[id], self._starts[id] = resume, save(session)
            try:
                opening = replied(resume.entry.questions, resume.replies, resume.earlier)
                yield Resumed(stored["history"], opening, pack({"resume": id}))
            finally:
                del self._resumes[id]
                self._starts.pop(id, None)

    def _open(self, packed: object, source: object) -> HostedSession:
        setup = self.setup
        known = {} if source is None else setup.context_in(source)
        if packed is None:
            return HostedSession(setup, gate=RecordedGate(setup.policy, context=known))
        if isinstance(data := unpack(packed), dict) and (id := data.get("resume")):
            self._resume(id)
            if not (start := self._starts.pop(id, None)):  # A second run would repeat writes.
                raise InputError(
                    f"This resume of entry {id} has already been run. "
                    "To try again, leave its `with` block and resume the entry anew."
                )
            data = unpack(start)
        memory = _memory(data, setup.adapter)
        gate = RecordedGate.restore(setup.policy, data.get("gate"))
        gate.update_context(known)
        resume = self._resume(memory.resumes) if memory.resumes else None
        return HostedSession(setup, memory, gate, resume)

    def _resume(self, id: str) -> Resume:
        if id not in self._resumes:
            raise InputError(
                f"This conversation goes on from entry {id} of the inbox. Run the agent inside a "
                "`with` block that resumes that entry, so that no write runs twice."
            )
        return self._resumes[id]


@contextmanager
def hand_back() -> Iterator[None]:
    """A framework's run that starts in this block takes its conversation back from a person."""
    token = _handing_back.set(True)
    try:
        yield
    finally:
        _handing_back.reset(token)


@contextmanager
def measuring(task: Any) -> Iterator[Measurement]:
    """In this block an adapter drives the episode's session, whose arm has the only gate."""
    measurement = Measurement(task, task.messages[-1]["content"], _histories.get(task, []))
    token = _measurement.set(measurement)
    try:
        yield measurement
    finally:
        _measurement.reset(token)
    _histories[task] = measurement.history


def save(session: HostedSession) -> str:
    if (measurement := _measurement.get()) and session is measurement.task._hosted_by():
        return _MEASURED
    return pack(session.memory.dump(session.setup.adapter, gate=session.gate.save()))


def payload(session: HostedSession, history: object) -> str:
    """What the inbox keeps of a conversation beside its gate. `history` is JSON data."""
    memory = Memory(id=session.memory.id, own_id=session.memory.own_id)
    return pack(memory.dump(session.setup.adapter, history=history))


def memory_in(packed: object, adapter: str) -> Memory:
    if packed is None:
        raise InputError("This is not the result of an agent that has askfirst's adapter.")
    if packed == _MEASURED and (measurement := _measurement.get()):
        return measurement.task._hosted_by().memory
    return _memory(unpack(packed), adapter)


def is_resume(packed: object) -> bool:
    """Whether `packed` stands for a resume that this process holds, and not for a saved gate."""
    return packed not in (None, _MEASURED) and "resume" in unpack(packed)


def pack(data: object) -> str:
    """Compressed, since a history holds one for each run. It is not encrypted."""
    content = zlib.compress(json.dumps(data).encode(), 1)
    return f"{KEY}:{_PACKING}:{b64encode(content).decode()}"


def unpack(packed: object) -> Any:
    if not (parts := re.fullmatch(rf"{KEY}:(\d{{1,9}}):(.*)", str(packed), re.DOTALL)):
        raise InputError(_DAMAGED)
    refuse_newer("This conversation", int(parts[1]), _PACKING)
    try:
        return json.loads(zlib.decompress(b64decode(parts[2])))
    except (ValueError, zlib.error):
        raise InputError(_DAMAGED) from None


def _memory(data: object, adapter: str) -> Memory:
    return Memory.load(data, adapter, _DAMAGED)
