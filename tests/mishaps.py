"""Runs that meet a fault, each checked against a clean run. Linux only.

The command line, the store, the cluster and the signals are real. Only the model is scripted.
`benchmarks/recovery.py` repeats these many times, and the tests once or twice.
"""

import json
import multiprocessing
import os
import resource
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import suites
import yaml
from model_server import ModelServer, Say
from services import query, until

from askfirst._cli import main
from askfirst._store import outages

CONCURRENCY = 4
WAITING = "Waiting up to"
# Each command starts with its libraries loaded, so that no kill is spent on an import.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        *("askfirst._cli.output", "askfirst._evaluation.evaluate", "askfirst._models.client"),
        *("pydantic_ai.models.openai", "openai.resources.chat", "genai_prices.data"),
        *("alembic.command", "psycopg", "sqlalchemy.dialects.postgresql", "distributed"),
    ]
)
_SCORE = """
def score(episode):
    with open({log!r}, "a") as log:
        log.write(f"{{episode.case}} {{episode.arm}}\\n")
    return episode.answer.endswith("900." if "gross" not in episode.prompt else "1200.")
"""


def _command(folder, name, arguments, size_limit, patience):
    os.chdir(folder)
    os.environ["OPENAI_API_KEY"] = "dummy-key-0123456789"
    for number, suffix in ((1, "out"), (2, "err")):
        os.dup2(os.open(f"{name}.{suffix}", os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.stdout, sys.stderr = (os.fdopen(n, "w", buffering=1, closefd=False) for n in (1, 2))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, resource.RLIM_INFINITY))
    outages.PATIENCE = patience or outages.PATIENCE
    main(arguments)


class Command:
    """`askfirst ... --json` in a process of its own."""

    _names = count()

    def __init__(self, folder, *arguments, size_limit=resource.RLIM_INFINITY, patience=None):
        self._stem = folder / f".command-{next(self._names)}"
        given = (folder, self._stem.name, [*arguments, "--json"], size_limit, patience)
        self.process = _PROCESSES.Process(target=_command, args=given, daemon=True)
        self.process.start()

    @property
    def said(self):
        return "\n".join(suites.lines(f"{self._stem}.err"))

    def status(self):
        self.process.join(180)
        self.process.kill()
        return self.process.exitcode

    def report(self):
        assert self.status() == 0, self.said
        return json.loads(Path(f"{self._stem}.out").read_text())


class Trial:
    """A folder with a suite, and its store."""

    def __init__(self, lab, store=None, **keys):
        self.lab, self.folder = lab, Path(tempfile.mkdtemp(dir=lab.root))
        self.store = store or str(self.folder / ".askfirst/runs.db")
        self._flags = ["--store", store] if store else []
        self._log = self.folder / ".scored"
        (self.folder / "tools.py").write_text(suites.TOOLS + _SCORE.format(log=str(self._log)))
        self.write_suite("askfirst.yaml", "week", **keys)

    def write_suite(self, file, period, **keys):
        def case(n):
            make, basis = (suites.clear, "gross ") if n % 3 == 0 else (suites.ambiguous, "")
            prompt = f"What was {basis}revenue in {period} {n}?"
            return make(f"{period}-{n}", prompt=prompt, expect={"python": "tools.py:score"})

        suite = {
            "cases": [case(n) for n in range(self.lab.size // 2)],
            "agent": {"model": "openai:gpt-4o", "base_url": self.lab.server.url},  # For its price.
            "tools": "tools.py:TOOLS",
            "policy": suites.policy(suites.BASIS),
            "run_writes": True,
            "concurrency": CONCURRENCY,
        }
        (self.folder / file).write_text(yaml.safe_dump(suite | keys))

    def start(self, *arguments, **limits):
        return Command(self.folder, *arguments, *self._flags, **limits)

    def rows(self, statement):
        if "://" in self.store:
            made = query(self.store, "SELECT to_regclass('episodes')")[0][0]
            return query(self.store, statement) if made else []
        # Read-only, so that it leaves the log for the next command to recover.
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(f"file:{self.store}?mode=ro", uri=True)) as database,
        ):
            return database.execute(statement).fetchall()
        return []

    def stored(self, run):
        rows = self.rows(f"SELECT episode FROM episodes WHERE run_id = {run}")
        episodes = [json.loads(text) | {"seconds": 0} for (text,) in rows]
        return sorted(episodes, key=lambda each: (each["case"], each["arm"]))

    @property
    def scored(self):
        """How often each episode was played to its end."""
        return Counter(suites.lines(self._log))

    def check(self, report, *, cut_short=0):
        """Its report and its episodes are the clean run's, tokens and cost included."""
        run = report["run"]["id"]
        assert _result(report) == _result(self.lab.clean)
        assert self.stored(run) == self.lab.clean_episodes
        assert self.rows("SELECT DISTINCT run_id FROM episodes") == [(run,)]
        assert self.scored.total() <= self.lab.size + cut_short


def _result(report, *unlike):
    return report | {"run": report["run"] | dict.fromkeys(["id", "started", *unlike])}


class Lab:
    """A scripted model, and the result of a clean run of `size` episodes in SQLite."""

    def __init__(self, root, size):
        self.root, self.size, self._at = root, size, {}
        self.server = ModelServer(self._reply, strict=True)
        self.server._http.handle_error = lambda *_: None  # A killed client leaves half a request.

    def __enter__(self):
        self.server.__enter__()
        self._calls = count()
        Trial(self).start("eval", "--dry-run").report()  # So that the next is timed when warm.
        trial, start = Trial(self), time.monotonic()
        self.clean = trial.start("eval").report()
        self.seconds, self.clean_episodes = time.monotonic() - start, trial.stored(1)
        self.calls = self.clean["run"]["usage"]["calls"]
        assert len(self.clean_episodes) == self.size == self.calls / 2
        assert self.clean["gain"]["estimate"] > 0 < self.clean["run"]["cost"]["total"]
        return self

    def __exit__(self, *_):
        self.server.__exit__()

    def _reply(self, body):
        if action := self._at.pop(next(self._calls), None):
            action()
        last = body["messages"][-1]
        if last["role"] != "tool":
            return Say(calls=[("revenue", {"basis": "gross"})])
        return f"Revenue was {900 if '900' in last['content'] else 1200}."

    def during_call(self, number, action):
        """The model holds that call until `action` returns, so the run is surely under way."""
        self._calls, self._at = count(), {number: action}


def kills(lab, chance, most, store=None):
    """Kill one run until it ends. Returns how many kills landed at each stage."""
    trial, landed, kept = Trial(lab, store), Counter(), {}
    while True:
        command = trial.start("eval")
        if landed.total() < most:
            command.process.join(chance.uniform(0, lab.seconds * 0.8))
            command.process.kill()
        if command.status() != -9:
            break
        stored = [" ".join(row) for row in trial.rows("SELECT case_id, arm FROM episodes")]
        kept = {key: trial.scored[key] for key in stored} | kept
        if trial.rows("SELECT id FROM runs WHERE finished"):
            landed["printing"] += 1
            command = trial.start("report")
            break
        landed["reporting" if len(stored) == lab.size else "playing" if stored else "starting"] += 1
    trial.check(command.report(), cut_short=CONCURRENCY * landed.total())
    assert {key: trial.scored[key] for key in kept} == kept, "A stored episode was played again."
    return landed


def killed_worker(lab, chance, cluster, store=None):
    cluster.wait_for_workers()
    trial, before = Trial(lab, store), len(cluster.workers)
    lab.during_call(
        chance.randrange(lab.calls // 2), lambda: cluster.kill_worker(chance.randrange(2))
    )
    try:
        report = trial.start("eval", "--cluster", cluster.address).report()
    finally:
        if killed := before - len(cluster.workers):
            cluster.add_worker()
    assert killed == 1
    trial.check(report, cut_short=CONCURRENCY)


def two_at_once(lab, same_suite, store=None):
    """Both make the store at once, and neither goes on until the other has started its run."""
    trial, script = Trial(lab, store), lab.server.script
    trial.write_suite("other.yaml", "month")
    both = threading.Event()
    lab.server.script = lambda body: both.wait(90) and script(body)
    try:
        files = ["askfirst.yaml", "askfirst.yaml" if same_suite else "other.yaml"]
        commands = [trial.start("eval", file) for file in files]
        until(lambda: all(each.said for each in commands))
    finally:
        both.set()
        lab.server.script = script
    reports = [each.report() for each in commands]
    assert sorted(each["run"]["id"] for each in reports) == [1, 2]
    # Two runs of one suite answer some of each other's calls from the store.
    unlike = ("usage", "cost") if same_suite else ("suite",)
    for report in reports:
        as_first = json.loads(json.dumps(report).replace("month", "week"))
        assert _result(as_first, *unlike) == _result(lab.clean, *unlike)
        assert len(trial.stored(report["run"]["id"])) == lab.size
    assert trial.scored.total() == 2 * lab.size


def database_restart(lab, chance, postgres, mode, down=0.0, **keys):
    def restart():
        postgres.stop(mode)
        try:
            until(lambda: WAITING in command.said)
            time.sleep(down)
        finally:
            postgres.start()

    trial, restarting = (
        Trial(lab, postgres.new_database(), **keys),
        threading.Thread(target=restart),
    )
    lab.during_call(chance.randrange(lab.calls // 4), restarting.start)
    command = trial.start("eval")
    report = command.report()
    restarting.join()
    assert WAITING in command.said
    trial.check(report)


def full_disk(lab, chance, *, freed_in_time, disk=None):
    """`disk` is a small file system to fill. Without one, a limit on file sizes stands in."""
    room = chance.randrange(100_000, 100_000 + 10_000 * lab.size)
    limits = {} if freed_in_time else {"patience": 0.3}
    if disk:
        for earlier in disk.iterdir():
            shutil.rmtree(earlier)
        trial = Trial(lab, str(Path(tempfile.mkdtemp(dir=disk), "runs.db")))
        free = os.statvfs(disk)
        (disk / "ballast").write_bytes(bytes(free.f_bavail * free.f_frsize - room))
    else:
        trial, limits["size_limit"] = Trial(lab), room
    command = trial.start("eval", **limits)
    until(lambda: WAITING in command.said or not command.process.is_alive())
    assert WAITING in command.said, command.said
    if not freed_in_time:
        assert command.status() == 2
        assert "give the same command again" in command.said
        assert "Traceback" not in command.said
    if disk:
        (disk / "ballast").unlink()
    elif freed_in_time:
        resource.prlimit(command.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    report = (command if freed_in_time else trial.start("eval")).report()
    trial.check(report, cut_short=0 if freed_in_time else CONCURRENCY)
