"""Where one sentence ends and the next begins, whoever wrote them."""

import re
from itertools import pairwise

from askfirst._language.english.layout import ABBREVIATIONS

QUESTION_MARKS = "?\uff1f\u061f"
_CLOSERS = r"[*_)\]\"'\u201d\u2019]{0,3}"
_NO_ABBREVIATION = "".join(rf"(?<!\b(?i:{re.escape(short)})\.)" for short in ABBREVIATIONS)
# It starts with one class of characters, which lets the search skip to the next mark.
SENTENCE_END = re.compile(
    rf"[{QUESTION_MARKS}.!\u3002\uff01\n](?:"
    rf"(?<=[{QUESTION_MARKS}])[{QUESTION_MARKS}!.*_)]{{0,6}}"
    r"|(?<=[\u3002\uff01\n])"
    r"|(?:(?<=!)|(?<=\.\.))(?=\w)"
    rf"|{_NO_ABBREVIATION}{_CLOSERS}(?=\s|[A-Z][a-z]))"
)


def split_sentences(text: str) -> list[str]:
    """Each sentence with its closing marks. The end of a line ends one too."""
    cuts = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    return [each for start, end in pairwise(cuts) if (each := text[start:end].strip())]
