"""Standard output and error that may be full or closed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import TextIOWrapper
from pathlib import Path
from typing import Any, TextIO, cast

from askfirst._errors import InputError


class _Stream:
    """Notes a failure in place of raising it, so that the command's files are still written.

    Left to typer and rich, a closed pipe would exit with 1, which means that a check failed.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self.failure = error
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self.failure = error

    def finish(self) -> None:
        self.flush()
        if self.failure:  # Python flushes once more as it exits, and would change the status.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raises `InputError` at the end if output was lost that somebody still wanted."""
    if sys.stdout is None:
        raise InputError(f"Standard output is closed. To discard it, send it to {os.devnull}.")
    if isinstance(sys.stdout, TextIOWrapper):  # A narrow locale must not cost a run its report.
        sys.stdout.reconfigure(errors="backslashreplace")
    stream = _Stream(sys.stdout)
    try:
        with redirect_stdout(cast(TextIO, stream)):
            yield
    finally:
        stream.finish()
        if stream.failure and not isinstance(stream.failure, BrokenPipeError):  # As after `head`.
            raise InputError(
                f"Standard output cannot be written: {stream.failure.strerror}. The command ran, "
                "but its output is incomplete. Send it to a file on a disk that has room."
            ) from None


@contextmanager
def lenient_stderr() -> Iterator[None]:
    """Lost progress or messages must change neither the work nor the exit status."""
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        stream = _Stream(sys.stderr or nowhere)
        try:
            with redirect_stderr(cast(TextIO, stream)):
                yield
        finally:
            stream.finish()
