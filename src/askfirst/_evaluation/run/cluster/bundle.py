"""A suite's files, packed for workers that share no disk with this process."""

import io
import os
import re
import subprocess
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from askfirst._errors import InputError
from askfirst._evaluation.results.conclusion import some_of

MOST_BYTES = 100_000_000
_TOOLS_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_STORES_FILES = ("", "-wal", "-shm", "-locks")
_KEY = re.compile(rb"PRIVATE KEY-----|\bsk-[\w-]{32}")
_LOGIN = re.compile(rb"://[^\s/:@]{0,200}:[^\s/@{$<]{1,200}@|://[^\s?]{1,200}\?\S{0,200}key=\w")
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")


@dataclass(frozen=True, kw_only=True)
class Bundle:
    archive: str
    """A zip file in base 64. Its paths keep the files' places relative to each other."""
    cwd: str
    """The working directory's place in it."""
    warnings: list[str]


def pack(suite: Path, needed: Iterable[Path], store: Path | None) -> Bundle:
    """The files that the suite names or imports, and the rest of its folder less the store."""
    suite = suite.parent.resolve() / suite.name
    musts = {suite, *(Path(os.path.normpath(each.absolute())) for each in needed)}
    # Merely closing one of the store's files would drop this process's locks on it.
    stores = {Path(f"{store.resolve()}{end}") for end in _STORES_FILES} if store else set()
    files = sorted(musts | set(_beside(suite, stores)))
    root = Path(os.path.commonpath([Path.cwd(), *(each.parent for each in files)]))
    packed, withheld, secrets = io.BytesIO(), [], list(_secrets())
    try:
        _check_size(files)
        with ZipFile(packed, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in files:
                data = file.read_bytes()
                # In code and cases, a URL with a login is more often an example than a secret.
                logins = file == suite or file not in musts
                found = any(each in data for each in secrets) or _KEY.search(data)
                if not (found or (logins and _LOGIN.search(data))):
                    archive.write(file, file.relative_to(root))
                elif file in musts:
                    raise InputError(
                        f"{_named(file)} holds a key or a password, and those are never sent to "
                        "a cluster. Take it out, and set it in each worker's environment."
                    )
                else:
                    withheld.append(_named(file))
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be read to send it to the cluster: {error.strerror}. "
            "Mend that, or move it out of the suite's folder."
        ) from None
    held_back = f"Not sent to the cluster, for holding a key or a password: {some_of(withheld)}."
    return Bundle(
        archive=b64encode(packed.getvalue()).decode(),
        cwd=Path.cwd().relative_to(root).as_posix(),
        warnings=[held_back] if withheld else [],
    )


def unpack(archive: str) -> None:
    """Into the working directory."""
    with ZipFile(io.BytesIO(b64decode(archive))) as opened:
        for member in opened.infolist():
            Path(opened.extract(member)).chmod(member.external_attr >> 16 & 0o700 | 0o600)


def _beside(suite: Path, unwanted: set[Path]) -> Iterator[Path]:
    """The files of its folder, but for those that are hidden, installed or ignored by git."""
    ignored = _ignored(suite.parent)
    if any(suite.is_relative_to(each) for each in ignored):  # Then git knows nothing of it.
        ignored = set()
    ignored |= unwanted

    def wanted(path: Path) -> bool:
        if path.name.startswith(".") or path.name in _TOOLS_FOLDERS:
            return False
        return ignored.isdisjoint([path, Path(os.path.realpath(path))])

    for top, folders, names in os.walk(suite.parent):
        folders[:] = [
            each
            for each in folders
            if wanted(Path(top, each)) and not Path(top, each, "pyvenv.cfg").exists()
        ]
        yield from (path for name in names if wanted(path := Path(top, name)) and path.is_file())


def _ignored(folder: Path) -> set[Path]:
    command = [
        "git",
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ]
    try:
        listed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):  # There is no git, or no repository.
        return set()
    return {folder / os.fsdecode(name) for name in listed.split(b"\0") if name}


def _secrets() -> Iterator[bytes]:
    """A short value may be an ordinary word, unless its variable is plainly a provider's key."""
    for name, value in os.environ.items():
        shortest = 8 if name.endswith("_API_KEY") else 16
        if _SECRET_NAME.search(name) and len(value.strip()) >= shortest:
            yield os.fsencode(value.strip())


def _check_size(files: list[Path]) -> None:
    sizes = {file: file.stat().st_size for file in files}
    if (total := sum(sizes.values())) > MOST_BYTES:
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:3]
        raise InputError(
            f"The suite's folder holds {total / 1e6:,.0f} MB, and at most {MOST_BYTES / 1e6:g} MB "
            f"is sent to a cluster. The largest files are {', '.join(map(_named, largest))}. Give "
            "the suite a folder of its own, or have git ignore what it does not need."
        )


def _named(file: Path) -> str:
    return os.path.relpath(file)
