"""What the agent knew before the user spoke, as far as a log shows it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from askfirst._audit.transcript import Json, Transcript
from askfirst._language import name_words
from askfirst._messages import leaves

_TODAY = re.compile(r"(?i)(?:today|current (?:date|time))[^\d\n]{0,30}(\d{4}-\d\d-\d\d)")
_CODE = re.compile(r"\S+@\S+|(?=\S*\d)(?=\S*[^\W\d_])\S{3,}")
_LONGEST = 80


def context_of(transcript: Transcript) -> Json:
    """The log's own `context`, today's date, and the arguments that the system prompt gives."""
    prompts = dict.fromkeys(each.text for each in transcript.entries if each.role == "system")
    system = "\n".join(prompts)
    known: dict[str, list[str]] = {}
    for name, value in dict.fromkeys(_arguments(transcript)) if system else ():
        if value in system and _is_given(name, value, system):
            known.setdefault(name, []).append(value)
    today = transcript.today
    with suppress(ValueError):
        named = _TODAY.search(system) if "oday" in system or "urrent" in system else None
        today = date.fromisoformat(named[1]) if named else today
    dated = {"today": str(today)} if today and 1000 < today.year < 9000 else {}
    return known | dated | transcript.context


def _arguments(transcript: Transcript) -> Iterator[tuple[str, str]]:
    for entry in transcript.entries:
        for name, given in (pair for call in entry.calls for pair in call.args.items()):
            values = (str(each) for each in leaves(given) if not isinstance(each, bool))
            yield from ((name, each) for each in values if len(each) <= _LONGEST)


def _is_given(name: str, value: str, system: str) -> bool:
    """As an id, or after its name. "Economy" in a prompt's rules is nobody's choice."""
    whole = rf"(?<![\w-]){re.escape(value)}(?![\w-])"
    if not _CODE.fullmatch(value):
        spelt = r"[\W_]?".join(map(re.escape, name_words(name).split()))
        whole = rf"(?i:{spelt})(?:\W{{0,3}}[:=]| is)\W{{0,4}}{whole}"
    return re.search(whole, system) is not None
