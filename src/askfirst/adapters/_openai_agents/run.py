"""One run of the SDK's on its way through the gate.

The SDK has sorted a response into calls before any hook sees it, so the hooks add no item. They
change a message's text in place, and each tool's guardrails do what was decided about its call.
"""

import weakref
from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from operator import attrgetter
from typing import Any

from agents import ModelResponse, RunContextWrapper
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from askfirst._errors import Blocked, InputError
from askfirst._gate import checked
from askfirst._messages import Call, as_text, plain_data
from askfirst._session import HostedSession, Slot, Turn, call_again, stop_of
from askfirst.adapters._frameworks import KEY, Conversations, payload, save
from askfirst.adapters._openai_agents import items, pausing

_Context = RunContextWrapper[Any]
current_run: "ContextVar[Run | None]" = ContextVar("askfirst_run", default=None)
"""The run whose turn this task is in, for the one place where the SDK passes no context."""


class Runs:
    """The runs in progress. Hooks and tools get copies of a context, which share its approvals."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        self._runs: dict[int, tuple[object, Run]] = {}

    def of(self, context: _Context) -> "Run":
        key = id(shared := context._approvals)
        if key not in self._runs:
            # It is held, so that its id stays its own.
            self._runs[key] = (shared, Run(self._conversations))
            weakref.finalize(context, self._runs.pop, key, None)
        return self._runs[key][1]

    def begin_turn(self, context: _Context) -> "Run":
        current_run.set(run := self.of(context))
        run.goes_on = False
        return run

    def start_agent(self, context: _Context) -> None:
        """An application may pass one context to run after run."""
        shared, run = self._runs.get(key := id(context._approvals), (None, None))
        if run and run.heard and not run.transferring:
            self._runs[key] = (shared, Run(self._conversations))


class Run:
    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        self.session: HostedSession | None = None
        self.tools: dict[str, Any] = {}
        """This turn's copies of the function tools, by name."""
        self.goes_on = False
        """Whether the model gets another turn, though its last one made no call."""
        self.structured = self.transferring = self.heard = False
        self._response: ModelResponse | None = None
        self._input: list[Any] = []
        self._output: list[Any] = []
        self._carriers: list[Any] = []

    def view(self, context: _Context) -> HostedSession:
        """For the prompt and the tools, which the SDK asks for before it shows the history."""
        return self.session or self._conversations.open(None, context)

    def opened(self, context: _Context, call: object = None) -> HostedSession:
        """A resumed run's tools come first, and their calls carry the conversation."""
        if self.session is None and (items.kept(call) or not self._conversations.enforce):
            self.session = self._conversations.open(items.kept(call), context)
            self._carriers = [call] if call else []
        if self.session is None:
            raise InputError(
                "The gate has not seen this turn, so its calls cannot run. Resume this state "
                "with the agent that made it, which had no gate, or start a new run."
            )
        return self.session

    def before_model(self, context: _Context, history: list[Any]) -> None:
        """Changes `history` in place, into what the model is sent."""
        self.transferring = False
        place, packed = items.latest_saved(history)
        if self.session is None:
            self.session = self._conversations.open(packed, context)
        if not self.heard:
            self._begin(self.session, context, history, history[place + 1 :])
        self.session.end_turn()
        self.session.offer(
            self.tools, attrgetter("tool.params_json_schema"), attrgetter("tool.description")
        )
        history[:] = items.for_model(history, self.session.memory.reworded)
        self._input, self._output = list(history), []

    async def after_model(self, context: _Context, response: ModelResponse) -> None:
        session, output = self.opened(context), response.output
        said = [each for each in output if isinstance(each, ResponseOutputMessage)]
        made = [each for each in output if isinstance(each, ResponseFunctionToolCall)]
        if response is self._response or not (said or made):  # Other hooks may wrap ours.
            return
        self._response = response
        text, answer = items.text_of(said), None
        if self.structured and not made:
            text, answer = "", text
        self._output = list(output)
        stop = stop_of(*(each.status for each in said), *(each.status for each in made))
        await session.aread(text, calls := [*map(items.call_of, made)])
        kept = session.response(text, calls, stop, answer)
        if kept != text:
            items.set_text(said, kept)
        turn = session.memory.turn
        assert turn
        await session.put(turn)
        self._hold(session, turn)
        if not made:
            await self._without_calls(context, session, turn, said)
        elif turn.follow_up:
            items.keep(made[-1], items.FOLLOW_UP, turn.follow_up)
        for earlier in self._carriers:
            items.keep(earlier, KEY, None)
        self._carriers = [*made] or said[-1:]
        self.save()

    def transfer(self, call: Call) -> Slot:
        """What was decided about a hand-off, which the SDK makes without naming its call."""
        turn = self.session and self.session.memory.turn
        for slot in turn.slots if turn else ():
            if self.session and slot.call == call:
                return self.session.slot(slot.call)
        if self._conversations.enforce:
            return Slot(call, "done", result=call_again(call), error=True)
        return Slot(call, "allowed", allowed=call)

    async def last_words(self, context: _Context, results: Sequence[Any] = ()) -> str:
        assert self.session
        if slot := self.session.transfer():  # No hook can add a call, so it is made from here.
            if tool := self.tools.get(slot.call.name):
                await tool.run_alone(context, self.session, slot)
            self.session.end_turn()
        try:
            stored = partial(self._payload, self.session, results)
            return self.session.last_words(stored, can_speak=not self.structured)
        finally:
            self.save()

    def check_end(self) -> None:
        if self.goes_on:
            raise Blocked(
                "The gate stopped the final answer, and the run ended without another turn. "
                "Remove any handler for `invalid_final_output`, which takes that turn's place."
            )

    def carry_on(self, result: Any) -> None:
        """A resume's calls are copies. If it ends with no model call, only a result is new."""
        if not self.heard:
            self._carriers = [result]

    def save(self) -> None:
        packed = save(self.session) if self.session else None
        for item in self._carriers:
            items.keep(item, KEY, packed)

    def _begin(
        self, session: HostedSession, context: _Context, whole: list[Any], new: list[Any]
    ) -> None:
        self.heard, memory = True, session.memory
        if session.enforce and items.lacks_calls(whole) and not self._carriers:
            raise InputError(
                "This run's input holds results without their calls, so its gate is lost. Keep "
                "the history in a session or a list, and not by `previous_response_id`."
            )
        said, turn = [*items.words(new)], memory.turn
        paused = turn is not None and memory.state == "paused"
        if paused:
            replies = pausing.replies_in(context, memory)
            if replies is not None or not said:
                session.replies(replies or checked(memory.waiting, {}), can_run=False)
        session.catch_up(said)
        if turn and paused:
            memory.reworded |= {slot.call.id: slot.told for slot in turn.slots}
            memory.reworded[memory.mark] += f"\n\n{turn.follow_up}" * bool(turn.follow_up)

    def _hold(self, session: HostedSession, turn: Turn) -> None:
        """Only a call to a function tool can interrupt the run."""
        able = [s for s in turn.slots if s.stage != "done" and s.call.name in self.tools]
        if session.hold(can_pause=bool(able)):
            asking = (slot for slot in able if slot.stage == "asking")
            session.memory.mark = next(asking, able[0]).call.id
        for slot in turn.slots:
            tool = self.tools.get(slot.call.name)
            picked = slot.picked if slot.stage == "allowed" else None
            if picked and tool and tool.asks_approval:  # Its approver would be shown the guess.
                again = f"Call it again with {as_text(picked.args)}."
                slot.end(f"{slot.call.name} did not run. {again}", error=True)
        mark = session.memory.mark if session.memory.state == "paused" else None
        for name, tool in self.tools.items() if session.enforce else ():
            own = [slot for slot in turn.slots if slot.call.name == name]
            may_ask = tool.asks_approval and any(slot.stage == "allowed" for slot in own)
            if not (may_ask or any(slot.call.id == mark for slot in own)):
                # With a function there, the SDK interrupts for any arguments that are not JSON.
                tool.tool.needs_approval = False

    async def _without_calls(
        self,
        context: _Context,
        session: HostedSession,
        turn: Turn,
        said: list[ResponseOutputMessage],
    ) -> None:
        session.end_turn()
        if turn.final:
            if turn.text is not None:
                items.set_text(said, turn.text)
        elif session.ending:
            items.set_text(said, await self.last_words(context))
        else:
            items.keep(said[-1], items.SAID, items.text_of(said))
            items.keep(said[-1], items.FOLLOW_UP, turn.follow_up)
            items.set_text(said, "")
            self.goes_on = True

    def _payload(self, session: HostedSession, results: Sequence[Any]) -> str:
        made = [each.model_dump(exclude_unset=True) for each in self._output]
        return payload(session, plain_data([*self._input, *items.for_model([*made, *results], {})]))
