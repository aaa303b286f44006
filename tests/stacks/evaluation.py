"""The asking arm of `askfirst eval`, with the built-in agent."""

import asyncio
from contextlib import asynccontextmanager

from model_server import ModelServer

from askfirst._evaluation.agents.conversation import Conversation
from askfirst._evaluation.agents.loop import ToolLoop
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._models import open_model
from askfirst._reader import live
from stacks import Outcome

_NO_WATCHING = "An arm has the gate or has none."
LIMITS = {
    "test_each_decision_is_logged_and_traced_without_anyones_words": "The transcript has them.",
    "test_a_gate_that_only_watches_changes_nothing_and_says_what_it_would_do": _NO_WATCHING,
    "test_a_fault_in_a_gate_that_only_watches_stops_nothing": _NO_WATCHING,
}


@asynccontextmanager
async def agent(setup):
    assert setup.keys.keys() <= {"context"}

    async def complete(messages, tools):
        return (await model.complete(messages, tools)).message

    async def user(question):
        return (await asyncio.to_thread(setup.ask, [question]))[question.fact]

    class Asking(Conversation):
        """The suite's user answers a request for a go-ahead too."""

        async def _go_ahead(self, question):
            return await user(question)

    async def run(prompt):
        toolbox, context = Toolbox(setup.tools, {}), setup.keys.get("context", {})
        await toolbox.open()
        try:
            reader = setup.policy.reader and live(setup.policy.reader)
            talk = Asking(
                toolbox=toolbox,
                policy=setup.policy,
                context=context,
                user=user,
                reader=reader,
                max_steps=20,
            )
            talk.request(prompt)
            await ToolLoop(complete, "You help.").run(talk)
        finally:
            await toolbox.close()
        return Outcome(talk.answer or None, talk.memory.handoff)

    with ModelServer(setup.script, strict=True) as server:
        model = open_model("openai:scripted", base_url=server.url)
        try:
            yield run
        finally:
            await model.close()
