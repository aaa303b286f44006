"""Standard output and error that may be full or closed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import TextIOWrapper
from typing import Any, TextIO, cast

from askfirst._errors import InputError


class _Stream:
    """Notes its failure and then drops what it is given, so the command's files are still written.

    Left to typer and rich, a closed pipe would exit with 1, which means that a check failed.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._noting():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._noting():
            self._stream.flush()

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            nowhere = os.open(os.devnull, os.O_WRONLY)  # Python flushes once more as it exits.
            os.dup2(nowhere, self._stream.fileno())
            os.close(nowhere)


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raises `InputError` at the end if some of the output was lost."""
    if sys.stdout is None:
        raise InputError(f"Standard output is closed. To discard it, send it to {os.devnull}.")
    if isinstance(sys.stdout, TextIOWrapper):  # A narrow locale must not cost a run its report.
        sys.stdout.reconfigure(errors="backslashreplace")
    stream = _Stream(sys.stdout)
    try:
        with redirect_stdout(cast(TextIO, stream)):
            yield
    except SystemExit:  # How every command ends.
        stream.flush()
        if not stream.failure:
            raise
        raise InputError(
            f"Standard output cannot be written: {stream.failure.strerror}. The command ran, but "
            "its output is incomplete. Send it to a file on a disk that has room."
        ) from None


@contextmanager
def lenient_stderr() -> Iterator[None]:
    """Lost progress or messages must change neither the work nor the exit status."""
    with redirect_stderr(sys.stderr and cast(TextIO, _Stream(sys.stderr))):
        yield
