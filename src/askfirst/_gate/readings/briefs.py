"""All that a reader may see. It holds nothing of the call that is being decided but its tool."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from askfirst._gate.arguments import Argument
from askfirst._gate.entities import privacy
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.agreement import read_arguments
from askfirst._gate.readings.listings import Listing, digest, listings
from askfirst._gate.readings.stored import TranscriptLine
from askfirst._messages import as_text
from askfirst._policy import effect_of, rules_for

MOST_TRANSCRIPT_CHARS = 24_000
_LONGEST_AGENT_TEXT = 4_000
_WITHHELD = "[withheld]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    tool: str
    description: str | None
    writes: bool
    arguments: list[Argument]
    today: date | None
    listings: dict[str, Listing]
    transcript: list[TranscriptLine] | None
    """`None` if the current request alone is too long to read."""
    heard: int
    found: str


def brief(ledger: Ledger, tool: str) -> Brief:
    arguments, transcript = read_arguments(ledger, tool), _transcript(ledger)
    listed = {
        name: each
        for name, each in listings(ledger).items()
        if ledger.books[name].search.records or any(a.rule.entity == name for a in arguments)
    }
    texts = [each.text for each in transcript or () if each.role != "user"]
    texts += [as_text(each.records) for each in listed.values()]
    # A watching gate stops no leak, and a record may repeat a field of its unresolved holder.
    if any(privacy.leaks(ledger, "\n".join(texts))):

        def safe(value: Any) -> Any:
            return _WITHHELD if any(privacy.leaks(ledger, as_text(value))) else value

        listed = {name: _filtered(each, safe) for name, each in listed.items()}
        transcript = transcript and [
            each if each.role == "user" else replace(each, text=safe(each.text))
            for each in transcript
        ]
    return Brief(
        tool=tool,
        description=rules_for(ledger.policy, tool).description,
        writes=effect_of(ledger.policy, tool) == "write",
        arguments=arguments,
        today=ledger.today,
        listings={name: each for name, each in listed.items() if each.records},
        transcript=transcript,
        heard=len(ledger.state.said),
        found=digest(ledger),
    )


def _filtered(listed: Listing, safe: Callable[[Any], Any]) -> Listing:
    records = {
        id: {name: safe(value) for name, value in fields.items()}
        for id, fields in listed.records.items()
        if safe(id) == id
    }
    return Listing(records, listed.complete and len(records) == len(listed.records))


def _transcript(ledger: Ledger) -> list[TranscriptLine] | None:
    """What the agent has said since the user last spoke would give its own reading away."""
    state, heard = ledger.state, len(ledger.state.said)
    others = [each for each in state.reader.lines if each.role == "ran" or each.at < heard]
    own = [TranscriptLine("user", each.text, place) for place, each in enumerate(state.said)]
    kept, size = [], 0
    for line in sorted([*others, *own], key=lambda each: each.at)[::-1]:
        if (size := size + len(line.text)) > MOST_TRANSCRIPT_CHARS:
            if line.at >= state.request.start + (line.role != "user"):
                return None
            break
        kept.append(line)
    return kept[::-1]


def note_told(ledger: Ledger, text: str) -> None:
    """The end of a long message is kept too, since that is where it asks."""
    if len(text) > _LONGEST_AGENT_TEXT:
        half = _LONGEST_AGENT_TEXT // 2
        text = f"{text[:half]} [...] {text[-half:]}"
    if text.strip():
        note_line(ledger, TranscriptLine("assistant", text, len(ledger.state.said)))


def note_line(ledger: Ledger, line: TranscriptLine) -> None:
    """Lines that no brief could hold are dropped, but for one, which shows that there were more."""
    lines = ledger.state.reader.lines
    lines.append(line)
    if len(lines) > 1 and lines[-2].at == line.at:
        return
    size = sum(len(each.text) for each in lines[1:-1])
    while size > MOST_TRANSCRIPT_CHARS:
        del lines[0]
        size -= len(lines[0].text)
