"""Where a run's episodes are played: by default, in this process."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from askfirst._agents.tools import Toolbox
from askfirst._evaluation.arms import Plan
from askfirst._evaluation.case import Case
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.play import Player
from askfirst._evaluation.suite import Suite
from askfirst._evaluation.tool_source import open_tools
from askfirst._store import Store

Job = tuple[Case, str, int]
"""A case, an arm and a repeat."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    play: Callable[[int, Job], Awaitable[Episode]]
    """It takes the run's id too."""
    at_once: int
    warnings: list[str]


@asynccontextmanager
async def here(suite: Suite, plan: Plan, store: Store, first: Job) -> AsyncIterator[Stage]:
    """The task that enters this must play `first`, since async tools end where they began."""
    async with AsyncExitStack() as stack:
        # The first episode's tools are opened early, to be checked before any model is loaded.
        opened = [Toolbox(suite.tools, first[0].context)]
        warnings = await prepare(suite, opened[0], stack)
        player = Player(suite, store, questions=plan.questions)

        def play(run: int, job: Job) -> Awaitable[Episode]:
            toolbox = opened.pop() if opened else Toolbox(suite.tools, job[0].context)
            return player.play(*job, toolbox)

        at_once = 1 if suite.serial else suite.keys.concurrency
        yield Stage(play=play, at_once=at_once, warnings=warnings)


async def prepare(suite: Suite, toolbox: Toolbox, stack: AsyncExitStack) -> list[str]:
    """Check the tools and load the models, which close with `stack`. Returns the warnings."""
    stack.push_async_callback(toolbox.close, hung=True)
    warnings = await check_tools(suite, toolbox)
    for model in suite.models:
        stack.push_async_callback(model.close)
        await toolbox.worker.run(model.load)  # Off the loop, so that Ctrl-C stops a download.
    return warnings


async def check_tools(suite: Suite, toolbox: Toolbox) -> list[str]:
    if suite.sdk:
        from askfirst._evaluation.sdk_suite import check_agent  # It needs an extra.

        where, timeout = suite.document.where("agent", "claude_sdk"), suite.keys.timeout
        return await check_agent(suite.sdk, suite.policy_document, suite.listed, where, timeout)
    await open_tools(toolbox, suite.keys.tools, suite.document.where("tools"), suite.keys.timeout)
    warnings = suite.check_policy(toolbox)
    suite.check_names(toolbox)
    suite.check_tools(toolbox)
    return warnings
