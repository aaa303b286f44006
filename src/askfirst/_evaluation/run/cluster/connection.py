"""Reaching a scheduler, or starting one on this machine."""

# Dask leaves these calls untyped.
# mypy: disable-error-code="no-untyped-call"

import logging
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import Any

from askfirst._errors import InputError, describe
from askfirst._install import install_command

LOCAL = "local"
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\w:.]+\]):(?P<port>\d{1,5})/?", re.ASCII)
_CONNECT_SECONDS = 10
# Given no host, Dask looks for the machine's outward address and listens there.
_LOOPBACK = "127.0.0.1"
_BARE = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


def check_cluster(address: object) -> None:
    match = isinstance(address, str) and _ADDRESS.fullmatch(address)
    if address != LOCAL and not (match and 0 < int(match["port"]) < 2**16):
        raise InputError(
            "--cluster takes `local`, or a Dask scheduler's address such as tcp://HOST:8786."
        )
    if not find_spec("distributed"):
        raise InputError(f"--cluster needs Dask. Install it with: {install_command('cluster')}")


@asynccontextmanager
async def connected(address: str, most: int) -> AsyncIterator[Any]:
    """A client. A local cluster has a worker for each core, and at most `most`."""
    import dask.config
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster

    async with AsyncExitStack() as stack:
        log = logging.getLogger("distributed.client")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)  # It logs a traceback for a scheduler that is lost.
        if address == LOCAL:
            stack.enter_context(dask.config.set(_BARE))
            # The shards are processes already. Dask's own would import the caller's script again.
            cluster = LocalCluster(
                n_workers=min(CPU_COUNT, most),
                threads_per_worker=1,
                processes=False,
                protocol="tcp://",
                host=_LOOPBACK,
                scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
                asynchronous=True,
            )
            address = (await stack.enter_async_context(cluster)).scheduler_address
        try:
            client = await stack.enter_async_context(
                Client(
                    address.rstrip("/"),
                    timeout=_CONNECT_SECONDS,
                    asynchronous=True,
                    set_as_default=False,
                )
            )
        except Exception as error:  # Dask has no one class for these.
            raise InputError(
                f"No Dask scheduler answers at {address} ({describe(error)}). Give the address "
                "that `dask scheduler` prints, or `--cluster local`."
            ) from None
        yield client
