"""The first use of a hub model: fetch it, and convert it if it is not GGUF already."""

import json
import re
import shutil
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hub
from filelock import FileLock, Timeout

from askfirst._errors import InputError, describe
from askfirst._models.convert import convert, find_family
from askfirst._models.weights import PINNED

SETTINGS = ("config.json", "tokenizer.json")
SHARD = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
BEST_FIRST = ("q4_k_m", "q4_0", "q4", "q5", "q6", "q8", ".gguf")


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One commit of a repository. The user's hub cache is read, and never written."""

    repo: str
    commit: str | None
    scratch: Path

    def cached(self, name: str) -> Path | None:
        found = hub.try_to_load_from_cache(self.repo, name, revision=self.commit)
        return Path(found) if isinstance(found, str) else None

    def bytes_to_fetch(self, name: str) -> int:
        if self.cached(name):
            return 0
        url = hub.hf_hub_url(self.repo, name, revision=self.commit)
        return hub.get_hf_file_metadata(url).size or 1

    def fetch(self, name: str) -> Path:
        return self.cached(name) or Path(
            hub.hf_hub_download(self.repo, name, revision=self.commit, local_dir=self.scratch)
        )


def download(repo: str, path: Path) -> None:
    """Fill `path`, which appears whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _lock(path):
            if not path.exists():
                _prepare(repo, path)
    except (OSError, httpx2.HTTPError) as error:
        raise InputError(_explain(error, repo, path)) from error


def _lock(path: Path) -> AbstractContextManager[object]:
    lock = FileLock(path.with_suffix(".lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another process that is preparing {path.name}.", file=sys.stderr)
        return lock.acquire()


def _explain(error: Exception, repo: str, path: Path) -> str:
    reason = describe(error).splitlines()[0].rstrip(".")
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return (
            f"Could not save {repo} in {path.parent} ({reason}). "
            "Free some space, or set ASKFIRST_CACHE to a folder that can be written."
        )
    return (
        f"Could not download {repo} from the Hugging Face hub ({reason}). Check the name and "
        "the connection, and set HF_TOKEN if the repository is gated. With no network, use "
        "local:FILE.gguf."
    )


def _prepare(repo: str, path: Path) -> None:
    # The scratch folder outlives an interruption, so that a finished download is not repeated.
    scratch = path.with_suffix(".download")
    scratch.mkdir(exist_ok=True)
    commit, files = _list_files(repo)
    snapshot = Snapshot(repo, commit, scratch)
    ready = _pick_gguf(files)
    shards = sorted(filter(SHARD.fullmatch, files))
    if not ready and not (shards and set(SETTINGS) <= set(files)):
        raise _unsupported(repo)
    size = sum(map(snapshot.bytes_to_fetch, [ready] if ready else [*SETTINGS, *shards]))
    _announce(f"{repo} ({ready})" if ready else repo, size, path, converts=not ready)
    partial = scratch / "model.part"
    if ready:
        source = snapshot.fetch(ready)
        (shutil.move if source.is_relative_to(scratch) else shutil.copyfile)(source, partial)
    else:
        config = json.loads(snapshot.fetch("config.json").read_bytes())
        if not (family := find_family(config)):
            raise _unsupported(repo)
        tokenizer = json.loads(snapshot.fetch("tokenizer.json").read_bytes())
        convert(family, config, tokenizer, [snapshot.fetch(each) for each in shards], partial)
    partial.replace(path)
    shutil.rmtree(scratch)


def _list_files(repo: str) -> tuple[str | None, list[str]]:
    if repo in PINNED:
        return PINNED[repo].commit, [*SETTINGS, *PINNED[repo].shards]
    info = hub.model_info(repo)
    return info.sha, [file.rfilename for file in info.siblings or []]


def _pick_gguf(files: list[str]) -> str | None:
    whole = [
        name
        for name in sorted(files)
        if name.endswith(".gguf") and not re.search(r"mmproj|imatrix|-\d+-of-\d+", name)
    ]
    return next((name for mark in BEST_FIRST for name in whole if mark in name.lower()), None)


def _announce(what: str, size: int, path: Path, *, converts: bool) -> None:
    amount = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
    step = f"downloading {amount} from the Hugging Face hub" if size else "found in the hub cache"
    lines = [f"First use of {what}: {step}."]
    if converts:
        after = ", and the download is then deleted" if size else ""
        lines.append(f"It will be converted to a smaller file{after}.")
    lines.append(f"The model is kept at {path}, and later uses work offline.")
    print(*lines, sep="\n", file=sys.stderr)


def _unsupported(repo: str) -> InputError:
    return InputError(
        f"{repo} holds no single-file GGUF model, and askfirst converts only SmolLM2 and "
        "SmolLM3 checkpoints. Name a repository of GGUF files, or use local:FILE.gguf."
    )
