"""Finding numbers in text, as values."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from askfirst._language.english import quantities as words
from askfirst._language.text.tokens import Token

# A leading zero makes an id, such as 007 or a postcode, and those do not compare by value.
_POINT = re.compile(r"(?:0|[1-9]\d{0,24}|[1-9]\d{0,2}(?:,\d{2,3}){0,7},\d{3})(?:\.\d{1,20})?")
_COMMA = re.compile(r"[1-9]\d{0,2}(?:\.\d{3}){1,8},\d{1,2}|\d{1,24},\d\d")
# 2,3,4 is three numbers. With two parts, or one of three digits, it may be a single amount.
_LISTED = re.compile(r"(?:0|[1-9]\d?)(?:,(?:0|[1-9]\d?)){2,20}")
_SUFFIXES = "|".join([*words.SCALE_SUFFIXES, *words.UNITS])
_WITH_UNIT = re.compile(rf"(\d[\d.,]*?)({_SUFFIXES}|-[a-z]+)?")
_SIGN = re.compile(r"(?:^|[\s(:=])-[$\u00a3\u20ac]?$")
_AMOUNT = re.compile(r"([-+]?)[$\u00a3\u20ac]? ?([\d.,]+) ?[$\u00a3\u20ac]?")
_LONGEST = 64


def as_number(value: object) -> Decimal | None:
    """The number that all of `value` stands for, be it 1250, 1250.0 or "$1,250.00"."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        number = Decimal(str(value))
        return number if number.is_finite() else None
    match = _AMOUNT.fullmatch(value.strip()) if isinstance(value, str) else None
    if match is None or (size := _figures(match[2])) is None:
        return None
    return -size if match[1] == "-" else size


def small_number(word: str) -> int | None:
    return int(word) if word.isdecimal() and len(word) <= 4 else words.NUMBERS.get(word)


def _figures(text: str) -> Decimal | None:
    if _POINT.fullmatch(text):
        return Decimal(text.replace(",", ""))
    if _COMMA.fullmatch(text):
        return Decimal(text.replace(".", "").replace(",", "."))
    return None


def numbers(text: str, tokens: Sequence[Token]) -> Iterator[tuple[range, Decimal]]:
    """Each number in normalised `text`, with the positions of its tokens."""
    start = 0
    while start < len(tokens):
        if _LISTED.fullmatch(text, tokens[start].start, tokens[start].end):
            yield from ((range(start, start + 1), each) for each in _listed(text, tokens[start]))
        value = _in_figures(text, tokens[start])
        end, value = _spelt_out(text, tokens, start + (value is not None), value)
        if value is not None and not _is_pronoun(tokens, start, end):
            yield range(start, end), value
            if text.startswith("%", tokens[end - 1].end):
                yield range(start, end), value / 100
        start = max(end, start + 1)


def _listed(text: str, token: Token) -> list[Decimal]:
    first, *rest = map(Decimal, text[token.start : token.end].split(","))
    return [-first if _SIGN.search(text[max(0, token.start - 3) : token.start]) else first, *rest]


def _in_figures(text: str, token: Token) -> Decimal | None:
    if not token.key[0].isdigit() or len(token.key) > _LONGEST:
        return None
    match = _WITH_UNIT.fullmatch(text, token.start, token.end)
    if match is None or (value := _figures(match[1])) is None:
        return None
    before = text[max(0, token.start - 3) : token.start]
    if before in (".", "$.") or before.endswith((" .", "$.")):
        value = Decimal("0." + match[1]) if match[1].isdecimal() else value
    value *= words.SCALE_SUFFIXES.get(match[2], 1)
    return -value if _SIGN.search(before) else value


def _spelt_out(
    text: str, tokens: Sequence[Token], start: int, figures: Decimal | None
) -> tuple[int, Decimal | None]:
    """Read on through words such as "two hundred and fifty", or the "million" after figures."""
    total, group, end = Decimal(0), figures or Decimal(0), start
    room = 0 if figures is not None else 100  # The next small number must be below this.
    for position in range(start, min(start + 12, len(tokens))):
        token = tokens[position]
        if (position > start or figures is not None) and token.clause != tokens[end - 1].clause:
            break
        parts = text[token.start : token.end].split("-")
        small = sum(words.NUMBERS.get(part, 100) for part in parts)
        if small < room:
            group, room = group + small, 10 if small >= 20 and small % 10 == 0 else 0
        elif scale := words.SCALES.get(token.key):
            group, room = (group or Decimal(1)) * scale, 100
            if scale >= 1000:
                total, group = total + group, Decimal(0)
        elif token.key == words.NUMBER_JOINER and room == 100 and position > start:
            continue
        else:
            break
        end = position + 1
    return end, total + group if end > start else figures


def _is_pronoun(tokens: Sequence[Token], start: int, end: int) -> bool:
    if end - start > 1 or tokens[start].key != words.PRONOUN:
        return False
    return any(token.key in words.BEFORE_PRONOUN for token in tokens[max(0, start - 2) : start])
