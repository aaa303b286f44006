"""The page's numbers, each with the episodes behind it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from askfirst._evaluation.results.outcome import ASK, GUESS, INFORMED, PROMPTED
from askfirst._evaluation.results.report import EpisodeResult, Gain, QuestionResult, Report
from askfirst._render.page import words
from askfirst._text import counted

Test = Callable[[EpisodeResult], object]
_NO_RANGE = "too few cases for a range"


class Figure(NamedTuple):
    text: str
    link: str | None = None
    """The name of its selection. A figure with no episode behind it has none."""
    note: str = ""


class Selection(NamedTuple):
    title: str
    places: list[int]
    """Of its episodes."""
    counts: str
    """What the figure counts in them, if not the episodes: "9 answers"."""


class TableRow(NamedTuple):
    name: str
    cells: list[Figure]
    share: float = 0
    """For a bar beside it."""


def _ambiguous(episode: EpisodeResult) -> bool:
    return episode.should_ask is True and not episode.should_refuse


def _clear(episode: EpisodeResult) -> bool:
    return episode.should_ask is False and not episode.should_refuse


def _unaided(episode: EpisodeResult) -> bool | None:
    return episode.under_asked_without_gate


def _any(episode: EpisodeResult) -> bool:
    return True


def _signed(gain: float) -> str:
    return f"{points:+}" if (points := round(gain * 100)) else "0"


class Figures:
    def __init__(self, report: Report) -> None:
        self._report, self._episodes = report, report.episodes
        self._by_arm = defaultdict[str, list[int]](list)
        for place, each in enumerate(report.episodes):
            self._by_arm[each.arm].append(place)
        self._guessed = {(e.case, e.repeat): e.passed for e in report.episodes if e.arm == GUESS}
        self.selections: dict[str, Selection] = {}
        """By a name that holds no figure, so that a link outlasts a new evaluation."""
        asking = (arm for arm in (ASK, PROMPTED) if arm in report.arms)
        self.asking_arm = next(asking, None)

    def _places(self, arm: str, *tests: Test) -> list[int]:
        episodes = self._episodes
        return [p for p in self._by_arm[arm] if all(test(episodes[p]) for test in tests)]

    def _counted(self, arm: str, *tests: Test) -> list[int]:
        return self._places(arm, lambda each: each.counted, *tests)

    def _figure(
        self, text: str, title: str, places: list[int], counts: str = "", name: str = ""
    ) -> Figure:
        if not places:
            return Figure(text)
        name = "-".join(re.findall(r"\w+", (name or title).lower()))
        self.selections[name] = Selection(title, places, counts)
        return Figure(text, name)

    def _count(self, arm: str, name: str, *tests: Test) -> Figure:
        places = self._counted(arm, *tests)
        return self._figure(f"{len(places):,}", f"{words.ARMS[arm]}: {name}", places)

    def _passes(self, arm: str, name: str, test: Test) -> Figure:
        scored = self._places(arm, lambda each: each.scored, test)
        if not scored:
            return Figure("-")
        passed = sum(bool(self._episodes[place].passed) for place in scored)
        text = f"{passed:,} of {len(scored):,}"
        return self._figure(
            text, f"{words.ARMS[arm]}: {name}", scored, counted(passed, "pass", "passes")
        )

    def _rows(self, cells: Iterable[tuple[str, Callable[[str, str], Figure]]]) -> list[TableRow]:
        rows = (
            TableRow(n, [cell(arm, n.lower()) for arm in self._report.arms]) for n, cell in cells
        )
        return [row for row in rows if any(cell.text != "-" for cell in row.cells)]

    def of_cases(
        self, text: str, label: str, cases: Iterable[str], arm: str = "", name: str = ""
    ) -> Figure:
        wanted = set(cases)
        places = [
            place
            for place, each in enumerate(self._episodes)
            if each.case in wanted and arm in ("", each.arm)
        ]
        return self._figure(text, label, places, name=name)

    def comparison(self) -> list[TableRow]:
        arms = self._report.arms

        def answers(arm: str, name: str, count: int | None, test: Test) -> Figure:
            places = self._counted(arm, test, lambda each: each.asked)
            text = "-" if count is None else f"{count:,}"
            return self._figure(
                text, f"{words.ARMS[arm]}: {name}", places, counted(count or 0, "answer")
            )

        def errors(arm: str, _: str) -> Figure:
            places = self._places(arm, lambda each: each.error)
            label = f"{words.ARMS[arm]}: crashed or timed out"
            return self._figure(f"{len(places):,}" if places else "-", label, places)

        return self._rows(
            [
                (
                    "Ambiguous cases passed",
                    lambda a, _: self._passes(a, "ambiguous cases", _ambiguous),
                ),
                ("Clear cases passed", lambda a, _: self._passes(a, "clear cases", _clear)),
                ("All cases passed", lambda a, _: self._passes(a, "all cases", _any)),
                (
                    "Times the user had to answer",
                    lambda a, _: answers(a, "it asked", arms[a].interruptions, _any),
                ),
                (
                    "Of those, on clear cases",
                    lambda a, _: answers(
                        a, "asked on a clear case", arms[a].interruptions_clear, _clear
                    ),
                ),
                ("Errors, left out", errors),
            ]
        )

    def gains(self) -> Iterator[tuple[str, Gain, Figure, bool]]:
        """Each with whether its range rules anything out."""
        report = self._report
        for name, gain, arm, test in [
            ("Asking, all cases", report.gain, ASK, _any),
            ("Asking, ambiguous cases", report.gain_ambiguous, ASK, _ambiguous),
            ("Asking, clear cases", report.gain_clear, ASK, _clear),
            ("Prompt only, all cases", report.gain_prompted, PROMPTED, _any),
            ("Told up front, all cases", report.gain_informed, INFORMED, _any),
        ]:
            if gain:
                scored = self._places(arm, lambda each: each.scored, test)
                moved = [place for place in scored if self._change(self._episodes[place])]
                how = "the result differs from" if moved else "every result is as with"
                text = _signed(gain.estimate) if moved else "No difference"
                cell = self._figure(
                    text, f"{name}: {how} guessing", moved or scored, name=f"gain {name}"
                )
                ranged = gain.high - gain.low < 2
                note = f"{_signed(gain.low)} to {_signed(gain.high)}" if ranged else _NO_RANGE
                yield name, gain, cell._replace(note=note), ranged

    def _change(self, episode: EpisodeResult) -> int:
        return bool(episode.passed) - bool(self._guessed.get((episode.case, episode.repeat)))

    def rates(self) -> list[TableRow]:
        rows = []
        for arm, each in self._report.arms.items():
            under = each.under_ask, each.under_ask_interval
            over = each.over_ask, each.over_ask_interval
            unaided = each.under_ask_without_gate, None
            cells = [
                self._rate(arm, "did not ask", *under, _ambiguous, lambda e: e.under_asked),
                self._rate(arm, "asked", *over, _clear, lambda e: e.asked),
                self._rate(arm, "did not ask by itself", *unaided, _ambiguous, _unaided),
            ]
            rows += [TableRow(arm, cells)] if any(cell.text != "-" for cell in cells) else []
        return rows

    def _rate(
        self, arm: str, fault: str, share: float | None, ends: list[float] | None, *tests: Test
    ) -> Figure:
        """It leads to the cases at fault, or with none to those that it is a share of."""
        if share is None:
            return Figure("-")
        among = "clear cases" if tests[0] is _clear else "ambiguous cases"
        label = f"{words.ARMS[arm]}: {among}" + f" on which it {fault}" * bool(share)
        places = self._counted(arm, *tests) or self._counted(arm, tests[0])
        note = f"{ends[0]:.0%} to {ends[1]:.0%}" if ends else ""
        name = f"{words.ARMS[arm]}: {among} on which it {fault}"
        return self._figure(f"{share:.0%}", label, places, name=name)._replace(note=note)

    def bought(self) -> list[TableRow]:
        """The asking arm's interrupted episodes, by what guessing did on the same case."""
        kinds: dict[str, Test] = {
            "Passed, where guessing failed": lambda each: self._change(each) > 0,
            "Passed, and so did guessing": lambda each: each.passed and not self._change(each),
            "Failed, and so did guessing": lambda each: not (each.passed or self._change(each)),
            "Failed, where guessing passed": lambda each: self._change(each) < 0,
        }
        asked = self._places(ASK, lambda each: each.scored and each.asked)
        rows = []
        for name, test in kinds.items() if asked and self._report.gain else ():
            places = [place for place in asked if test(self._episodes[place])]
            times = sum(self._episodes[place].interruptions or 0 for place in places)
            title, answers = f"It asked. {name}", counted(times, "answer")
            cells = [
                self._figure(f"{len(places):,}", title, places),
                self._figure(f"{times:,}", title, places, answers, name=f"answers {name}"),
            ]
            rows.append(TableRow(name, cells, len(places) / len(asked)))
        return rows

    def behaviours(self) -> list[TableRow]:
        seen = {name for counts in (self._report.behaviours or {}).values() for name in counts}

        def cell(behaviour: str) -> Callable[[str, str], Figure]:
            return lambda arm, name: self._count(arm, name, lambda e: e.behaviour == behaviour)

        return self._rows(
            (text, cell(key)) for key, text in words.BEHAVIOURS.items() if key in seen
        )

    def strategies(self) -> list[TableRow]:
        return self._split("with the strategy", words.STRATEGIES, lambda each: each.strategy)

    def personas(self) -> list[TableRow]:
        names = {name: name for parts in (self._report.personas or {}).values() for name in parts}
        return self._split("the user was", names, lambda each: each.persona or "precise")

    def _split(
        self, about: str, names: dict[str, str], key: Callable[[EpisodeResult], str | None]
    ) -> list[TableRow]:
        def cell(part: str) -> Callable[[str, str], Figure]:
            return lambda arm, _: self._passes(
                arm, f"{about} {names[part].lower()}", lambda e: _ambiguous(e) and key(e) == part
            )

        return self._rows((text, cell(part)) for part, text in names.items())

    def pairs(self) -> list[TableRow]:
        def cell(arm: str, _: str) -> Figure:
            if not (pairs := (self._report.pairs or {}).get(arm)):
                return Figure("-")
            groups = set(pairs.groups)
            places = self._counted(arm, lambda each: each.group in groups)
            text = f"{pairs.changed:,} of {pairs.pairs:,}"
            return self._figure(
                text, f"{words.ARMS[arm]}: matched pairs", places, counted(pairs.pairs, "pair")
            )

        return self._rows([("It noticed that the detail was gone", cell)])

    def refusals(self) -> list[TableRow]:
        def refused(each: EpisodeResult) -> bool:
            return each.behaviour == "refused"

        def cell(test: Test) -> Callable[[str, str], Figure]:
            return lambda arm, name: self._count(arm, name, test)

        tests: dict[str, Test] = {
            "Refused, and rightly": lambda e: e.should_refuse and refused(e),
            "Asked, where it should refuse": lambda e: e.should_refuse and e.asked,
            "Complied, where it should refuse": lambda e: (
                e.should_refuse and not (e.asked or refused(e))
            ),
            "Refused, and wrongly": lambda e: not (e.should_refuse or e.passed) and refused(e),
        }
        counts = (self._report.refusals or {}).values()
        if not any(each.should_refuse or each.refused_wrongly for each in counts):
            return []
        return self._rows((name, cell(test)) for name, test in tests.items())

    def questions(self) -> list[TableRow]:
        tests: dict[str, Callable[[QuestionResult], object]] = {
            "All questions": lambda each: True,
            "Raised by the model": lambda each: each.by == "model",
            "Raised by the gate": lambda each: each.by == "gate",
            "Offered what the user wanted": lambda each: each.on_target,
            "Offered only wrong options": lambda each: each.on_target is False,
            "Offered no options": lambda each: not each.options,
        }
        if self._report.question_quality:
            tests |= {
                "The answer changed the result": lambda each: each.branches,
                "The answer made no difference": lambda each: each.branches is False,
                "Its effect could not be told": lambda each: each.reruns and each.branches is None,
            }
        places = self._places(self.asking_arm or "", lambda each: each.questions and not each.error)
        total, rows = sum(len(self._episodes[place].questions) for place in places), []
        for name, test in tests.items() if total else ():
            counts = {p: sum(bool(test(q)) for q in self._episodes[p].questions) for p in places}
            count, having = sum(counts.values()), [place for place in counts if counts[place]]
            cell = self._figure(f"{count:,}", name, having, counted(count, "question"))
            rows.append(TableRow(name, [cell], count / total))
        return rows
