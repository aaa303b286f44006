"""Choosing a language, and filling in its sentences."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from askfirst._errors import nearest
from askfirst._sentences import de, en, es, fr, ja, pt, zh

_MODULES = {"en": en, "es": es, "de": de, "fr": fr, "pt": pt, "zh": zh, "ja": ja}
LANGUAGES: dict[str, dict[str, str]] = {code: each.SENTENCES for code, each in _MODULES.items()}
ENGLISH = LANGUAGES["en"]

_BY_NAME = {name: code for code, each in _MODULES.items() for name in each.CALLED}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_.]\w+)*")
_PLACEHOLDER = re.compile(r"\{(\w*)\}")

ByLanguage = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Voice:
    """One language's sentences, with a policy's own in place."""

    sentences: Mapping[str, str]
    names: Mapping[str, str]

    def say(self, key: str, **values: object) -> str:
        """Values are put in once, so braces in a record's text stay as they are."""
        return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), self.sentences[key])

    def name(self, words: str) -> str:
        """What a customer calls an entity, an argument or a field."""
        return self.names.get(words.casefold(), words)

    def either(self, values: Iterable[object]) -> str:
        *most, last = map(str, values)
        return self.say("either", most=self.listed(most), last=last) if most else last

    def listed(self, values: Iterable[object]) -> str:
        return self.sentences["separator"].join(map(str, values))


def voice(language: str, sentences: ByLanguage, names: ByLanguage) -> Voice:
    """What a language lacks is said in English."""
    shipped = _MODULES.get(language, en)
    english = {**ENGLISH, **sentences.get("en", {})}
    own = {} if shipped is en else shipped.SENTENCES
    fallback = names.get("en", {}) if shipped is en else shipped.NAMES
    return Voice(
        {**english, **own, **sentences.get(language, {})}, {**fallback, **names.get(language, {})}
    )


def language_code(given: object) -> str:
    """`es` for es, es-MX, es_MX.UTF-8, Spanish or Español. Nothing, for what is no language."""
    text = given.strip().casefold().replace("utf-8", "utf8") if isinstance(given, str) else ""
    tag = _TAG.fullmatch(text)
    return _BY_NAME.get(text) or (tag[1] if tag else "")


def fault_in(key: str, sentence: str) -> str | None:
    """What is wrong with a policy's own sentence."""
    if key not in ENGLISH:
        close = nearest(key, ENGLISH)
        cure = f"Did you mean {close!r}?" if close else f"The keys are {', '.join(ENGLISH)}."
        return f"there is no sentence {key!r}. {cure}"
    if not sentence.strip() and key != "separator":
        return f"the sentence {key!r} is empty. Write it, or remove the key"
    known, used = _PLACEHOLDER.findall(ENGLISH[key]), _PLACEHOLDER.findall(sentence)
    for unknown in (each for each in used if each not in known):
        allowed = ", ".join(f"{{{each}}}" for each in known) or "no placeholder"
        return f"the sentence {key!r} has no {{{unknown}}}. It takes {allowed}"
    if "values" in known and "values" not in used:
        return f"the sentence {key!r} must show what the user agrees to. Add {{values}}"
    return None
