"""Whether a text gives a private value away."""

import re
from collections.abc import Iterator

from askfirst._language.text.tokens import keys_of
from askfirst._language.text.values import read_value
from askfirst._language.user.id_mentions import digits_of
from askfirst._language.user.message import ParsedMessage
from askfirst._language.user.record_mentions import has_digit

_SHORTEST = 3  # A state's "IN" or a flat's "4" stands in too many innocent sentences.
_LAST_DIGITS = 4
_HARMLESS_NUMBER = re.compile(
    r"(?i)(?:http|status|code|error)\W{0,4}[45]\d\d(?![\w -]{0,2}\d)"
    r"|\b\d{1,5}(?:\.\d+)? ?(?:m?s|seconds?|minutes?|attempts|retries)\b"
)
_YEAR = re.compile(r"(?:19|20)\d\d")


def has_unknown_codes(text: str, known: str) -> bool:
    """Nothing tells a stranger's phone or house number from any other, so no number is trusted."""
    searched = ParsedMessage(known)
    shown = {token.key for token in ParsedMessage(_HARMLESS_NUMBER.sub(" ", text)).tokens}
    return any(
        ("@" in key or has_digit(key)) and not searched.mentions(key)
        for key in shown - {token.key for token in searched.tokens}
    )


def shows(speech: ParsedMessage, form: str) -> bool:
    if form.isdecimal() and len(form) == _LAST_DIGITS:  # As in ***-0102, or x0102.
        return any(token.key.endswith(form) for token in speech.tokens)
    return bool(speech.mentions(form))


def telling_forms(value: object) -> Iterator[str]:
    """A value, and the parts of it that give it away."""
    text = str(value)
    keys = keys_of(text)
    if isinstance(value, bool) or len("".join(keys)) < _SHORTEST:
        return
    yield text
    digits = "" if any(map(str.isalpha, text)) else digits_of(text)
    is_moment = any(hasattr(each, "isoformat") for each in read_value(text).quantities)
    if len(digits) > _LAST_DIGITS + 2 and not is_moment:
        yield digits
        if not _YEAR.fullmatch(digits[-_LAST_DIGITS:]):
            yield digits[-_LAST_DIGITS:]
    elif " " in text and not is_moment:
        for line in text.replace("\n", ",").split(","):
            street = [key for key in keys_of(line) if key.isalpha()]
            if len(street) > 1 and len(street) < len(keys):
                yield " ".join(street)
