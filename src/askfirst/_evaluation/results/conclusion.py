"""The conclusion, and the cautions that go with it, in words."""

from collections.abc import Iterator, Mapping, Sequence

from askfirst._evaluation.results.outcome import ASK, GUESS, EpisodeOutcome
from askfirst._evaluation.results.pairing import Pairing, difference, interruptions, labelled
from askfirst._evaluation.results.report import ArmResult, Gain
from askfirst._text import counted

_MOST_NAMED = 5
_USUAL_GROUP = 4


def some_of(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def conclusion(
    pairing: Pairing, verdict: str | None, lean: str | None, gain: Gain | None, needed: int | None
) -> str:
    if verdict is None or gain is None:
        return f"No verdict: {_obstacle(pairing)}."
    rows = pairing.scored
    net, asked = sum(map(difference, rows)), interruptions(row[ASK] for row in rows)
    way = "more" if net >= 0 else "fewer"
    trade = counted(abs(net), f"{way} pass", f"{way} passes") if net else "no more passes"
    trade += "" if asked is None else f" for {counted(asked, 'interruption')}"
    cases = counted(len({row[ASK].case for row in rows}), "case")
    among = f"{counted(len(rows), 'run')} of {cases}" if pairing.repeats > 1 else cases
    clear = [row[ASK] for row in labelled(rows, ASK, False)]
    pestered = sum(bool(each.interruptions) for each in clear)
    if verdict == "keep" and pestered > len(clear) / 2:  # Always asking must not read as a win.
        return (
            f"Keep asking, but less: {trade} in {among} is more than chance would give, yet it "
            f"also asked on {pestered:,} of {counted(len(clear), f'clear {_unit(pairing)}')}."
        )
    if verdict == "keep":
        return f"Keep asking: {trade} in {among}, which is more than chance would give."
    if verdict == "drop":
        return f"Drop asking: {trade} in {among}, and no plausible gain would pay for asking."
    opening = f"{str(lean).capitalize()} asking for now: {trade}"
    if pairing.repeats > 1:
        short = ", which is too few to pay for them" if lean == "drop" and net > 0 else ""
        return f"{opening} in {among}{short}. It would take more cases to be sure."
    if lean == "drop" and net > 0:
        return f"{opening}, which is too few to pay for them, though {cases} cannot be sure of it."
    if net == 0 or gain.low > 0:
        return f"{opening}, though {cases} cannot rule out a gain worth having."
    would = f" About {needed:,} would." if needed else ""
    return f"{opening}, which {cases} cannot tell from chance.{would}"


def _unit(pairing: Pairing) -> str:
    return "run" if pairing.repeats > 1 else "case"


def _obstacle(pairing: Pairing) -> str:
    if not pairing.compares:
        return f"the gain needs both the {GUESS} and the {ASK} arm"
    if pairing.crashed and (pairing.scored or not pairing.rows):
        crashed = f"{len(pairing.crashed):,} of {counted(pairing.cases, _unit(pairing))}"
        return f"{crashed} ended in an error, so mend those and run again"
    if not pairing.rows:
        return "no case has an outcome in both arms"
    return "no case was scored, so give the cases an `expect`, or the suite a `judge`"


def few_groups(outcomes: Sequence[EpisodeOutcome]) -> Iterator[str]:
    cases = len({each.case for each in outcomes})
    groups = len({each.group or (each.case,) for each in outcomes})
    if cases > _USUAL_GROUP * groups:
        yield (
            f"The {cases:,} cases make only {counted(groups, 'group')}, and a group counts once, "
            "so little can be shown. `group` is for cases from one ticket. If it is not, rename it."
        )


def cautions(pairing: Pairing, arms: Mapping[str, ArmResult]) -> Iterator[str]:
    unit = _unit(pairing)
    if lone := pairing.unpaired:
        verb = "has no pair, and is" if len(lone) == 1 else "have no pair, and are"
        yield f"{counted(len(lone), unit)} {verb} left out of the comparison: {some_of(lone)}."
    if crashed := pairing.crashed:
        yield (
            f"{counted(len(crashed), unit)} had an error, and left the comparison in both arms: "
            f"{some_of(crashed)}."
        )
    if unscored := len(pairing.rows) - len(pairing.scored):
        yield (
            f"Not scored: {counted(unscored, unit)}. To count their passes, give them an "
            "`expect`, or the suite a `judge` that returns a verdict."
        )
    if pairing.compares and (guess := arms[GUESS].passed_clear) != (ask := arms[ASK].passed_clear):
        yield (
            f"The results differ on clear cases ({guess} passed by guessing, {ask} with asking). "
            "No question was needed there, so check that neither side is handicapped."
        )
    yield from few_groups([next(iter(row.values())) for row in pairing.rows])
    labels = {row[arm].should_ask for row in pairing.rows for arm in row}
    if labels == {True}:
        yield "There are no clear cases, so over-asking is unknown and always asking would win."
    if labels == {False}:
        yield "There are no ambiguous cases, so under-asking is unknown."
