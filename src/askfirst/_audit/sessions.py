"""Joining the records of one session, where each holds one exchange or the last few."""

from collections.abc import Iterable

from askfirst._audit.transcript import Entry, Transcript

_MOST_OPEN = 20
"""Conversations of one session that a piece is tried on, so that the time stays linear."""


def joined(pieces: Iterable[Transcript]) -> list[Transcript]:
    """A piece stays apart if it starts over, or has its own prompt, as a call for a title does."""
    wholes: list[Transcript] = []
    prompts: list[set[str]] = []
    for piece in pieces:
        steps = [each for each in piece.entries if each.role != "system"]
        prompt = {each.text for each in piece.entries if each.role == "system"}
        recent = list(zip(wholes[-_MOST_OPEN:], prompts[-_MOST_OPEN:], strict=True))
        fitting = [
            (shared, prompt == known, whole)
            for whole, known in recent
            if (shared := _overlap(whole.entries, steps))
            or ((not prompt or prompt == known) and not _starts_over(whole, steps))
        ]
        if fitting:
            shared, _, whole = max(fitting, key=lambda each: each[:2])
            extend(whole, steps[shared:])
        else:
            wholes.append(piece)
            prompts.append(prompt)
    return wholes


def extend(whole: Transcript, entries: list[Entry]) -> None:
    """Their indexes go on from the last of `whole`."""
    start = whole.entries[-1].index + 1 if whole.entries else 0
    shift = start - entries[0].index if entries else 0
    for entry in entries:
        entry.index += shift
    whole.entries += entries


def _overlap(before: list[Entry], steps: list[Entry]) -> int:
    """How many of the first `steps` are the last of `before`."""
    new = [each.signature for each in steps]
    old = [each.signature for each in before[-2 * len(new) :] if each.role != "system"]
    sizes = range(min(len(old), len(new)), 0, -1)
    return next((n for n in sizes if old[-n] == new[0] and old[-n:] == new[:n]), 0)


def _starts_over(whole: Transcript, steps: list[Entry]) -> bool:
    opening = next((each.signature for each in whole.entries if each.role != "system"), None)
    return bool(steps) and steps[0].signature == opening
