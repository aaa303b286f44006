"""The errors that users see."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from unicodedata import normalize


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, where and how to mend it."""


class Blocked(Exception):
    """The gate stopped a call or a question. The message tells the model what to do instead."""

    results: Sequence[object] = ()
    """From `Task.calls`: each call's result or exception, since some may have run."""


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that `word` is most likely a slip for."""
    by_folded = {_folded(each): each for each in known}
    matches = get_close_matches(_folded(word), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def _folded(word: str) -> str:
    return normalize("NFKC", word[:100]).casefold()


def describe(error: BaseException) -> str:
    """An exception in one line, with no traceback."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def first_error(error: BaseException) -> BaseException:
    """The first exception inside any groups around it."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
