"""Showing a run as it goes, on standard error."""

import time

from rich.console import Console
from rich.text import Text

from askfirst._evaluation.episode import Episode, Usage
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.load import Suite
from askfirst._render.console import say
from askfirst._render.terminal import mark
from askfirst._text import counted, one_line

_MOST_LINES = 200


class Progress:
    """A line for each episode, which reads as well in a CI log as in a terminal."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.done = self.total = 0
        self._since: float | None = None
        self._timed = 0

    def started(self, suite: Suite, run: int, done: int, total: int) -> None:
        self.done, self.total = done, total
        for warning in suite.warnings:
            say(self._console, f"Warning: {warning}", "yellow")
        if done:
            say(self._console, f"Resuming run {run}: {done:,} of {total:,} episodes are stored.")
        else:
            episodes = counted(total, "episode")
            say(self._console, f"Run {run}: {counted(len(suite.cases), 'case')}, {episodes}.")

    def ended(self, case: Case, episode: Episode) -> None:
        self.done += 1
        left = self._seconds_left(episode.usage)
        if self.done % (self.total // _MOST_LINES + 1) and self.done < self.total:
            return
        asked = f"asked {episode.interruptions}" if episode.interruptions else ""
        line = Text.assemble(
            f"{self.done:>{len(str(self.total))}}/{self.total} {episode.arm:<5} ",
            mark(episode),
            f" {asked:<7} {one_line(case.prompt, 42):<42}",
            (f" {duration(left)} left" if left >= 1 else "", "dim"),
        )
        self._console.print(line, soft_wrap=True)

    def _seconds_left(self, usage: Usage) -> float:
        if usage.calls and usage.reused_calls == usage.calls:
            return 0  # An episode that came from the store says nothing of the pace.
        if self._since is None:  # Nor does the first, which fills the prefix cache.
            self._since = time.monotonic()
            return 0
        self._timed += 1
        return (time.monotonic() - self._since) / self._timed * (self.total - self.done)


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
