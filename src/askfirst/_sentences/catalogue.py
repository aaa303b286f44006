"""Choosing a language, and filling in its sentences."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from askfirst._sentences import de, en, es, fr, ja, pt, zh

_MODULES = {"en": en, "es": es, "de": de, "fr": fr, "pt": pt, "zh": zh, "ja": ja}
LANGUAGES: dict[str, dict[str, str]] = {code: each.SENTENCES for code, each in _MODULES.items()}
ENGLISH = LANGUAGES["en"]
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")

_BY_NAME = {name: code for code, each in _MODULES.items() for name in each.CALLED}
_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{1,8}){0,6}")
_AFTER_TAG = re.compile(r"[.@,;(]")
_COMMA = re.compile("[,，、]")

ByLanguage = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Voice:
    """One language's sentences, with a policy's own in place."""

    language: str
    sentences: Mapping[str, str]
    names: Mapping[str, str] = field(default_factory=dict)
    """The policy's words for its own entities, arguments, fields, tools and choices."""
    common_names: Mapping[str, str] = field(default_factory=dict)

    def say(self, key: str, /, **values: object) -> str:
        """Values are put in once, so braces in a record's text stay as they are."""
        return PLACEHOLDER.sub(lambda match: str(values[match[1]]), self.sentences[key])

    def name(self, words: str) -> str:
        """What a customer calls an entity, an argument or a field."""
        names, key = {**self.common_names, **self.names}, words.casefold()
        noun, _, last = key.rpartition(" ")
        if key not in names and last in ("id", "ids", "number") and noun in names:
            return self.say("id_of", noun=names[noun])
        return names.get(key, words)

    def own(self, text: str | Mapping[str, str] | None) -> str | None:
        """A policy's `question`, which is one for all languages or one for each."""
        if not isinstance(text, Mapping):
            return text
        return next((text[tag] for tag in reversed(_chain(self.language)) if tag in text), None)

    def words(self, key: str) -> list[str]:
        """An entry that is a list."""
        return [word for each in _COMMA.split(self.sentences[key]) if (word := each.strip())]

    def either(self, values: Iterable[object]) -> str:
        *most, last = map(str, values)
        return self.say("either", most=self.listed(most), last=last) if most else last

    def listed(self, values: Iterable[object]) -> str:
        return self.sentences["separator"].join(map(str, values))


PLAIN = Voice("en", ENGLISH)
"""English, as it is with no policy."""


def voice(tag: str, sentences: ByLanguage, names: ByLanguage) -> Voice:
    """What pt-br lacks comes from pt, and what that lacks from English."""
    chain = _chain(tag)
    if not any(each in LANGUAGES or each in sentences for each in chain):
        chain = ["en"]
    shipped = _MODULES.get(chain[0], en)
    said = ENGLISH | dict(sentences.get("en", {})) | ({} if shipped is en else shipped.SENTENCES)
    named = dict(names.get("en", {})) if shipped is en else {}
    for each in chain:
        said |= sentences.get(each, {})
        named |= names.get(each, {})
    return Voice(chain[-1], said, named, shipped.NAMES)


def language_tag(given: object) -> str:
    """`es-mx` for es_MX.UTF-8, and `es` for ES or Español. Nothing, for what is no language."""
    text = _AFTER_TAG.split(given, maxsplit=1)[0] if isinstance(given, str) else ""
    first, dash, rest = text.strip().casefold().replace("_", "-").partition("-")
    tag = _BY_NAME.get(first, first) + dash + rest
    return tag if _TAG.fullmatch(tag) else ""


def is_english(tag: str) -> bool:
    return tag.partition("-")[0] in ("", "en")


def _chain(tag: str) -> list[str]:
    """From the language alone to the whole tag."""
    parts = tag.split("-")
    return ["-".join(parts[: end + 1]) for end in range(len(parts))]
