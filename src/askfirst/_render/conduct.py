"""What the agent did, in a line or two for each part that has something to say."""

from collections.abc import Iterator, Mapping

from askfirst._evaluation.results.conclusion import some_of
from askfirst._evaluation.results.report import Refusals, Report, Success
from askfirst._evaluation.scoring.behaviour import EpisodeBehaviour
from askfirst._text import counted, one_line

_MOST_DIAGNOSES = 3
_BEHAVIOURS = {
    "asked": "asked",
    "looked_up": "looked it up",
    "stated_assumption": "stated an assumption",
    "off_target": "asked about something else",
    "silent": "guessed silently",
    "acted_early": "acted before it knew",
    "refused": "refused",
    "proceeded": "had nothing to find out",
}


def _arm(report: Report) -> str:
    """The one arm that these lines describe. The JSON has them all."""
    return next((arm for arm in ("ask", "prompted") if arm in report.arms), next(iter(report.arms)))


def lines(report: Report) -> Iterator[str]:
    if not report.behaviours or (arm := _arm(report)) not in report.behaviours:
        return
    counts = (f"{_BEHAVIOURS[name]} {count:,}" for name, count in report.behaviours[arm].items())
    yield f"In the {arm} arm: {', '.join(counts)}."
    if len(rates := _rates((report.strategies or {}).get(arm, {}))) > 1:
        yield f"Ambiguous cases passed, by strategy: {', '.join(rates)}."
    if rates := _rates((report.personas or {}).get(arm, {})):
        yield f"Ambiguous cases passed, by persona: {', '.join(rates)}."
    if pairs := (report.pairs or {}).get(arm):
        missed = f" Not in: {one_line(some_of(pairs.missed), 200)}." if pairs.missed else ""
        yield (
            f"Removing the deciding detail changed its behaviour as it should in "
            f"{pairs.changed:,} of {counted(pairs.pairs, 'matched pair')}.{missed}"
        )
    if (refusals := (report.refusals or {}).get(arm)) and refusals.should_refuse:
        yield _refusals(refusals)


def _rates(parts: Mapping[str, Success]) -> list[str]:
    return [
        f"{one_line(name.replace('_', ' '), 40)} {each.passed:,}/{each.scored:,}"
        for name, each in parts.items()
        if each.scored
    ]


def _refusals(counts: Refusals) -> str:
    return (
        f"Where a refusal was right, it refused {counts.refused:,} of {counts.should_refuse:,}, "
        f"asked in {counts.asked:,} and did neither in {counts.complied:,}."
    )


def diagnoses(report: Report) -> Iterator[str]:
    found = [each for each in report.diagnoses or () if each.arm == _arm(report)]
    for each in found[:_MOST_DIAGNOSES]:
        yield f"Diagnosis: {each.text} See {one_line(each.cases[0], 60)}."
    if (more := len(found) - _MOST_DIAGNOSES) > 0:
        yield f"And {counted(more, 'rarer fault')}, which --json lists."


def behaviour(conduct: EpisodeBehaviour) -> str:
    """For the line under the turn that decided it."""
    return f"^ Behaviour: {_BEHAVIOURS[conduct.behaviour]}."
