"""Whether a record's field bears out the value that it was searched by."""

from askfirst._language.english.user import EMPTY
from askfirst._language.text.tokens import keys_of
from askfirst._language.text.values import read_value, same

_SHORTEST = 3
_LINKING = set(EMPTY) - {"may", "will", "do", "he", "an", "so"}  # Those are names as well.


def bears(field: object, searched: object) -> bool:
    """Loosely, since a search may take a prefix, or a phone number without its country code."""
    if same(field, searched):
        return True
    own, wanted = keys_of(str(field)), keys_of(str(searched))
    if read_value(field).quantities[:1] == read_value(searched).quantities[:1] != ():
        return True
    if not "".join(wanted).isalpha():
        digits = "".join(wanted).lstrip("0")
        return digits in "".join(own) or "".join(own).lstrip("0") in digits
    return any(
        key == word
        or (min(len(key), len(word)) >= _SHORTEST and key[:_SHORTEST] == word[:_SHORTEST])
        for word in wanted
        for key in own
    )


def is_prose(field: object) -> bool:
    """Whether it is a note about something, and no name or code."""
    keys = keys_of(str(field))
    return len(keys) > 2 and any(key in _LINKING and len(key) > 1 for key in keys)
