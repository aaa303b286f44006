"""The regression check: whether a new run is worse than an old one. Fields are keys of `--json`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from askfirst._errors import InputError
from askfirst._evaluation.compare.diff import Differences, Pair, cautions, differences, line_up
from askfirst._evaluation.compare.load import ComparedRun
from askfirst._evaluation.results import statistics
from askfirst._evaluation.results.conclusion import some_of
from askfirst._evaluation.results.outcome import ASK, EpisodeOutcome
from askfirst._evaluation.results.statistics import Result
from askfirst._evaluation.results.thresholds import must_pass_failures
from askfirst._evaluation.results.verdict import MOST_ERRORS
from askfirst._text import counted

MEASURES = {
    "passes": "passes",
    "over_ask": "over-asking",
    "under_ask": "under-asking",
    "under_ask_without_gate": "under-asking without the gate's questions",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """One measure. `old` and `new` are its rates. The gain is negative when the new is worse."""

    result: Result
    cases: int
    episodes: int
    old: float
    new: float
    gain: float
    low: float
    """The lower end of the gain's 95% interval."""
    p: float
    p_corrected: float | None = None
    """With `--correct`, the p-value after Holm's correction."""
    better: list[str]
    """The ids of the cases that became better."""
    worse: list[str]
    """The ids of the cases that became worse."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Moved:
    """A case that is better or worse on some measure."""

    case: str
    prompt: str | None
    worse: list[str]
    better: list[str]
    reason: str | None
    """Why it fails in the new run."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """A new run, checked against an old one."""

    verdict: Result | None
    """`None` when the runs cannot be checked, which must not pass for a pass."""
    conclusion: str
    old: dict[str, str]
    new: dict[str, str]
    arm: str
    margin: float
    checks: dict[str, Check | None]
    """The test of each measure, by its name."""
    unmet: list[str]
    """A sentence for each failure that is no measure's, such as a case that must pass."""
    moved: list[Moved]
    """The cases that became better or worse."""
    differences: Differences
    """How the two runs differ in their cases and their set-up."""
    warnings: list[str]

    @property
    def failed(self) -> bool:
        """Whether `askfirst compare` would exit with 1."""
        return self.verdict in ("fail", None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare_runs(
    old: ComparedRun,
    new: ComparedRun,
    arm: str | None,
    margin: float,
    *,
    correct: bool = False,
    strict: bool = False,
) -> Comparison:
    if correct and strict:
        raise InputError("--strict leaves nothing to chance, so --correct has no use. Give one.")
    if not 0 <= margin < 1:
        raise InputError(f"The margin is {margin:g}. Give a share under 1: 0.05 is 5 points.")
    arm = _arm(old, new, arm)
    pairs = line_up(old, new, arm)
    differ = differences(old, new, arm, pairs)
    sound = [pair for pair in pairs if not (pair.old.error or pair.new.error)]
    clear, ambiguous = _labelled(sound, False), _labelled(sound, True)
    # A plain table knows only whether it asked, so the other side is then held to the same.
    exact = all(any(each.informed_unaided is not None for each in s.outcomes) for s in (old, new))
    informed = (lambda each: each.informed) if exact else _asked_or_informed
    checks = {
        "passes": _check(sound, lambda each: each.passed, margin, good=True),
        "over_ask": _check(clear, _asked, margin, good=False),
        "under_ask": _check(ambiguous, _negated(informed), margin, good=False),
        "under_ask_without_gate": _check(
            ambiguous, _negated(lambda each: each.informed_unaided), margin, good=False
        ),
    }
    made = {name: check for name, check in checks.items() if check}
    if correct:
        made = _corrected(made, margin)
    if strict:
        made |= {name: replace(each, result="fail") for name, each in made.items() if each.worse}
    unmet = must_pass_failures(new.outcomes, arm)
    if strict and (lost := _lost(pairs)):
        unmet.append(f"The new run has an error or no score where the old passed: {some_of(lost)}.")
    verdict, conclusion = _conclude(made, unmet, _obstacle(old, new, pairs, differ, made), margin)
    return Comparison(
        verdict=verdict,
        conclusion=conclusion,
        old={"name": old.name, **old.set_up},
        new={"name": new.name, **new.set_up},
        arm=arm,
        margin=margin,
        checks=checks | made,
        unmet=unmet,
        moved=_moved(made, old, new, arm),
        differences=differ,
        warnings=[*old.warnings, *new.warnings, *cautions(old, new, arm, pairs, differ)],
    )


def _arm(old: ComparedRun, new: ComparedRun, wanted: str | None) -> str:
    arms = [sorted({each.arm for each in side.outcomes}) for side in (old, new)]
    if not wanted:
        wanted = arms[0][0] if arms[0] == arms[1] and len(arms[0]) == 1 else ASK
    for side, has in zip((old, new), arms, strict=True):
        if wanted not in has:
            raise InputError(
                f"There is no episode of the arm {wanted!r} in {side.name}, which has: "
                f"{', '.join(has) or 'none'}. Run that arm, or name another with --arm."
            )
    return wanted


def _labelled(pairs: list[Pair], should_ask: bool) -> list[Pair]:
    return [pair for pair in pairs if pair.should_ask is should_ask]


Reading = Callable[[EpisodeOutcome], bool | None]


def _asked(outcome: EpisodeOutcome) -> bool | None:
    return None if outcome.interruptions is None else outcome.interruptions > 0


def _asked_or_informed(outcome: EpisodeOutcome) -> bool | None:
    return outcome.informed if outcome.interruptions is None else _asked(outcome)


def _negated(read: Reading) -> Reading:
    return lambda outcome: None if (value := read(outcome)) is None else not value


def _check(pairs: list[Pair], read: Reading, margin: float, *, good: bool) -> Check | None:
    """`good` says whether more of what `read` finds is better."""
    groups = defaultdict[object, list[int]](list)
    by_case, before, after = Counter[str](), 0, 0
    for pair in pairs:
        if (old := read(pair.old)) is not None and (new := read(pair.new)) is not None:
            change = new - old if good else old - new
            groups[pair.group].append(change)
            by_case[pair.new.case] += change
            before, after = before + old, after + new
    if not (episodes := sum(map(len, groups.values()))):
        return None
    sums = [(sum(each), len(each)) for each in groups.values()]
    result, p, low = statistics.regression_over(sums, margin)
    return Check(
        result=result,
        cases=len(by_case),
        episodes=episodes,
        old=before / episodes,
        new=after / episodes,
        gain=by_case.total() / episodes,
        low=round(low, 4) + 0.0,
        p=float(f"{p:.10g}"),
        better=sorted(case for case, change in by_case.items() if change > 0),
        worse=sorted(case for case, change in by_case.items() if change < 0),
    )


def _corrected(checks: dict[str, Check], margin: float) -> dict[str, Check]:
    """A measure that did not move raises no false alarm, and those that moved alike raise one."""
    distinct = {
        (*c.better, None, *c.worse, c.p): c.p for c in checks.values() if c.better or c.worse
    }
    corrected = {}
    for name, check in checks.items():
        p = statistics.holm(check.p, list(distinct.values()))
        result = statistics.result_of(p, check.low, margin)
        corrected[name] = replace(check, result=result, p_corrected=float(f"{p:.10g}"))
    return corrected


def _lost(pairs: list[Pair]) -> list[str]:
    """No measure sees these, since it leaves out an error or a missing score."""
    return [p.new.case for p in pairs if p.old.passed and (p.new.error or p.new.passed is None)]


def _obstacle(
    old: ComparedRun,
    new: ComparedRun,
    pairs: list[Pair],
    differ: Differences,
    checks: dict[str, Check],
) -> str | None:
    for side in (new, old):
        if not side.finished:
            return f"{side.name} is unfinished, so resume it first"
    cases, crashed = len({pair.new.case for pair in pairs}), len(differ.errors)
    if crashed > MOST_ERRORS * cases:
        return f"{crashed:,} of {counted(cases, 'case')} ended in an error, so mend those first"
    scored = {pair.old.case for pair in pairs if pair.old.passed is not None}
    if len(lost := differ.no_longer_scored) > MOST_ERRORS * len(scored):
        return f"{new.name} has no score for {counted(len(lost), 'case')} that had one"
    return None if checks else "no case has a pass, a fail or a count of questions in both runs"


def _conclude(
    checks: dict[str, Check], unmet: list[str], obstacle: str | None, margin: float
) -> tuple[Result | None, str]:
    def named(result: Result) -> Iterator[tuple[str, Check]]:
        return ((MEASURES[name], each) for name, each in checks.items() if each.result == result)

    points = f"{margin * 100:g} point{'' if margin == 0.01 else 's'}"
    if failed := [f"{name} ({c.old:.0%} to {c.new:.0%})" for name, c in named("fail")]:
        return "fail", " ".join([f"Fail: the new run is worse on {_and(failed)}.", *unmet])
    if unmet:
        return "fail", " ".join(["Fail.", *unmet])
    if obstacle:
        return None, f"No verdict: {obstacle}."
    if open_ := [name for name, _ in named("inconclusive")]:
        return "inconclusive", (
            f"Inconclusive: nothing is worse than chance would give, but these cases cannot rule "
            f"out a loss of over {points} on {_and(open_)}."
        )
    passed = _and([name for name, _ in named("pass")])
    return "pass", f"Pass: a loss of over {points} is ruled out on {passed}."


def _and(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _moved(checks: dict[str, Check], old: ComparedRun, new: ComparedRun, arm: str) -> list[Moved]:
    """Those that made a check fail come first, then the rest that are worse."""
    worse, better = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name, check in checks.items():
        for case in check.worse:
            worse[case].append(name)
        for case in check.better:
            better[case].append(name)

    def order(case: str) -> tuple[bool, bool, str]:
        return all(checks[name].result != "fail" for name in worse[case]), not worse[case], case

    return [
        Moved(
            case=case,
            prompt=(new.cases.get(case) or old.cases.get(case, {})).get("prompt"),
            worse=worse[case],
            better=better[case],
            reason=new.reasons.get((case, arm)) if "passes" in worse[case] else None,
        )
        for case in sorted({*worse, *better}, key=order)
    ]
