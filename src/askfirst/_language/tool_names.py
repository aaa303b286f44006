"""What a tool's name says of its action."""

from collections.abc import Collection

from askfirst._language.english import dialogue as words
from askfirst._language.text.inflection import slips, stem
from askfirst._language.text.tokens import keys_of, name_words

_SHORT_VERB = 5


def action_words(tool: str, nouns: Collection[str]) -> set[str]:
    """The stems in a tool's name that say what it does. `nouns` are what records are called."""
    keys = keys_of(name_words(tool))
    return {stem(key) for key in keys if key.isalpha() and key not in (*words.UNSPECIFIC, *nouns)}


def stands_for(said: str, tool: str) -> str | None:
    """The stem of a tool's verb, if `said` is that verb cut short or mistyped."""
    verb = stem("".join(keys_of(name_words(tool))[:1]))
    is_slip = _SHORT_VERB < len(verb) <= len(said) + 1 <= len(verb) + 2
    is_slip = is_slip and not slips(said).isdisjoint(slips(verb))
    return verb if is_slip or (len(said) > 2 and verb.startswith(said)) else None


def sets_value(tool: str) -> bool:
    return any(key in words.SETS for key in keys_of(name_words(tool)))
