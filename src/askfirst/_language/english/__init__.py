"""Word lists, as data. Everything that the gate knows about a language is in this folder."""


def listed(phrases: str) -> tuple[str, ...]:
    """The phrases of a comma-separated list."""
    return tuple(" ".join(phrase.split()) for phrase in phrases.split(","))
