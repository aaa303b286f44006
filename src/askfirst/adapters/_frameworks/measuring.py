"""An adapter under `askfirst eval`. It gives each turn to the task, whose arm has the only gate."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from askfirst._errors import Blocked, InputError, describe
from askfirst._gate import Gate
from askfirst._messages import Call, Message
from askfirst._policy import ASK_TOOL
from askfirst.adapters._frameworks.memory import Memory, load, unpack
from askfirst.adapters._frameworks.results import Readable
from askfirst.adapters._frameworks.session import Invoke, Session
from askfirst.adapters._frameworks.setup import Setup
from askfirst.adapters._offer import introduction, slot_for
from askfirst.adapters._replies import NOTICE
from askfirst.adapters._turn import Slot, Turn


class Task(Protocol):
    """The part of `askfirst.Task` that is needed here. That class is in a higher layer."""

    context: dict[str, Any]
    instructions: str
    can_ask: bool
    messages: list[dict[str, str]]

    def calls(self, calls: Iterable[Any]) -> Any: ...


@dataclass
class Measurement:
    task: Task
    prompt: str
    history: list[Any]
    """The framework's own. The task runs the agent again for each reply to its prose."""
    reached: bool = False


_current: ContextVar[Measurement | None] = ContextVar("askfirst_measurement", default=None)
_histories: WeakKeyDictionary[Task, list[Any]] = WeakKeyDictionary()


@contextmanager
def measuring(task: Task) -> Iterator[Measurement]:
    latest = task.messages[-1]
    prompt = (NOTICE if latest["role"] == "system" else "") + latest["content"]
    measurement = Measurement(task, prompt, _histories.get(task, []))
    token = _current.set(measurement)
    try:
        yield measurement
    finally:
        _current.reset(token)
    if not measurement.reached:
        raise InputError("This agent's calls were not recorded. Give it askfirst's adapter first.")
    _histories[task] = measurement.history


def measured_session(setup: Setup, packed: object) -> Session | None:
    if not (measurement := _current.get()):
        return None
    measurement.reached = True
    return _Measured(setup, load(unpack(packed))[0] if packed else Memory(), measurement.task)


class _Measured(Session):
    def __init__(self, setup: Setup, memory: Memory, task: Task) -> None:
        super().__init__(setup, Gate(), memory, None)
        self._task, self.enforce, self.has_ask_tool = task, True, task.can_ask

    @property
    def instructions(self) -> str:
        return f"{self._task.instructions}\n\n{introduction(self._task.context)}".strip()

    def hear(self, messages: Iterable[Message]) -> None:
        """The task has heard them."""

    def review(
        self, text: str, calls: Sequence[Call], *, cut_off: bool = False, output: str | None = None
    ) -> str:
        slots = [slot_for(call, cut_off=cut_off) for call in calls]
        self.memory.turn = Turn(slots, final=not calls, text=text if output is None else None)
        return text

    async def run_measured(self, invoke: Invoke) -> None:
        """The task reviews a turn's calls and runs them in one step."""
        turn = self.memory.turn
        slots = [slot for slot in turn.slots if slot.stage == "new"] if turn else []
        if not slots:
            return
        try:
            results = await self._task.calls(
                [(_as_tool(slot.call.name, invoke), slot.call.args) for slot in slots]
            )
        except Blocked as blocked:
            results = blocked.results
        for slot, result in zip(slots, results, strict=True):
            failed = isinstance(result, Exception)
            slot.end(str(result) if failed else result, error=failed)

    def slot(self, call: Call, *, has_picks: bool = False) -> Slot:
        turn = self.memory.turn
        known = (slot for slot in (turn.slots if turn else ()) if slot.call.id == call.id)
        return next(known, Slot(call, "allowed", allowed=call))  # The task is running this one.

    def finish(self, slot: Slot, result: Readable, *, error: bool) -> bool:
        return False

    def end_turn(self) -> Turn | None:
        turn, self.memory.turn = self.memory.turn, None
        return turn


def _as_tool(name: str, invoke: Invoke) -> str | Callable[..., Any]:
    async def tool(**args: Mapping[str, Any]) -> Any:
        token = _current.set(None)  # An agent inside a tool is not the one being measured.
        try:
            return await invoke(Call(name, args))
        except Exception as error:
            return f"Error: {describe(error)}"
        finally:
            _current.reset(token)

    tool.__name__ = name
    return name if name == ASK_TOOL else tool
