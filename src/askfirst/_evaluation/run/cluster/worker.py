"""A process on a worker, whose event loop plays the episodes that it is sent.

Each message is a line of JSON. The first in is the set-up. After it come `play`, and the `answer`
to a `recall` or a `keep`. Out go `ready`, `recall`, `keep`, `played` and `fault`.
"""

import asyncio
import json
import os
import sys
import time
from contextlib import AsyncExitStack, suppress
from importlib.metadata import version
from itertools import count
from pathlib import Path
from threading import Thread
from typing import IO, Any, cast

from askfirst._errors import InputError
from askfirst._evaluation.agents.spending import collected
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.run.budget import Budget
from askfirst._evaluation.run.cache import attempt_at
from askfirst._evaluation.run.cluster.bundle import unpack
from askfirst._evaluation.run.episode_runner import EpisodeRunner
from askfirst._evaluation.run.executor import prepare
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.load import Suite, load_suite
from askfirst._store import Store
from askfirst._store.encoding import encode

Json = dict[str, Any]

_LAST_SECONDS = 8


class Channel:
    """The way to the process that started the run, and so to the store."""

    def __init__(self, outward: IO[str]) -> None:
        self._outward, self._numbers = outward, count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    def send(self, kind: str, **message: object) -> None:
        with suppress(BrokenPipeError):  # The worker has died, and the input ends next.
            print(encode({"kind": kind, **message}), file=self._outward, flush=True)

    async def recall(self, key: str) -> Json | None:
        return cast("Json | None", await self._ask("recall", key=key))

    async def keep(self, key: str, reply: Any) -> None:
        await self._ask("keep", key=key, reply=reply)

    async def _ask(self, kind: str, **message: object) -> object:
        number = next(self._numbers)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        self.send(kind, number=number, **message)
        return await answer

    def answered(self, message: Json) -> None:
        if not (answer := self._waiting.pop(message["number"])).cancelled():
            answer.set_result(message["value"])


def _load(set_up: Json) -> Suite:
    if (own := version("askfirst")) != set_up["version"]:
        raise InputError(f"It has askfirst {own}. Install {set_up['version']} there, as here.")
    if archive := set_up.pop("archive", None):
        unpack(archive)
        Path(set_up["cwd"]).mkdir(parents=True, exist_ok=True)
    os.chdir(set_up["cwd"])
    sys.path += [each for each in set_up["imports"] if each not in sys.path]
    path = Path(set_up["suite"])
    suite = load_suite(path, UserCode(path.parent), columns=set_up["columns"])
    for model, wanted in zip(suite.models, set_up["models"], strict=True):
        if model.identity != wanted:  # Its replies would be stored as the other's.
            raise InputError(
                f"Its model is {model.identity}, and here it is {wanted}. Give both the same "
                "base URL, or the same model file."
            )
    return Budget().metered(suite)


async def _play(
    suite: Suite, player: EpisodeRunner, case: Case, job: Json, channel: Channel
) -> None:
    arm, repeat = job["arm"], job["repeat"]
    with attempt_at(job["run"], case.id, arm, repeat), collected() as spent:
        episode = await player.play(case, arm, repeat, Toolbox(suite.tools, case.context))
    channel.send("played", number=job["number"], episode=episode, cost=spent.by_role())


async def _serve(set_up: Json, inward: IO[str], channel: Channel) -> None:
    messages = asyncio.Queue[Json]()
    listening = (inward, messages, asyncio.get_running_loop(), asyncio.current_task())
    Thread(target=_listen, args=listening, daemon=True).start()
    suite = _load(set_up)
    cases = {case.id: case for case in suite.cases}
    async with AsyncExitStack() as stack:
        toolbox = Toolbox(suite.tools, suite.cases[0].context)
        warnings = await prepare(suite, toolbox, stack)
        await toolbox.close()
        # A player uses a store only as `recorded.Replies`, which the channel is.
        player = EpisodeRunner(suite, cast(Store, channel), questions=set_up["questions"])
        channel.send("ready", warnings=warnings)
        async with asyncio.TaskGroup() as episodes:
            while message := await messages.get():
                if message["kind"] == "play":
                    case = cases[message["case"]]
                    episodes.create_task(_play(suite, player, case, message, channel))
                else:
                    channel.answered(message)


def _listen(
    inward: IO[str],
    messages: asyncio.Queue[Json],
    loop: asyncio.AbstractEventLoop,
    serving: asyncio.Task[None],
) -> None:
    """A thread, so that the shard ends with its worker even if an agent blocks the loop."""
    with suppress(ValueError, RuntimeError):  # Half a line, or a loop that has closed.
        for line in inward:
            loop.call_soon_threadsafe(messages.put_nowait, json.loads(line))
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(serving.cancel)
    time.sleep(_LAST_SECONDS)  # For the tools' clean-up.
    os._exit(1)


def main() -> None:
    inward, channel = os.fdopen(os.dup(0)), Channel(os.fdopen(os.dup(1), "w"))
    # What an agent reads or prints must not touch the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        if set_up := inward.readline():
            asyncio.run(_serve(json.loads(set_up), inward, channel))
    except* InputError as errors:
        channel.send("fault", message=str(errors.exceptions[0]))
    except* asyncio.CancelledError:
        pass


if __name__ == "__main__":
    main()
