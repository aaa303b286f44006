"""The task on a Dask worker. It starts a shard, and carries lines between it and two queues.

The shard is a process of its own, so that a suite has its own modules and working directory, and
so that nothing that it leaves behind or breaks stays with a worker that other runs share.
"""

# Dask leaves these calls untyped.
# mypy: disable-error-code="no-untyped-call"

import os
import signal
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import PIPE
from tempfile import TemporaryDirectory
from threading import Thread
from typing import IO, Any

from distributed import Client, Queue, get_worker, secede

BEAT = 2.0
"""With nothing to say, each side sends an empty batch this often. `None` in a batch is the end."""
SILENCE = 60.0
_LAST_SECONDS = 10
_SHARD = [sys.executable, "-P", "-m", "askfirst._evaluation.run.cluster.worker"]


def relay(inward: str, outward: str) -> None:
    secede()  # It only waits, so the worker keeps its thread for other work.
    worker = get_worker()
    client = Client(worker.scheduler.address, security=worker.security, set_as_default=False)
    scratch = TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True)
    with client, scratch as folder:
        inbox, outbox = Queue(inward, client), Queue(outward, client)
        # In a session of its own, so that Ctrl-C passes it by and what it starts can end with it.
        shard = subprocess.Popen(
            _SHARD, cwd=folder, stdin=PIPE, stdout=PIPE, encoding="ascii", start_new_session=True
        )
        lines = SimpleQueue[str | None]()
        Thread(target=_feed, args=(inbox, shard), daemon=True).start()
        Thread(target=_listen, args=(shard.stdout, lines), daemon=True).start()
        try:
            while None not in (batch := _batch(lines)) and shard.poll() is None:
                outbox.put(batch)
            outbox.put([*batch, *_batch(lines, wait=0), None])
            inbox.put([None])
        finally:
            with suppress(OSError, AttributeError):  # The group may be empty. Windows has none.
                os.killpg(shard.pid, signal.SIGKILL)
            shard.kill()
            shard.wait()
            inbox.close()
            outbox.close()


def _feed(inbox: Any, shard: "subprocess.Popen[str]") -> None:
    assert shard.stdin
    # Whatever went wrong, the run is out of reach. The end of its input stops the shard.
    with suppress(Exception), shard.stdin as pipe:
        while None not in (batch := inbox.get(timeout=SILENCE)):
            pipe.writelines(f"{line}\n" for line in batch)
            pipe.flush()
    with suppress(subprocess.TimeoutExpired):
        shard.wait(_LAST_SECONDS)
    shard.kill()


def _listen(pipe: IO[str], lines: "SimpleQueue[str | None]") -> None:
    with pipe:
        for line in pipe:
            if line.endswith("\n"):  # A shard that is killed may leave half of one.
                lines.put(line)
    lines.put(None)


def _batch(lines: "SimpleQueue[str | None]", wait: float = BEAT) -> list[str | None]:
    batch = []
    with suppress(Empty):
        batch.append(lines.get(timeout=wait))
        while True:
            batch.append(lines.get_nowait())
    return batch
