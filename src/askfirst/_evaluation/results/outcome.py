"""The little that the statistics need to know about an episode."""

from dataclasses import dataclass

ARMS = GUESS, PROMPTED, ASK, INFORMED = "guess", "prompted", "ask", "informed"
INTERRUPTION_COST = 0.1
"""The default price of an interruption, in passes."""


@dataclass(frozen=True, slots=True, kw_only=True)
class EpisodeOutcome:
    """One case in one arm, from a run or from another harness. `None` is "not known"."""

    case: str
    arm: str
    repeat: int = 0
    passed: bool | None
    error: bool = False
    interruptions: int | None = None
    should_ask: bool | None = None
    should_refuse: bool = False
    must_pass: bool = False
    group: str | None = None
    informed: bool | None = None
    """It asked before its first write, or found every fact by itself."""
    informed_unaided: bool | None = None
    """The same, leaving out the gate's questions."""
