"""Whether a run ends as a clean one does when the provider fails, or a tool or an agent hangs.

Usage: python benchmarks/provider_faults.py [provider] [key] [hangs] [--cases 250] [--seed 0]

The model is scripted, on loopback. Every run is `askfirst eval` in a process of its own, with the
real waits between attempts. Exits with 1 if any run differs from its clean one.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from model_server import Fail, ModelServer
from troubles import (
    FAULTS,
    HANGS,
    Unreliable,
    guesser,
    run_command,
    stored,
    write_hanging_suite,
    write_suite,
)

FORMATS = ("openai", "anthropic")
RESULT = ("verdict", "arms", "gain", "episodes")
REQUEST_TIMEOUT, EPISODE_TIMEOUT, AT_ONCE = 5, 20, 64
HANG_CASES, HANGING, HANG_TIMEOUT = 50, [20], 1

Line = tuple[bool, str]


def result(folder: Path) -> list[object]:
    done = run_command(folder)
    if done.returncode:
        sys.exit(f"askfirst eval failed:\n{done.stderr}")
    return [json.loads(done.stdout)[key] for key in RESULT]


def suite(folder: Path, cases: int, wire: str, server: ModelServer) -> Path:
    agent = {"model": f"{wire}:scripted", "base_url": server.url}
    agent["request_timeout"] = REQUEST_TIMEOUT
    return write_suite(folder, cases, agent, concurrency=AT_ONCE, timeout=EPISODE_TIMEOUT)


def provider(root: Path, options: argparse.Namespace) -> Iterator[Line]:
    for wire in FORMATS:
        with ModelServer(guesser, strict=True) as server:
            expected = result(clean := suite(root / f"{wire} clean", options.cases, wire, server))
            server.script = script = Unreliable(options.seed)
            got = result(faulty := suite(root / wire, options.cases, wire, server))
        wanted, episodes = stored(clean), stored(faulty)
        same = sum(episodes.get(key) == episode for key, episode in wanted.items())
        faults = ", ".join(f"{script.counts[kind]} {kind}" for kind in FAULTS)
        yield (
            got == expected and same == len(episodes) == 2 * options.cases and not script.too_soon,
            f"{wire}: {script.counts.total()} requests ({faults}), {script.too_soon} before their "
            f"Retry-After. {same} of {len(episodes)} stored episodes as in the clean run",
        )


def key(root: Path, options: argparse.Namespace) -> Iterator[Line]:
    for wire in FORMATS:
        times: list[float] = []

        def refuse(_: object, times: list[float] = times) -> Fail:
            times.append(time.monotonic())
            return Fail(401, "Incorrect key: wrong-key-0123456789", kind="authentication_error")

        with ModelServer(refuse) as server:
            folder = suite(root / f"{wire} key", options.cases, wire, server)
            done = run_command(folder, key="wrong-key-0123456789")
            seconds, requests, kept = time.monotonic() - times[0], len(times), len(stored(folder))
            server.script = guesser
            result(folder)
        told = "_API_KEY" in done.stderr and "wrong-key" not in done.stdout + done.stderr
        later = stored(folder).values()
        answered = sum(each["ending"] == "answered" for each in later)
        yield (
            (done.returncode, told, kept) == (2, True, 0)
            and requests <= AT_ONCE
            and answered == 2 * options.cases,
            f"{wire}, wrong key: exit {done.returncode}, {seconds:.1f} s after the first of "
            f"{requests} requests, with {kept} episodes stored. With the right key, {answered} of "
            f"{len(later)} answered",
        )


def hangs(root: Path, _: argparse.Namespace) -> Iterator[Line]:
    result(clean := write_hanging_suite(root / "clean", HANG_CASES, [], "waits", "tool", 60))
    others = {key: each for key, each in stored(clean).items() if int(key[0][1:]) not in HANGING}
    for who, how in product(("agent", "tool"), HANGS):
        folder = root / f"{who} {how}"
        result(write_hanging_suite(folder, HANG_CASES, HANGING, how, who, HANG_TIMEOUT))
        episodes = stored(folder)
        same = sum(episodes.pop(key, None) == each for key, each in others.items())
        late = sum(each["reason"].startswith("It timed out") for each in episodes.values())
        yield (
            same == len(others) and late == len(episodes) == 2 * len(HANGING),
            f"{who} {how}: {late} of {len(episodes)} timed out, "
            f"{same} of {len(others)} others as in the clean run",
        )


def main() -> int:
    parts = {part.__name__: part for part in (provider, key, hangs)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--cases", type=int, default=250, help="each is played in two arms")
    parser.add_argument("--seed", type=int, default=0)
    options, failed = parser.parse_args(), False
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part named {unknown.pop()}")
    with tempfile.TemporaryDirectory() as root:
        for name in options.parts or parts:
            for holds, line in parts[name](Path(root), options):
                print("ok    " if holds else "FAILED", line, flush=True)
                failed |= not holds
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
