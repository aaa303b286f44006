"""How numbers, dates and times are spelt out."""

from askfirst._language.english import listed

_SMALL = listed(
    """zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen,
    fourteen, fifteen, sixteen, seventeen, eighteen, nineteen"""
)
_TENS = listed("twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety")
NUMBERS = {word: value for value, word in enumerate(_SMALL)} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS)
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALE_SUFFIXES = {"k": 10**3, "bn": 10**9}
UNITS = listed(
    "usd, eur, gbp, kg, g, lb, lbs, km, m, cm, mm, mb, gb, tb, ms, s, min, h, x, st, nd, rd, th"
)
CURRENCIES = listed("dollars, bucks, euros, pounds, usd, eur, gbp")
NUMBER_JOINER = "and"
PRONOUN = "one"
BEFORE_PRONOUN = listed("the, this, that, which, no, any, each, either")
"""Near these, as in "the blue one", the word is no number."""

_MONTHS = listed(
    """january, february, march, april, may, june, july, august, september, october, november,
    december"""
)
MONTHS = {
    name: number for number, month in enumerate(_MONTHS, 1) for name in (month, month[:3])
} | {"sept": 9}
WEEKDAYS = listed("monday, tuesday, wednesday, thursday, friday, saturday, sunday")
SHORT_WEEKDAYS = r"mon|tues?|weds?|thur?s?|fri|(?<=on )(?:sat|sun)|(?:sat|sun)(?=,? (?:at )?\d)"
POSSESSIVE = r"(?<=day)s(?= (?!(?:at|and|or|from|in|on|for|are|only|works?)\b)[a-z])"
"""The end of "fridays class", unlike that of "I play fridays at 3"."""
PAST_WEEKDAY = "last"
SHIFTS = {"last": -1, "this": 0, "next": 1}
WEEK = r"(?P<shift>last|this|next) week"
WEEKDAY_TO_WEEK = r",?(?: of)? "
WEEK_TO_WEEKDAY = r",?(?: on)? "
WEEKDAY_TO_DATE = r",? ?(?:the )?"
MONTH = r"(?: of)? (?P<shift>last|this|next) month"
DAYS_FROM_TODAY = {
    "day after tomorrow": 2,
    "day before yesterday": -2,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
    "tmrw": 1,
    "yesterday": -1,
}
DAYS_IN = {"day": 1, "week": 7}
SPANS = (
    (r"\bin (?P<count>\w{1,12}) (?P<unit>day|week)s?\b", 1),
    (r"\b(?P<count>\w{1,12}) (?P<unit>day|week)s? from (?:now|today)\b", 1),
    (r"\b(?P<count>\w{1,12}) (?P<unit>day|week)s? ago\b", -1),
)
ONE_OF = "a"
ORDINAL = r"(?:st|nd|rd|th)"
_FIRST_TWENTY = listed(
    """first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth,
    thirteenth, fourteenth, fifteenth, sixteenth, seventeenth, eighteenth, nineteenth, twentieth"""
)
_TWENTIES = (f"twenty {word}" for word in _FIRST_TWENTY[:9])
_ORDINALS = [*_FIRST_TWENTY, *_TWENTIES, "thirtieth", "thirty first"]
DAYS_OF_MONTH = {word: day for day, word in enumerate(_ORDINALS, 1)}
LAST_DAY = r"(?<!second.)(?<!second.to.)(?<!next.to.)last day (?:of|in)"
DAY_TO_MONTH = r" of"
MONTH_TO_DAY = r"(?: the)?"
DATE_TO_YEAR = r"(?:,? |-| of | in )"
RANGE_OPENS = "from"
RANGE_TO = r" (?:to|until|till|through)(?: the)? "

HOURS = {"noon": 12, "midday": 12, "midnight": 0}
MINUTES_OFF = {"half past": 30, "quarter past": 15, "quarter after": 15, "quarter to": -15} | {
    f"{count}{unit} past": minutes
    for minutes, word in {5: "five", 10: "ten", 20: "twenty", 25: "twenty-five"}.items()
    for count in (minutes, word)
    for unit in ("", " minutes")
}
ON_THE_HOUR = r" ?o['\" ]?clock"
HALVES = {"am": r"a\.?m\b", "pm": r"p\.?m\b"}
PARTS_OF_DAY = {"am": "morning", "pm": "afternoon|evening", "night": "night|tonight"}
HOURS_OF = {
    "morning": range(5, 12),
    "afternoon": range(12, 18),
    "evening": range(17, 23),
    "night": (*range(20, 24), *range(5)),
}
HOUR_TO_PART = r"(?:in the |every |this |tomorrow |at |(?=tonight))"
PART_TO_HOUR = r" (?:at|around|about|by) "
BEFORE_HOUR = listed("at, around, till, until")
AT = "at "
GREETS = "good"
AFTER_AN_HOUR = r"for|and|or|with|on|in|at|to|please|sharp"
"""After "tonight at 8", any other word may make the 8 a house number or a count."""
COUNTED_FROM = r"\b(?:day|week|fortnight|month|year)s? (?:from|after|before)"
"""In "a week from tomorrow", tomorrow is not the day that is meant."""
DAY_ALONE = rf"\bthe (?P<number>\d\d?){ORDINAL}(?! (?:of|one|option|floor|time)\b)"
"""As in "on the 14th": this month's, and next month's too once that is past."""
