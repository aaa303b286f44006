"""The files behind the paths that the user gave."""

import gzip
import io
import json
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
"""The characters of a text log among which a decision is sought."""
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
def sources_of(paths: Sequence[Path]) -> Iterator[list[Source]]:
    """A pipe is copied to a private folder, since a log may have to be read twice."""
    with TemporaryDirectory(prefix="askfirst-") as folder:
        found: dict[Path, Source] = {}
        for number, path in enumerate(paths):
            for source in _sources(path, Path(folder, str(number))):
                found.setdefault(source.path.resolve(), source)
        yield list(found.values())


def _sources(path: Path, copy: Path) -> list[Source]:
    try:
        if path.is_dir():
            files = [each for each in sorted(path.rglob("*")) if _is_log(each, path)]
            if not files:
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


def _is_log(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    if hidden or not path.is_file() or path.name.endswith(".meta.json"):  # A subagent's label.
        return False
    if not _SUFFIXES.isdisjoint(each.lower() for each in path.suffixes):
        return True
    with suppress(*READ_ERRORS), Source("", path).open() as text:
        head = text.read(_SNIFFED)
        return head.lstrip().startswith(("{", "[{", "[\n")) or " enforced=" in head
    return True  # Reading it will say what is wrong.
