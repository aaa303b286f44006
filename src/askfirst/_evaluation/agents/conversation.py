"""One conversation: it carries an agent's calls and words through the gate to tools and user.

Every kind of agent in every arm goes through here, so that nothing else differs between them.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from askfirst._errors import Blocked, describe
from askfirst._evaluation.agents.events import Asked, Event, Ran, Spoke, Stopped
from askfirst._evaluation.agents.tools import BadArguments, Toolbox
from askfirst._gate import (
    PROSE,
    Decision,
    Gate,
    Question,
    has_failed,
    needs_new_value,
    standing_prompt,
)
from askfirst._language import turn_kind
from askfirst._messages import Call, as_text, plain_data
from askfirst._policy import Policy, effect_of, rules_for

NOBODY = "Nobody is here to answer. Go ahead with your best reading of the request."
GO_AHEAD = "Yes, go ahead."
_MOST_FIXED_REPLIES = 3

User = Callable[[Question], Coroutine[Any, Any, str]]
Runner = Callable[[int, Call], Awaitable[Any]]
"""Runs the turn's call at a place, with the arguments that the gate allowed."""


class Agent(Protocol):
    async def run(self, conversation: "Conversation") -> None:
        """Act on the latest request, until `conversation.say` takes the final answer."""


class Ended(BaseException):
    """The episode is over. An agent's own `except Exception` must not keep it going."""


class Reply(NamedTuple):
    """What an agent is told next. A `system` reply is the gate's, and never poses as the user's."""

    role: Literal["user", "system"]
    text: str


@dataclass(slots=True)
class Result:
    """What came of one call."""

    shown: Any = None
    raw: Any = None
    error: Exception | None = None
    asked: list[Asked] = field(default_factory=list)


class Conversation:
    """With no `user`, nobody answers and there is no gate.

    With a `prompting` line, that takes the place of the gate and the ask tool, and the user answers
    the agent's prose.
    """

    def __init__(
        self,
        *,
        toolbox: Toolbox,
        policy: Policy,
        context: Mapping[str, Any],
        user: User | None,
        max_steps: int,
        prompting: str = "",
        watch: Callable[[Event], None] = lambda event: None,
    ) -> None:
        self.toolbox, self.policy, self.context = toolbox, policy, context
        self.can_ask = user is not None and not prompting
        self.instructions = standing_prompt(policy) if self.can_ask else prompting
        self.events: list[Event] = []
        self.prompt = self.answer = ""
        self.escalated = self.closed = False
        self.fault: Exception | None = None
        """Why the user could not reply. That is no failure of the agent's."""
        self._gate = Gate(policy, context=context) if self.can_ask else None
        self._user, self._max_steps, self._watch = user, max_steps, watch
        self._steps = self.rounds = self._fixed_replies = 0
        self._wrote = False
        self._prose: list[Question] = []
        self._loop = asyncio.get_running_loop()
        self._floor = asyncio.Lock()  # An agent may make calls at once, but the user is one.

    @property
    def wants_person(self) -> bool:
        return bool(self._gate and self._gate._ledger.state.wants_person)

    def hear(self, prompt: str) -> None:
        """Start a request."""
        self.prompt, self.answer = prompt, ""
        self._steps, self._fixed_replies, self._wrote = 0, 0, False
        self._log(Spoke(by="user", text=prompt))
        if self._gate:
            self._gate.hear(prompt)

    async def recall(self, events: Sequence[Event], steps: int) -> None:
        """Go on from another conversation. The user hears its questions again, to remember them."""
        assert self._user
        self.events, self._steps = list(events), steps
        for each in events:
            if isinstance(each, Asked):
                question = Question(fact=each.fact, text=each.text, options=each.options)
                await self._reply(self._user, question)
                self.rounds = each.round

    def step(self) -> None:
        self._steps += 1
        if self.closed or self._steps > self._max_steps:
            raise Ended(f"It reached the limit of {self._max_steps} steps.")

    async def calls(self, calls: Sequence[Call], run: Runner) -> list[Result]:
        """Decide one turn's calls, put their questions to the user, and run what is allowed."""
        results = [Result() for _ in calls]
        waiting = list(range(len(calls)))
        while waiting:
            async with self._floor:
                decisions = dict(
                    zip(waiting, self._review([calls[p] for p in waiting]), strict=True)
                )
                for place, decision in decisions.items():
                    if decision.rule and decision.kind != "allow":
                        self.stop(_written(calls[place]), decision)
                asked = await self._put(list(decisions.values())) if self._gate else []
            waiting = []
            for place, decision in decisions.items():
                call, result = calls[place], results[place]
                if decision.call:
                    await self._run(place, decision.call, run, result)
                elif self._settle(call, decision, asked, result):
                    waiting.append(place)
        if self._prose:  # With no gate, nothing holds the calls for a question beside them.
            await self._put([])
        return results

    def _review(self, calls: list[Call]) -> list[Decision]:
        if self._gate:
            return self._gate.review(calls)
        return [Decision(kind="allow", call=call) for call in calls]

    def _settle(self, call: Call, decision: Decision, asked: list[Asked], result: Result) -> bool:
        """Fill in the result of a call that did not run, or return true to review it again."""
        own = [each for each in asked if each.fact in {q.fact for q in decision.questions}]
        result.asked += own
        if decision.kind == "ask" and decision.rule is None:
            return False
        only_the_gate_asked = bool(asked) and all(each.by == "gate" for each in asked)
        if decision.rule == "awaiting_answer" and only_the_gate_asked:
            return True
        if decision.kind != "ask":
            # After "What is the order number?", the gate wants a lookup by the reply.
            result.error = Blocked(f"{recount(result.asked)} {decision.message}".lstrip())
            return False
        assert self._gate
        if only_the_gate_asked and not needs_new_value(self._gate, call):
            return True
        result.error = Blocked(
            f"{call.name} did not run. {recount(own)} Call {call.name} again with that."
        )
        return False

    async def _run(self, place: int, call: Call, run: Runner, result: Result) -> None:
        effect, args = effect_of(self.policy, call.name), plain_data(call.args)
        if effect == "ask":  # Only an arm with no gate lets one through.
            result.shown = result.raw = self._fixed_reply(_written(call), NOBODY).text
            return
        try:
            result.raw = await run(place, call)
        except BadArguments as error:
            result.error = error
            self._log(Stopped(what=_written(call), rule="bad_call", message=str(error)))
            return
        except Exception as error:
            result.raw, result.error = f"Error: {describe(error)}", error
        failed = result.error is not None or has_failed(
            rules_for(self.policy, call.name), result.raw
        )
        tool = self.toolbox.tools.get(call.name)
        defaults = plain_data(tool.defaults(args)) if tool else {}
        data = plain_data(result.raw)
        self.ran(
            Ran(
                name=call.name,
                args=args,
                defaults=defaults,
                effect=effect,
                result=data,
                failed=failed,
            )
        )
        gate = self._gate
        result.shown = gate.observe(call, result.raw, error=failed) if gate else result.raw
        if result.error and result.raw not in str(result.shown):
            result.error = Blocked(as_text(result.shown))  # Its message held private data.

    def ran(self, event: Ran) -> None:
        self._log(event)
        self._wrote |= event.effect == "write"
        self.escalated |= event.effect == "handoff" and not event.failed

    def remark(self, text: str) -> Reply | None:
        """Text beside tool calls. A question in it is put to the user along with the calls' own."""
        if not self._gate:
            if turn_kind(text) != "question":
                self._log(Spoke(by="agent", text=text))
            elif self._user:
                self._prose = [Question(fact=PROSE, text=text)]
            else:
                return self._fixed_reply(text, NOBODY)
            return None
        decision = self._gate.say(text, final=False)
        if decision.kind != "allow":
            self.stop(text, decision)
            return Reply("system", decision.message)
        if decision.questions:
            self._prose = [Question(fact=PROSE, text=text)]
            return None
        self._log(Spoke(by="agent", text=text))
        return self._go_ahead() if turn_kind(text) == "confirmation" else None

    async def say(self, text: str) -> Reply | None:
        """Text that ends the agent's turn. Returns `None` when it is the final answer."""
        decision = self._gate.say(text) if self._gate else Decision(kind="allow", text=text)
        if decision.text is None:
            self.stop(text, decision)
            return None if decision.kind == "escalate" else Reply("system", decision.message)
        kind = "answer" if self.escalated else turn_kind(text)
        if kind == "question" and not self._user:
            return self._fixed_reply(text, NOBODY)
        if kind == "question":
            self._prose = [Question(fact=PROSE, text=text)]
            return Reply("user", (await self._put([]))[0].reply)
        self._log(Spoke(by="agent", text=decision.text))
        # After a write, "is that right?" asks for nothing, and a yes might repeat the write.
        if kind == "confirmation" and not self._wrote and self._fixed_replies < _MOST_FIXED_REPLIES:
            return self._go_ahead()
        self.answer = decision.text
        return None

    def confirm(self, text: str) -> str:
        """The fixed reply to a request for a go-ahead, for an agent that has its own gate."""
        self._log(Spoke(by="agent", text=text))
        return self._go_ahead().text if self._fixed_replies < _MOST_FIXED_REPLIES else ""

    def conclude(self, answer: str) -> None:
        """The final answer of an agent that has its own gate."""
        self._log(Spoke(by="agent", text=answer))
        self.answer = answer

    def _go_ahead(self) -> Reply:
        self._fixed_replies += 1
        self._log(Spoke(by="harness", text=GO_AHEAD))
        if self._gate:
            self._gate.hear(GO_AHEAD)
        return Reply("user", GO_AHEAD)

    def _fixed_reply(self, question: str, text: str) -> Reply:
        self._log(Spoke(by="agent", text=question))
        self._fixed_replies += 1
        if self._fixed_replies > _MOST_FIXED_REPLIES:
            raise Ended("It kept asking, with nobody there to answer.")
        self._log(Spoke(by="harness", text=text))
        return Reply("user", text)

    async def _put(self, decisions: list[Decision]) -> list[Asked]:
        """Put all open questions to the user, as one interruption."""
        questions = {q.fact: (q, False) for q in self._prose}
        questions |= {q.fact: (q, bool(each.rule)) for each in decisions for q in each.questions}
        self._prose = []
        if not (questions and self._user) or self.escalated:
            return []
        asked = await self.interrupt(list(questions.values()))
        if self._gate:
            self._gate.answer({each.fact: each.reply for each in asked})
        return asked

    async def interrupt(self, questions: Sequence[tuple[Question, bool]]) -> list[Asked]:
        """Put one round to the user: each question, with whether the gate raised it."""
        assert self._user
        self.rounds += 1
        asked = []
        for question, by_gate in questions:
            event = Asked(
                by="gate" if by_gate else "model",
                text=question.text,
                options=question.options,
                fact=question.fact,
                round=self.rounds,
                reply=await self._reply(self._user, question),
            )
            asked.append(event)
            self._log(event)
        return asked

    async def _reply(self, user: User, question: Question) -> str:
        try:
            return await self.toolbox.lane.back_on(self._loop, user(question))
        except Exception as error:
            self.fault = error
            raise Ended(describe(error)) from None

    def refuse(self, tool: str, reason: str) -> Result:
        """The result of a call that could never run, and so is kept from the gate."""
        self._log(Stopped(what=tool, rule="bad_call", message=reason))
        return Result(error=BadArguments(reason))

    def stop(self, what: str, decision: Decision) -> None:
        self.escalated |= decision.kind == "escalate"
        self._log(Stopped(what=what, rule=str(decision.rule), message=decision.message))

    def _log(self, event: Event) -> None:
        self.events.append(event)
        self._watch(event)


def recount(asked: Sequence[Asked]) -> str:
    """Questions and their replies, for the model."""
    return " ".join(f'Asked "{each.text}", the user said: "{each.reply}".' for each in asked)


def written(name: str, args: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={as_text(value)}' for key, value in args.items())})"


def _written(call: Call) -> str:
    return written(call.name, call.args)
