"""Splitting text into words that compare equal however they were typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from askfirst._language.english.user import BEFORE_IS
from askfirst._language.text.splitting import SENTENCE_END

_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_PLAIN = str.maketrans("\u2018\u2019\u02bc\u2010\u2011\u2212", "'''---")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # In these scripts each character counts as a word.
_RUN = rf"[^\W_{_UNSPACED}]+"
# Inner punctuation keeps a word whole: A-17 holds no 17, and North-East no North.
_WORD = re.compile(
    rf"[{_UNSPACED}]|{_RUN}(?:(?:[-_./@+']|(?<=\d):(?=\d)|(?<=\d),(?=\d)){_RUN})*(?:\+\+|#(?!\w))?"
)
_PUNCTUATION = re.compile(r"[-_/:,']|(?<!\d)\.|\.(?!\d)|\+(?=\w)")
_CLAUSE_END = re.compile(r"[.!,:()\u2013\u2014]|\s-+\s|--")
_NOT_IN_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum() or code == ord("s"))
_NO_APOSTROPHE = {f"{word}s": word for word in BEFORE_IS}
_AREA_CODE = re.compile(r"\((\+?\d{1,5})\)(?=[ -]?\d)")


def normalise(text: str) -> str:
    """`text` without differences of case, accents or Unicode form."""
    if text.isascii():
        return text.lower()
    return _INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


@dataclass(slots=True)
class Token:
    key: str
    """The word without its punctuation."""
    start: int
    end: int
    sentence: int
    clause: int


# Several rules read the same message, one straight after the other.
@lru_cache(maxsize=16)
def tokenise(normalised: str) -> list[Token]:
    tokens: list[Token] = []
    sentence = clause = last = 0
    # An area code's brackets end no clause.
    between = _AREA_CODE.sub(r" \1 ", normalised) if "(" in normalised else normalised
    for match in _WORD.finditer(normalised):
        word, (start, end) = match[0], match.span()
        if (gap := between[last:start]) != " " and tokens:
            # The next word's first letter is needed to tell an end.
            ends_sentence = ";" in gap or bool(SENTENCE_END.search(between, last, start + 1))
            sentence += ends_sentence
            clause += ends_sentence or _CLAUSE_END.search(gap) is not None
        key = _NO_APOSTROPHE.get(word, word) if word.isalnum() else _key(word)
        tokens.append(Token(key, start, end, sentence, clause))
        last = end
    return tokens


def _key(word: str) -> str:
    word = word.removesuffix("'s")
    # Two addresses that differ by a dot are two people's.
    return word if "@" in word else _PUNCTUATION.sub("", word)


def letters_of(normalised: str) -> str:
    """Its ASCII letters and digits. Each s is left out, since a key drops a possessive one."""
    return normalised.encode("ascii", "ignore").translate(None, _NOT_IN_LETTERS).decode()


def keys_of(text: str) -> list[str]:
    if text.isascii() and text.isalnum():
        return [_NO_APOSTROPHE.get(text.lower(), text.lower())]
    words = _WORD.findall(normalise(text))
    return [_NO_APOSTROPHE.get(word, word) if word.isalnum() else _key(word) for word in words]


@lru_cache(maxsize=1024)
def name_words(name: str) -> str:
    """A name from code as a person would write it: `order_id` and `orderId` are "order id"."""
    return re.sub(r"[_.\-]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()


class Phrases:
    """A word list, ready to be found in tokens."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first: dict[str, list[list[str]]] = {}
        for keys in sorted(map(keys_of, phrases), key=len, reverse=True):
            self._by_first.setdefault(keys[0], []).append(keys)

    def length_at(self, tokens: Sequence[Token], start: int) -> int:
        """The length of the longest phrase that starts here and stays in its clause, or 0."""
        if not (phrases := self._by_first.get(tokens[start].key)):
            return 0
        following = tokens[start + 1].key if start + 1 < len(tokens) else None
        for keys in phrases:
            if len(keys) == 1:
                return 1
            if keys[1] == following:
                found = tokens[start : start + len(keys)]
                if found[-1].clause == found[0].clause and [each.key for each in found] == keys:
                    return len(keys)
        return 0

    def spans(self, tokens: Sequence[Token]) -> Iterator[range]:
        for start, token in enumerate(tokens):
            if token.key in self._by_first and (length := self.length_at(tokens, start)):
                yield range(start, start + length)

    def positions(self, tokens: Sequence[Token]) -> set[int]:
        return {position for span in self.spans(tokens) for position in span}

    def sentences(self, tokens: Sequence[Token]) -> set[int]:
        return {tokens[span.start].sentence for span in self.spans(tokens)}
