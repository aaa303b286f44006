"""The task on a Dask worker, which keeps a shard's process for as long as the run wants it.

Dask runs every task in the worker's own process. There, two runs would share one working directory
and one `tools.py`, and an agent that crashes would end the worker and everyone's work on it.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Status, get_worker, secede

_SHARD = [sys.executable, "-P", "-m", "askfirst._evaluation.run.cluster.shard"]
_POLL, _LAST_SECONDS = 0.2, 10


def keep_shard(inward: str, outward: str) -> str:
    """Returns what the shard found wrong with the suite, if that is why it ended."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    secede()  # type: ignore[no-untyped-call]  # The worker keeps its thread for other work.
    with TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True) as folder:
        (fault := Path(folder, "fault").absolute()).touch()
        (files := Path(folder, "files")).mkdir()
        # In a session of its own, so that Ctrl-C passes it by and what it starts can end with it.
        shard = subprocess.Popen(
            _SHARD, cwd=files, stdin=subprocess.PIPE, stdout=2, start_new_session=True
        )
        assert shard.stdin
        try:
            with suppress(BrokenPipeError), shard.stdin as pipe:  # Closing it stops the shard.
                scheduler = worker.scheduler.address, worker.security
                pickle.dump((*scheduler, inward, outward, fault), pipe)
                pipe.flush()
                # Dask marks a task whose client has gone, but cannot stop it.
                while shard.poll() is None and task.state != "cancelled":
                    if worker.status in (Status.closing, Status.closed):
                        break
                    with suppress(subprocess.TimeoutExpired):
                        shard.wait(_POLL)
            with suppress(subprocess.TimeoutExpired):
                shard.wait(_LAST_SECONDS)
        finally:
            with suppress(OSError, AttributeError):  # The group may be empty. Windows has none.
                os.killpg(shard.pid, signal.SIGKILL)
            shard.kill()
            shard.wait()
        return fault.read_text("utf-8")
