"""The demo's time on the local model, against the same calls made one by one with no prefix cache.

Usage: python benchmarks/prefix_cache.py [--cases N] [--sample N] [--seed 0] [--model local]

It plays the reports demo in a new store, and then sends the model the very same requests again with
its cache switched off. `--cases` plays a seeded sample of the demo's cases, and `--sample` sends a
seeded sample of the calls again. Loading the model is not timed.
"""

import argparse
import asyncio
import random
import shutil
import sys
import tempfile
import time
from contextlib import chdir
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import yaml

import askfirst
from askfirst._models import open_model
from askfirst._models.engine import Engine


@dataclass
class Timed:
    engine: Engine
    request: dict
    response: dict
    start: float
    wall: float
    cpu: float

    @property
    def prompt(self) -> int:
        return self.response["usage"]["prompt_tokens"]

    @property
    def computed(self) -> int:
        return self.response["timings"]["prompt_n"]

    @property
    def prefix(self) -> str:
        return str([self.request["messages"][0], self.request.get("tools")])


async def timed(engine: Engine, request: dict, post=Engine.post) -> Timed:
    wall, cpu = time.perf_counter(), time.process_time()
    response = await post(engine, "/v1/chat/completions", request)
    spent = time.perf_counter() - wall, time.process_time() - cpu
    return Timed(engine, request, response, wall, *spent)


def play_demo(options: argparse.Namespace, chance: random.Random) -> tuple[list[Timed], float]:
    """Its model calls, and the seconds from the first of them to the finished report."""
    calls, post = [], Engine.post

    async def watched(engine: Engine, route: str, body: dict) -> dict:
        if "messages" not in body:
            return await post(engine, route, body)
        calls.append(await timed(engine, body))
        return calls[-1].response

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(files("askfirst") / "_demos" / "reports", ".", dirs_exist_ok=True)
        suite, cases = (
            yaml.safe_load(Path(n).read_bytes()) for n in ("askfirst.yaml", "cases.yaml")
        )
        picked = sorted(chance.sample(range(len(cases)), min(options.cases, len(cases))))
        suite["cases"] = [cases[place] for place in picked]
        suite["agent"] |= {"model": options.model, "request_timeout": 3600}
        Path("askfirst.yaml").write_text(yaml.safe_dump(suite | {"timeout": 3600}))
        with patch.object(Engine, "post", watched):
            arms = askfirst.evaluate().arms
    passed = ", ".join(f"{name} {arm.passed}" for name, arm in arms.items())
    print(f"Played {len(picked)} of {len(cases)} cases (seed {options.seed}). Passed: {passed}.")
    return calls, time.perf_counter() - calls[0].start


def show(title: str, calls: list[Timed]) -> None:
    wall, cpu, prompt, computed = (
        sum(getattr(call, key) for call in calls) for key in ("wall", "cpu", "prompt", "computed")
    )
    print(f"{title:<34}{len(calls):>6}{wall:>9.1f}{cpu:>9.1f}{prompt:>9,}{computed:>10,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=10**6, help="default: all")
    parser.add_argument("--sample", type=int, default=10**6, help="default: every call")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default="local")
    options = parser.parse_args()
    if min(options.cases, options.sample) < 1 or not options.model.startswith("local"):
        parser.error("give at least one case and one call, and a local model")
    sys.stdout.reconfigure(line_buffering=True)
    chance, model = random.Random(options.seed), open_model(options.model)
    model.load()  # The demo shares this copy, which then outlasts it.
    calls, seconds = play_demo(options, chance)
    print(f"The demo took {seconds:.1f} s.")
    for prefix in dict.fromkeys(call.prefix for call in calls):
        first, *later = (call for call in calls if call.prefix == prefix)
        least = min((call.prompt - call.computed for call in later), default=0)
        print(
            f"A prefix with {len(first.request.get('tools', ()))} tools: its first call computed "
            f"{first.computed} tokens, and each of {len(later)} more found at least {least} cached."
        )
    print(f"\n{'':<34}{'calls':>6}{'wall, s':>9}{'CPU, s':>9}{'prompt':>9}{'computed':>10}")
    show("the demo", calls)
    places = sorted(chance.sample(range(len(calls)), min(options.sample, len(calls))))
    sample = [calls[place] for place in places]
    if len(sample) < len(calls):
        show("the sample, as it ran in the demo", sample)
    again = [asyncio.run(timed(c.engine, c.request | {"cache_prompt": False})) for c in sample]
    show("the same with no prefix cache", again)
    asyncio.run(model.close())
    same = sum(
        one.response["choices"] == other.response["choices"]
        for one, other in zip(sample, again, strict=True)
    )
    print(f"\n{same} of {len(sample)} replies were the same.")
    scale = len(calls) / len(sample)
    uncached, cpu = (scale * sum(getattr(c, key) for c in again) for key in ("wall", "cpu"))
    if scale > 1:
        print(f"Estimated from calls {places}, times {scale:.1f}:")
    print(
        f"With no cache the calls take {uncached:.0f} s, {uncached / seconds:.2f} times the demo, "
        f"and {cpu / sum(call.cpu for call in calls):.2f} times the CPU of its calls."
    )


if __name__ == "__main__":
    main()
