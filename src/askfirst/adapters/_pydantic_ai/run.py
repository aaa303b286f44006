"""The capability's hooks, for one run."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic_ai import (
    CallToolsNode,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRequestNode,
    RunContext,
    Tool,
    UserPromptNode,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ToolFailed
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext, ModelRequestParameters
from pydantic_ai.result import FinalResult
from pydantic_ai.toolsets import AbstractToolset, CombinedToolset, FunctionToolset
from pydantic_graph import End

from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import as_text, plain_data
from askfirst._session import NOTICE, HostedSession, Turn, check_in_sight, stop_of
from askfirst.adapters._frameworks import payload, save
from askfirst.adapters._pydantic_ai import messages, pausing

ORDERING = CapabilityOrdering(position="outermost")
"""The gate sees a response last, and a result after all else that may change it."""
_Ctx = RunContext[Any]


def _unanswered(**_: object) -> str:
    raise ToolFailed("Nothing was asked. Call this tool directly, and not from another.")


_ASK = Tool.from_schema(
    _unanswered, ASK_TOOL_SPEC.name, ASK_TOOL_SPEC.description, ASK_TOOL_SPEC.parameters
)


class Run(AbstractCapability[Any]):
    def __init__(self, session: HostedSession) -> None:
        self._session = session
        self._parameters = ModelRequestParameters()
        self._reviewed = False
        self._carrier: ModelMessage | None = None

    def get_ordering(self) -> CapabilityOrdering:
        return ORDERING

    def get_instructions(self) -> str | None:
        return self._session.briefing or None

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any] | None:
        if not self._session.enforce:
            return None
        own = toolset.filtered(lambda _, tool: self._session.keeps(tool.name))
        ours = [FunctionToolset([_ASK], id="askfirst")] * self._session.has_ask_tool
        return CombinedToolset([own, *ours])

    async def before_node_run(self, ctx: _Ctx, *, node: Any) -> Any:
        return self._begin(ctx, node) if isinstance(node, UserPromptNode) else node

    async def wrap_model_request(
        self, ctx: _Ctx, *, request_context: ModelRequestContext, handler: Any
    ) -> ModelResponse:
        self._parameters = request_context.model_request_parameters
        if self._session.ending:
            self._reviewed = True
            part = self._transfer() or TextPart(self._last_words(ctx))
            response = ModelResponse([part], model_name="askfirst")
            self._save(response)
            return response
        self._check_tools()
        given: ModelResponse = await handler(request_context)
        return given

    async def after_model_request(
        self, ctx: _Ctx, *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """`run_stream` runs a final turn's calls with no node hook before them."""
        response = replace(response)
        await self._review(response)
        return response

    async def after_node_run(self, ctx: _Ctx, *, node: Any, result: Any) -> Any:
        if isinstance(result, CallToolsNode):
            if isinstance(node, ModelRequestNode) and not self._reviewed:
                await self._review(result.model_response)  # A cache gave it in the model's place.
            self._reviewed = False
            result = await self._before_calls(ctx, result)
        elif isinstance(result, ModelRequestNode):
            self._before_request(ctx, result.request)
        elif isinstance(result, End):
            self._end(ctx, result.data.output)
        own = [each for each in ctx.messages[-1:] if each.run_id == ctx.run_id]
        if carrier := next(iter(own), self._carrier):
            self._save(carrier)
        return result

    async def wrap_tool_validate(
        self, ctx: _Ctx, *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        """A refusal comes here, before an approval is asked for or the call leaves the agent."""
        slot = self._session.slot(messages.call_of(call), has_picks=ctx.tool_call_approved)
        if slot.stage == "done":
            if slot.error:
                raise ToolFailed(slot.told)
            return {}
        return await handler(plain_data(slot.picked.args) if slot.picked else args)

    async def wrap_tool_execute(
        self, ctx: _Ctx, *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        session = self._session
        slot = session.slot(messages.call_of(call))
        if not session.start(slot):
            if slot.error:
                raise ToolFailed(slot.told)
            return messages.shown(slot)
        try:
            result = await handler(args)
        except (ApprovalRequired, CallDeferred):
            slot.stage = "allowed"
            raise
        changed = session.tool_result(slot, messages.result_of(result))
        return messages.shown(slot) if changed else result

    def _begin(self, ctx: _Ctx, node: UserPromptNode[Any, Any]) -> UserPromptNode[Any, Any]:
        session, results = self._session, node.deferred_tool_results
        said = [*messages.unheard(ctx.messages)]
        said += [] if node.user_prompt is None else [messages.said(node.user_prompt)]
        paused, turn = session.memory.state == "paused", session.memory.turn
        if turn and ctx.messages:  # This run changes it, and the caller's own must stay as it is.
            self._carrier = ctx.messages[-1] = replace(ctx.messages[-1])
        if paused and results is not None:
            session.replies(pausing.replies_in(results, session.memory), can_run=not said)
            node = replace(node, deferred_tool_results=None)
        elif results is not None and turn and said:  # The calls' results come before these words.
            session.gate.hear("\n".join(each.text for each in said))
            return node
        if (left := session.catch_up(said)) and paused and left.slots:
            refused = {slot.call.id: ToolFailed(slot.told) for slot in left.slots}
            return replace(node, deferred_tool_results=DeferredToolResults(calls={**refused}))
        if paused and turn and not (turn.slots or turn.questions or left):
            session.end_turn()
            return replace(node, user_prompt=turn.follow_up or f"{NOTICE}Go on.")
        return node

    def _check_tools(self) -> None:
        session, tools = self._session, {t.name: t for t in self._parameters.function_tools}
        session.offer(tools, lambda tool: tool.parameters_json_schema)
        outputs = {t.name.removeprefix("final_result_") for t in self._parameters.output_tools}
        if session.enforce:
            hidden = outputs - tools.keys()
            check_in_sight(session.policy, hidden, "an output function", "Make it a tool.")

    async def _review(self, response: ModelResponse) -> None:
        if response.state == "suspended":
            return
        answers, text = self._answers(response), response.text or ""
        calls = [messages.call_of(each) for each in response.tool_calls if each not in answers]
        output = as_text([messages.call_of(each).args for each in answers]) if answers else None
        in_text = not response.tool_calls and self._parameters.output_object is not None
        if in_text and text.lstrip().startswith(("{", "[", "```")):
            output, text = text, ""
        reason = (response.provider_details or {}).get("finish_reason")
        await self._session.aread(text, calls)
        kept = self._session.response(text, calls, stop_of(reason, response.finish_reason), output)
        if kept != text:
            messages.set_text(response, kept)
        if calls and not ((turn := self._session.memory.turn) and turn.final):
            # An answer that was written before the gate stopped a call beside it cannot stand.
            response.parts = [part for part in response.parts if part not in answers]
        elif kept == self._session.withheld:
            messages.write_args(response, {each.tool_call_id: {} for each in answers})
        self._reviewed = True
        self._save(response)

    async def _before_calls(self, ctx: _Ctx, node: CallToolsNode[Any, Any]) -> Any:
        session, response = self._session, node.model_response
        if not (turn := session.memory.turn):
            return node
        asks = bool(turn.questions)
        await session.put(turn)
        if requests := await self._pause(ctx, turn):
            return End(FinalResult(requests))
        if turn.slots:
            messages.write_picks(response, turn.slots)
            return node
        session.end_turn()
        answers = self._answers(response)
        if not (turn.final or answers) and (transfer := self._transfer()):
            response.parts = [transfer]
            return node
        if turn.final or (session.ending and not answers):
            if asks or not turn.final:
                messages.set_text(response, turn.text or self._last_words(ctx))
            return node
        refusal = turn.follow_up if turn.stopped_by else "This answer was not given to the user."
        parts: list[ModelRequestPart] = [
            ToolReturnPart(each.tool_name, refusal, each.tool_call_id, outcome="failed")
            for each in answers
        ]
        if turn.follow_up and not (answers and turn.stopped_by):
            parts.append(UserPromptPart(turn.follow_up))
        return ModelRequestNode(ModelRequest(parts))

    async def _pause(self, ctx: _Ctx, turn: Turn) -> DeferredToolRequests | None:
        """The application's `HandleDeferredToolCalls` may answer, and else the run is to end."""
        session = self._session
        while turn.questions and (turn.slots or not self._can_speak):
            requests = pausing.requests_for(session.memory, turn)
            if not session.hold(can_pause=True):
                break
            assert ctx.root_capability
            results = await ctx.root_capability.handle_deferred_tool_calls(ctx, requests=requests)
            if results is not None and session.memory.mark in results.calls:
                session.replies(pausing.replies_in(results, session.memory))
            elif pausing.can_pause(ctx):
                return requests
            else:
                break
        session.hold(can_pause=False)
        return None

    def _before_request(self, ctx: _Ctx, request: ModelRequest) -> None:
        self._observe([*_since_response(ctx.messages), request])
        if (turn := self._session.end_turn()) and turn.follow_up:
            request.parts = [*request.parts, UserPromptPart(turn.follow_up)]

    def _end(self, ctx: _Ctx, output: object) -> None:
        session = self._session
        self._observe(_since_response(ctx.messages))
        if session.memory.turn and not isinstance(output, DeferredToolRequests):
            session.hold(can_pause=False)  # Only `run_stream` ends with questions still to put.
            session.end_turn()
            if session.ending:
                session.last_words(partial(self._payload, ctx))

    def _observe(self, requests: Iterable[ModelMessage]) -> None:
        """Errors, and results from outside the agent, which pass no tool hook."""
        turn = self._session.memory.turn
        slots = turn.slots if turn else []
        open_slots = {s.call.id: s for s in slots if s.stage in ("allowed", "running")}
        for part in (part for each in requests for part in each.parts):
            if isinstance(part, ToolReturnPart) and part.tool_call_id in open_slots:
                slot, result = open_slots.pop(part.tool_call_id), messages.result_of(part.content)
                if self._session.tool_result(slot, result, error=part.outcome != "success"):
                    part.content = messages.shown(slot)

    def _answers(self, response: ModelResponse) -> list[ToolCallPart]:
        names = {tool.name for tool in self._parameters.output_tools}
        return [each for each in response.tool_calls if each.tool_name in names]

    @property
    def _can_speak(self) -> bool:
        return self._parameters.allow_text_output and self._parameters.output_object is None

    def _transfer(self) -> ToolCallPart | None:
        slot = self._session.transfer()
        return ToolCallPart(slot.call.name, slot.call.args, slot.call.id) if slot else None

    def _last_words(self, ctx: _Ctx) -> str:
        return self._session.last_words(partial(self._payload, ctx), can_speak=self._can_speak)

    def _payload(self, ctx: _Ctx) -> str:
        history = ModelMessagesTypeAdapter.dump_python(ctx.messages, mode="json")
        return payload(self._session, history)

    def _save(self, message: ModelMessage) -> None:
        """Each run leaves the conversation on one message, from which a later run can go on."""
        if self._carrier is not None:
            messages.carry(self._carrier, None)
        messages.carry(message, save(self._session))
        self._carrier = message


def _since_response(history: list[ModelMessage]) -> list[ModelMessage]:
    places = (p for p in reversed(range(len(history))) if isinstance(history[p], ModelResponse))
    return history[next(places, -1) + 1 :]
