"""How far the labels can be trusted: who reviewed them, and what rests on the disputed ones."""

from collections import Counter
from collections.abc import Collection, Sequence

from askfirst._evaluation.results.outcome import ASK, EpisodeOutcome
from askfirst._evaluation.results.pairing import pair
from askfirst._evaluation.results.report import Dispute, Labels, Reading, Report
from askfirst._evaluation.results.statistics import kappa
from askfirst._evaluation.results.verdict import conclude
from askfirst._evaluation.suite.case import MODEL_LABELLED, Case
from askfirst._files.values import folded

_UNREVIEWED = {folded(MODEL_LABELLED), "modellabeled"}


def by_second_label(case: Case) -> Case | None:
    """The case as its second label has it, where the two differ."""
    if case.should_ask_2 != (not case.should_ask):
        return None
    return case.model_copy(update={"should_ask": case.should_ask_2})


def labels_of(
    cases: Collection[Case],
    report: Report,
    outcomes: Sequence[EpisodeOutcome],
    second: Sequence[EpisodeOutcome],
) -> Labels:
    """`second` is the disputed cases' outcomes, read `by_second_label`."""
    unreviewed, disputed, counts = [], {}, Counter[tuple[bool, bool]]()
    for case in cases:
        if folded(case.label_status or "") in _UNREVIEWED:
            unreviewed.append(case.id)
        if case.should_ask_2 is not None:
            counts[case.should_ask, case.should_ask_2] += 1
            if case.should_ask_2 != case.should_ask:
                disputed[case.id] = _dispute(case)
    table = [[counts[first, second] for second in (True, False)] for first in (True, False)]
    twice = counts.total()
    beyond_chance = kappa(table) if twice else None
    without = by_second = None
    if disputed:
        agreed = [each for each in outcomes if each.case not in disputed]
        cost = report.interruption_cost
        without, by_second = _reading(agreed, cost), _reading([*agreed, *second], cost)
    depends = None
    if twice and report.verdict:
        # A label moves no pass and no interruption, so only leaving cases out can move a verdict.
        depends = bool(without and (without.verdict, without.lean) != (report.verdict, report.lean))
    return Labels(
        cases=len(cases),
        never_reviewed=len(unreviewed),
        never_reviewed_cases=unreviewed,
        labelled_twice=twice,
        agreement=(twice - len(disputed)) / twice if twice else None,
        kappa=None if beyond_chance is None else round(beyond_chance, 4) + 0.0,
        disputed=list(disputed.values()),
        verdict_depends=depends,
        without_disputed=without,
        by_second_label=by_second,
    )


def _dispute(case: Case) -> Dispute:
    first = case.should_ask
    return Dispute(case=case.id, prompt=case.prompt, should_ask=first, should_ask_2=not first)


def _reading(outcomes: Sequence[EpisodeOutcome], cost: float) -> Reading:
    report = conclude(pair(outcomes), cost)
    arm = report.arms.get(ASK)
    return Reading(
        verdict=report.verdict,
        lean=report.lean,
        gain=report.gain,
        fix_first=report.fix_first,
        under_ask=arm.under_ask if arm else None,
        over_ask=arm.over_ask if arm else None,
    )
