"""Whether the user typed an id or another value to search by, and has not taken it back."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Literal

from askfirst._language.english import records as words
from askfirst._language.english.user import EMPTY
from askfirst._language.text.values import Value, read_value
from askfirst._language.user.message import Mention
from askfirst._language.user.record_mentions import RecordMentions, has_digit

Stance = Literal["meant", "taken back"]

PHONE = re.compile(r"(?<![\w#-])\+?\(?(?!\d{4}-\d\d-\d\d\b)\d(?:[ ().-]{0,2}\d){6,14}(?![\w@-])")
DATE_IN_FIGURES = re.compile(r"(?<![\w/.-])(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?![\w/-])")
_MEASURE = re.compile(r"\d+[a-z]{1,4}")
_LONG_ZIP = re.compile(r"(?<![\w-])(\d{5})-\d{4}(?![\w-])")
_SHORTEST_PHONE = 7
_MOST_HISTORIES = 50_000
_YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|\d{2,4}00")
_CUE_REACH, _LIST_REACH = 3, 12
_SHORT_NUMBER = 3
_MONEY = "$\u00a3\u20ac"


@dataclass(frozen=True, slots=True)
class Cues:
    """What tells one entity's numeric ids from another's, and from any other number."""

    entity: str
    own: Collection[str]
    others: Collection[str]
    known: Collection[str]
    """The ids that lookups have returned, without their punctuation."""


@dataclass(slots=True)
class MentionHistory:
    """How the user has spoken of one value. Places are those of their messages."""

    since: int | None = None
    """The first message since which they have stood by it."""
    last: int = -1
    taken_back: bool = False
    """Their last word on it is against it."""
    read: int = 0

    def is_taken_back(self, start: int) -> bool:
        return self.taken_back and self.last >= start


class MentionLog(list[RecordMentions]):
    """The user's messages. Each is read once for a value, so a long chat costs a review no more."""

    def __init__(self) -> None:
        self._histories: dict[tuple[str, bool, str, int], MentionHistory] = {}
        self._corrections: list[int] = []
        self._disowned: dict[str, int] = {}
        self._searched = 0

    def corrections_since(self, start: int) -> list[RecordMentions]:
        self._search()
        return [self[place] for place in self._corrections if place >= start]

    def disowned_since(self, start: int) -> set[str]:
        self._search()
        return {noun for noun, place in self._disowned.items() if place >= start}

    def _search(self) -> None:
        for place in range(self._searched, len(self)):
            self._corrections += [place] * (self[place].corrects is not None)
            self._disowned |= dict.fromkeys(self[place].disowned, place)
        self._searched = len(self)

    def history(self, value: object, cues: Cues | None = None) -> MentionHistory:
        # A newly returned id may turn an old "sorry, B-2" into a correction.
        entity, known = (cues.entity, len(cues.known)) if cues else ("", 0)
        if len(self._histories) > _MOST_HISTORIES:
            self._histories.clear()
        name = str(value), isinstance(value, str), entity, known
        history = self._histories.setdefault(name, MentionHistory())
        wanted = read_value(value)
        for place in range(history.read, len(self)):
            if stance := _stance(self[place], wanted, wanted.key or str(value), cues):
                history.last, history.taken_back = place, stance == "taken back"
                if history.taken_back or history.since is None:
                    history.since = None if history.taken_back else place
        history.read = len(self)
        return history


def is_mentioned(remark: RecordMentions, id: str, cues: Cues) -> bool:
    """Whether `id` stands in a text as an id, whatever is said of it."""
    wanted = read_value(id)
    if not (key := wanted.key or id).isdecimal():
        return remark.speech.names(wanted)
    return bool(_mentions(remark, wanted, key, cues))


def names_another_id(remark: RecordMentions, id: str, cues: Cues) -> bool:
    """Whether the user speaks of an id that a lookup has returned, or that looks like this one."""
    prefix = _prefix(key := read_value(id).key or id)
    return any(
        token.key != key
        and (
            token.key in cues.known
            or (_prefix(token.key) == prefix and looks_alike(token.key, key))
        )
        and position not in remark.set_aside
        and (
            not token.key.isdecimal()
            or _is_id(remark, Mention(position, position + 1, "meant"), token.key, cues)
        )
        for position, token in enumerate(remark.tokens)
        if token.key in cues.known or token.key.startswith(prefix)
    )


def _prefix(key: str) -> str:
    return key.rstrip("0123456789")


def _mentions(remark: RecordMentions, wanted: Value, key: str, cues: Cues | None) -> list[Mention]:
    mentions = remark.speech.mentions(wanted)
    if cues and key.isdecimal():
        return [each for each in mentions if _is_id(remark, each, key, cues)]
    return mentions


def _stance(remark: RecordMentions, wanted: Value, key: str, cues: Cues | None) -> Stance | None:
    mentions = _mentions(remark, wanted, key, cues)
    last = mentions[-1] if mentions else Mention(-1, 0, "meant")
    if remark.replacing and (cues or "@" in key) and _is_replaced(remark, last, key, cues):
        return "taken back"
    if remark.replacing and not cues and _is_phone_replaced(remark, last, key):
        return "taken back"
    if not mentions and not cues and _is_spelt_otherwise(remark, wanted, key):
        return "meant"
    if not mentions or _is_weighed(remark, last):
        return None
    return "taken back" if last.start in remark.set_aside else "meant"


def _is_spelt_otherwise(remark: RecordMentions, wanted: Value, key: str) -> bool:
    """Whether it stands in a spelling that is good enough to search by, as 17/03/84 does."""
    text, day = remark.speech.text, next(iter(wanted.quantities), None)
    if isinstance(day, date):
        found = [
            match
            for match in DATE_IN_FIGURES.finditer(text)
            if sorted(map(int, match.group(1, 2))) == sorted((day.day, day.month))
            and str(day.year).endswith(match[3])
        ]
    elif (digits := key.replace(".", "")).isdecimal():
        found = [match for match in PHONE.finditer(text) if digits_of(match[0]) == digits]
        found += [match for match in _LONG_ZIP.finditer(text) if match[1] == digits]
    else:
        return False
    unmeant = {remark.tokens[p].start for p in remark.set_aside | remark.doubted} if found else ()
    return any(all(place not in unmeant for place in range(*m.span())) for m in found)


def _is_replaced(remark: RecordMentions, last: Mention, key: str, cues: Cues | None) -> bool:
    """Whether a correction after `last` gives another id that looks like this one."""
    if last.start >= 0 and remark.replaces(last.start):
        return False
    return any(
        token.key != key
        and (looks_alike(token.key, key) or (cues is not None and token.key in cues.known))
        and remark.replaces(position)
        and position not in remark.set_aside
        and not (
            cues
            and key.isdecimal()
            and not _is_id(remark, Mention(position, position + 1, "meant"), token.key, cues)
        )
        for position, token in enumerate(remark.tokens[last.end :], last.end)
    )


def _is_phone_replaced(remark: RecordMentions, last: Mention, key: str) -> bool:
    own = digits_of(key)
    if "@" in key or len(own) < _SHORTEST_PHONE:
        return False
    if last.start >= 0 and remark.replaces(last.start):
        return False
    later = (p for p in range(last.end, len(remark.tokens)) if remark.replaces(p))
    start = next((remark.tokens[p].start for p in later), len(remark.speech.text))
    return any(digits_of(m[0]) != own for m in PHONE.finditer(remark.speech.text[start:]))


def digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def looks_alike(one: str, other: str) -> bool:
    if "@" in one or "@" in other:
        return "@" in one and "@" in other
    if not (has_digit(one) and has_digit(other)) or abs(len(one) - len(other)) > 1:
        return False
    if one.isdecimal() or other.isdecimal():
        return one.isdecimal() and other.isdecimal()
    if bool(_MEASURE.fullmatch(one)) != bool(_MEASURE.fullmatch(other)):  # "4pm" is not like "B-4".
        return False
    letters, digits = (one.rstrip("0123456789"), other.rstrip("0123456789")), "0123456789"
    prefixed = all(each and not set(each) & set(digits) for each in letters)
    return letters[0] == letters[1] if prefixed else len(one) == len(other)


def _is_weighed(remark: RecordMentions, mention: Mention) -> bool:
    """ "A-1 or A-2" is a doubt, while "return A-1 or exchange it" names one order."""
    if mention.end - 1 in remark.doubted:
        return True
    if not remark.speech.is_alternative(range(mention.start, mention.end)):
        return False
    own = remark.tokens[mention.start : mention.end]
    if not any(has_digit(token.key) or "@" in token.key for token in own):
        return True
    around = [
        *remark.tokens[max(0, mention.start - _CUE_REACH - 1) : mention.start],
        *remark.tokens[mention.end : mention.end + _CUE_REACH + 1],
    ]
    return any(has_digit(token.key) or "@" in token.key for token in around)


def _is_id(remark: RecordMentions, mention: Mention, key: str, cues: Cues) -> bool:
    """Whether a number stands as this entity's id, unlike the 2 of "2 lamps" or "order 2"."""
    token, text = remark.tokens[mention.start], remark.speech.text
    sign = text[token.start - 1 : token.start] if token.start else " "
    if sign in f"{_MONEY}+" or not token.key.isdecimal():
        return False
    before = remark.tokens[max(0, mention.start - _LIST_REACH) : mention.start]
    keys = [each.key for each in reversed(before) if each.sentence == token.sentence]
    keys = [each for each in keys if not each.isdecimal()]  # "Tickets 7, 9 and 12"
    nouns = (each for each in keys[:_CUE_REACH] if each in cues.own or each in cues.others)
    if (noun := next(nouns, None)) is not None and noun not in cues.own:
        return False
    if noun is None and any(each in words.PHONE for each in keys[:2]):  # "Phone number 555 0134"
        return False
    if noun is None and remark.said.identifies and cues.entity not in remark.said.identifies:
        return False
    following = remark.tokens[mention.end : mention.end + 1]
    after = [each.key for each in following if each.clause == token.clause]
    unit = any(each in words.AMOUNT_UNITS for each in after)
    counts = any(each not in EMPTY for each in after)  # "I have called 4 times"
    is_long = len(key) > _SHORT_NUMBER and not _YEAR_OR_ROUND.fullmatch(key) and not unit
    if is_long or sign == "#" or (cues.entity in remark.said.identifies and not counts):
        return True
    cue = next((each for each in keys if each not in words.BEFORE_NUMBER), None)
    alone = not remark.said.about and not remark.said.identifies and remark.core == key
    return alone or cue in cues.own or cue in words.NUMBER_WORDS
