"""Finding dates in text, as values, together with its times of day."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, time, timedelta

from askfirst._language.english import quantities as words
from askfirst._language.text.numbers import small_number
from askfirst._language.text.times import times

Found = tuple[re.Match[str], date | time | str]
"""A date with no year, where today's date is not known, is its `day_of_year`."""

_START, _END = r"(?<![\w/.:-])", r"(?![\w/:-]|\.\d)"
_MONTH = rf"(?P<month>{'|'.join(words.MONTHS)})\b\.?"
_YEAR = rf"(?:{words.DATE_TO_YEAR}(?P<year>\d{{4}}))?"
_DAY = rf"(?P<day>\d\d?){words.ORDINAL}?"
_OTHER = rf"(?P<other>\d\d?){words.ORDINAL}?"
_SPELT_DAY = rf"(?P<day>{'|'.join(words.DAYS_OF_MONTH).replace(' ', '[ -]')})"
_THEN_MONTH = rf"(?:{words.DAY_TO_MONTH})?[ -]{_MONTH}{_YEAR}{_END}"
_MONTH_THEN = rf"\b{_MONTH}{words.MONTH_TO_DAY} "
_DASH = r"[-\u2013]"
_WRITTEN = (
    re.compile(
        rf"{_START}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:(?=t\d)|{_END})"
    ),
    re.compile(rf"{_START}{_DAY}{_THEN_MONTH}"),
    re.compile(rf"{_START}{_SPELT_DAY}(?={words.DAY_TO_MONTH}){_THEN_MONTH}"),
    re.compile(rf"{_MONTH_THEN}{_DAY}{_YEAR}{_END}"),
)
# "For 2 to 7 March" and "March 3 to 7 people" are no ranges, so a bare number needs more to show.
_IS_DAY = rf"(?=\d\d?{words.ORDINAL})"
_MONTH_OR_HALF = "|".join([*words.MONTHS, *words.HALVES.values()])
_RANGES = (
    re.compile(rf"{_START}{_DAY}{_DASH}{_OTHER}{_THEN_MONTH}"),
    re.compile(
        rf"{_START}(?:(?<={words.RANGE_OPENS} )|{_IS_DAY}){_DAY}{words.RANGE_TO}{_OTHER}"
        + _THEN_MONTH
    ),
    re.compile(
        rf"{_MONTH_THEN}{_DAY}(?:{_DASH}|{words.RANGE_TO}(?:{_IS_DAY}|(?=\d\d?(?:[,.?!]|$))))"
        rf"{_OTHER}{_YEAR}{_END}(?!(?:{words.DAY_TO_MONTH})? (?:{_MONTH_OR_HALF})\b)"
    ),
)
_ANY_MONTH = re.compile(rf"\b{_MONTH}")
_LAST_DAY = re.compile(rf"\b{words.LAST_DAY} {_MONTH}(?!,? (?:\d|{'|'.join(words.SHIFTS)}))")
_JOINED_FIGURES = re.compile(r"[-/.]\d")
_FIGURES = re.compile(rf"{_START}(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_END}")
_DAY_AND_MONTH = re.compile(rf"{_START}(\d\d?)/(\d\d?){_END}")
_NAMED_DAY = re.compile(rf"\b(?:{'|'.join(words.DAYS_FROM_TODAY)})\b")
_COUNTED_FROM = re.compile(rf"{words.COUNTED_FROM} $")
_WEEKDAY_NAME = rf"(?P<weekday>{'|'.join(words.WEEKDAYS)}|{words.SHORT_WEEKDAYS})"
_WEEKDAY_NUMBERS = {name[:3]: number for number, name in enumerate(words.WEEKDAYS)}
_WEEKDAY = re.compile(
    rf"\b(?P<past>{words.PAST_WEEKDAY} )?{_WEEKDAY_NAME}(?:{words.POSSESSIVE})?\b"
    rf"(?=(?P<gap>{words.WEEKDAY_TO_DATE}))"
)
_IN_A_WEEK = (
    re.compile(rf"\b{_WEEKDAY_NAME}{words.WEEKDAY_TO_WEEK}{words.WEEK}\b"),
    re.compile(rf"\b{words.WEEK}{words.WEEK_TO_WEEKDAY}{_WEEKDAY_NAME}\b"),
)
_IN_A_MONTH = re.compile(rf"{_START}(?P<number>\d\d?){words.ORDINAL}{words.MONTH}\b")
_DAY_ALONE = re.compile(words.DAY_ALONE)
_NAMES_MONTH = re.compile(rf"\b(?:{'|'.join(words.MONTHS)}|month)\b")
_SPANS = [(re.compile(pattern), sign) for pattern, sign in words.SPANS]


def day_of_year(day: date) -> str:
    return f"--{day:%m-%d}"


def has_day_alone(text: str) -> bool:
    return _DAY_ALONE.search(text) is not None


def dates_and_times(text: str, today: date | None, near: date | None = None) -> Iterator[Found]:
    """Each one in normalised `text`. 03/04/2026 has two readings, so it gives none.

    `near` is a day that was proposed, and "the 14th" is then the one nearest to that.
    """
    # Most patterns need figures or a certain word, which is quicker to look for.
    in_figures = _JOINED_FIGURES.search(text) is not None
    has_month = _ANY_MONTH.search(text) is not None
    forms, ranges = (_WRITTEN, _RANGES) if has_month else (_WRITTEN[:1] if in_figures else (), ())
    written = [match for pattern in forms for match in pattern.finditer(text)]
    days = [(match, match["day"]) for match in written]
    for match in (match for pattern in ranges for match in pattern.finditer(text)):
        if int(match["day"]) < int(match["other"]):
            days += [(match, match["day"]), (match, match["other"])]
    for match, number in days:
        with suppress(ValueError):
            yield from ((match, day) for day in _written(match, number, today))
    for match in _LAST_DAY.finditer(text) if has_month and today else ():
        firsts = _near(words.MONTHS[match["month"]] % 12 + 1, 1, today)
        yield from ((match, each - timedelta(1)) for each in firsts if isinstance(each, date))
    for match in _FIGURES.finditer(text) if in_figures else ():
        month, day = sorted((int(match[1]), int(match[2])))
        if day > 12 or day == month:
            with suppress(ValueError):
                yield match, date(int(match[3]), month, day)
    for match in _DAY_AND_MONTH.finditer(text) if in_figures and today else ():
        month, day = sorted((int(match[1]), int(match[2])))
        with suppress(ValueError):
            yield from ((match, each) for each in _near(month, day, today) if day > 12)
    if today:
        yield from _relative(text, today)
        yield from _days_alone(text, today, near, [match for match, _ in days])
        yield from _weekdays(text, today, {match.start() for match in written})
    yield from times(text)


def _written(match: re.Match[str], number: str, today: date | None) -> Iterator[date | str]:
    month = words.MONTHS.get(match["month"]) or int(match["month"])
    day = words.DAYS_OF_MONTH.get(number.replace("-", " ")) or int(number)
    if match["year"]:
        yield date(int(match["year"]), month, day)
    else:
        yield from _near(month, day, today)


def _near(month: int, day: int, today: date | None) -> Iterator[date | str]:
    """The last such day or the next: a report looks back, and a booking ahead."""
    if today is None:
        yield day_of_year(date(2000, month, day))
        return
    for year in (today.year - 1, today.year, today.year + 1):
        with suppress(ValueError):
            if abs((date(year, month, day) - today).days) < 365:
                yield date(year, month, day)


def _relative(text: str, today: date) -> Iterator[Found]:
    for match in _NAMED_DAY.finditer(text):
        if not _COUNTED_FROM.search(text[max(0, match.start() - 20) : match.start()]):
            yield match, today + timedelta(words.DAYS_FROM_TODAY[match[0]])
    for match in _IN_A_MONTH.finditer(text) if "month" in text else ():
        days = _in_months(int(match["number"]), today, [words.SHIFTS[match["shift"]]])
        yield from ((match, each) for each in days)
    for pattern, sign in _SPANS if any(f" {unit}" in text for unit in words.DAYS_IN) else ():
        for match in pattern.finditer(text):
            count = 1 if match["count"] == words.ONE_OF else small_number(match["count"])
            if count is not None:
                yield match, today + timedelta(sign * count * words.DAYS_IN[match["unit"]])


def _days_alone(
    text: str, today: date, near: date | None, written: list[re.Match[str]]
) -> Iterator[Found]:
    """Beside the name of a month, "the 14th" may be in that one."""
    for match in () if written or _NAMES_MONTH.search(text) else _DAY_ALONE.finditer(text):
        day = int(match["number"])
        if near:
            coming = (each for each in _in_months(day, near, range(-1, 2)) if each >= today)
            days = sorted(coming, key=lambda each: abs(each - near))[:1]
        else:
            days = list(_in_months(day, today, range(1 + (day < today.day))))
        yield from ((match, each) for each in days)


def _in_months(day: int, start: date, shifts: Iterable[int]) -> Iterator[date]:
    for shift in shifts:
        year, month = divmod(start.year * 12 + start.month - 1 + shift, 12)
        with suppress(ValueError):
            yield date(year, month + 1, day)


def _weekdays(text: str, today: date, dates_at: set[int]) -> Iterator[Found]:
    """In "Friday next week" and "Friday, 20 March", the Friday is not the coming one."""
    placed: set[int] = set()
    in_a_week = _IN_A_WEEK if "week" in text else ()
    for match in (match for pattern in in_a_week for match in pattern.finditer(text)):
        placed.add(match.start("weekday"))
        offset = _WEEKDAY_NUMBERS[match["weekday"][:3]] - today.weekday()
        yield match, today + timedelta(offset + 7 * words.SHIFTS[match["shift"]])
    for match in _WEEKDAY.finditer(text):
        if match.end("gap") not in dates_at and match.start("weekday") not in placed:
            ahead = (_WEEKDAY_NUMBERS[match["weekday"][:3]] - today.weekday()) % 7
            yield match, today + timedelta(ahead - 7 if match["past"] else ahead or 7)
