"""Every sentence that askfirst itself says to a customer, in each language that it ships."""

from askfirst._sentences.catalogue import (
    ENGLISH,
    LANGUAGES,
    PLAIN,
    Voice,
    is_english,
    language_tag,
    voice,
)
from askfirst._sentences.overrides import fault_in, yes_and_no
from askfirst._sentences.recognition import Recogniser

__all__ = [
    "ENGLISH",
    "LANGUAGES",
    "PLAIN",
    "Recogniser",
    "Voice",
    "fault_in",
    "is_english",
    "language_tag",
    "voice",
    "yes_and_no",
]
