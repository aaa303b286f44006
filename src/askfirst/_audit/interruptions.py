"""What a decision log says of each tool: how often the gate stepped in, and why."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from askfirst._audit.transcript import Json, LoggedDecision
from askfirst._text import counted

_MOST_TOOLS, _MOST_EXAMPLES = 2000, 3
_OTHERS = "(other tools)"


@dataclass(slots=True)
class ToolDecisions:
    tool: str | None
    """Nothing stands for the agent's messages to the user."""
    enforced: bool
    calls: int = 0
    unlisted: bool = False
    reasons: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By rule, fact and kind."""
    examples: dict[tuple[str, str, str], list[str]] = field(default_factory=dict)
    """For each reason, the ids of its first few conversations."""

    @property
    def interrupted(self) -> int:
        return self.reasons.total()

    @property
    def share(self) -> float:
        return self.interrupted / self.calls

    def to_dict(self) -> Json:
        return {
            "tool": self.tool,
            "enforced": self.enforced,
            "unlisted": self.unlisted,
            "calls": self.calls,
            "interrupted": self.interrupted,
            "share": self.share,
            "reasons": [
                {"rule": rule, "fact": fact or None, "kind": kind, "count": count}
                | {"examples": self.examples[rule, fact, kind]}
                for (rule, fact, kind), count in self.reasons.most_common()
            ],
        }


@dataclass
class Interruptions:
    conversations: int = 0
    interrupted: int = 0
    """Conversations in which a call or a message was."""
    _tools: dict[tuple[str | None, bool], ToolDecisions] = field(default_factory=dict)

    def add(self, decisions: Sequence[LoggedDecision]) -> None:
        """Those of one conversation. A call that waited for a reply counts once."""
        firsts = [each for each in decisions if not each.again]
        self.conversations += bool(firsts)
        self.interrupted += any(each.interrupts for each in firsts)
        for each in firsts:
            key = each.tool, each.enforced
            if key not in self._tools and len(self._tools) >= _MOST_TOOLS:
                key = _OTHERS, each.enforced
            row = self._tools.get(key) or self._tools.setdefault(key, ToolDecisions(*key))
            row.calls += 1
            row.unlisted |= each.unlisted
            if each.interrupts:
                row.reasons[reason := (each.rule, each.fact, each.kind)] += 1
                ids = row.examples.setdefault(reason, [])
                if len(ids) < _MOST_EXAMPLES and each.conversation not in ("", *ids):
                    ids.append(each.conversation)

    @property
    def tools(self) -> list[ToolDecisions]:
        """The largest share first, and the messages last."""
        return sorted(self._tools.values(), key=lambda e: (e.tool is None, -e.share, -e.calls))

    @property
    def by_rule(self) -> Counter[str]:
        reasons = (pair for each in self._tools.values() for pair in each.reasons.items())
        return sum((Counter({rule: count}) for (rule, *_), count in reasons), Counter())

    @property
    def are_blind(self) -> bool:
        called = [each for each in self._tools.values() if each.tool is not None]
        return bool(called) and all(each.unlisted for each in called)

    @property
    def conclusion(self) -> str:
        sentences = []
        for enforced, verb in [(False, "would have interrupted"), (True, "interrupted")]:
            rows = [each for each in self.tools if each.enforced == enforced]
            calls = _part_of([each for each in rows if each.tool is not None], "call")
            texts = _part_of([each for each in rows if each.tool is None], "message")
            if rows:
                sentences.append(f"The gate {verb} {' and '.join(filter(None, [calls, texts]))}.")
        if self.interrupted:
            among = counted(self.conversations, "conversation")
            sentences.append(f"That was in {self.interrupted:,} of {among}.")
        if self.are_blind:
            sentences.append("Its policy names none of these tools, so few rules could fire.")
        return " ".join(sentences)

    def to_dict(self) -> Json:
        return {
            "conversations": self.conversations,
            "interrupted": self.interrupted,
            "tools": [each.to_dict() for each in self.tools],
        }


def _part_of(rows: list[ToolDecisions], noun: str) -> str:
    whole = counted(sum(each.calls for each in rows), noun)
    return f"{sum(each.interrupted for each in rows):,} of {whole}" if rows else ""
