"""A run's sums, taken as its episodes go by."""

from dataclasses import fields
from math import fsum

from askfirst._evaluation.agents.events import Stopped
from askfirst._evaluation.episode import Episode, Usage
from askfirst._evaluation.results.cost import ROLES, Cost, known_cost
from askfirst._evaluation.results.tool_failures import ToolFailures
from askfirst._evaluation.scoring.behaviour import unanswered
from askfirst._evaluation.suite.case import Case

_COUNTS = [field.name for field in fields(Usage)]


class Totals:
    """None depends on the order of the episodes, which differs between databases."""

    def __init__(self) -> None:
        self.episodes = self.errors = self.unanswered = self.reruns = self.saved_calls = 0
        self.usage, self.rerun_usage = Usage(), Usage()
        self.reader_usage, self.unread = Usage(), list[str]()
        self.wrote = False
        self.tools = ToolFailures()
        self._dollars: list[float] = []
        self._unpriced: set[str] = set()

    def add(self, case: Case, episode: Episode) -> None:
        self.episodes += 1
        self.errors += episode.ending == "error"
        self.unanswered += unanswered(case, episode)
        _add(self.usage, episode.usage)
        _add(self.reader_usage, episode.reader_usage)
        stopped = (each for each in episode.events if isinstance(each, Stopped))
        self.unread += [each.reading for each in stopped if each.rule == "no_reading"]
        for rerun in episode.reruns:
            self.reruns += 1
            self.saved_calls += rerun.saved_calls
            _add(self.rerun_usage, rerun.episode.usage)
        if episode.cost is not None:
            self._dollars.append(known_cost(episode))
            self._unpriced.update(role for role, cost in episode.cost.items() if cost is None)
        self.tools.add(episode)
        self.wrote |= any(call.effect == "write" for call in episode.calls)

    @property
    def cost(self) -> Cost | None:
        """`None` for episodes that were stored with no record of their cost."""
        if len(self._dollars) < self.episodes:
            return None
        known = round(fsum(self._dollars), 8)
        unknown = [role for role in ROLES if role in self._unpriced]
        return Cost(total=None if unknown else known, known=known, unknown=unknown)


def _add(total: Usage, usage: Usage) -> None:
    for name in _COUNTS:
        setattr(total, name, getattr(total, name) + getattr(usage, name))
