"""An episode's session: it keeps a log of what happens, and its user is simulated.

Every kind of agent in every arm goes through it, so that nothing else differs between them.
"""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn, Protocol

from askfirst._errors import InputError, describe
from askfirst._evaluation.agents.events import Asked, Event, Ran, Spoke, Stopped
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.episode import Gap
from askfirst._gate import PROSE, Brief, Decision, Question, SessionGate, key_of
from askfirst._language import turn_kind
from askfirst._messages import Call, ToolSpec, plain_data
from askfirst._policy import Policy, effect_of
from askfirst._reader import ReaderCall, Take
from askfirst._results import read_result
from askfirst._session import (
    BAD_CALL,
    GO_AHEAD,
    NOTICE,
    HostedSession,
    Setup,
    Slot,
    Stop,
    Turn,
    written,
)

NOBODY = "Nobody is here to answer. Go ahead with your best reading of the request."
YES = "Yes, go ahead."
_MOST_FIXED_REPLIES = 3

User = Callable[[Question], Coroutine[Any, Any, str]]


class Agent(Protocol):
    async def run(self, conversation: "Conversation") -> None:
        """Act on the latest request, until `conversation.finish` has the final answer."""


class Ended(BaseException):
    """The episode is over. An agent's own `except Exception` must not keep it going."""


class AgentFailed(Exception):
    """A fault outside this process. It ends one episode, and its message needs no traceback."""


class _NoGate(SessionGate):
    """It lets everything through, and only tells a question from an answer."""

    _handed_over = False

    def hear(self, text: str) -> None: ...

    def answer(self, replies: object) -> None: ...

    def observe(self, call: Call, result: object, *, error: bool = False) -> Any:
        self._handed_over |= effect_of(self.policy, call.name) == "handoff" and not error
        return result

    def review(self, calls: Iterable[Call]) -> list[Decision]:
        return [Decision(kind="allow", call=call) for call in calls]

    def say(self, text: str, *, final: bool = True) -> Decision:
        asks = turn_kind(text) == "question" and not self._handed_over
        return Decision(kind="allow", text=text, questions=[Question(fact=PROSE, text=text)] * asks)

    def copy(self) -> "_NoGate":
        return self


class Conversation(HostedSession):
    """With no `user`, nobody answers and there is no gate.

    With a `prompting` line, that takes the place of the gate and the ask tool, and the user answers
    the agent's prose. `check` is given the names of the tools that a framework's agent brings.
    """

    def __init__(
        self,
        *,
        toolbox: Toolbox,
        policy: Policy,
        context: Mapping[str, Any],
        user: User | None,
        correct: Callable[[str], str | None] | None = None,
        max_steps: int,
        reader: Take | None = None,
        prompting: str = "",
        watch: Callable[[Event], None] = lambda event: None,
        check: Callable[[Collection[str], Policy | None], None] = lambda tools, policy: None,
    ) -> None:
        super().__init__(
            Setup("eval", policy, context, self._ask, listener=self._decided, reader=self._read)
        )
        self.toolbox, self.context = toolbox, context
        self.can_ask = self.has_ask_tool = user is not None and not prompting
        self._reader, self._readings = reader, dict[str, str]()
        if not (reader and self.can_ask):
            self.setup.reader = None
        if not self.can_ask:
            self.gate, self.setup.prompt = (
                _NoGate(policy, context=context, enforce=False),
                prompting,
            )
        self.events: list[Event] = []
        self.prompt = self.answer = ""
        self.closed = False
        self.fault: Exception | None = None
        """What has stopped the episode and is no failure of the agent's."""
        self.adapters_policy: Policy | None = None
        self.sees_calls = False
        """Whether it has been shown tools or calls, and so would know of any that were made."""
        self.gaps: list[Gap] = []
        self._user, self._max_steps, self._watch, self._check = user, max_steps, watch, check
        self._correct = correct
        """What the user says to a wrong read-back."""
        self._steps = self.rounds = self._fixed_replies = self._turn_start = 0
        self._by_gate: dict[str, bool] = {}
        self._running: dict[int, Slot] = {}
        self._late: list[Event] = []
        """With no gate, a question does not hold the calls beside it, and so comes after them."""
        self._loop = asyncio.get_running_loop()

    @property
    def escalated(self) -> bool:
        return self.memory.handoff is not None

    def request(self, prompt: str) -> None:
        self.prompt, self.answer, self._steps, self._fixed_replies = prompt, "", 0, 0
        self.user(prompt)
        self.log(Spoke(by="user", text=prompt))

    def finish(self, answer: str) -> None:
        self.log(Spoke(by="agent", text=answer))
        self.answer = self.gate.with_plain_assumptions(answer)

    def close(self) -> None:
        self._flush()
        self.closed = True

    async def recall(self, events: Sequence[Event], steps: int) -> None:
        """Go on from another conversation. The user hears its questions again, to remember them."""
        self.events, self._steps = list(events), steps
        for each in events:
            if isinstance(each, Asked):
                await self._reply(Question(fact=each.fact, text=each.text, options=each.options))
                self.rounds = each.round

    def step(self) -> None:
        self._steps += 1
        if self.closed or self._steps > self._max_steps:
            raise Ended(f"It reached the limit of {self._max_steps} steps.")

    def stop(self, fault: Exception) -> NoReturn:
        self.fault = fault
        raise Ended(describe(fault)) from None

    def log(self, event: Event) -> None:
        self.events.append(event)
        self._watch(event)

    def _specs(self, calls: Sequence[Call]) -> list[ToolSpec]:
        own = (self.toolbox.tools.get(name) for name in {each.name for each in calls})
        return super()._specs(calls) or [tool.full_spec for tool in own if tool]

    def catch_up(self, messages: object) -> None:
        """It has heard them all."""

    def offer(
        self,
        tools: Mapping[str, Any],
        schema_of: Callable[[Any], Any],
        description_of: Callable[[Any], Any] = lambda tool: tool.description,
    ) -> None:
        self.step()
        self.sees_calls |= bool(tools)
        try:
            super().offer(tools, schema_of, description_of)
            self._check(tools, self.adapters_policy)
        except InputError as error:  # Every episode would meet it.
            self.stop(error)

    def review(
        self,
        text: str,
        calls: Sequence[Call],
        stop: Stop = "whole",
        offered: Collection[str] | None = None,
    ) -> Turn:
        self._turn_start = len(self.events)
        self.sees_calls |= any(self.effect(call) != "ask" for call in calls)
        turn = super().review(text, calls, stop, offered)
        for slot in turn.slots:
            if slot.rule == BAD_CALL:
                self.log(Stopped(what=slot.call.name, rule=BAD_CALL, message=slot.result))
        return turn

    def start(self, slot: Slot) -> bool:
        if slot.stage == "allowed" and self.effect(slot.call) == "ask":  # Only with no gate.
            slot.end(self._nobody(written(slot.call.name, slot.call.args)), error=False)
        if started := super().start(slot):
            self._running[id(slot)] = slot
        return started

    def tool_result(self, slot: Slot, result: object, *, error: bool = False) -> bool:
        changed = super().tool_result(slot, result, error=error)
        self._ran(slot, read_result(result, partial(self.gate.can_read, slot.call.name)).data)
        return changed

    def record(self, call: Call, result: object, *, error: bool, was_allowed: bool = False) -> None:
        """A call that has run. Unless it `was_allowed`, the gate had no say."""
        self.sees_calls = True
        if not was_allowed and self.effect(call) != "ask":
            [trial] = self.gate.copy().review([call])
            self.gaps += ["gate"] if trial.call != call else []
        self.tool_result(self.slot_that_ran(call), result, error=error)

    async def next_message(self) -> str | None:
        """The reply to questions that came as the agent's text, heard as the proxy hears it."""
        asked = self.memory.waiting
        replies = await self._ask(asked)
        if said := "\n".join(filter(str.strip, dict.fromkeys(replies.values()))):
            self.user(said)
            return said
        if all(each.fact == GO_AHEAD for each in asked):
            return None
        self.replies(replies, Turn(questions=asked), can_run=False)
        return f"{NOTICE}The user gave no reply."

    def end_turn(self) -> Turn | None:
        if turn := super().end_turn():
            self._flush()
            if turn.text and not turn.final:  # The user sees it now, where the model wrote it.
                self.events.insert(self._turn_start, remark := Spoke(by="agent", text=turn.text))
                self._watch(remark)
        return turn

    def _ran(self, slot: Slot, result: object) -> None:
        assert slot.allowed
        self._running.pop(id(slot), None)
        name, args = slot.allowed.name, plain_data(slot.allowed.args)
        tool = self.toolbox.tools.get(name)
        self.log(
            Ran(
                name=name,
                args=args,
                defaults=plain_data(tool.defaults(args)) if tool else {},
                effect=self.effect(slot.call),
                result=result,
                failed=slot.error or slot.stage != "done",
                reading=self._readings.pop(key_of(slot.allowed), ""),
            )
        )

    def _flush(self) -> None:
        for slot in list(self._running.values()):
            self._ran(slot, "Error: The call was started, and gave no result.")
        late, self._late = self._late, []
        for event in late:
            self.log(event)

    def _decided(self, decision: Decision, subject: Call | str) -> None:
        self._by_gate |= {each.fact: bool(decision.rule) for each in decision.questions}
        if decision.rule and decision.kind != "allow":
            what = subject if isinstance(subject, str) else written(subject.name, subject.args)
            reading = decision.evidence if decision.rule == "no_reading" else decision.reading
            self.log(
                Stopped(what=what, rule=decision.rule, message=decision.message, reading=reading)
            )
        elif decision.call and decision.reading:
            self._readings[key_of(decision.call)] = decision.reading

    async def _read(self, briefs: Sequence[Brief], tools: Sequence[ToolSpec]) -> list[ReaderCall]:
        """The reader's client belongs to the run's loop, wherever the agent runs."""
        assert self._reader
        taking = self.toolbox.lane.send_back(self._reader(briefs, tools), self._loop)
        try:
            return await asyncio.wrap_future(taking)
        except Exception as error:
            self.fault = self.fault or error
            raise

    async def _ask(self, questions: list[Question]) -> dict[str, str]:
        """Put one round to the user. A go-ahead has a fixed reply, and costs no round."""
        start, replies = len(self.events), {}
        self.rounds += bool(self._user) and any(each.fact != GO_AHEAD for each in questions)
        for question in questions:
            if question.fact == GO_AHEAD:
                replies[GO_AHEAD] = await self._go_ahead(question)
            elif not self._user:
                replies[question.fact] = self._nobody(question.text)
            else:
                replies[question.fact] = reply = await self._reply(question)
                self.log(
                    Asked(
                        by="gate" if self._by_gate.get(question.fact) else "model",
                        text=question.text,
                        options=question.options,
                        fact=question.fact,
                        round=self.rounds,
                        reply=reply,
                    )
                )
        if not self.can_ask and self._user and self.memory.turn and self.memory.turn.slots:
            self._late, self.events = self.events[start:], self.events[:start]
        return replies

    async def _reply(self, question: Question) -> str:
        assert self._user
        try:
            return await self.toolbox.lane.back_on(self._loop, self._user(question))
        except Exception as error:
            self.stop(error)

    async def _go_ahead(self, question: Question) -> str:
        """With no reply the text stands as the final answer."""
        if self._fixed_replies >= _MOST_FIXED_REPLIES:
            return ""
        text = question.text
        if not (self._user and self._correct and (reply := self._correct(text))):
            return self._fixed_reply(text, YES)
        # The agent has learnt something from the user, so it counts as a question.
        self._fixed_replies, self.rounds = self._fixed_replies + 1, self.rounds + 1
        self.log(
            Asked(by="model", text=text, options=[], fact=PROSE, round=self.rounds, reply=reply)
        )
        return reply

    def _nobody(self, question: str) -> str:
        if self._fixed_replies >= _MOST_FIXED_REPLIES:
            self.log(Spoke(by="agent", text=question))
            raise Ended("It kept asking, with nobody there to answer.")
        return self._fixed_reply(question, NOBODY)

    def _fixed_reply(self, question: str, reply: str) -> str:
        self._fixed_replies += 1
        self.log(Spoke(by="agent", text=question))
        self.log(Spoke(by="harness", text=reply))
        return reply
