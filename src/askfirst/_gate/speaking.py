"""The language in which the gate speaks to the user, and their yes or no in any language."""

from askfirst._gate.state import GateState
from askfirst._language import name_words
from askfirst._policy import Policy
from askfirst._sentences import LANGUAGES, Voice, language_code, voice


def voice_for(policy: Policy, state: GateState) -> Voice:
    """What the application says outranks what a model has read."""
    given = language_code(state.context.get("language"))
    names = {
        language: {name_words(name): words for name, words in own.items()}
        for language, own in policy.names.items()
    }
    return voice(given or policy.language or state.reader.language, policy.sentences, names)


def words_for(policy: Policy, *keys: str) -> list[str]:
    """These entries of the catalogue in every language, since a user may reply in any."""
    languages = (*LANGUAGES.values(), *policy.sentences.values())
    listed = (each.get(key, "") for each in languages for key in keys)
    return [word for each in listed for word in map(str.strip, each.split(",")) if word]
