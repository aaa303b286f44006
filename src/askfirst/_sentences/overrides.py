"""What may be wrong with a policy's own sentences."""

from askfirst._errors import nearest
from askfirst._sentences.catalogue import ENGLISH, PLACEHOLDER, Voice

_OPTIONAL = ("noun", "name", "details", "choices")
"""Without any other placeholder, the user could not tell what they are agreeing to."""


def fault_in(key: str, sentence: str) -> str | None:
    if key not in ENGLISH:
        close = nearest(key, ENGLISH)
        cure = f"Did you mean {close!r}?" if close else f"The keys are {', '.join(ENGLISH)}."
        return f"there is no sentence {key!r}. {cure}"
    if not sentence.strip() and ENGLISH[key].strip(", "):
        return f"the sentence {key!r} is empty. Write it, or remove the key"
    known, used = PLACEHOLDER.findall(ENGLISH[key]), PLACEHOLDER.findall(sentence)
    for unknown in (each for each in used if each not in known):
        allowed = ", ".join(f"{{{each}}}" for each in known) or "no placeholder"
        return f"the sentence {key!r} has no {{{unknown}}}. It takes {allowed}"
    if {"{", "}"} & {*PLACEHOLDER.sub("", sentence)}:
        return f"the sentence {key!r} has a brace that is part of no placeholder. Remove it"
    for missing in (each for each in known if each not in (*used, *_OPTIONAL)):
        return f"the sentence {key!r} leaves out what the user must see. Add {{{missing}}}"
    return None


def yes_and_no(voice: Voice) -> str | None:
    """A word that would mean both."""
    yes, no = (
        {each.strip().casefold() for each in (voice.say(key), *voice.words(f"{key}_words"))}
        for key in ("yes", "no")
    )
    return min((yes | {"yes"}) & (no | {"no"}), default=None)
