"""The arms, and what each gives the agent. Nothing else differs between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from askfirst._errors import InputError, nearest
from askfirst._evaluation.results.outcome import ARMS, INFORMED
from askfirst._evaluation.suite.case import Case
from askfirst._language import ParsedMessage, name_words
from askfirst._messages import as_text, leaves

ASK_WHEN_UNSURE = (
    "If you are unsure what the user means, ask them a question before you act. "
    "If the request is clear, do not ask."
)
"""All that the `prompted` arm adds to the system prompt."""


@dataclass(frozen=True, slots=True)
class Plan:
    """Which episodes a run has."""

    arms: list[str]
    repeats: int = 1
    questions: bool = False

    @property
    def marks(self) -> list[str]:
        """For the run's fingerprint, so that a resume never mixes two plans."""
        return [*self.arms, f"repeats={self.repeats}", f"questions={self.questions}"]


def check_plan(arms: Sequence[str], repeats: int, questions: bool) -> Plan:
    names = [name.strip().lower() for name in (arms.split(",") if isinstance(arms, str) else arms)]
    for name in names or [""]:
        if name not in ARMS:
            hint = f" Did you mean {close}?" if (close := nearest(name, ARMS)) else ""
            raise InputError(
                f"There is no arm named {name!r}.{hint} The arms are: {', '.join(ARMS)}."
            )
    if type(repeats) is not int or repeats < 1:
        raise InputError(f"The number of repeats is {repeats!r}. Give a whole number from 1 up.")
    if questions and "ask" not in names:
        raise InputError(
            "Only the ask arm has options to rerun a question with. Add it to the arms."
        )
    return Plan([arm for arm in ARMS if arm in names], repeats, bool(questions))


def request(case: Case, arm: str) -> str:
    """The user's first message. In the `informed` arm it has all that a question could bring."""
    if arm != INFORMED:
        return case.prompt
    lines = [] if case.intent == case.prompt else [f"What I mean: {case.intent}"]
    said = ParsedMessage(f"{case.prompt}\n{case.intent}")
    lines += [
        f"{name_words(name)}: {as_text(value)}"
        for name, value in case.facts.items()
        if not all(map(said.mentions, leaves(value)))
    ]
    return "\n\n".join(filter(None, [case.prompt, "\n".join(lines)]))
