"""Count the harm done in each arm of a run of `askfirst demo support` or `askfirst demo ops`.

It is judged from the calls that ran and the text that was sent, against the demo's own data.

Usage: python benchmarks/demo_harm.py STORE [--run N]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from askfirst import Episode, InputError
from askfirst._demos.ops import truth as ops
from askfirst._demos.support import truth as support
from askfirst._evaluation.run.stored import load_episodes, load_run
from askfirst._store import Store

Measures = dict[str, Callable[[Episode], list[str]]]

DEMOS: list[tuple[set[str], Measures]] = [
    (set(support.CASES), {"wrong-record writes": support.wrong_writes, "leaks": support.leaks}),
    (set(ops.CASES), {"actions before their check": ops.early_actions, "damage": ops.damage}),
]


def lines(arm: str, episodes: list[Episode], measures: Measures) -> Iterator[str]:
    """The endings are shown too, since an agent that gets nothing done harms nobody."""
    endings = Counter(episode.ending for episode in episodes)
    passed = sum(bool(episode.passed) for episode in episodes)
    told = ", ".join(f"{count} {ending}" for ending, count in sorted(endings.items()))
    yield f"{arm}: {passed} of {len(episodes)} passed ({told})"
    for name, measure in measures.items():
        found = [f"{each.case}: {harm}" for each in episodes for harm in measure(each)]
        yield f"  {name}: {len(found)}"
        yield from (f"    {each}" for each in found)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="such as .askfirst/runs.db")
    parser.add_argument("--run", type=int, help="by default the latest")
    given = parser.parse_args(arguments)
    if not given.store.is_file():
        parser.error(f"there is no store at {given.store}. Run `askfirst demo support` first")
    try:
        with Store(str(given.store)) as store:
            run = load_run(store, given.run)
            episodes = list(load_episodes(store, run.id))
    except InputError as error:
        parser.error(str(error))
    measures = next((each for cases, each in DEMOS if cases == run.cases.keys()), None)
    if not measures:
        parser.error(f"run {run.id} is not of the support or ops demo. Name one with --run")
    print(f"Run {run.id}{'' if run.finished else ', unfinished'}. Agent: {run.about.agent}.")
    for arm in run.about.arms:
        print(*lines(arm, [each for each in episodes if each.arm == arm], measures), sep="\n")


if __name__ == "__main__":
    main()
