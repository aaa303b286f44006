"""Put runs through faults, and check that each ends as a clean run does. Linux only.

Usage: python benchmarks/recovery.py [--kills 100] [--times 5] [--seed 0] [FAULT ...]

A run passes if its report and its stored episodes equal a clean run's, tokens and cost included,
and no stored episode was played again. The model is scripted. All else is real, and on loopback.
As root, a tmpfs of 8 MB is filled. Otherwise a limit on file sizes stands in for the full disk.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import mishaps
from services import NO_POSTGRES, Cluster, Postgres, postgres_programs


def kills(lab, chance, given, postgres):
    for name, store in (("SQLite", lambda: None), ("PostgreSQL", postgres.new_database)):
        landed, runs = Counter(), 0
        while (left := given.kills - landed.total()) > 0:
            landed += mishaps.kills(lab, chance, left, store())
            runs += 1
        stages = ", ".join(f"{count} while {stage}" for stage, count in landed.most_common())
        yield f"{landed.total()} kills over {runs} runs in {name}: {stages}"


def worker(lab, chance, given, postgres):
    with Cluster() as cluster:
        for number in range(given.times):
            store = postgres.new_database() if number % 2 else None
            mishaps.killed_worker(lab, chance, cluster, store)
    yield f"{given.times} runs that each lost one of two Dask workers, in the two stores by turns"


def pairs(lab, chance, given, postgres):
    for same_suite in (True, False):
        for _ in range(given.times):
            mishaps.two_at_once(lab, same_suite)
            mishaps.two_at_once(lab, same_suite, postgres.new_database())
        suites = "one suite" if same_suite else "two suites"
        yield f"{given.times} pairs of runs of {suites} in one folder, in each store"


def restart(lab, chance, given, postgres):
    for mode, name in (("fast", "restarts"), ("immediate", "crashes")):
        for _ in range(given.times):
            mishaps.database_restart(lab, chance, postgres, mode, down=chance.uniform(0, 2))
        yield f"{given.times} {name} of PostgreSQL"


def disk(lab, chance, given, postgres):
    with small_disk(lab.root / "disk") as small:
        for in_time, how in (
            (True, "freed while the run waited"),
            (False, "freed after it gave up"),
        ):
            for _ in range(given.times):
                mishaps.full_disk(lab, chance, freed_in_time=in_time, disk=small)
            yield f"{given.times} full disks ({'tmpfs' if small else 'size limit'}), {how}"


@contextmanager
def small_disk(folder: Path):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        yield None
        return
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


FAULTS = {each.__name__: each for each in (kills, worker, pairs, restart, disk)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"of {', '.join(FAULTS)}")
    parser.add_argument("--kills", type=int, default=100, help="for each store")
    parser.add_argument("--times", type=int, default=5, help="for each other fault")
    parser.add_argument("--episodes", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    given, failed = parser.parse_args(), False
    if unknown := set(given.faults) - set(FAULTS):
        parser.error(f"there is no fault named {min(unknown)}")
    if not postgres_programs():
        parser.error(NO_POSTGRES)
    with (
        tempfile.TemporaryDirectory() as root,
        Postgres() as postgres,
        mishaps.Lab(Path(root), given.episodes) as lab,
    ):
        for name in given.faults or FAULTS:
            start = time.monotonic()
            try:
                for line in FAULTS[name](lab, random.Random(given.seed), given, postgres):
                    print(f"As a clean run: {line} ({time.monotonic() - start:.0f} s)", flush=True)
                    start = time.monotonic()
            except AssertionError:
                failed = True
                print(f"FAILED: {name}\n{traceback.format_exc()}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
