"""Taking one episode from the budget to the store."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from askfirst._evaluation.budget import Budget
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.recorded import attempt_at
from askfirst._evaluation.stored import save_episode
from askfirst._store import Store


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
