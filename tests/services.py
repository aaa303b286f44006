"""A real PostgreSQL and a real Dask cluster, each on loopback and in a temporary folder."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

HOST = "127.0.0.1"
PASSWORD = "hunter2-of-the-store"
WORKERS_KEY = "dummy-key-of-the-workers"
NO_POSTGRES = "PostgreSQL is not installed. `make postgres` installs Debian's."


def until(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, f"{holds} never held"
        time.sleep(0.02)
    return found


def free_port():
    with socket.create_server((HOST, 0)) as taken:
        return taken.getsockname()[1]


def postgres_programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return found and Path(found).resolve().parent


class Postgres:
    def __enter__(self):
        self._folder, self._port, self._names = Path(tempfile.mkdtemp()), free_port(), count()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        self._run("initdb", "-Uadmin", "--auth=scram-sha-256", "--pwfile=password", "--no-sync")
        with (self._folder / "data/postgresql.conf").open("a") as settings:
            print(f"listen_addresses = '{HOST}'\nport = {self._port}", file=settings)
            print("unix_socket_directories = ''\nfsync = off", file=settings)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, mode="fast"):
        """An `immediate` stop is a crash, from which the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def new_database(self):
        """It belongs to a user with no other rights."""
        name, at = f"team_{next(self._names)}", f"{PASSWORD}@{HOST}:{self._port}"
        admin = f"postgresql://admin:{at}/postgres"
        query(admin, f"CREATE USER {name} PASSWORD '{PASSWORD}'")
        query(admin, f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}:{at}/{name}"


def query(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True, options="-c search_path=askfirst,public") as opened:
        cursor = opened.execute(statement)
        return cursor.fetchall() if cursor.description else None


class Cluster:
    """Each worker has a folder, a key and an environment of its own."""

    def __enter__(self):
        self.folder, self.workers, self._names = Path(tempfile.mkdtemp()).resolve(), [], count()
        self.address = f"tcp://{HOST}:{(port := free_port())}"
        # A port that refuses, so that no slip in a test can reach a real provider.
        self._no_model = socket.socket()
        self._no_model.bind((HOST, 0))
        self._scheduler = self._start("scheduler", f"--port={port}")
        try:
            self.add_worker()
            self.add_worker()
            self.wait_for_workers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in (*self.workers, self._scheduler):
            process.kill()
            process.wait()
        self._no_model.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, kind, *arguments):
        (folder := self.folder / f"{kind}-{next(self._names)}").mkdir()
        local = [f"--host={HOST}", "--no-dashboard", f"--dashboard-address={HOST}:0"]
        own = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
        own["OPENAI_BASE_URL"] = f"http://{HOST}:{self._no_model.getsockname()[1]}"
        with (folder / "log").open("w") as log:
            return subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{kind}", *local, *arguments],
                cwd=folder,
                env=own | {"OPENAI_API_KEY": WORKERS_KEY},
                stdout=log,
                stderr=log,
            )

    def add_worker(self):
        self.workers.append(self._start("worker", self.address, "--no-nanny", "--nthreads=1"))

    def kill_worker(self, which):
        victim = self.workers.pop(which)
        victim.kill()
        victim.wait()

    def wait_for_workers(self):
        from distributed import Client

        with Client(self.address, timeout=90, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == len(self.workers))
