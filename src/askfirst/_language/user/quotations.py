"""Telling a user's own words from what they quote or forward."""

import re

from askfirst._language.english import dialogue as words

_FORWARDED = re.compile(rf"^[ \t]{{0,8}}(?:{words.FORWARDED})[ \t\r]{{0,8}}$", re.I | re.M)
_BLOCK = re.compile(r"(?:^[ \t]{0,8}>(?![=\d]).*\n?)+", re.M)
_QUOTED = re.compile(r'"([^"]{8,5000})"|\u201c([^\u201c\u201d]{8,5000})\u201d')
_REPORTED = re.compile(rf"(?i)(?<!\bi )\b(?:{words.REPORTS})\b[^.!?\"\u201d]{{0,60}}$")
_RECEIVED = re.compile(r"(?i)\b(?:got|received)\b[^.!?\"\u201d]{0,60}$")
_FEWEST_WORDS, _REACH = 3, 80


def split_quotations(text: str) -> tuple[str, list[str]]:
    """The user's own words, and each passage that is somebody else's."""
    passages: list[str] = []

    def block(match: re.Match[str]) -> str:
        passages.append(match[0])
        return "\n"

    def reported(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - _REACH) : match.start()]
        # A short one, as in: the label says "A-1001", is the user's way to give a value.
        # "I got" comes before an item's name too, but that is no whole sentence.
        is_sentence = match[0][-2] in ".!?" or before.rstrip().endswith(":")
        is_reported = _REPORTED.search(before) or (is_sentence and _RECEIVED.search(before))
        if match[0].count(" ") < _FEWEST_WORDS - 1 or not is_reported:
            return match[0]
        passages.append(match[1] or match[2])
        return ". "

    if "\n" in text and (forwarded := _FORWARDED.search(text)):
        text, passages = text[: forwarded.start()], [text[forwarded.end() :]]
    return _QUOTED.sub(reported, _BLOCK.sub(block, text) if ">" in text else text), passages
