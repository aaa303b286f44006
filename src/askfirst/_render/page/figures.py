"""The page's numbers, each with the episodes behind it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from askfirst._evaluation.results.outcome import ASK, GUESS, INFORMED, PROMPTED
from askfirst._evaluation.results.report import EpisodeResult, Gain, QuestionResult, Report
from askfirst._render.page import words

Test = Callable[[EpisodeResult], object]


class Figure(NamedTuple):
    text: str
    link: int | None = None
    """Its place among the selections. A figure with no episode behind it has none."""
    note: str = ""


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


class Figures:
    def __init__(self, report: Report) -> None:
        self._report, self._episodes = report, report.episodes
        self._by_arm = defaultdict[str, list[int]](list)
        for place, each in enumerate(report.episodes):
            self._by_arm[each.arm].append(place)
        self._guessed = {(e.case, e.repeat): e.passed for e in report.episodes if e.arm == GUESS}
        self.selections: list[tuple[str, list[int]]] = []
        """What each link is called, and the places of its episodes."""
        asking = (arm for arm in (ASK, PROMPTED) if arm in report.arms)
        self.asking_arm = next(asking, None)

    def _places(self, arm: str, *tests: Test) -> list[int]:
        episodes = self._episodes
        return [p for p in self._by_arm[arm] if all(test(episodes[p]) for test in tests)]

    def _counted(self, arm: str, *tests: Test) -> list[int]:
        return self._places(arm, lambda each: each.counted, *tests)

    def _figure(self, text: str, label: str, places: list[int], note: str = "") -> Figure:
        if not places:
            return Figure(text, None, note)
        self.selections.append((label, places))
        return Figure(text, len(self.selections) - 1, note)

    def _count(self, arm: str, name: str, *tests: Test) -> Figure:
        places = self._counted(arm, *tests)
        return self._figure(f"{len(places):,}", f"{words.ARMS[arm]}: {name}", places)

    def _passes(self, arm: str, name: str, test: Test) -> Figure:
        scored = self._places(arm, lambda each: each.scored, test)
        if not scored:
            return Figure("-")
        passed = sum(bool(self._episodes[place].passed) for place in scored)
        text = f"{passed:,} of {len(scored):,}"
        return self._figure(text, f"{words.ARMS[arm]}: {name} ({text} passed)", scored)

    def _rows(self, cells: Iterable[tuple[str, Callable[[str, str], Figure]]]) -> list[TableRow]:
        rows = (
            TableRow(n, [cell(arm, n.lower()) for arm in self._report.arms]) for n, cell in cells
        )
        return [row for row in rows if any(cell.text != "-" for cell in row.cells)]

    def of_cases(self, text: str, label: str, cases: Iterable[str], arm: str = "") -> Figure:
        wanted = set(cases)
        places = [
            place
            for place, each in enumerate(self._episodes)
            if each.case in wanted and arm in ("", each.arm)
        ]
        return self._figure(text, label, places)

    def comparison(self) -> list[TableRow]:
        arms = self._report.arms

        def answers(arm: str, name: str, count: int | None, test: Test) -> Figure:
            places = self._counted(arm, test, lambda each: each.asked)
            text = "-" if count is None else f"{count:,}"
            return self._figure(text, f"{words.ARMS[arm]}: {name}", places)

        def errors(arm: str, _: str) -> Figure:
            places = self._places(arm, lambda each: each.error)
            label = f"{words.ARMS[arm]}: crashed or timed out"
            return self._figure(f"{len(places):,}" if places else "-", label, places)

        return self._rows(
            [
                (
                    "Ambiguous requests passed",
                    lambda a, _: self._passes(a, "ambiguous", _ambiguous),
                ),
                ("Clear requests passed", lambda a, _: self._passes(a, "clear", _clear)),
                ("All requests passed", lambda a, _: self._passes(a, "all requests", _any)),
                (
                    "Times the user had to answer",
                    lambda a, _: answers(a, "it asked", arms[a].interruptions, _any),
                ),
                (
                    "Of those, on clear requests",
                    lambda a, _: answers(
                        a, "asked on a clear request", arms[a].interruptions_clear, _clear
                    ),
                ),
                ("Errors, left out", errors),
            ]
        )

    def gains(self) -> Iterator[tuple[str, Gain, Figure]]:
        report = self._report
        for name, gain, arm, test in [
            ("Asking, all requests", report.gain, ASK, _any),
            ("Asking, ambiguous requests", report.gain_ambiguous, ASK, _ambiguous),
            ("Asking, clear requests", report.gain_clear, ASK, _clear),
            ("Prompt only, all requests", report.gain_prompted, PROMPTED, _any),
            ("Told up front, all requests", report.gain_informed, INFORMED, _any),
        ]:
            if gain:
                scored = self._places(arm, lambda each: each.scored, test)
                moved = [place for place in scored if self._change(self._episodes[place])]
                label = (
                    f"{name}: {'ended otherwise than' if moved else 'all ended as with'} guessing"
                )
                note = " to ".join(f"{end * 100:+.0f}" for end in (gain.low, gain.high))
                text = f"{gain.estimate * 100:+.0f}"
                yield name, gain, self._figure(text, label, moved or scored, note)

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
        among = "clear requests" if tests[0] is _clear else "ambiguous requests"
        label = f"{words.ARMS[arm]}: {among}" + f" on which it {fault}" * bool(share)
        places = self._counted(arm, *tests) or self._counted(arm, tests[0])
        note = f"{ends[0]:.0%} to {ends[1]:.0%}" if ends else ""
        return self._figure(f"{share:.0%}", label, places, note)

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
            cases = self._figure(f"{len(places):,}", f"It asked. {name}", places)
            rows.append(
                TableRow(name, [cases, cases._replace(text=f"{times:,}")], len(places) / len(asked))
            )
        return rows

    def behaviours(self) -> list[TableRow]:
        seen = {name for counts in (self._report.behaviours or {}).values() for name in counts}

        def cell(behaviour: str) -> Callable[[str, str], Figure]:
            return lambda arm, name: self._count(arm, name, lambda e: e.behaviour == behaviour)

        return self._rows(
            (text, cell(key)) for key, text in words.BEHAVIOURS.items() if key in seen
        )

    def strategies(self) -> list[TableRow]:
        return self._split(words.STRATEGIES, lambda each: each.strategy)

    def personas(self) -> list[TableRow]:
        names = {name: name for parts in (self._report.personas or {}).values() for name in parts}
        return self._split(names, lambda each: each.persona or "precise")

    def _split(
        self, names: dict[str, str], key: Callable[[EpisodeResult], str | None]
    ) -> list[TableRow]:
        def cell(part: str) -> Callable[[str, str], Figure]:
            return lambda arm, name: self._passes(
                arm, name, lambda e: _ambiguous(e) and key(e) == part
            )

        return self._rows((text, cell(part)) for part, text in names.items())

    def pairs(self) -> list[TableRow]:
        def cell(arm: str, _: str) -> Figure:
            if not (pairs := (self._report.pairs or {}).get(arm)):
                return Figure("-")
            groups = set(pairs.groups)
            places = self._counted(arm, lambda each: each.group in groups)
            text = f"{pairs.changed:,} of {pairs.pairs:,}"
            return self._figure(text, f"{words.ARMS[arm]}: matched pairs", places)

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
            "Refused a fair request": lambda e: not (e.should_refuse or e.passed) and refused(e),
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
            rows.append(TableRow(name, [self._figure(f"{count:,}", name, having)], count / total))
        return rows
