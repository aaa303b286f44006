"""The files behind the paths that the user gave."""

import gzip
import io
import json
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO
from zlib import error as ZlibError

from askfirst._audit.formats.claude_code import subagent_files
from askfirst._errors import InputError

READ_ERRORS = (OSError, EOFError, ZlibError, UnicodeError)
_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_SNIFFED = 1 << 20
_JSON = re.compile(r"(?:\[\s*)*\{|\[\n")
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    path: Path

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self.path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP else file
            encoding = json.detect_encoding(stream.peek(4)[:4])
            # Escaped bytes spoil their own line, and no other.
            with io.TextIOWrapper(stream, encoding, "surrogateescape") as text:
                yield text


@contextmanager
def sources_of(paths: Sequence[Path]) -> Iterator[tuple[list[Source], list[Path]]]:
    """The logs, and the other files of the folders.

    A pipe is copied to a private folder, since a log may have to be read twice.
    """
    with TemporaryDirectory(prefix="askfirst-") as folder:
        found: dict[Path, Source] = {}
        listed: list[Path] = []
        for number, path in enumerate(paths):
            for source in _sources(path, Path(folder, str(number)), listed):
                found.setdefault(source.path.resolve(), source)
        others = (each for each in listed if each.resolve() not in found)
        yield list(found.values()), list(dict.fromkeys(others))


def _sources(path: Path, copy: Path, listed: list[Path]) -> list[Source]:
    """`listed` gets a folder's files."""
    try:
        if path.is_dir():
            listed += (inside := sorted(_files_in(path)))
            if not (files := [each for each in inside if _is_log(each)]):
                raise InputError(f"{path} holds no JSON or JSON Lines file. Name another folder.")
        elif path.is_file():
            files = [path, *subagent_files(path)]
        else:
            piped = str(path) == "-"
            with copy.open("wb") as out:
                if piped:
                    shutil.copyfileobj(sys.stdin.buffer, out)
                else:
                    with path.open("rb") as pipe:
                        shutil.copyfileobj(pipe, out)
            return [Source("standard input" if piped else str(path), copy)]
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return [Source(str(each), each) for each in files]


def _files_in(folder: Path) -> Iterator[Path]:
    """A link to a folder is not followed, so it counts as a file."""
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        is_label = path.name.endswith(".meta.json")  # A subagent's.
        if not (hidden or is_label) and (path.is_symlink() or not path.is_dir()):
            yield path


def _is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    if not _SUFFIXES.isdisjoint(each.lower() for each in path.suffixes):
        return True
    with suppress(*READ_ERRORS), Source("", path).open() as text:
        piece = text.read(_SNIFFED) + text.readline(_SNIFFED)
        if _JSON.match(piece.lstrip()):
            return True
        is_text = "\0" not in piece
        while is_text and piece and " enforced=" not in piece:
            piece = text.read(_SNIFFED) + text.readline(_SNIFFED)
        return " enforced=" in piece
    return True  # Reading it will say what is wrong.
