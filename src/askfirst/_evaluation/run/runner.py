"""Running a suite's episodes, storing each as it ends, and resuming where a run stopped."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from contextvars import copy_context
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Protocol

from askfirst._evaluation.episode import Episode
from askfirst._evaluation.run.arms import Plan
from askfirst._evaluation.run.budget import Budget
from askfirst._evaluation.run.executor import Executor, Job, at_once, settle
from askfirst._evaluation.run.stored import RunMetadata, load_episodes, start_run
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.load import Suite
from askfirst._store import Store

Staging = Callable[[Suite, Plan, Store, Job], AbstractAsyncContextManager[Executor]]


class Watcher(Protocol):
    def started(self, suite: Suite, run: int, done: int, total: int) -> None: ...
    def ended(self, case: Case, episode: Episode) -> None: ...


async def run_suite(
    suite: Suite,
    plan: Plan,
    staging: Staging,
    store: Store,
    watcher: Watcher | None,
    budget: Budget,
) -> int:
    """Play every episode that the run still lacks, and return the run's id."""
    fingerprint, untouched = suite.fingerprint(plan.marks), copy_context()
    resumed = store.claim_run(fingerprint)
    jobs = jobs_left(suite, plan, store, resumed)
    if resumed and not jobs:
        return resumed
    budget.resume(load_episodes(store, resumed) if resumed else ())
    async with staging(suite, plan, store, jobs[0]) as stage:
        suite = replace(suite, warnings=[*suite.warnings, *stage.warnings])
        run = resumed or start_run(store, fingerprint, describe_run(suite, plan), suite.cases)
        if watcher:
            total = len(suite.cases) * len(plan.arms) * plan.repeats
            watcher.started(suite, run, total - len(jobs), total)
        waiting = iter(jobs)

        async def work() -> None:
            for job in waiting:
                case, arm, repeat = job
                play = partial(stage.play, run, job)
                if not (episode := await settle((case.id, arm, repeat), play, store, run, budget)):
                    return
                if watcher:
                    watcher.ended(case, episode)

        await at_once(min(stage.at_once, len(jobs)), work, untouched)
    return run


def jobs_left(suite: Suite, plan: Plan, store: Store, run: int | None) -> list[Job]:
    done = store.episode_keys(run, (case.id for case in suite.cases)) if run else set()
    return [job for job in in_order(suite, plan) if (job[0].id, *job[1:]) not in done]


def in_order(suite: Suite, plan: Plan) -> list[Job]:
    arms, repeats = plan.arms, range(plan.repeats)  # A run that stops early has whole repeats.
    if (model := suite.agent_model) and model.serial:  # An arm's episodes share a cached prefix.
        return [(case, arm, n) for n in repeats for arm in arms for case in suite.cases]
    # Side by side, so that a provider's bad hour falls on both arms alike.
    return [(case, arm, n) for n in repeats for case in suite.cases for arm in arms]


def describe_run(suite: Suite, plan: Plan) -> RunMetadata:
    own, model = suite.keys.agent, suite.agent_model
    names = [suite.external.name if suite.external else own.python or own.claude_sdk]
    return RunMetadata(
        suite=suite.document.source,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        arms=plan.arms,
        repeats=plan.repeats,
        questions=plan.questions,
        agent=" on ".join(filter(None, [*names, model.name if model else None])),
        user=suite.user.name if suite.user else "rules",
        judge=suite.judge.name if suite.judge else None,
        reader=suite.reader.model.name if suite.reader else None,
        policy=suite.policy.model_dump(mode="json", exclude_defaults=True),
        warnings=suite.warnings,
        shared_tools=not callable(suite.tools) and bool(suite.tools) and suite.keys.run_writes,
    )
