"""The forms of English nouns and verbs."""

import re
from functools import lru_cache

from askfirst._language.english.dialogue import ENDINGS, PAST_FORMS

_HISSING = ("s", "x", "z", "ch", "sh", "o")
_ENDINGS = (("y", "ies"), ("f", "ves"), ("fe", "ves"), ("ouse", "ice"), ("", "s"))
_IRREGULAR = {"person": "people", "child": "children", "movie": "movies", "cookie": "cookies"}
_SINGULAR_OF = {many: one for one, many in _IRREGULAR.items()}
_PAST = re.compile(rf"(un|re|pre|)({'|'.join(PAST_FORMS)})")
_NO_PLURAL = re.compile(r"^(?:..?|has|series)$|(?:ss|us|sis)$")


def singular(word: str) -> str:
    """The likeliest singular. A word that is no plural stays as it is."""
    if word in _SINGULAR_OF or _NO_PLURAL.search(word):
        return _SINGULAR_OF.get(word, word)
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))


def plural(noun: str) -> str:
    """The likeliest plural."""
    if noun in _IRREGULAR or re.search(r"[^aeiou]y$", noun):
        return _IRREGULAR.get(noun, noun[:-1] + "ies")
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def singulars_and_plurals(word: str) -> set[str]:
    """Each form that `word` may take, with some that no one would write."""
    forms = {word, word + "s", _IRREGULAR.get(word, word), _SINGULAR_OF.get(word, word)}
    for one, many in _ENDINGS:
        if word.endswith(many) and len(word) > 3 and not word.endswith("ss"):
            forms.add(word.removesuffix(many) + one)
        elif word.endswith(one):
            forms.add(word.removesuffix(one) + many)
    if word.endswith(_HISSING):
        forms.add(word + "es")
    if word.endswith("es") and word[:-2].endswith(_HISSING):
        forms.add(word[:-2])
    return forms


def is_past(word: str) -> bool:
    return word.endswith("ed") or _PAST.fullmatch(word) is not None


def slips(word: str) -> set[str]:
    """Two words that share one of these differ by a letter, or by two that changed places."""
    return {word, *(word[:place] + word[place + 1 :] for place in range(2, len(word)))}


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """What "cancel", "cancelled" and "cancellation" have in common."""
    if past := _PAST.fullmatch(word):
        word = past[1] + PAST_FORMS[past[2]]
    for ending in ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) > 2:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
