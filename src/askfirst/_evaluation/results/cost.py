"""What a stored run cost."""

from dataclasses import dataclass

from askfirst._evaluation.episode import Episode

ROLES = ("agent", "user", "judge", "reader")
_WHOSE = {
    "agent": "the agent",
    "user": "the simulated user",
    "judge": "the judge",
    "reader": "the reader",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Cost:
    """In US dollars."""

    total: float | None
    """`None` when any part is unknown."""
    known: float
    unknown: list[str]
    """Whose cost is missing from `known`: `agent`, `user`, `judge` or `reader`."""


def known_cost(episode: Episode) -> float:
    return sum(dollars or 0.0 for dollars in (episode.cost or {}).values())


def cost_in_words(cost: Cost) -> str:
    if not cost.unknown:
        return money(cost.known)
    unknown = "unknown for " + " and ".join(_WHOSE[role] for role in cost.unknown)
    return f"{unknown}, and {money(cost.known)} for the rest" if cost.known else unknown


def money(dollars: float) -> str:
    if not 0 < dollars < 0.1:
        return f"${dollars:,.2f}"
    return f"${float(f'{dollars:.2g}'):.10f}".rstrip("0")
