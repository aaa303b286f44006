"""Runs on a real Dask cluster. The agents and the model are scripted."""

import io
import json
import signal
import subprocess
import sys
import textwrap
from base64 import b64decode
from pathlib import Path
from subprocess import PIPE
from zipfile import ZipFile

import psutil
import pytest
from model_server import Say
from services import HOST, WORKERS_KEY, free_port, until
from suites import ASKS, agent, ambiguous, by_turn, clear, lines

import askfirst
from askfirst._evaluation.run.cluster import bundle, connection, worker_pool

CASES = [clear(f"c{n}", prompt=f"Gross revenue in week {n}?") for n in range(12)]
SUITE = "{cases: ../cases.json, agent: {python: 'agent.py:run'}, concurrency: 3}"
KEY = "dummy-key-0123456789"


def test_workers_get_the_files_and_share_the_limits_on_concurrency_and_cost(project, cluster):
    cluster.wait_for_workers()
    Path("suite/data").mkdir(parents=True)
    project.write("suite/data/total.txt", "1200")
    project.write("suite/lazy.py", "total = open('suite/data/total.txt').read()")
    project.write("cases.json", json.dumps(CASES))
    project.write("suite/askfirst.yaml", SUITE)
    source = agent("""
        import lazy, time
        print("Not for the channel.")
        start = time.time()
        await asyncio.sleep(0.1)
        task.report_cost(1)
        return json.dumps([lazy.total, __file__, start, time.time()])
    """)
    project.write("suite/agent.py", source)
    report = askfirst.evaluate("suite", cluster=cluster.address, max_cost=20.5)
    assert (report.run.finished, report.run.cost.total) == (False, 20)
    totals, files, starts, ends = zip(*(json.loads(e.answer) for e in report.episodes), strict=True)
    assert set(totals) == {"1200"}
    assert len({Path(file).relative_to(cluster.folder).parts[0] for file in files}) == 2
    assert max(sum(s <= at < e for s, e in zip(starts, ends, strict=True)) for at in starts) == 3
    assert not any(Path(file).exists() for file in files)
    assert askfirst.evaluate("suite", dry_run=True).stored == 20


def test_workers_use_their_own_key_and_the_runs_stored_calls(project, cluster, server):
    server.script = by_turn(Say("net"))
    user = {"model": "openai:scripted", "base_url": server.url}
    project.suite(ASKS, [ambiguous()], user=user, concurrency=1)
    project.write("notes.txt", f"My key is {KEY}.")
    there = project.cli("eval", "--json", "--questions", "--cluster", cluster.address).json
    assert {each["authorization"] for each in server.headers} == {f"Bearer {WORKERS_KEY}"}
    assert "key or a password: notes.txt" in there["warnings"][0]
    assert WORKERS_KEY.encode() not in Path(".askfirst/runs.db").read_bytes()
    server.requests.clear()
    here = project.cli("eval", "--json", "--questions").json
    assert (here["episodes"], server.requests) == (there["episodes"], [])
    assert here["question_quality"]["branching"] == 1


def test_a_worker_with_another_model_stops_the_run_before_it_starts(project, cluster, server):
    project.suite({"model": "openai:scripted"}, concurrency=1)  # The workers have another URL.
    done = project.cli("eval", "--cluster", cluster.address)
    assert (done.status, server.requests) == (2, [])
    assert "On the worker tcp://" in done.err
    assert "Give both the same base URL" in done.err


def test_a_local_cluster_keeps_to_loopback_and_outlives_a_shard(project):
    dies_once = agent("""
        import os, psutil
        if "week 5" in task.prompt and not os.path.exists("died"):
            open("died", "w").close()
            os._exit(1)
        sockets = psutil.Process().parent().net_connections("inet")
        return json.dumps([1200, os.getpid(), [each.laddr.ip for each in sockets]])
    """)
    project.suite(dies_once, CASES)
    report = project.cli("eval", "--json", "--cluster", "local").json
    assert [each["passed"] for each in report["episodes"]] == [True] * 24
    _, shards, hosts = zip(*(json.loads(e["answer"]) for e in report["episodes"]), strict=True)
    assert {host for each in hosts for host in each} == {HOST}
    assert Path("died").exists()
    assert not any(map(psutil.pid_exists, shards))


WAITS = agent("""
    import os, pathlib
    pathlib.Path({meeting!r}, {name!r}).write_text(str(os.getpid()))
    while len(os.listdir({meeting!r})) < 2:
        await asyncio.sleep(0.02)
    import own
    return own.NAME + open("name.txt").read()
""")


@pytest.fixture
def start(tmp_path, cluster):
    """Starts a run in its own process and folder, whose agent waits until a second one runs."""
    (meeting := tmp_path / "meeting").mkdir()
    cluster.wait_for_workers()
    started = []

    def start(name):
        (folder := tmp_path / name).mkdir()
        suite = {"cases": CASES[:1], "agent": {"python": "agent.py:run"}}
        (folder / "askfirst.yaml").write_text(json.dumps(suite))
        source = textwrap.dedent(WAITS).format(meeting=str(meeting), name=name)
        (folder / "agent.py").write_text(source)
        (folder / "own.py").write_text(f"NAME = {name!r}")
        (folder / "name.txt").write_text(name)
        command = [sys.executable, "-m", "askfirst", "eval", "--json", "--cluster", cluster.address]
        # A shell starts a background job with SIGINT ignored, and a child would inherit that.
        keys = {"text": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        started.append(subprocess.Popen(command, cwd=folder, stdout=PIPE, stderr=PIPE, **keys))
        return started[-1]

    start.shard = lambda: int(until(lambda: "".join(lines(meeting / "a"))))
    yield start
    for run in started:
        run.kill()
        run.communicate()


def test_two_runs_at_once_each_have_their_own_modules_and_folder(start):
    for name, run in {name: start(name) for name in "ab"}.items():
        episodes = json.loads(run.communicate(timeout=90)[0])["episodes"]
        assert [each["answer"] for each in episodes] == [name * 2] * 2


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "killed"])
def test_a_shard_ends_with_its_run(start, ending):
    run, shard = start("a"), start.shard()
    run.send_signal(ending)
    until(lambda: not psutil.pid_exists(shard), 30)
    assert "Traceback" not in run.communicate(timeout=30)[1]


def test_a_case_that_always_kills_its_shard_is_named_and_the_workers_live_on(
    project, cluster, monkeypatch
):
    monkeypatch.setattr(worker_pool, "_ATTEMPTS", 2)
    cluster.wait_for_workers()
    project.suite(agent("import os; os._exit(1)"), CASES[:1], concurrency=1)
    done = project.cli("eval", "--cluster", cluster.address)
    assert (done.status, "died 2 times while it played case c0" in done.err) == (2, True)
    assert [each.poll() for each in cluster.workers] == [None, None]


def test_hidden_ignored_and_secret_files_are_not_sent(project, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "0123456789abcdef")
    subprocess.run(["git", "init", "--quiet"], check=True)
    for folder in ("env", "dumps"):
        Path(folder).mkdir()
    unsent = {
        **dict.fromkeys([".env", "env/pyvenv.cfg", "dumps/all.sql", "runs.db", "runs.db-wal"], ""),
        ".gitignore": "dumps/\ncases.csv",
        "token.txt": "0123456789abcdef",
        "id.pem": "-----BEGIN PRIVATE KEY-----",
        "Makefile": "STORE = postgresql://me:s3cret@db/runs",
    }
    sent = dict.fromkeys(["askfirst.yaml", "cases.csv", "prompt.md"], "See https://a.example/b@c")
    for name, text in (unsent | sent).items():
        project.write(name, text)
    packed = bundle.pack(Path("askfirst.yaml"), [Path("cases.csv")], Path("runs.db"))
    assert ZipFile(io.BytesIO(b64decode(packed.archive))).namelist() == list(sent)
    assert packed.warnings[0].endswith("Makefile, id.pem, token.txt.")


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("agent.py", f"# {KEY}", "agent.py holds a key"),
        (
            "askfirst.yaml",
            "judge: {model: 'openai:x', base_url: 'http://me:pw@HOST'}",
            "a password",
        ),
        ("big.bin", "x" * 20_000, "The largest files are big.bin"),
    ],
    ids=["key", "login", "size"],
)
def test_files_that_cannot_be_sent_are_bad_input(project, server, monkeypatch, file, text, said):
    monkeypatch.setattr(bundle, "MOST_BYTES", 10_000)
    project.suite(ASKS)
    with Path(file).open("a") as opened:
        opened.write(text.replace("HOST", server.url.removeprefix("http://")))
    done = project.cli("eval", "--cluster", f"{HOST}:{free_port()}")
    assert (done.status, said in done.err, KEY in done.err) == (2, True, False)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([""], "takes `local`, or"),
        (["locl"], "takes `local`, or"),
        (["http://NOBODY"], "takes `local`, or"),
        ([f"{HOST}:99999"], "takes `local`, or"),
        (["local", "--rescore", "1"], "Leave out --cluster"),
        (["NOBODY"], "No Dask scheduler answers"),
    ],
)
def test_a_bad_cluster_is_bad_input(project, monkeypatch, flags, said):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.2)
    project.suite(ASKS)
    flags = [each.replace("NOBODY", f"{HOST}:{free_port()}") for each in flags]
    done = project.cli("eval", "--cluster", *flags)
    assert (done.status, said in done.err, "Traceback" in done.err) == (2, True, False)


def test_a_missing_extra_gives_the_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = project.cli("eval", "--cluster", "local")
    assert (done.status, "pip install 'askfirst[cluster]'" in done.err) == (2, True)
