"""llama.cpp's server, inside this process.

Requests go over its socket, because closing the connection cancels one. The binding's direct
calls cannot be stopped, and would hold a thread through Ctrl-C.
"""

import json
import math
import os
import secrets
import shutil
import socket
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2

from askfirst._errors import InputError, describe
from askfirst._models.model import ModelError
from askfirst._models.structured import Schema

# OpenMP reads this as it loads. By default a thread spins for milliseconds while it waits for
# another, which makes a call many times slower as soon as any other program wants a core.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
import xllamacpp

# For the default model: 1.0 GB of weights, 0.8 GB of context and 0.7 GB of stored prompts.
CONTEXT_TOKENS = 4096
STORED_PROMPTS_MIB = 640
BATCH_TOKENS = 32  # A cancelled call stops only between batches.
LONGEST_SOCKET_FOLDER = 70  # A socket's whole path must fit in 104 bytes.


class Engine:
    def __init__(self, path: Path, template: str | None) -> None:
        """With a `template`, the model's output comes back unparsed."""
        self._unparsed = bool(template)
        self._key = secrets.token_urlsafe(32)
        short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_SOCKET_FOLDER
        folder = tempfile.mkdtemp(
            prefix="askfirst-", dir=None if short or os.name == "nt" else "/tmp"
        )
        self._socket = f"{folder}/model.sock" if hasattr(socket, "AF_UNIX") else None
        self._connections: list[socket.socket] = []
        running: list[Any] = []
        # This also runs at exit, while llama.cpp's threads can still be joined safely.
        self.stop = weakref.finalize(self, _stop, running, self._connections, folder)
        params = _params(path, template)
        params.hostnames = [self._socket or "127.0.0.1"]
        params.api_keys = [self._key]
        try:
            running.append(xllamacpp.Server(params))
        except RuntimeError:
            self.stop()
            raise InputError(
                f"llama.cpp could not load {path}. The file may be damaged, too large for this "
                "machine's memory, or newer than xllamacpp. Delete it and fetch it again, or "
                "choose another model."
            ) from None
        self._url = "http://localhost" if self._socket else running[0].listening_address

    def held_to(self, schema: Schema) -> dict[str, Any]:
        """The part of a request that keeps its reply within a JSON schema."""
        if self._unparsed:  # `json_schema` would be fed the end of the prompt, fail and let go.
            return {"grammar": xllamacpp.json_schema_to_grammar(schema)}
        return {"json_schema": schema}

    def query(self, route: str, body: object = None) -> Any:
        """For quick look-ups while loading."""
        transport = httpx2.HTTPTransport(uds=self._socket, verify=False)
        with httpx2.Client(transport=transport, **self._options()) as client:
            return _read(client.request("GET" if body is None else "POST", route, json=body))

    async def post(self, route: str, body: object) -> Any:
        transport = httpx2.AsyncHTTPTransport(uds=self._socket, verify=False)
        try:
            async with httpx2.AsyncClient(transport=transport, **self._options()) as client:
                return _read(await client.post(route, json=body, extensions={"trace": self._note}))
        except httpx2.HTTPError as error:
            raise ModelError(f"The local model did not answer: {describe(error)}") from error

    async def _note(self, event: str, info: dict[str, Any]) -> None:
        if event.startswith("connection.connect_") and event.endswith(".complete"):
            still_open = [each for each in self._connections if each.fileno() != -1]
            self._connections[:] = [*still_open, info["return_value"].get_extra_info("socket")]

    def _options(self) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._key}"}
        return {"base_url": self._url, "headers": headers, "timeout": None, "trust_env": False}


def _stop(running: list[Any], connections: list[socket.socket], folder: str) -> None:
    # The server would wait for ever on a call that was abandoned and never cancelled.
    for connection in connections:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
    running.clear()  # The binding stops its server when the last reference goes.
    shutil.rmtree(folder, ignore_errors=True)


def _read(response: httpx2.Response) -> Any:
    body = json.loads(response.text)
    error = body.get("error")
    if not error:
        return body
    if error.get("type") == "exceed_context_size_error":
        raise ModelError(
            f"The prompt has {error['n_prompt_tokens']} tokens, and the local model's context "
            f"holds {error['n_ctx']}. Shorten the prompt or the tools' results, or use a hosted "
            "model."
        )
    raise ModelError(f"The local model failed: {error.get('message')}")


def _params(path: Path, template: str | None) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    if template:
        params.chat_template = template
        params.force_pure_content_parser = True
    params.prefill_assistant = False
    params.n_ctx = CONTEXT_TOKENS
    params.cache_ram_mib = STORED_PROMPTS_MIB
    params.n_batch = params.n_ubatch = BATCH_TOKENS
    # Mapped weights would count twice, since llama.cpp repacks them for the processor.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _usable_cores()
    params.verbosity = -1
    params.ui = False
    return params


def _usable_cores() -> int:
    cores = _physical_cores()
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):  # No container limits this process.
        return cores
    return min(cores, math.ceil(quota / period))


def _physical_cores() -> int:
    """Two threads on one core share its vector units, so llama.cpp's own default counts these."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    allowed, siblings = (
        os.sched_getaffinity(0),
        "/sys/devices/system/cpu/cpu{}/topology/thread_siblings",
    )
    try:
        return len({Path(siblings.format(each)).read_text() for each in allowed})
    except OSError:
        return len(allowed)
