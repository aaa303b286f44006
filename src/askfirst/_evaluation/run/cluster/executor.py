"""A cluster as the place where a run's episodes are played."""

import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from askfirst._evaluation.run.arms import Plan
from askfirst._evaluation.run.cluster.bundle import pack
from askfirst._evaluation.run.cluster.connection import LOCAL, connected
from askfirst._evaluation.run.cluster.worker_pool import WorkerPool
from askfirst._evaluation.run.executor import Executor, Job
from askfirst._evaluation.suite.load import Suite
from askfirst._install import version
from askfirst._store import Store


@asynccontextmanager
async def on_cluster(
    address: str,
    path: Path,
    columns: Mapping[str, str],
    suite: Suite,
    plan: Plan,
    store: Store,
    first: Job,
) -> AsyncIterator[Executor]:
    """Nothing of the environment is sent, so each worker calls a model with its own key."""
    set_up: dict[str, object] = {
        "version": version(),
        "columns": dict(columns),
        "questions": plan.questions,
        "reader": suite.policy.reader and suite.policy.reader.model,
        "models": [model.identity for model in suite.models],
    }
    warnings = []
    if address == LOCAL:
        set_up |= {"suite": str(path), "cwd": str(Path.cwd()), "imports": sys.path}
    else:
        folder = path.parent.resolve()
        named = [folder / n for n in (suite.keys.cases, suite.keys.policy) if isinstance(n, str)]
        bundle = pack(path, [*named, *suite.code_files], store.location.file)
        warnings = bundle.warnings
        relative = Path(os.path.relpath(folder / path.name)).as_posix()
        set_up |= {"suite": relative, "cwd": bundle.cwd, "imports": [], "archive": bundle.archive}
    at_once = suite.keys.concurrency
    each = 1 if suite.serial else at_once
    async with (
        # A local model uses every core of its machine by itself.
        connected(address, each) as client,
        WorkerPool(client, set_up, store, most=at_once, each=each).running() as pool,
    ):
        yield Executor(play=pool.play, at_once=at_once, warnings=warnings + await pool.assembled())
