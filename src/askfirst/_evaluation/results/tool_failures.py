"""Tools that fail so often that a run says more about them than about the agent."""

from collections import Counter, defaultdict

from askfirst._evaluation.episode import Episode
from askfirst._messages import as_text

_FEWEST_IN_AN_ARM = 3


class ToolFailures:
    def __init__(self) -> None:
        self.calls, self._failed_calls = Counter[str](), Counter[str]()
        # Episodes, by tool and then by arm.
        self._called_in = defaultdict[str, Counter[str]](Counter)
        self._failed_in = defaultdict[str, Counter[str]](Counter)
        self._examples: dict[str, str] = {}

    def add(self, episode: Episode) -> None:
        names, failed = [c.name for c in episode.calls], [c for c in episode.calls if c.failed]
        self.calls.update(names)
        self._failed_calls.update(call.name for call in failed)
        for tool in set(names):
            self._called_in[tool][episode.arm] += 1
        for tool, text in {call.name: as_text(call.result)[:200] for call in failed}.items():
            self._failed_in[tool][episode.arm] += 1
            self._examples[tool] = max(text, self._examples.get(tool, ""))

    def warnings(self) -> dict[str, str]:
        """By tool."""
        return {
            tool: f"{extent}, such as with: {example}"
            for tool, example in sorted(self._examples.items())
            if (extent := self._extent(tool))
        }

    def _extent(self, tool: str) -> str | None:
        called, failed = self._called_in[tool], self._failed_in[tool]
        if self._failed_calls[tool] == self.calls[tool]:
            return f"Every call to {tool} failed ({self.calls[tool]:,} of them)"
        if 2 * failed.total() > called.total():
            share = f"{failed.total():,} of the {called.total():,}"
            return f"{tool} failed in {share} episodes that called it"
        for arm, count in sorted(failed.items()):  # Only half of all, yet it decides the gain.
            if count == called[arm] >= _FEWEST_IN_AN_ARM:
                return f"{tool} failed in all {count:,} episodes of the {arm} arm that called it"
        return None
