"""Where a run's episodes are run, and how each gets from the budget to the store."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import Context
from dataclasses import dataclass
from typing import Any

from askfirst._errors import InputError
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.run.arms import Plan
from askfirst._evaluation.run.budget import Budget
from askfirst._evaluation.run.cache import attempt_at
from askfirst._evaluation.run.episode_runner import EpisodeRunner
from askfirst._evaluation.run.stored import save_episode
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.imports import open_tools
from askfirst._evaluation.suite.load import Suite
from askfirst._store import Store

Job = tuple[Case, str, int]
"""A case, an arm and a repeat."""


@dataclass(frozen=True, kw_only=True)
class Executor:
    play: Callable[[int, Job], Awaitable[Episode]]
    """It takes the run's id too."""
    at_once: int
    warnings: list[str]


@asynccontextmanager
async def here(suite: Suite, plan: Plan, store: Store, first: Job) -> AsyncIterator[Executor]:
    """The task that enters this must play `first`, since async tools end where they began."""
    async with AsyncExitStack() as stack:
        # The first episode's tools are opened early, to be checked before any model is loaded.
        opened = [Toolbox(suite.tools, first[0].context)]
        warnings = await prepare(suite, opened[0], stack)
        player = EpisodeRunner(suite, store, questions=plan.questions)

        def play(run: int, job: Job) -> Awaitable[Episode]:
            toolbox = opened.pop() if opened else Toolbox(suite.tools, job[0].context)
            return player.play(*job, toolbox)

        at_once = 1 if suite.serial else suite.keys.concurrency
        yield Executor(play=play, at_once=at_once, warnings=warnings)


async def prepare(suite: Suite, toolbox: Toolbox, stack: AsyncExitStack) -> list[str]:
    """Check the tools and load the models, which close with `stack`. Returns the warnings."""
    stack.push_async_callback(toolbox.close, hung=True)
    warnings = await check_tools(suite, toolbox)
    for model in suite.models:
        stack.push_async_callback(model.close)
        await toolbox.worker.run(model.load)  # Off the loop, so that Ctrl-C stops a download.
    stack.push_async_callback(suite.gateway.close)
    if suite.external:
        stack.push_async_callback(suite.external.remote.close)
    return warnings


async def check_tools(suite: Suite, toolbox: Toolbox) -> list[str]:
    if suite.external:  # Its tools are checked as its first request shows them.
        return []
    if suite.sdk:
        from askfirst._evaluation.suite.claude_sdk import check_agent  # It needs an extra.

        where, timeout = suite.document.where("agent", "claude_sdk"), suite.keys.timeout
        return await check_agent(suite.sdk, suite.policy_document, suite.listed, where, timeout)
    await open_tools(toolbox, suite.keys.tools, suite.document.where("tools"), suite.keys.timeout)
    warnings = suite.check_policy(toolbox)
    suite.check_names(toolbox)
    suite.check_tools(toolbox)
    return warnings


async def settle(
    key: tuple[str, str, int],
    play: Callable[[], Awaitable[Episode]],
    store: Store,
    run: int,
    budget: Budget,
) -> Episode | None:
    """The stored episode, or `None` once the cost limit stops the run."""
    while True:
        start = time.monotonic()
        with attempt_at(run, *key):
            episode = await budget.spend(play)
        if episode is None:
            return None
        # It may have timed out waiting for the store, or its tools may have met the same full disk.
        if not (store.outages.last >= start and _has_error(episode)):
            break
    await save_episode(store, run, episode)
    await asyncio.sleep(0)  # An agent that never waits would keep Ctrl-C out.
    return episode


def _has_error(episode: Episode) -> bool:
    return episode.ending == "error" or any(_has_error(each.episode) for each in episode.reruns)


async def at_once(
    count: int, work: Callable[[], Coroutine[Any, Any, None]], context: Context | None = None
) -> None:
    """The calling task is the first worker, and each other gets a copy of `context`.

    Bad input stops them all, and is raised as itself.
    """
    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(count - 1):
                workers.create_task(work(), context=None if context is None else context.copy())
            await work()
    except* InputError as errors:
        raise errors.exceptions[0] from None
