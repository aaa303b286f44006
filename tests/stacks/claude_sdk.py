from contextlib import asynccontextmanager

import pytest
from claude_agent_sdk import query
from claude_cli import StreamingServer, ask, isolate, options, result_of, serve
from model_server import Say

from askfirst.adapters.claude_sdk import guard
from stacks import Outcome

LIMITS = {
    "test_the_reader_is_told_the_tools_own_description": "A hook is not given it.",
    "test_a_write_before_a_question_in_one_turn_does_not_run": (
        "Hooks see one call at a time, so the write has run before the question is known."
    ),
    "test_the_policys_handoff_tool_is_called_once_with_the_summary": "A hook cannot make a call.",
}


def _renamed(name, args):
    if name != "ask_user":
        return f"mcp__shop__{name}", args
    asked = [(q["question"], *(o["label"] for o in q["options"])) for q in args["questions"]]
    return ask(*asked).calls[0]


@asynccontextmanager
async def agent(setup):
    def script(body):
        step = setup.script(body)
        if not isinstance(step, Say):
            return step
        return Say(step.text, [_renamed(*each) for each in step.calls])

    async def run(prompt):
        result = await result_of(query(prompt=prompt, options=gated))
        outcome = gated.outcome(result)
        assert result.result == (outcome.text or "")
        return Outcome(outcome.text, outcome.handoff)

    with StreamingServer() as server, pytest.MonkeyPatch.context() as monkeypatch:
        server.script = script
        isolate(monkeypatch, setup.folder / "home", server.url)
        own = options(cwd=setup.folder, **serve({tool.__name__: tool for tool in setup.tools}))
        gated = guard(own, setup.policy, ask=setup.ask, **setup.keys)
        yield run
