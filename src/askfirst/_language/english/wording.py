"""Finding a wording in a sentence, while running as few regular expressions as can be."""

import re
import string
from collections.abc import Iterable, Mapping

_KEPT = (string.ascii_letters + string.digits).encode()
_WORD_BYTES = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()


def words_of(text: str) -> set[bytes]:
    """The cues that a text holds: its runs of ASCII letters and digits, and "^" with the first."""
    # As bytes, they are cut and folded in one pass.
    words = text.encode("ascii", "replace").translate(_WORD_BYTES).split()
    return {b"^" + words[0], *words} if words else set()


class Wording:
    """Regular expressions by their cue words. Each is tried only on a sentence that has a cue.

    Cues are words as typed, cut at apostrophes, so "t" stands for every "n't". "^so" is "so" as
    the first word, and "if once + me us" needs a word from each side. With no cues an expression
    is always tried, and with no expression a cue is enough.

    An expression sees one sentence in lower case, with contractions written out and no emphasis
    marks. Every repeat in it must be bounded, which keeps the time linear.
    """

    __slots__ = ("_compiled", "_patterns", "cues", "uncued")

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns = []
        for cues, pattern in patterns.items():
            first, _, second = cues.encode().partition(b"+")
            self._patterns.append((frozenset(first.split()), frozenset(second.split()), pattern))
        self._compiled: dict[str, re.Pattern[str]] = {}
        self.cues = frozenset(cue for first, _, _ in self._patterns for cue in first)
        self.uncued = "" in patterns

    def is_in(self, plain: str, words: set[bytes]) -> bool:
        for first, second, pattern in self._patterns:
            if (first and first.isdisjoint(words)) or (second and second.isdisjoint(words)):
                continue
            if pattern not in self._compiled:  # To compile them all would slow every start.
                self._compiled[pattern] = re.compile(pattern)
            if self._compiled[pattern].search(plain):
                return True
        return False


def cues_of(wordings: Iterable[Wording]) -> frozenset[bytes]:
    return frozenset(cue for wording in wordings for cue in wording.cues)


def any_of(words: str) -> str:
    """A pattern for any one of these words, which may then serve as its cues too."""
    return rf"(?:{'|'.join(words.split())})\b"
