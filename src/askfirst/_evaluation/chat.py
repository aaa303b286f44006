"""The asking arm of a suite's built-in agent, with a person as the user. Nothing is stored."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from contextvars import copy_context
from functools import partial
from typing import Protocol

from askfirst._evaluation.agents.conversation import Conversation, Ended
from askfirst._evaluation.agents.events import Event, Stopped
from askfirst._evaluation.agents.loop import ToolLoop
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.suite.load import Suite
from askfirst._gate import Question
from askfirst._messages import Message, ToolSpec
from askfirst._models import ModelError


class Person(Protocol):
    def request(self) -> str: ...
    def reply(self, question: Question) -> str: ...
    def watch(self, event: Event) -> None: ...


async def chat(suite: Suite, person: Person) -> None:
    model, toolbox = suite.model, Toolbox(suite.tools, {})
    assert model

    async def complete(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Message:
        return (await model.complete(messages, tools)).message

    async def user(question: Question) -> str:
        return await toolbox.worker.run(partial(copy_context().run, person.reply, question))

    async with AsyncExitStack() as stack:
        stack.push_async_callback(toolbox.close, hung=True)
        await toolbox.open()
        for each in suite.models:
            stack.push_async_callback(each.close)
            await toolbox.worker.run(each.load)
        agent = ToolLoop(complete, suite.keys.agent.system, repeats_itself=model.serial)
        conversation = Conversation(
            toolbox=toolbox,
            policy=suite.policy,
            context={},
            user=user,
            reader=suite.reader.take if suite.reader else None,
            max_steps=suite.max_steps,
            watch=person.watch,
        )
        while not conversation.escalated and (request := await toolbox.worker.run(person.request)):
            conversation.request(request)
            try:
                await agent.run(conversation)
            except (Ended, ModelError) as error:
                person.watch(
                    Stopped(what="The agent stopped.", rule="no_answer", message=str(error))
                )
