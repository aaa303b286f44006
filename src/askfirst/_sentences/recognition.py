"""Knowing the catalogue's sentences again in a log, which holds only their text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from askfirst._sentences.catalogue import ENGLISH, PLACEHOLDER, PLAIN, Voice

_SAID = """which_choice what_value what_value_of identify check_identifier pick_record name_record
describe_record confirm_record confirm_action confirm_call offer_person handed_over assumptions"""
_LONGEST = 1000
_FEWEST_LETTERS = 4
"""With fewer of its own, as "{name}?" has, a sentence would fit anybody's."""


@dataclass(frozen=True)
class _Form:
    voice: Voice
    key: str

    @cached_property
    def fixed(self) -> list[str]:
        return PLACEHOLDER.split(self.voice.sentences[self.key])[::2]

    @cached_property
    def mark(self) -> str:
        return max(self.fixed, key=len)

    def values_in(self, text: str) -> dict[str, str] | None:
        if self.mark not in text or not text.endswith(self.fixed[-1]):
            return None
        found = re.fullmatch("(.+?)".join(map(re.escape, self.fixed)), text)
        names = PLACEHOLDER.findall(self.voice.sentences[self.key])
        return dict(zip(names, found.groups(), strict=True)) if found else None


class Recogniser:
    """Puts what these voices say back into plain English, for the code that reads only that."""

    def __init__(self, voices: Iterable[Voice]) -> None:
        self._voices = list(voices)
        forms = (_Form(voice, key) for voice in self._voices for key in _SAID.split())
        own = (
            each
            for each in forms
            if each.voice.sentences[each.key] != ENGLISH[each.key]
            and sum(map(str.isalpha, "".join(each.fixed))) >= _FEWEST_LETTERS
        )
        self._forms = sorted(own, key=lambda each: -len("".join(each.fixed)))

    def text(self, text: str) -> tuple[str, Voice | None]:
        """The text with each line that it knows in English, and the voice of the last of them."""
        forms = [each for each in self._forms if each.mark in text]
        if not forms:
            return text, None
        lines, voice, is_section = list[str](), None, False
        for line in text.split("\n"):
            if voice and is_section and line.startswith("- "):
                lines.append("- " + ": ".join(_word(voice, each) for each in line[2:].split(": ")))
            else:
                english, spoken = _line(forms, line)
                lines.append(english)
                voice, is_section = spoken or voice, english == ENGLISH["assumptions"]
        return "\n".join(lines), voice

    def options(self, options: list[str]) -> list[str]:
        """A yes and a no, or choices by the policy's names for them."""
        for voice in self._voices:
            if options and {*options} == {voice.say("yes"), voice.say("no")}:
                return [_word(voice, each) for each in options]
        backs = ({said: name for name, said in each.names.items()} for each in self._voices)
        back = max(backs, key=lambda each: len(each.keys() & options))
        return [back.get(each, each) for each in options]


def _line(forms: list[_Form], line: str) -> tuple[str, Voice | None]:
    said = line.strip()
    for form in forms if len(said) <= _LONGEST else ():
        if (english := _sentence(form, said) or _with_options(form, said)) is not None:
            return english, form.voice
    return line, None


def _sentence(form: _Form, text: str) -> str | None:
    if (values := form.values_in(text)) is None:
        return None
    left_out = dict.fromkeys(PLACEHOLDER.findall(ENGLISH[form.key]), "one")
    return PLAIN.say(form.key, **left_out | {k: _words(form.voice, v) for k, v in values.items()})


def _with_options(form: _Form, text: str) -> str | None:
    before, mark, rest = text.partition(form.mark)
    if not mark:
        return None
    # The options start at the first bracket after a whole question, which may have its own.
    opening = _Form(form.voice, "with_options").fixed
    for found in re.finditer(re.escape(opening[1]), rest) if opening[1] else ():
        if question := _sentence(form, before + mark + rest[: found.start()]):
            options = _words(form.voice, rest[found.end() :].removesuffix(opening[2]))
            return PLAIN.say("with_options", question=question, options=options)
    return None


def _words(voice: Voice, text: str) -> str:
    """A name, or a list of them."""
    if (word := _word(voice, text)) == text and (both := _Form(voice, "either").values_in(text)):
        most = both["most"].split(voice.sentences["separator"] or "\n")
        return PLAIN.either(_word(voice, each) for each in [*most, both["last"]])
    return word


def _word(voice: Voice, text: str) -> str:
    poles = {key: voice.say(key) for key in ("yes", "no")}
    back = {said: name for name, said in {**voice.common_names, **voice.names, **poles}.items()}
    noun = (_Form(voice, "id_of").values_in(text) or {}).get("noun")
    return back.get(text) or (f"{back[noun]} id" if noun in back else text)
