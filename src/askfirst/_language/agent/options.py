"""The options that an agent's turn lists, in their order."""

import re
from collections.abc import Sequence

from askfirst._language.english import dialogue as words
from askfirst._language.text.splitting import split_sentences
from askfirst._language.text.tokens import keys_of

_ITEM = re.compile(
    r"^([ \t]{0,8})(?:[-*+\u2022]|\*{0,2}\(?(?:\d{1,2}|[a-zA-Z])[.)]\*{0,2})\s+", re.M
)
# Its first group is an indent, as in `_ITEM`, and always empty.
_ITEM_IN_LINE = re.compile(r"()(?:(?<=[:,;] )|(?<= or )|(?<= and ))\(?[1-9a-f]\) ")
_BRACKETS = re.compile(r"\([^()]{0,200}\)")
_COMMA = re.compile(r", (?!\d{4}\b)")
_MOST = 50
_OPENERS = {*words.LEAD_INS, *words.APPROVES, *words.YES, *words.THANKS}


def _marks(text: str) -> list[re.Match[str]]:
    marks = list(_ITEM.finditer(text)) or list(_ITEM_IN_LINE.finditer(text))
    return [each for each in marks if len(each[1]) == len(marks[0][1])]


def list_items(text: str) -> list[str]:
    """The items of its outermost list, each with the lines that are indented under it."""
    outer = _marks(text)
    ends = [each.start() for each in outer[1:]] + [len(text)]
    items = [text[mark.end() : end] for mark, end in zip(outer, ends, strict=False)]
    return [re.split(r"\n+(?![ \t\n])", each)[0].strip() for each in items]


def place_labelled(text: str, label: str) -> int | None:
    """The place of the item that a list gives this number or letter."""
    labels = [keys_of(each[0]) for each in _marks(text)]
    return labels.index([label]) if labels.count([label]) == 1 else None


def options_in(text: str, joins: Sequence[str] = words.JOINS) -> list[str]:
    """The items of a list, or else those of the last sentence that names several things."""
    if len(items := list_items(text)) > 1:
        return items if len(items) <= _MOST else []
    sentences = [each.rstrip(".!?") for each in split_sentences(text)]
    for join in joins:
        for sentence in reversed(sentences):
            if 1 < len(options := _enumerated(sentence.rpartition(": ")[2], join)) <= _MOST:
                return options
    return []


def _enumerated(sentence: str, join: str) -> list[str]:
    masked = _BRACKETS.sub(lambda match: "~" * len(match[0]), sentence)
    cuts = list(re.finditer(rf"[,;]? {join} |; ", masked))
    if not cuts or (join not in cuts[-1][0] and ";" not in masked):
        return []
    if len(cuts) == 1:
        last, head = masked[cuts[0].end() :], masked[: cuts[0].start()]
        commas = list(_COMMA.finditer(head))
        pieces = _between(head, commas)
        lead = _lead_in(pieces, last)
        # In "lamp, blue or lamp, white" each option has as many commas as the last.
        step = len(_COMMA.findall(last)) + 1
        step = step if (len(pieces) - lead) % step == 0 else len(pieces)
        start = commas[lead - 1].end() if lead else 0
        cuts = [*commas[lead + step - 1 :: step], *cuts]
        return _between(sentence, cuts, start)
    return _between(sentence, cuts)


def _between(text: str, cuts: list[re.Match[str]], start: int = 0) -> list[str]:
    starts, ends = [start, *(each.end() for each in cuts)], [*(e.start() for e in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _lead_in(pieces: list[str], last: str) -> int:
    """How many pieces come before the first option, as "Sure" and "on Friday" may."""
    for place, piece in reversed(list(enumerate(pieces))):
        keys = keys_of(piece)
        if any(key in words.SUBJECTS for key in keys):
            return place
        unlike = (
            any(map(str.isdigit, last)) and not any(map(str.isdigit, piece)) and "," not in last
        )
        if place < len(pieces) - 1 and (unlike or " ".join(keys) in _OPENERS):
            return place + 1
    return 0
