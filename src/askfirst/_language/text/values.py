"""When two values are the same: by value for numbers and dates, else by their words."""

import re
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import lru_cache

from askfirst._language.text.dates import dates_and_times
from askfirst._language.text.numbers import as_number
from askfirst._language.text.tokens import keys_of, normalise

Quantity = Decimal | date | time | str
_SHORT = 64
_UTC = re.compile(r"(?<=:\d\d)(?:\.0+)?(?:z|\+00:00)?$")


@dataclass(frozen=True, slots=True)
class Value:
    """A value in the forms by which it can be recognised."""

    key: str
    """Its words run together, so that `one_way` is "one way" and `#W123` is W123."""
    first_word: str
    quantities: tuple[Quantity, ...]
    """The number, or the date and the time, that it stands for."""


def read_value(value: object) -> Value:
    is_short = type(value) is str and len(value) <= _SHORT
    return _read_short(value) if is_short else _read(value)


def _read(value: object) -> Value:
    text = str(value)
    number = as_number(value)
    if number is not None:
        # Long digit strings are ids or phone numbers, which people type in groups.
        key = text if isinstance(value, str) and text.isdecimal() and len(text) > 6 else ""
        return Value(key, key, (number,))
    plain = normalise(text).strip()
    keys = keys_of(plain)
    return Value("".join(keys), keys[0] if keys else "", _moment(plain))


_read_short = lru_cache(maxsize=4096)(_read)


def _moment(plain: str) -> tuple[Quantity, ...]:
    """The date and time that make up all of `plain`."""
    if len(plain) > _SHORT:
        return ()
    plain = _UTC.sub("", plain)
    found = list(dates_and_times(plain, None))
    if sum(len(match[0]) for match, _ in found) + len(found) - 1 != len(plain):
        return ()
    moments = [moment for _, moment in found]
    return tuple(moments[:1] if moments[1:] == [time(0)] else moments)


def same(one: object, other: object) -> bool:
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple | dict | None) or isinstance(other, list | tuple | dict | None):
        return one is other
    a, b = read_value(one), read_value(other)
    if a.quantities and b.quantities:
        return a.quantities == b.quantities
    return a.key == b.key if a.key and b.key else _bare(one) == _bare(other)


def _bare(value: object) -> str:
    return normalise(str(value)).strip().removeprefix("#")
