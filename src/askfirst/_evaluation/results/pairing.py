"""Lining up the arms' outcomes by case, and counting within each arm."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from askfirst._evaluation.results import statistics
from askfirst._evaluation.results.outcome import ARMS, ASK, GUESS, INFORMED, EpisodeOutcome
from askfirst._evaluation.results.report import ArmResult, Gain

PairedOutcomes = dict[str, EpisodeOutcome]
"""One case's outcome in each arm, in one repeat."""


@dataclass(frozen=True)
class Pairing:
    arms: list[str]
    rows: list[PairedOutcomes]
    """The cases that the compared arms all finished with no error."""
    scored: list[PairedOutcomes]
    """Those of them that have a pass or a fail in each."""
    unpaired: list[str]
    crashed: list[str]
    errors: Counter[str]
    cases: int
    """Here and in `crashed` and `unpaired`, a case counts once for each repeat."""
    repeats: int = 1

    @property
    def compares(self) -> bool:
        return GUESS in self.arms and ASK in self.arms


def pair(outcomes: Iterable[EpisodeOutcome], arms: Sequence[str] = ()) -> Pairing:
    by_case = defaultdict[tuple[str, int], PairedOutcomes](dict)
    errors, seen = Counter[str](), dict.fromkeys(arms)
    for outcome in outcomes:
        by_case[outcome.case, outcome.repeat][outcome.arm] = outcome
        errors[outcome.arm] += outcome.error
        seen[outcome.arm] = None
    compared = [arm for arm in seen if arm in (GUESS, ASK)] or list(seen)
    rows, unpaired, crashed = [], [], []
    for (case, _), row in by_case.items():
        if any(row[arm].error for arm in compared if arm in row):
            crashed.append(case)
        elif all(arm in row for arm in compared):
            rows.append(row)
        else:
            unpaired.append(case)
    scored = [row for row in rows if all(row[arm].passed is not None for arm in compared)]
    order = sorted(seen, key=lambda arm: ((*ARMS, arm).index(arm), arm))
    repeats = max(Counter(case for case, _ in by_case).values(), default=1)
    return Pairing(
        order, rows, scored, sorted(unpaired), sorted(crashed), errors, len(by_case), repeats
    )


def labelled(rows: Iterable[PairedOutcomes], arm: str, should_ask: bool) -> list[PairedOutcomes]:
    """The ambiguous cases, or the clear ones. A case that should be refused is neither."""
    return [
        row
        for row in rows
        if arm in row and row[arm].should_ask is should_ask and not row[arm].should_refuse
    ]


def arm_result(pairing: Pairing, arm: str) -> ArmResult:
    rows = [row for row in pairing.rows if arm in row and not row[arm].error]
    counted = [row[arm] for row in rows]
    scored = [row for row in pairing.scored if arm in row and row[arm].passed is not None]
    ambiguous = [row[arm] for row in labelled(rows, arm, True) if arm != INFORMED]
    clear = [row[arm] for row in labelled(rows, arm, False)]
    under = [not each.informed for each in ambiguous if each.informed is not None]
    unaided = [not e.informed_unaided for e in ambiguous if e.informed_unaided is not None]
    over = [each.interruptions > 0 for each in clear if each.interruptions is not None]
    by_label = {label: labelled(scored, arm, label) for label in (True, False)}
    has_labels = any(each.should_ask is not None for each in counted)

    def passes(rows: list[PairedOutcomes], known: bool = True) -> int | None:
        return sum(bool(row[arm].passed) for row in rows) if scored and known else None

    return ArmResult(
        cases=len(counted),
        passed=passes(scored),
        passed_ambiguous=passes(by_label[True], has_labels),
        passed_clear=passes(by_label[False], has_labels),
        errors=pairing.errors[arm],
        interruptions=interruptions(counted),
        under_ask=_rate(under),
        over_ask=_rate(over),
        under_ask_interval=_interval(under, ambiguous),
        over_ask_interval=_interval(over, clear),
        under_ask_without_gate=_rate(unaided),
        interruptions_clear=interruptions(clear),
        scored=len(scored),
        scored_ambiguous=len(by_label[True]),
        scored_clear=len(by_label[False]),
    )


def interruptions(outcomes: Iterable[EpisodeOutcome]) -> int | None:
    known = [each.interruptions for each in outcomes if each.interruptions is not None]
    return sum(known) if known else None


def _rate(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None


def _interval(flags: list[bool], outcomes: list[EpisodeOutcome]) -> list[float] | None:
    """Repeats may all agree, so the interval is as wide as the distinct cases alone would give."""
    if not flags:
        return None
    cases = min(len(flags), len({each.case for each in outcomes}))
    whole, part = divmod(sum(flags) * cases, len(flags))
    low, high = statistics.wilson(whole, cases)[0], statistics.wilson(whole + bool(part), cases)[1]
    return [round(low, 4), round(high, 4)]


def difference(row: PairedOutcomes, arm: str = ASK) -> int:
    return bool(row[arm].passed) - bool(row[GUESS].passed)


def groups_of(rows: Sequence[PairedOutcomes], arm: str = ASK) -> list[tuple[int, int]]:
    """Each group's summed difference and its size. With no group, a case's repeats are one."""
    groups = defaultdict[object, list[int]](list)
    for row in rows:
        groups[row[arm].group or (row[arm].case,)].append(difference(row, arm))
    return [(sum(each), len(each)) for each in groups.values()]


def gain_over(rows: Sequence[PairedOutcomes], arm: str = ASK) -> Gain | None:
    """An arm's gain over guessing, on the rows in which both were scored."""
    rows = [
        row for row in rows if all(a in row and row[a].passed is not None for a in (GUESS, arm))
    ]
    if not rows:
        return None
    groups = groups_of(rows, arm)
    if len(groups) < len(rows):
        return statistics.grouped_gain(groups)
    counts = Counter(difference(row, arm) for row in rows)
    return statistics.paired_gain(counts[1], counts[-1], len(rows))
