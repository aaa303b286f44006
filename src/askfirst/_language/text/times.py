"""Finding times of day in text, as values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from askfirst._language.english import quantities as words
from askfirst._language.text.numbers import small_number

_HALF = "|".join(words.HALVES.values())
_PART = "|".join(words.PARTS_OF_DAY.values())
_CLOCK = re.compile(
    # It starts with a word, or in a date such as 2026-03-05t10:00. That test spares it the rest.
    rf"(?:\b(?=\w)|(?<=t)(?=\d))"
    rf"(?:(?<!{words.GREETS} )\b(?P<before>{_PART})(?:{words.PART_TO_HOUR}| (?=\d\d?:)))?"
    # After a dash there may be the end of a range, as in 9am-5pm, or an offset, as in 09:00-05:00.
    rf"(?:(?<![\w/.:-])|(?<=\dt)|(?<=[\dm]-)(?=[\d:]{{1,5}} ?(?:{_HALF})))"
    rf"(?:(?P<off>{'|'.join(words.MINUTES_OFF)}) )?"
    rf"(?P<hour>\d\d?|{'|'.join([*words.NUMBERS, *words.HOURS])})"
    rf"(?:(?::|\.(?=\d\d ?(?:{_HALF}|{words.HOUR_TO_PART}(?:{_PART})\b))"
    rf"|(?:(?<={words.AT}\d)|(?<={words.AT}\d\d))\.(?=[0-5][05]\b))"
    rf"(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
    rf"(?P<exact>{words.ON_THE_HOUR})?"
    rf"(?: ?(?P<after>{_HALF}|{words.HOUR_TO_PART}(?:{_PART})\b)|(?![\d:])(?<![a-z](?=[a-z])))"
)
_STARTS_RANGE = re.compile(
    r"(?<![\w/.:-])(?P<hour>1[0-2]|[1-9])(?::(?P<minute>\d\d))?"
    rf"(?=(?:[-\u2013]| - )(?P<end>\d\d?)(?::\d\d)? ?(?P<half>{_HALF}))"
)
_STANDS_ALONE = re.compile(rf"[,.;!?]?(?:\n|$)|[,.;!?] | (?:{words.AFTER_AN_HOUR})\b")
_LAST_SMALL_HOUR = 4
_DAYTIME = {10: 10, 11: 11, 12: 12, 1: 13, 2: 14, 3: 15, 4: 16}
"""Who means one of these hours at night says so. "At 7" may be either."""


def times(text: str) -> Iterator[tuple[re.Match[str], time]]:
    """Each one in normalised `text`. "Half past five" has two readings, so it gives none."""
    for match in _STARTS_RANGE.finditer(text) if "-" in text or "\u2013" in text else ():
        start, end = int(match["hour"]) % 12, int(match["end"]) % 12
        is_late = match["half"].startswith("p") == (start <= end)
        with suppress(ValueError):
            yield match, time(start + 12 * is_late, int(match["minute"] or 0))
    for match in _CLOCK.finditer(text):
        if (hour := _hour(match)) is not None:
            with suppress(ValueError):
                clock = time(hour, int(match["minute"] or 0), int(match["second"] or 0))
                off = timedelta(minutes=words.MINUTES_OFF.get(match["off"], 0))
                yield match, (datetime.combine(date(2000, 1, 2), clock) + off).time()


def _hour(match: re.Match[str]) -> int | None:
    if match["hour"] in words.HOURS:
        return words.HOURS[match["hour"]]
    hour, part = small_number(match["hour"]) or 0, match["after"] or match["before"]
    is_clock = any(match[group] for group in ("after", "minute", "off", "exact"))
    if not is_clock and not _STANDS_ALONE.match(match.string, match.end()):
        return None
    if not part or hour > 12:
        is_said = match.string.endswith(words.AT, 0, match.start())
        if hour in _DAYTIME and not match["hour"].startswith("0") and (is_said or is_clock):
            return _DAYTIME[hour]
        return hour if match["minute"] else None
    if re.search(words.PARTS_OF_DAY["night"], part):
        return hour % 12 + (12 if hour % 12 > _LAST_SMALL_HOUR else 0)
    if hour == 12 and words.MINUTES_OFF.get(match["off"], 0) < 0:
        return 12 if words.PARTS_OF_DAY["am"] in part else None  # "A quarter to 12 pm" is unclear.
    is_late = re.search(f"{words.HALVES['pm']}|{words.PARTS_OF_DAY['pm']}", part)
    return hour % 12 + (12 if is_late else 0)
