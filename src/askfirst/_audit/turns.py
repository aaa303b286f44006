"""A transcript as the gate would have met it: the user's words, whole turns, and paired results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from askfirst._audit.transcript import LogEntry
from askfirst._messages import Call


@dataclass(slots=True)
class LoggedTurn:
    """All that the model said before anything ran. A log may give each piece a row."""

    entries: list[tuple[int, LogEntry]]
    """Each with its place in the transcript."""
    last: bool = True
    """The user is next to speak."""


@dataclass(slots=True)
class LoggedResult:
    call: Call
    entry: LogEntry


def steps_of(
    entries: Sequence[LogEntry], places: Iterable[int] | None = None
) -> list[LogEntry | LoggedTurn | LoggedResult]:
    """A result whose call the log lacks is left out, since its arguments are not known."""
    steps: list[LogEntry | LoggedTurn | LoggedResult] = []
    waiting = _Waiting()
    for place in range(len(entries)) if places is None else places:
        entry, before = entries[place], steps[-1] if steps else None
        if entry.role == "user":
            steps.append(entry)
        elif entry.role == "assistant" and (entry.calls or entry.text.strip()):
            if not (
                isinstance(before, LoggedTurn) and before.entries[0][1].subagent == entry.subagent
            ):
                steps.append(before := LoggedTurn([]))
                waiting.latest = []
            before.entries.append((place, entry))
            before.last = before.last and not entry.calls and not entry.subagent
            waiting.add(entry.calls)
        elif entry.role == "tool" and (
            call := next(iter(entry.calls), None) or waiting.take(entry)
        ):
            steps.append(LoggedResult(call, entry))
    return steps


class _Waiting:
    """Ids repeat and go missing, so a result is first sought among the latest turn's calls."""

    def __init__(self) -> None:
        self.latest: list[Call] = []
        self._by_id: dict[str, Call] = {}

    def add(self, calls: list[Call]) -> None:
        self.latest += calls
        self._by_id |= {each.id: each for each in calls if each.id}

    def take(self, result: LogEntry) -> Call | None:
        place = next(self._fitting(result), None)
        if place is None:
            return self._by_id.pop(result.call_id, None)
        call = self.latest.pop(place)
        self._by_id.pop(call.id, None)
        return call

    def _fitting(self, result: LogEntry) -> Iterator[int]:
        id, name = result.call_id, result.name
        for place, call in enumerate(self.latest):
            if id and call.id == id and name in ("", call.name):
                yield place
        for place, call in enumerate(self.latest if id not in self._by_id else ()):
            if name == call.name or (not name and not (id and call.id)):
                yield place
