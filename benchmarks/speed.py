"""The same episodes through askfirst, pydantic-evals, Inspect and a bare loop, side by side.

Usage: python benchmarks/speed.py [cpu] [http] [wall] [start] [gate] [--episodes 500] [--rounds 1]

The model is scripted. The peers are installed from harnesses/requirements.txt into an environment
of their own. Each harness has one process, which first plays a few episodes untimed, so that no
import is counted. A timed job is the whole of a run: cases, episodes, scores, storage and result.
"""

import argparse
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

import platformdirs

HERE = Path(__file__).parent / "harnesses"
OURS, BARE, PEERS = "askfirst", "bare loop", ("pydantic-evals", "Inspect")
HARNESSES = (OURS, *PEERS, BARE)
CALLS, AT_ONCE, WARM_UP = 3, 8, 16
WAITING_EPISODES, WAITING_AT_ONCE, SECONDS_A_CALL = 1000, 64, 2
STARTS, CONVERSATIONS = 5, 7
QUIET = {
    "OPENAI_API_KEY": "dummy-key",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "LOGFIRE_IGNORE_NO_CONFIG": "1",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
}


def peers_python(folder: Path) -> Path:
    python, wanted = folder / "bin" / "python", HERE / "requirements.txt"
    installed, mark = folder / "installed.txt", f"{sys.version}\n{wanted.read_text()}"
    if not (installed.exists() and installed.read_text() == mark):
        print(f"Installing the peers into {folder}", file=sys.stderr)
        uv = shutil.which("uv") or shutil.which("uv", path=HERE.parents[1] / ".uv" / "bin")
        if not uv:
            sys.exit("This needs uv. `make test` installs it into .uv.")
        make = ["venv", "--allow-existing", "--python", sys.executable, folder]
        for step in (make, ["pip", "install", "--python", python, "--requirements", wanted]):
            subprocess.run([uv, "--quiet", *step], check=True)
        installed.write_text(mark)
    return python


class Bench:
    def __init__(self, options: argparse.Namespace, stack: ExitStack) -> None:
        self.options, self._stack = options, stack
        self.names = [name for name in HARNESSES if name not in options.without]
        home = stack.enter_context(tempfile.TemporaryDirectory())
        # Nothing is inherited, so no key, proxy or tracing of the user's is ever seen.
        self.environment = {"PATH": os.environ["PATH"], "HOME": home, **QUIET}
        self._processes: dict[str, subprocess.Popen] = {}
        self._urls: dict[str, str] = {}
        self._firsts = count(100_000, 100_000)

    def python(self, name: str) -> Path:
        return peers_python(self.options.peers) if name in PEERS else Path(sys.executable)

    def play(self, name: str, episodes: int, at_once: int, delay: float | None) -> dict:
        """With a `delay`, the model is a server that takes so long over each call."""
        if name not in self._processes:
            script = f"with_{name.lower().replace('-', '_').replace(' ', '_')}.py"
            self._processes[name] = self._stack.enter_context(self._start(name, script))
            server = self._stack.enter_context(self._start(OURS, "server.py"))
            self._urls[name] = f"http://127.0.0.1:{int(server.stdout.readline())}"
        url, before = None if delay is None else f"{self._urls[name]}/{delay}", self._served(name)
        job = {"episodes": episodes, "at_once": at_once, "url": url, "first": next(self._firsts)}
        print(json.dumps(job), file=self._processes[name].stdin, flush=True)
        done = json.loads(self._processes[name].stdout.readline() or sys.exit(f"{name} crashed."))
        calls = done["calls"] + self._served(name) - before
        if (done["passed"], calls) != (episodes, CALLS * episodes):
            sys.exit(f"{name} passed {done['passed']} of {episodes} episodes in {calls} calls.")
        return done

    def _served(self, name: str) -> int:
        with build_opener(ProxyHandler({})).open(self._urls[name]) as response:
            return int(response.read())

    @contextmanager
    def _start(self, name: str, script: str) -> Iterator[subprocess.Popen]:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [self.python(name), HERE / script]
        with subprocess.Popen(command, env=self.environment, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()


def show(title: str, figures: dict[str, float], unit: str) -> None:
    print(f"\n{title}")
    for name, figure in figures.items():
        print(f"  {name:<40}{figure:>9.2f} {unit}", flush=True)


def judge(what: str, figure: float, bases: list[float], target: float | None) -> None:
    if bases:
        ratio = figure / min(bases)
        verdict = (
            f" (at most {target:g}: {'met' if ratio <= target else 'MISSED'})" if target else ""
        )
        print(f"  {what}: {ratio:.3f}{verdict}", flush=True)


def of(figures: dict[str, float], *names: str) -> list[float]:
    return [figures[name] for name in names if name in figures]


def cpu_per_episode(bench: Bench, delay: float | None) -> dict[str, float]:
    episodes = bench.options.episodes
    for name in bench.names:
        bench.play(name, WARM_UP, AT_ONCE, delay)
    rounds = [
        {name: bench.play(name, episodes, AT_ONCE, delay)["cpu"] for name in bench.names}
        for _ in range(bench.options.rounds)
    ]
    return {name: median(each[name] for each in rounds) / episodes * 1e3 for name in bench.names}


def cpu(bench: Bench) -> None:
    show("CPU per episode, model in process, store on", ms := cpu_per_episode(bench, None), "ms")
    judge("of the faster peer", ms[OURS], of(ms, *PEERS), 0.25)


def http(bench: Bench) -> None:
    show("CPU per episode, loopback HTTP", ms := cpu_per_episode(bench, 0), "ms")
    judge("of three bare calls", ms[OURS], of(ms, BARE), 1.25)
    for peer in PEERS:
        judge(f"of {peer}", ms[OURS], of(ms, peer), None)


def wall(bench: Bench) -> None:
    def seconds(name: str) -> float:
        return bench.play(name, WAITING_EPISODES, WAITING_AT_ONCE, SECONDS_A_CALL)["wall"]

    for name in bench.names:
        bench.play(name, WARM_UP, AT_ONCE, 0)
    # Two at a time, since they mostly wait. askfirst runs beside the one that needs most CPU.
    order = [name for name in (OURS, "Inspect", "pydantic-evals", BARE) if name in bench.names]
    with ThreadPoolExecutor(2) as pool:
        took = dict(zip(order, pool.map(seconds, order), strict=True))
    ideal = math.ceil(WAITING_EPISODES / WAITING_AT_ONCE) * CALLS * SECONDS_A_CALL
    title = f"{WAITING_EPISODES:,} episodes, {SECONDS_A_CALL} s a call, {WAITING_AT_ONCE} at once"
    show(title, {name: took[name] for name in bench.names} | {"ideal": ideal}, "s")
    judge("of the ideal", took[OURS], [ideal], 1.25)


def start(bench: Bench) -> None:
    peers = {"pydantic-evals": "import pydantic_evals", "Inspect": "import inspect_ai"}
    ours = {"import askfirst": 1 / 8, "from askfirst import Gate": None, "askfirst --help": 1 / 4}
    commands = {code: [sys.executable, "-c", code] for code in ("pass", *ours)}
    commands["askfirst --help"] = [Path(sys.executable).with_name("askfirst"), "--help"]
    commands |= {peers[n]: [bench.python(n), "-c", peers[n]] for n in bench.names if n in peers}

    def seconds(command: list) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        subprocess.run(command, env=bench.environment, check=True, stdout=subprocess.DEVNULL)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before[0]
        return used if bench.options.busy else time.perf_counter() - before[1]

    # The first round writes the bytecode.
    _, *rounds = ({k: seconds(v) for k, v in commands.items()} for _ in range(1 + STARTS))
    ms = {name: median(each[name] for each in rounds) * 1e3 for name in commands}
    show(f"A new process, {'CPU' if bench.options.busy else 'wall'} time", ms, "ms")
    for name, target in ours.items():
        judge(f"{name}, of the faster peer", ms[name], of(ms, *peers.values()), target)


def gate(_: Bench) -> None:
    from harnesses.gate_review import review_seconds

    firsts, sizes = count(10_000, 1000), (10, 1000)
    rounds = [{n: review_seconds(n, next(firsts)) for n in sizes} for _ in range(CONVERSATIONS)]
    ms = {f"after {n:,} events": median(each[n] for each in rounds) * 1e3 for n in sizes}
    show("CPU for a gate review", ms, "ms")
    few, many = ms.values()
    judge("after 1,000, of after 10", many, [few], 2)


def main() -> None:
    rows = {row.__name__: row for row in (cpu, http, wall, start, gate)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("rows", nargs="*", help=f"of {', '.join(rows)}; default: all")
    add("--episodes", type=int, default=500, help="in a job of the CPU rows; an even number")
    add("--rounds", type=int, default=1, help="of the CPU rows, whose median is shown")
    add("--without", nargs="+", default=[], choices=HARNESSES[1:], help="harnesses to leave out")
    add("--busy", action="store_true", help="time a new process by its CPU, on a busy machine")
    cache = platformdirs.user_cache_path("askfirst") / "peers"
    add("--peers", type=Path, default=cache, metavar="FOLDER", help="the peers' environment")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"there is no row named {unknown.pop()}")
    if options.episodes < 2 or options.episodes % 2 or options.rounds < 1:
        parser.error("give an even number of episodes from 2 up, and at least one round")
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with ExitStack() as stack:
        bench = Bench(options, stack)
        for name in options.rows or rows:
            rows[name](bench)


if __name__ == "__main__":
    main()
