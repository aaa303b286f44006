"""A yes or a no in a language of which only those words are known."""

import re
from collections.abc import Sequence

from askfirst._language.text.splitting import QUESTION_MARKS
from askfirst._language.text.tokens import keys_of

_ASKS = re.compile(f"[{QUESTION_MARKS}\u00bf]")
_CLAUSE_END = re.compile(r"[,.;:!\n\u3001\u3002\uff01\uff0c]| - ")
_EVERYWHERE = ("ok", "okay")
_LONGEST = 120

_Phrases = list[list[str]]


class ShortAnswers:
    """The first of `yes` and of `no` is the option that a user can tap."""

    def __init__(self, yes: Sequence[str], no: Sequence[str], polite: Sequence[str]) -> None:
        self._options = {yes[0].strip(): True, no[0].strip(): False}
        self._polite = _phrases(polite)
        self._poles = {False: _phrases(no), True: _phrases([*yes, *_EVERYWHERE])}

    def whole(self, reply: str) -> bool | None:
        """Nothing, unless every word is understood: "sí, pero mañana" and "si llega" are no yes."""
        if reply.strip() in self._options:
            return self._options[reply.strip()]
        keys = keys_of(reply) if len(reply) <= _LONGEST and not _ASKS.search(reply) else []
        if _is_made_of(keys, self._polite):
            return None
        made = (p for p, own in self._poles.items() if _is_made_of(keys, own + self._polite))
        return next(made, None)

    def after_no(self, reply: str) -> str | None:
        """What follows the no with which a reply opens, if it does."""
        if self.whole(reply) is False:
            return ""
        first, *rest = _CLAUSE_END.split(reply, maxsplit=1)
        return f", {rest[0]}" if rest and self.whole(first) is False else None


def _phrases(texts: Sequence[str]) -> _Phrases:
    return [keys for each in texts if (keys := keys_of(each))]


def _is_made_of(keys: list[str], phrases: _Phrases) -> bool:
    reached = {0}
    for start in range(len(keys)):
        if start in reached:
            reached |= {start + len(p) for p in phrases if keys[start : start + len(p)] == p}
    return len(keys) in reached
