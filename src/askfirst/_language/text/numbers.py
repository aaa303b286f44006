"""Finding numbers in text, as values."""

import re
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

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
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[ ']\d{3}){1,6})(?:[.,](\d\d?))?(?![\w-]|[ .,:/]\d)")
_MONEY = re.compile(rf" ?(?:[$\u00a3\u20ac]|(?:{'|'.join(words.CURRENCIES)})\b)")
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


def numbers(
    text: str, tokens: Sequence[Token], taken: Container[int] = ()
) -> Iterator[tuple[range, Decimal]]:
    """Each number in normalised `text`, with the positions of its tokens. `taken` are dates'."""
    start = 0
    while start < len(tokens):
        if not (tokens[start].key[0].isdigit() or _may_be_spelt(tokens[start].key)):
            start += 1
            continue
        if start not in taken and (grouped := _in_groups(text, tokens, start)):
            yield grouped
            start = grouped[0].stop
            continue
        if _LISTED.fullmatch(text, tokens[start].start, tokens[start].end):
            yield from ((range(start, start + 1), each) for each in _listed(text, tokens[start]))
        value = _in_figures(text, tokens[start])
        end, value = _spelt_out(text, tokens, start + (value is not None), value)
        if value is not None and not _is_pronoun(tokens, start, end):
            yield range(start, end), value
            if text.startswith("%", tokens[end - 1].end):
                yield range(start, end), value / 100
        start = max(end, start + 1)


@lru_cache(maxsize=4096)
def _may_be_spelt(key: str) -> bool:
    return key.startswith((*words.NUMBERS, *words.SCALES))


def _in_groups(text: str, tokens: Sequence[Token], start: int) -> tuple[range, Decimal] | None:
    """1 500 is one number. So is 250 000, while 101 102 is two unless it is money."""
    first = tokens[start]
    if not (match := _GROUPED.match(text, first.start)):
        return None
    groups = re.split("[ ']", match[1])
    before = text[max(0, first.start - 2) : first.start]
    if before[:1].isdigit() and before[1:] == " ":
        return None
    is_money = _MONEY.search(before) or _MONEY.match(text, match.end())
    is_list = len(groups[0]) == 3 and all(each[0] != "0" for each in groups) and " " in match[1]
    if is_list and not (is_money or match[2]):
        return None
    value = Decimal(f"{''.join(groups)}.{match[2] or 0}")
    is_negative = _SIGN.search(text[max(0, first.start - 3) : first.start])
    return range(start, start + match[0].count(" ") + 1), -value if is_negative else value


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
