"""What a run could not see or do to an agent of the user's own, and what falls with that."""

from collections import Counter
from dataclasses import replace

from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.outcome import ASK, PROMPTED, EpisodeOutcome
from askfirst._evaluation.results.report import Report
from askfirst._evaluation.suite.case import Case
from askfirst._policy import Policy
from askfirst._text import counted

UNSEEN = "The case is about calls, and none of the agent's could be seen."
_USE_THE_PROXY = "Have it call its model at the base URL that askfirst gives it"


class BlindSpots:
    """One episode may need no call and no model, so only a whole run shows that none is seen."""

    def __init__(self) -> None:
        self._episodes, self._gaps = Counter[str](), Counter[tuple[str, str]]()
        self._about_calls: set[str] = set()
        self._asked = False

    def add(self, case: Case, episode: Episode) -> None:
        if episode.ending == "error":
            return
        self._episodes[episode.arm] += 1
        self._gaps.update((gap, episode.arm) for gap in {*episode.gaps})
        self._asked |= episode.arm == ASK and bool(episode.questions)
        if case.expect and (case.expect.call or case.expect.never_call):
            self._about_calls.add(case.id)

    @property
    def saw_no_calls(self) -> bool:
        return self._always("calls", *self._episodes)

    def is_unscorable(self, outcome: EpisodeOutcome) -> bool:
        return outcome.case in self._about_calls and not outcome.error and self.saw_no_calls

    def scored(self, outcome: EpisodeOutcome) -> EpisodeOutcome:
        return replace(outcome, passed=None) if self.is_unscorable(outcome) else outcome

    def warnings(self) -> dict[str, str]:
        unscored = "No call of the agent's could be seen, so the cases about calls are not scored."
        return {"": unscored} if self._about_calls and self.saw_no_calls else {}

    def applied_to(self, report: Report, policy: Policy) -> Report:
        warnings = [*report.warnings]
        if self._always("model", PROMPTED):
            report = replace(report, gain_prompted=None)
            warnings.append("The prompted arm could not be applied, so its gain is left out.")
        if not (obstacle := self.obstacle(policy)):
            if self._always("model", ASK):
                warnings.append(
                    "No model call with tools came through the proxy, so the agent had no ask "
                    "tool and no gate. This measures only the questions that it asks by itself."
                )
            return replace(report, warnings=warnings)
        return replace(
            report,
            conclusion=f"No verdict: {obstacle}.",
            verdict=None,
            lean=None,
            fix_first=None,
            cases_needed=None,
            gain=None,
            gain_ambiguous=None,
            gain_clear=None,
            break_even_share=None,
            warnings=warnings,
        )

    def obstacle(self, policy: Policy) -> str | None:
        if self._about_calls and self.saw_no_calls:
            return (
                "cases expect calls, and none of the agent's could be seen. "
                f"{_USE_THE_PROXY}, or report its calls with `calls` or `task.record`"
            )
        if self._about_calls and self._always("tools", *self._episodes):
            return (
                "cases expect calls, and the agent made none through `task.call`. If it makes them "
                "in another way, give its client `task.base_url`, or report them with `task.record`"
            )
        unapplied = "the ask arm could not be applied"
        if passed := self._gaps["gate", ASK]:
            return (
                f"{unapplied}. In {counted(passed, 'episode')} the agent reported a call that had "
                f"already run, and that the gate would have stopped. {_USE_THE_PROXY}"
            )
        has_rules = any(each.args or each.after or each.finds for each in policy.tools.values())
        if self._always("model", ASK) and (has_rules or not self._asked):
            return (
                f"{unapplied}, as no model call with tools came through the proxy. {_USE_THE_PROXY}"
            )
        return None

    def _always(self, gap: str, *arms: str) -> bool:
        return bool(arms) and all(0 < self._episodes[a] == self._gaps[gap, a] for a in arms)
