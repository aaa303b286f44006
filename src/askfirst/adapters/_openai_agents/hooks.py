"""Where the SDK calls the gate: an agent's hooks, its output type and its `tool_use_behavior`."""

from typing import Any

from agents import (
    Agent,
    AgentHooks,
    AgentOutputSchemaBase,
    FunctionToolResult,
    ModelResponse,
    RunContextWrapper,
    ToolsToFinalOutputResult,
    UserError,
)
from agents.run_internal.turn_resolution import check_for_final_output_from_tools

from askfirst.adapters._openai_agents.run import Runs, current_run

_Context = RunContextWrapper[Any]
_GO_ON = ToolsToFinalOutputResult(is_final_output=False)


class Hooks(AgentHooks[Any]):
    """The gate's hooks, and then the application's."""

    def __init__(self, runs: Runs, theirs: AgentHooks[Any] | None) -> None:
        self._runs, self._theirs = runs, theirs or AgentHooks()

    async def on_start(self, context: Any, agent: Agent[Any]) -> None:
        self._runs.start_agent(context)
        await self._theirs.on_start(context, agent)

    async def on_llm_start(
        self, context: _Context, agent: Agent[Any], system_prompt: str | None, input_items: Any
    ) -> None:
        self._runs.of(context).before_model(context, input_items)
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: _Context, agent: Agent[Any], response: ModelResponse
    ) -> None:
        await self._runs.of(context).after_model(context, response)
        await self._theirs.on_llm_end(context, agent, response)

    async def on_end(self, context: Any, agent: Agent[Any], output: Any) -> None:
        self._runs.of(context).check_end()
        await self._theirs.on_end(context, agent, output)

    async def on_handoff(self, context: _Context, agent: Agent[Any], source: Agent[Any]) -> None:
        await self._theirs.on_handoff(context, agent, source)

    async def on_tool_start(self, context: _Context, agent: Agent[Any], tool: Any) -> None:
        await self._theirs.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: _Context, agent: Agent[Any], tool: Any, result: Any
    ) -> None:
        await self._theirs.on_tool_end(context, agent, tool, result)


class Text(AgentOutputSchemaBase):
    """Plain text, except for a turn whose text the gate has taken out.

    No hook can send a model back to work. But the SDK does that itself for an empty answer, when
    the output is not plain text.
    """

    def is_plain_text(self) -> bool:
        return not ((run := current_run.get()) and run.goes_on)

    def name(self) -> str:
        return "str"

    def json_schema(self) -> dict[str, Any]:
        raise UserError("This agent's output is plain text, which has no JSON schema.")

    def is_strict_json_schema(self) -> bool:
        return False

    def validate_json(self, json_str: str) -> str:
        return json_str


class AfterTools:
    """Ends the run for a question or a hand-off, and never with a refusal for its answer."""

    def __init__(self, runs: Runs, agent: Agent[Any]) -> None:
        self._runs = runs
        self._theirs = Agent[Any](agent.name, tool_use_behavior=agent.tool_use_behavior)

    async def __call__(
        self, context: _Context, results: list[FunctionToolResult]
    ) -> ToolsToFinalOutputResult:
        run = self._runs.of(context)
        if not (session := run.session) or session.memory.state == "paused":
            return _GO_ON
        turn = session.end_turn()
        for item in [each.run_item for each in results if each.run_item][-1:]:
            run.carry_on(item.raw_item)
        if session.ending:
            made = [each.run_item.to_input_item() for each in results if each.run_item]
            return ToolsToFinalOutputResult(True, await run.last_words(context, made))
        if turn and (turn.follow_up or any(slot.refused for slot in turn.slots)):
            return _GO_ON
        verdict = await check_for_final_output_from_tools(self._theirs, results, context)
        if not verdict.is_final_output:
            return verdict
        output = verdict.final_output if run.structured else str(verdict.final_output)
        session.conclude(None if run.structured else output)
        run.save()
        return ToolsToFinalOutputResult(True, output)


def is_structured(agent: Agent[Any]) -> bool:
    given = agent.output_type
    if isinstance(given, AgentOutputSchemaBase):
        return not (isinstance(given, Text) or given.is_plain_text())
    return given not in (None, str)
