"""Lining up two runs by case, and saying how else they differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from askfirst._errors import InputError
from askfirst._evaluation.compare.load import ComparedRun
from askfirst._evaluation.results.conclusion import few_groups, some_of
from askfirst._evaluation.results.outcome import EpisodeOutcome
from askfirst._text import counted


@dataclass(frozen=True, slots=True)
class Pair:
    old: EpisodeOutcome
    new: EpisodeOutcome

    @property
    def group(self) -> object:
        """A case with no group is its own, with its repeats."""
        return self.new.group or self.old.group or (self.new.case,)

    @property
    def relabelled(self) -> bool:
        labels = {_label(each) for each in (self.old, self.new)}
        return len(labels - {None}) > 1

    @property
    def should_ask(self) -> bool | None:
        """`None` for a case that is in neither rate of asking."""
        label = None if self.relabelled else _label(self.new) or _label(self.old)
        return {"ambiguous": True, "clear": False}.get(label or "")


def _label(outcome: EpisodeOutcome) -> str | None:
    if outcome.should_refuse:
        return "refuse"
    return {True: "ambiguous", False: "clear", None: None}[outcome.should_ask]


@dataclass(frozen=True, slots=True, kw_only=True)
class Differences:
    """The ids of cases, and for `user` and `judge` the old and the new name if they differ."""

    only_old: list[str]
    only_new: list[str]
    relabelled: list[str]
    edited: list[str]
    errors: list[str]
    no_longer_scored: list[str]
    user: list[str] | None
    judge: list[str] | None


def _by_case(side: ComparedRun, arm: str) -> dict[str, list[EpisodeOutcome]]:
    cases = defaultdict[str, list[EpisodeOutcome]](list)
    for outcome in sorted(side.outcomes, key=lambda each: each.repeat):
        if outcome.arm == arm:
            cases[outcome.case].append(outcome)
    return cases


def line_up(old: ComparedRun, new: ComparedRun, arm: str) -> list[Pair]:
    """Repeats pair in order, as far as both runs have them."""
    before, after = _by_case(old, arm), _by_case(new, arm)
    if not (shared := sorted(before.keys() & after.keys())):
        raise InputError(
            f"No case is in both {old.name} and {new.name}: the first has {some_of(list(before))}, "
            f"and the second {some_of(list(after))}. Cases pair by id, so give them the same ids."
        )
    return [Pair(*both) for case in shared for both in zip(before[case], after[case], strict=False)]


def differences(old: ComparedRun, new: ComparedRun, arm: str, pairs: list[Pair]) -> Differences:
    before, after = _by_case(old, arm).keys(), _by_case(new, arm).keys()

    def edited(case: str) -> bool:
        was, now = old.cases.get(case, {}), new.cases.get(case, {})
        return any(was[key] != now[key] for key in was.keys() & now.keys())

    def changed(role: str) -> list[str] | None:
        names = [side.set_up[role] for side in (old, new) if role in side.set_up]
        return names if len(set(names)) > 1 else None

    return Differences(
        only_old=sorted(before - after),
        only_new=sorted(after - before),
        relabelled=_ids(pair for pair in pairs if pair.relabelled),
        edited=sorted(filter(edited, before & after)),
        errors=_ids(pair for pair in pairs if pair.old.error or pair.new.error),
        no_longer_scored=_ids(
            pair
            for pair in pairs
            if pair.old.passed is not None and pair.new.passed is None and not pair.new.error
        ),
        user=changed("user"),
        judge=changed("judge"),
    )


def _ids(pairs: Iterable[Pair]) -> list[str]:
    return sorted({pair.new.case for pair in pairs})


def cautions(
    old: ComparedRun, new: ComparedRun, arm: str, pairs: list[Pair], differ: Differences
) -> Iterator[str]:
    if old.name == new.name:
        yield f"Both sides are {old.name}, so nothing can differ."
    rescore = "`askfirst eval --rescore RUN` scores an old run by today's suite."
    lists = [
        (differ.only_old, f"The runs differ in cases. Only in {old.name}, and left out", ""),
        (differ.only_new, f"The runs differ in cases. Only in {new.name}, and left out", ""),
        (differ.edited, "Edited between the runs, and still compared", ""),
        (differ.relabelled, "Relabelled, and left out of the rates of asking", f" {rescore}"),
        (_ids(p for p in pairs if p.old.error), f"An error in {old.name}, and left out", ""),
        (_ids(p for p in pairs if p.new.error), f"An error in {new.name}, and left out", ""),
        (differ.no_longer_scored, f"Scored in {old.name} only, and left out of the passes", ""),
    ]
    for cases, what, cure in lists:
        if cases:
            yield f"{what}: {counted(len(cases), 'case')} ({some_of(cases)}).{cure}"
    yield from few_groups([pair.new for pair in pairs])
    if differ.user:
        yield (
            f"The runs differ in their simulated user ({' and then '.join(differ.user)}), so a "
            "change may not be the agent's."
        )
    if differ.judge:
        yield (
            f"The runs differ in their judge ({' and then '.join(differ.judge)}), so a change in "
            f"passes may not be the agent's. {rescore}"
        )
    before, after = _by_case(old, arm), _by_case(new, arm)
    if any(len(before[case]) != len(after[case]) for case in before.keys() & after.keys()):
        yield "The runs differ in their repeats, so only as many count as both have."
    for side in (old, new):
        if not side.finished:
            yield f"Unfinished: {side.name}. Only the episodes that it has are compared."
