"""A process on a worker that plays one run's episodes. It is a client of the scheduler."""

# Dask leaves these calls untyped.
# mypy: disable-error-code="no-untyped-call"

import asyncio
import logging
import os
import pickle
import sys
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any, cast

from distributed import Client, Queue, Security
from distributed.comm.core import CommClosedError

from askfirst._errors import InputError, first_error
from askfirst._evaluation.agents.spending import collected
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.run.budget import Budget
from askfirst._evaluation.run.cache import attempt_at
from askfirst._evaluation.run.cluster.bundle import unpack
from askfirst._evaluation.run.cluster.link import Link, Lost
from askfirst._evaluation.run.episode_runner import EpisodeRunner
from askfirst._evaluation.run.executor import prepare
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.load import Suite, load_suite
from askfirst._install import version
from askfirst._store import Store

_LAST_SECONDS = 8


class Shard:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def start(self, stack: AsyncExitStack) -> None:
        set_up = await self._link.call("set_up")
        self._suite = suite = _load(set_up)
        self._cases = {case.id: case for case in suite.cases}
        toolbox = Toolbox(suite.tools, suite.cases[0].context)
        warnings = await prepare(suite, toolbox, stack)
        await toolbox.close()
        # Of a store, the runner uses only `recall` and `keep`.
        self._runner = EpisodeRunner(suite, cast(Store, self), questions=set_up["questions"])
        await self._link.call("ready", warnings)

    async def play(self, run: int, id: str, arm: str, repeat: int) -> object:
        case = self._cases[id]
        toolbox = Toolbox(self._suite.tools, case.context)
        with attempt_at(run, id, arm, repeat), collected() as spent:
            episode = await self._runner.play(case, arm, repeat, toolbox)
        return episode, spent.by_role()

    async def recall(self, key: str) -> Any:
        return await self._link.call("recall", key)

    async def keep(self, key: str, reply: Any) -> None:
        await self._link.call("keep", key, reply)


def _load(set_up: dict[str, Any]) -> Suite:
    if (own := version()) != set_up["version"]:
        raise InputError(f"It has askfirst {own}. Install {set_up['version']} there, as here.")
    if archive := set_up.pop("archive", None):
        unpack(archive)
        Path(set_up["cwd"]).mkdir(parents=True, exist_ok=True)
    os.chdir(set_up["cwd"])
    sys.path += [each for each in set_up["imports"] if each not in sys.path]
    path = Path(set_up["suite"])
    suite = load_suite(
        path, UserCode(path.parent), columns=set_up["columns"], reader=set_up["reader"]
    )
    for model, wanted in zip(suite.models, set_up["models"], strict=True):
        if model.identity != wanted:  # Its replies would be stored as the other's.
            raise InputError(
                f"Its model is {model.identity}, and here it is {wanted}. Give both the same "
                "base URL, or the same model file."
            )
    return Budget().metered(suite)


async def _serve(
    lifeline: IO[bytes], scheduler: str, security: Security, inward: str, outward: str
) -> None:
    Thread(target=_end_with, args=(lifeline, asyncio.current_task()), daemon=True).start()
    client = Client(scheduler, security=security, asynchronous=True, set_as_default=False)
    async with client, AsyncExitStack() as stack, asyncio.TaskGroup() as tasks:
        link = Link(await Queue(inward, client), await Queue(outward, client))
        shard = Shard(link)
        tasks.create_task(link.serve(play=shard.play))
        await shard.start(stack)


def _end_with(lifeline: IO[bytes], serving: asyncio.Task[None]) -> None:
    """A thread, so that the shard ends with its task even if the suite blocks the loop."""
    os.read(lifeline.fileno(), 1)
    with suppress(RuntimeError):  # The loop has closed.
        serving.get_loop().call_soon_threadsafe(serving.cancel)
    time.sleep(_LAST_SECONDS)  # For the tools' clean-up.
    os._exit(1)


def main() -> None:
    lifeline = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # An agent that reads its input gets none.
    sys.stdout = sys.stderr
    logging.getLogger("distributed.client").disabled = True  # It logs a traceback as it gives up.
    *connection, fault = pickle.load(lifeline)
    try:
        asyncio.run(_serve(lifeline, *connection))
    except* InputError as errors:
        fault.write_text(str(first_error(errors)), "utf-8", errors="replace")
    except* CommClosedError:
        print("askfirst: A shard has lost its scheduler, and ends.")
    except* (Lost, asyncio.CancelledError):
        pass


if __name__ == "__main__":
    main()
