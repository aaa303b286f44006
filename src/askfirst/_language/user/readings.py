"""Comparing what a reader wrote with a call's value, and a short reply with known words."""

import re
from collections.abc import Iterable
from datetime import date

from askfirst._language.english import records, user
from askfirst._language.text.dates import dates_and_times
from askfirst._language.text.tokens import Phrases, keys_of, normalise
from askfirst._language.text.values import read_value, same
from askfirst._language.user.choices import as_bool
from askfirst._language.user.message import ParsedMessage

_POLITE = Phrases(user.POLITE)
_ANSWERS = {False: Phrases(user.NO), True: Phrases([*user.YES, *records.AGREES])}
_ROOTED_OR_GLOB = re.compile(r"^(?:\.\.|~)?/|\*")


def names_value(written: str, value: object, today: date | None) -> bool:
    """The reader does not know the tool's formats, so "20 GB" names 20, and a date "tomorrow"."""
    if (pole := as_bool(value)) is not None:
        return as_bool(written) is pole
    if any(_ROOTED_OR_GLOB.search(each) for each in (written, str(value))):
        return written.strip() == str(value).strip()
    if same(written, value):
        return True
    wanted = read_value(value).quantities or _whole_moment(str(value), today)
    kinds = {type(each) for each in wanted}
    speech = ParsedMessage(written, today)
    if kinds == {date} and today is None and speech.means(value):
        return True
    return bool(wanted) and {*wanted} == {q for q in speech.quantities if type(q) in kinds}


def is_short_for(written: str, value: object) -> bool:
    """Whether `value` is some whole words of a name, as "Atlanta" is of "Atlanta, GA"."""
    if not isinstance(value, str) or read_value(value).quantities:
        return False
    name, part = (normalise(each).casefold().replace(",", " ").split() for each in (written, value))
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(name)} "


def _whole_moment(text: str, today: date | None) -> tuple[object, ...]:
    plain = normalise(text).strip()
    found = [each for match, each in dates_and_times(plain, today) if match[0] == plain]
    return tuple(found) if len(found) == 1 else ()


def is_one_of(reply: str, phrases: Iterable[str]) -> bool:
    """Whether a whole reply is one of these, and is not put as a question."""
    keys = keys_of(reply) if "?" not in normalise(reply) else []
    return bool(keys) and any(keys == keys_of(each) for each in phrases)


def plain_answer(reply: str) -> bool | None:
    """The yes or the no of a reply that says nothing else."""
    speech = ParsedMessage(reply)
    rest = {*range(len(speech.tokens))} - _POLITE.positions(speech.tokens)
    for pole, phrases in _ANSWERS.items():
        if (found := phrases.positions(speech.tokens)) and rest <= found and "?" not in speech.text:
            return pole
    return None


def holds(text: str, part: str) -> bool:
    """Whether `part` stands in `text`, whatever the case, the accents and the punctuation."""
    wanted = "".join(keys_of(part))
    return bool(wanted) and wanted in "".join(keys_of(text))
