"""Finding identifiers in what the user says, and their names in what the model asks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from askfirst._language.english import records as words
from askfirst._language.text.dates import dates_and_times
from askfirst._language.text.tokens import keys_of, name_words
from askfirst._language.text.values import read_value
from askfirst._language.user.id_mentions import DATE_IN_FIGURES, PHONE
from askfirst._language.user.message import ParsedMessage
from askfirst._language.user.record_mentions import RecordMentions, has_digit

Kind = Literal["email", "phone", "birth", "code", "other"]

_MEASURE = re.compile(r"\d+[a-z]{1,4}|[a-z]\d")  # 2nd, 64GB, Q3
_FIGURE_OR_AT = re.compile(r"[\d@]")
_NAMES = {"email": words.EMAIL, "phone": words.PHONE, "birth": words.BIRTH}
_REACH = 4
_LONGEST, _SHORT_REPLY = 200, 6


@dataclass(frozen=True, slots=True)
class Supplied:
    """An identifier of the user's that no lookup has used yet."""

    identifier: str
    value: str
    sure: bool
    """False for what merely looks like one."""


@lru_cache(maxsize=256)
def kind_of(identifier: str) -> Kind:
    parts = name_words(identifier).split()
    if any(each in words.EMAIL for each in parts):
        return "email"
    if any(each in words.PHONE for each in parts):
        return "phone"
    if any(each in words.BIRTH for each in parts):
        return "birth"
    return "code" if parts[-1] in words.NUMBER_WORDS or parts[-1] in words.CODES else "other"


def _called(identifier: str) -> list[str]:
    """The words by which people call it: an `order_id` is an "order number" too."""
    parts = name_words(identifier).split()
    return parts[:-1] if len(parts) > 1 and parts[-1] in words.NUMBER_WORDS else parts


def is_named(speech: ParsedMessage, identifier: str) -> bool:
    kind, called = kind_of(identifier), _called(identifier)
    if kind in _NAMES:
        return any(token.key in _NAMES[kind] for token in speech.tokens)
    if called == name_words(identifier).split() or called[-1] in words.CODES:
        return speech.names(" ".join(called))
    keys = [token.key for token in speech.tokens]
    if set(keys).isdisjoint(words.NUMBER_WORDS):
        return False
    return any(
        key in words.NUMBER_WORDS and key not in ("no", "code") and before not in words.PHONE
        for mention in speech.mentions(" ".join(called))
        for before, key in pairwise(["", *keys[max(0, mention.start - _REACH) : mention.end + 2]])
    )


def supplied_in(
    remark: RecordMentions, identifiers: Sequence[str], asked: Sequence[str]
) -> list[Supplied]:
    """`asked` are the identifiers whose questions this message replies to."""
    text = remark.speech.text
    by_kind = {kind_of(each): each for each in (*reversed(identifiers), *reversed(asked))}
    cued = {_called(each)[-1]: each for each in identifiers if kind_of(each) == "code"}
    phones = [m for m in PHONE.finditer(text) if not _is_date(m[0])] if "phone" in by_kind else []
    in_phone = {place: match for match in phones for place in range(*match.span())}
    found = list(dict.fromkeys(_birthdays(remark, by_kind.get("birth"), asked)))
    taken = {p for each in found for m in remark.speech.mentions(each.value) for p in range(*m[:2])}
    for position, token in enumerate(remark.tokens if _FIGURE_OR_AT.search(text) else ()):
        if token.key.isalpha():
            continue
        written = text[token.start : token.end]
        if position in remark.set_aside or position in taken or len(written) > _LONGEST:
            continue
        if "@" in token.key:
            found += [Supplied(by_kind["email"], written, True)] if "email" in by_kind else []
        elif has_digit(token.key) and not text.startswith("$", token.start - 1, token.start):
            before = [each.key for each in remark.tokens[max(0, position - _REACH) : position]]
            phone = in_phone.get(token.start)
            found += _read_code(written, phone and phone[0], before, cued, by_kind, asked)
    return list(dict.fromkeys(found))


def _birthdays(
    remark: RecordMentions, identifier: str | None, asked: Sequence[str]
) -> Iterator[Supplied]:
    if identifier and (identifier in asked or is_named(remark.speech, identifier)):
        text = remark.speech.text
        dates = [match for match, day in dates_and_times(text, None) if isinstance(day, date)]
        for match in dates or DATE_IN_FIGURES.finditer(text):
            yield Supplied(identifier, match[0], True)


def whole_reply(remark: RecordMentions, asked: Sequence[str]) -> list[Supplied]:
    """A short reply, as the value of an identifier that has no known shape."""
    text = remark.speech.text.strip(" .!\n")
    if len(remark.tokens) > _SHORT_REPLY or "?" in text or not remark.core:
        return []
    codes = [remark.speech.text[t.start : t.end] for t in remark.tokens if has_digit(t.key)]
    return [
        Supplied(each, text if worded else codes[-1], False)
        for each in asked
        if kind_of(each) == "other"
        and ((worded := any(word in words.WORDED for word in name_words(each).split())) or codes)
    ]


def _read_code(
    written: str,
    phone: str | None,
    before: list[str],
    cued: dict[str, str],
    by_kind: dict[Kind, str],
    asked: Sequence[str],
) -> Iterator[Supplied]:
    skipped = (*words.BEFORE_NUMBER, *words.NUMBER_WORDS)
    cue = next((each for each in reversed(before) if each not in skipped), "")
    wanted = by_kind.get("code") if by_kind.get("code") in asked else None
    is_code = not _MEASURE.fullmatch(written) and not _is_date(written)
    says_phone = any(each in words.PHONE for each in before) or by_kind.get("phone") in asked
    if cue in cued and is_code:
        yield Supplied(cued[cue], written, len(written) > 1 or bool(wanted))
    elif phone and (says_phone or not wanted):
        yield Supplied(by_kind["phone"], phone, says_phone)
    elif wanted and is_code and (len(written) > 2 or not cue):
        yield Supplied(wanted, written, True)
    elif "code" in by_kind and is_code and any(map(str.isalpha, written)):
        yield Supplied(by_kind["code"], written, False)


def _is_date(text: str) -> bool:
    return any(isinstance(each, date | time) for each in read_value(text).quantities)


def as_typed(remarks: Sequence[RecordMentions], value: str) -> str:
    """`value` in the user's own letter case, which a search may need."""
    for remark in reversed(remarks):
        if (start := remark.speech.text.find(value)) >= 0:
            written = remark.said.text[start : start + len(value)]
            return written if keys_of(written) == keys_of(value) else value
    return value
