"""The conversations in an agent's logs, as tickets."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from askfirst._audit.audit import nothing_read, open_logs
from askfirst._audit.io import unwrap
from askfirst._audit.io.json_stream import JsonRecord, parse, records_in
from askfirst._audit.io.sources import Source
from askfirst._audit.transcript import MISSHAPEN, Skipped, Transcript, place_of
from askfirst._evaluation.tickets.export import Export, export_of
from askfirst._files.grid import OTHER, Row
from askfirst._language import GREETINGS, ParsedMessage

_SNIFFED = 20
_LONGEST_REQUEST, _LONGEST_SEQUEL = 10_000, 1500


def are_logs(path: Path) -> bool:
    """A help desk's export in JSON has no roles, and one in another format is a single table."""
    if not path.is_file() or path.suffix.lower() == ".gz":
        return path.exists() or str(path) == "-"
    for record in islice(records_in(Source(str(path), path)), _SNIFFED):
        with suppress(*MISSHAPEN):
            for value in parse(record.text) if isinstance(record, JsonRecord) else ():
                return unwrap.found_in(value, "", 0, None) is not None
    return False


def read_logs(path: Path) -> tuple[Export, list[Skipped]]:
    with open_logs([path], None, None) as logs:
        read = list(logs.visit(_row))
    skipped = [each for each in read if isinstance(each, Skipped)]
    rows = [each for each in read if isinstance(each, Row)]
    if not any("prompt" in row.cells for row in rows):
        raise nothing_read(logs, skipped, silent="user's" if rows else "")
    return export_of(rows), skipped


def _row(transcript: Transcript) -> Row:
    """The request is the user's first words. What they said later shows what they meant."""
    said = (each.text.strip() for each in transcript.entries if each.role == "user")
    request, *later = [*_after_greetings(said)] or [""]
    place = place_of(transcript.file, transcript.line)
    cells: dict[str, object] = {
        "prompt": request[:_LONGEST_REQUEST],
        "resolution": later and f"The user went on: {' / '.join(later)}"[:_LONGEST_SEQUEL],
        f"{OTHER}conversation": transcript.id or place,
    }
    cells |= {f"context.{name}": value for name, value in transcript.context.items()}
    return Row(place, {name: cell for name, cell in cells.items() if cell})


def _after_greetings(said: Iterator[str]) -> Iterator[str]:
    for text in said:
        if any(token.key not in GREETINGS for token in ParsedMessage(text[:200]).tokens):
            yield text
            yield from filter(None, said)
