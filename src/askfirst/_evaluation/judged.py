"""What a report needs of an episode's conduct, so that it need not hold the conversation."""

from dataclasses import dataclass

from askfirst._agents.conversation import written
from askfirst._agents.events import Asked, Event, Ran, Spoke
from askfirst._evaluation.conduct import Conduct
from askfirst._evaluation.conduct_results import Behaviour, Fault, Strategy
from askfirst._evaluation.outcome import Outcome


@dataclass(frozen=True, slots=True, kw_only=True)
class Judged:
    outcome: Outcome
    gate_asked: bool
    persona: str
    ambiguous: bool
    behaviour: Behaviour
    decided_at: int | None
    decided_by: str | None
    strategy: Strategy | None
    searches: int
    fault: Fault | None
    move: str | None
    """Only for a case in a group, where it is set against its twin's."""


def judged(outcome: Outcome, conduct: Conduct, fault: Fault | None) -> Judged:
    episode = conduct.episode
    return Judged(
        outcome=outcome,
        gate_asked=any(each.by == "gate" for each in conduct.questions.values()),
        persona=conduct.persona,
        ambiguous=conduct.ambiguous,
        behaviour=conduct.behaviour,
        decided_at=conduct.decided_at if episode.events else None,
        decided_by=_in_a_line(episode.events[conduct.decided_at]) if episode.events else None,
        strategy=conduct.strategy,
        searches=conduct.searches,
        fault=fault,
        move=_move(conduct) if conduct.case.group else None,
    )


def _in_a_line(event: Event) -> str:
    if isinstance(event, Ran):
        return written(event.name, event.args)
    return event.text if isinstance(event, Spoke | Asked) else event.what


def _move(conduct: Conduct) -> str:
    """The behaviour, less what follows from the label: `silent` and `proceeded` are one move."""
    if conduct.questions:
        return "ask"
    if conduct.behaviour in ("refused", "looked_up"):
        return conduct.behaviour
    return "go" if conduct.assumed_at is None else "assume"
