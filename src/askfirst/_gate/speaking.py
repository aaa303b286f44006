"""The language in which the gate speaks to the user, and their short replies in it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from askfirst._gate.arguments import Argument
from askfirst._gate.decision import Question
from askfirst._gate.questions import choice_labels
from askfirst._gate.state import GateState
from askfirst._language import ShortAnswers, UserMessage, as_bool, choice_for, name_words
from askfirst._policy import Policy
from askfirst._sentences import LANGUAGES, Recogniser, Voice, is_english, language_tag, voice


class Languages:
    """The catalogue as one policy has it."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._voices: dict[str, Voice] = {}
        self._answers: dict[str, ShortAnswers] = {}

    def of(self, state: GateState) -> Voice:
        """What the application says outranks what a model has read."""
        given = language_tag(state.context.get("language"))
        return self.voice(given or self._policy.language or language_tag(state.reader.language))

    def voice(self, tag: str) -> Voice:
        if tag not in self._voices:
            names = {
                language: {name_words(name): words for name, words in own.items()}
                for language, own in self._policy.names.items()
            }
            self._voices[tag] = voice(tag, self._policy.sentences, names)
        return self._voices[tag]

    def answers(self, tag: str) -> ShortAnswers:
        """One language's only: "sim" is a yes in Portuguese, and a card in English."""
        if tag not in self._answers:
            own = self.voice(tag)
            yes, no = ([own.say(key), *own.words(f"{key}_words")] for key in ("yes", "no"))
            self._answers[tag] = ShortAnswers(yes, no, own.words("polite_words"))
        return self._answers[tag]

    def glossed(self, said: UserMessage, arguments: Sequence[Argument]) -> UserMessage:
        """A yes, a no or a tapped choice, in the words that the rules read."""
        if is_english(said.language) and not (self._policy.sentences or self._policy.names):
            return said
        about = [each for each in arguments if each.fact in said.about]
        for argument in about:
            labels, parts = choice_labels(self.voice(said.language), argument), said.text.strip()
            picked = [labels.get(e) for e in ([parts] if parts in labels else parts.split(" and "))]
            if None not in picked:
                return replace(said, text=" and ".join(map(_plain, picked)))
            named = choice_for(argument.rule, said.text)
            if named is not None and as_bool(named) is None:
                return said
        answers, prompt = self.answers(said.language), said.prompt
        if (rest := answers.after_no(said.text)) is not None:
            return replace(said, text=f"no{rest}")
        is_open = prompt and prompt.text and prompt.move == "question" and not prompt.options
        may_be_value = is_open and (said.identifies or any(each.rule.stated for each in about))
        is_yes = not may_be_value and answers.whole(said.text)  # Vale is a surname too.
        return replace(said, text="yes") if is_yes else said

    @cached_property
    def every_voice(self) -> list[Voice]:
        tags = (*self._policy.sentences, *self._policy.names, *LANGUAGES)
        return [self.voice(tag) for tag in sorted(dict.fromkeys(tags), key=len)]

    @cached_property
    def recogniser(self) -> Recogniser:
        return _recogniser(json.dumps([self._policy.sentences, self._policy.names]))

    @cached_property
    def words_for_person(self) -> list[str]:
        return [word for each in self.every_voice for word in each.words("person_words")]

    def in_english(self, question: Question) -> Question:
        """The gate's own question, as it would have been put with no language and no override."""
        text, options = self.recogniser.text(question.text)[0], question.options
        return replace(question, text=text, options=self.recogniser.options(options))


# An audit opens a gate for each conversation, all with one policy.
@lru_cache(maxsize=8)
def _recogniser(written: str) -> Recogniser:
    sentences, names = json.loads(written)
    return Recogniser(Languages(Policy(sentences=sentences, names=names)).every_voice)


def _plain(choice: object) -> str:
    pole = as_bool(choice)
    return str(choice) if pole is None else "yes" if pole else "no"
