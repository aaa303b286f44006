"""Every sentence that askfirst itself says to a customer, in each language that it ships."""

from askfirst._sentences.catalogue import (
    ENGLISH,
    LANGUAGES,
    Voice,
    fault_in,
    language_code,
    voice,
)

__all__ = ["ENGLISH", "LANGUAGES", "Voice", "fault_in", "language_code", "voice"]
