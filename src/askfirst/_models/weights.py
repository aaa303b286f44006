"""Where a local model's GGUF file comes from, and where it is kept."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from askfirst._errors import InputError

DEFAULT_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CHATML_TEMPLATE = "chatml_tools.jinja"


@dataclass(frozen=True, slots=True)
class Pin:
    """A checkpoint that askfirst knows: its commit, its files of weights and our chat template."""

    commit: str
    shards: tuple[str, ...] = ("model.safetensors",)
    template: str = CHATML_TEMPLATE


PINNED = {
    DEFAULT_REPO: Pin("31b70e2e869a7173562077fd711b654946d38674"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Pin("12fd25f77366fa6b3b4b768ec3050bf629380bac"),
    "HuggingFaceTB/SmolLM3-3B": Pin(
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        shards=("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
        template="smollm3.jinja",
    ),
}


@dataclass(frozen=True, slots=True)
class Weights:
    name: str
    identity: str
    path: Path
    repo: str | None = None
    """The hub repository that fills `path` on first use."""
    template: str = CHATML_TEMPLATE
    """The chat template for a file whose own cannot pass tools."""


def find_weights(source: str, folder: Path) -> Weights:
    """`source` is what follows `local:`, or empty for the default."""
    if source.lower().endswith(".gguf"):
        return _from_file((folder / Path(source).expanduser()).resolve())
    if source and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source, re.ASCII):
        raise InputError(
            f"The model 'local:{source}' names neither a hub repository nor a GGUF file. "
            "Write local:OWNER/NAME or local:FILE.gguf."
        )
    repo = source or DEFAULT_REPO
    pin = PINNED.get(repo, Pin("main"))
    version = f"{repo}@{pin.commit[:12]}"
    import platformdirs  # askfirst-slim has it only with local models.

    cache = Path(os.environ.get("ASKFIRST_CACHE") or platformdirs.user_cache_dir("askfirst"))
    path = cache.expanduser().resolve() / "models" / f"{version.replace('/', '--')}.gguf"
    return Weights(f"local:{repo}", version, path, repo, pin.template)


def _from_file(path: Path) -> Weights:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(
            f"The model file {path} cannot be read: {error.strerror}. "
            "Correct the path, or write `local` for the default model."
        ) from None
    if magic != b"GGUF":
        raise InputError(f"The model file {path} is not in GGUF format. Download it again.")
    stat = path.stat()
    return Weights(f"local:{path.name}", f"{path.name} {stat.st_size} {stat.st_mtime_ns}", path)
