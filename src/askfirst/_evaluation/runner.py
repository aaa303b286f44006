"""Running a suite's episodes, storing each as it ends, and resuming where a run stopped."""

from collections.abc import Iterator
from contextlib import AsyncExitStack
from contextvars import Context, copy_context
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Protocol

from askfirst._agents.tools import Toolbox
from askfirst._evaluation.arms import Plan
from askfirst._evaluation.budget import Budget
from askfirst._evaluation.case import Case
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.play import Player
from askfirst._evaluation.pool import at_once
from askfirst._evaluation.settling import settle
from askfirst._evaluation.stored import About, load_episodes, start_run
from askfirst._evaluation.suite import Suite
from askfirst._evaluation.tool_source import open_tools
from askfirst._store import Store

Job = tuple[Case, str, int]
"""A case, an arm and a repeat."""


class Watcher(Protocol):
    def started(self, suite: Suite, run: int, done: int, total: int) -> None: ...
    def ended(self, case: Case, episode: Episode) -> None: ...


async def run_suite(
    suite: Suite, plan: Plan, store: Store, watcher: Watcher | None, budget: Budget
) -> int:
    """Play every episode that the run still lacks, and return the run's id."""
    fingerprint, untouched = suite.fingerprint(plan.marks), copy_context()
    run = store.claim_run(fingerprint)
    done = store.episode_keys(run, (case.id for case in suite.cases)) if run else set()
    jobs = [job for job in in_order(suite, plan) if (job[0].id, *job[1:]) not in done]
    if run and not jobs:
        return run
    budget.resume(load_episodes(store, run) if run else ())
    async with AsyncExitStack() as stack:
        # The first episode's tools are opened early, to be checked before any model is loaded.
        first = Toolbox(suite.tools, jobs[0][0].context)
        stack.push_async_callback(first.close, hung=True)
        suite = replace(suite, warnings=[*suite.warnings, *await check_tools(suite, first)])
        for model in suite.models:
            stack.push_async_callback(model.close)
            await first.worker.run(model.load)  # Off the loop, so that Ctrl-C stops a download.
        run = run or start_run(store, fingerprint, describe_run(suite, plan), suite.cases)
        if watcher:
            watcher.started(suite, run, len(done), len(done) + len(jobs))
        rest = ((job, Toolbox(suite.tools, job[0].context)) for job in jobs[1:])
        every = chain([(jobs[0], first)], rest)
        await _play_all(suite, plan, store, run, every, watcher, untouched, budget)
    return run


def in_order(suite: Suite, plan: Plan) -> list[Job]:
    arms, repeats = plan.arms, range(plan.repeats)  # A run that stops early has whole repeats.
    if suite.model and suite.model.serial:  # An arm's episodes share a prefix, computed once.
        return [(case, arm, n) for n in repeats for arm in arms for case in suite.cases]
    # Side by side, so that a provider's bad hour falls on both arms alike.
    return [(case, arm, n) for n in repeats for case in suite.cases for arm in arms]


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


async def _play_all(
    suite: Suite,
    plan: Plan,
    store: Store,
    run: int,
    jobs: Iterator[tuple[Job, Toolbox]],
    watcher: Watcher | None,
    context: Context,
    budget: Budget,
) -> None:
    player = Player(suite, store, questions=plan.questions)

    async def work() -> None:
        for (case, arm, repeat), toolbox in jobs:
            play = partial(player.play, case, arm, repeat, toolbox)
            if not (episode := await settle((case.id, arm, repeat), play, store, run, budget)):
                return
            if watcher:
                watcher.ended(case, episode)

    serial = any(model.serial for model in suite.models)
    # This task opened the first episode's tools, and async ones must end where they began.
    await at_once(1 if serial else suite.keys.concurrency, work, context)


def describe_run(suite: Suite, plan: Plan) -> About:
    own = suite.keys.agent
    return About(
        suite=suite.document.source,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        arms=plan.arms,
        repeats=plan.repeats,
        questions=plan.questions,
        agent=suite.model.name if suite.model else str(own.python or own.claude_sdk),
        user=suite.user.name if suite.user else "rules",
        judge=suite.judge.name if suite.judge else None,
        policy=suite.policy.model_dump(mode="json", exclude_defaults=True),
        warnings=suite.warnings,
        shared_tools=not callable(suite.tools) and bool(suite.tools) and suite.keys.run_writes,
    )
