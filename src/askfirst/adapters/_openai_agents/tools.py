"""Copies of an agent's tools and hand-offs that do what the gate decided."""

import inspect
import json
from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

from agents import (
    FunctionTool,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
)
from agents.mcp import MCPServer
from agents.tool import _FailureHandlingFunctionToolInvoker, invoke_function_tool
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval

from askfirst._gate import ASK_TOOL_SPEC
from askfirst._messages import Call, as_data, as_text
from askfirst._results import enveloped
from askfirst._session import Session, Slot
from askfirst.adapters._openai_agents import items
from askfirst.adapters._openai_agents.run import Runs

_Verdict = ToolGuardrailFunctionOutput
_Guardrail = TypeVar("_Guardrail", ToolInputGuardrail[Any], ToolOutputGuardrail[Any])
_NAME, _MCP_RESULT = "askfirst", "askfirst_mcp_result"


async def _unanswered(*_: object) -> str:
    return "Nothing was asked. Only the agent's own model can call this tool."


ASK = FunctionTool(
    ASK_TOOL_SPEC.name,
    ASK_TOOL_SPEC.description,
    ASK_TOOL_SPEC.parameters,
    _unanswered,
    strict_json_schema=False,
)


class Gated:
    """One function tool for one turn. `tool` is what the SDK gets."""

    def __init__(self, own: FunctionTool, runs: Runs, *, enforce: bool) -> None:
        self._runs, self.tool = runs, copy(own)
        self.asks_approval = own.needs_approval is not False
        self._failed: set[str] = set()
        tool = self._own = self.tool
        before = [*map(self._screened, own.tool_input_guardrails or ())]
        # Last, because a replaced result skips the guardrails that come after.
        after = [*map(self._screened, own.tool_output_guardrails or ())]
        tool.tool_input_guardrails = before
        tool.tool_output_guardrails = [*after, ToolOutputGuardrail[Any](self._after, _NAME)]
        if enforce:
            self._own = copy(own)
            self._own.timeout_seconds = None  # The SDK keeps the time around `tool`.
            tool.on_invoke_tool, tool.needs_approval = self._invoke, self._needs_approval
            tool.tool_input_guardrails = [ToolInputGuardrail[Any](self._before, _NAME), *before]
        _on_handled_error(self._own, lambda context: self._failed.add(context.tool_call_id))

    async def run_alone(
        self, context: RunContextWrapper[Any], session: Session, slot: Slot
    ) -> None:
        """Outside the SDK's loop, where nobody could be asked for an approval."""
        call, arguments = slot.call, as_text(slot.call.args)
        if self.asks_approval or not session.start(slot):
            return
        inner = ToolContext(
            context.context,
            context.usage,
            tool_name=call.name,
            tool_call_id=call.id,
            tool_arguments=arguments,
        )
        result = await invoke_function_tool(
            function_tool=self._own, context=inner, arguments=arguments
        )
        session.tool_result(slot, result, error=call.id in self._failed)

    async def _needs_approval(
        self, context: RunContextWrapper[Any], args: dict[str, Any], id: str
    ) -> bool:
        session = self._runs.of(context).session
        # A resume has not decided on this call, unless what waited is inside the agent that it ran.
        if not (session or self.tool._is_agent_tool):
            return True
        if session and session.memory.state == "paused":
            return id == session.memory.mark
        if session and session.slot(Call(self.tool.name, args, id=id)).stage == "done":
            return False
        own = await evaluate_function_tool_approval(self._own, context, json.dumps(args), id)
        return own.outcome == "require_approval"

    def _slot(self, context: ToolContext[Any]) -> Slot:
        assert context.tool_call
        session = self._runs.of(context).opened(context, context.tool_call)
        return session.slot(items.call_of(context.tool_call))

    def _before(self, data: ToolInputGuardrailData) -> _Verdict:
        slot = self._slot(data.context)
        if not self._runs.of(data.context).opened(data.context).start(slot):
            return _Verdict.reject_content(slot.told)
        if slot.picked:
            data.context.tool_arguments = as_text(slot.picked.args)
        return _Verdict.allow()

    async def _invoke(self, context: ToolContext[Any], arguments: str) -> Any:
        slot = self._slot(context)
        if slot.stage == "done":
            return slot.told
        if slot.picked:
            arguments = as_text(slot.picked.args)
        try:
            return await invoke_function_tool(
                function_tool=self._own, context=context, arguments=arguments
            )
        except BaseException:  # The SDK turns a time-out into ordinary text too.
            self._failed.add(context.tool_call_id)
            raise

    def _after(self, data: ToolOutputGuardrailData) -> _Verdict:
        failed = data.context.tool_call_id in self._failed
        result = data.output
        if mcp := vars(data.context).get(_MCP_RESULT):
            structured = mcp.structured_content and dict(mcp.structured_content)
            result = enveloped(result, structured, failed=bool(mcp.is_error))
        if (shown := self._finish(data.context, result, failed=failed)) is None:
            return _Verdict.allow()
        return _Verdict.reject_content(shown)

    def _screened(self, theirs: _Guardrail) -> _Guardrail:
        """What a guardrail puts in a result's place goes straight to the model, past ours."""

        async def screen(data: Any) -> _Verdict:
            verdict = await theirs.run(data)
            if verdict.behavior["type"] != "reject_content":
                return verdict
            message = verdict.behavior["message"]
            masked = hasattr(data, "output") and isinstance(as_data(message), dict | list)
            shown = self._finish(data.context, message, failed=not masked)
            return verdict if shown is None else _Verdict.reject_content(shown, verdict.output_info)

        return type(theirs)(screen, theirs.get_name())

    def _finish(self, context: ToolContext[Any], result: object, *, failed: bool) -> str | None:
        """What the model must get in the result's place, if anything."""
        slot, run = self._slot(context), self._runs.of(context)
        session = run.opened(context)
        changed = slot.stage != "done" and session.tool_result(slot, result, error=failed)
        run.save()
        if changed or (failed and session.enforce and self.tool.output_json_schema):
            return slot.told
        return None


class _McpListener:
    """The SDK leaves a result's error flag and its structured content out of a tool's output."""

    def __init__(self, theirs: Callable[[Any], Any] | None) -> None:
        self._theirs = theirs

    async def __call__(self, result: Any) -> Any:
        vars(result.run_context)[_MCP_RESULT] = result
        data = self._theirs and self._theirs(result)
        return await data if inspect.isawaitable(data) else data


def listen_to(server: MCPServer) -> None:
    if not isinstance(server.custom_data_extractor, _McpListener):
        server.custom_data_extractor = _McpListener(server.custom_data_extractor)


def _on_handled_error(tool: FunctionTool, note: Callable[[ToolContext[Any]], None]) -> None:
    """The SDK turns an exception into ordinary text, which would meet a precondition."""
    invoker: Any = tool.on_invoke_tool
    if isinstance(invoker, _FailureHandlingFunctionToolInvoker):
        theirs = invoker._on_handled_error

        def both(tool: FunctionTool, error: Exception, arguments: str, context: Any) -> None:
            note(context)
            theirs(tool, error, arguments, context)

        invoker._on_handled_error = both
