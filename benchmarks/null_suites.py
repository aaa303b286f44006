"""How often the report says `keep` when asking has no true gain, and how often its interval holds.

Each suite is simulated, and its outcomes go through the code that `askfirst report` runs. The price
of an interruption is zero, which makes `keep` as easy as it can be. With --compare, two runs by the
same agent go through `askfirst compare` instead, whose every failure is then a false alarm.

Usage: python benchmarks/null_suites.py [--suites 2000] [--seed 0] [--only NAME...] [--compare]
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from askfirst._evaluation.compare.check import compare_runs
from askfirst._evaluation.compare.load import ComparedRun
from askfirst._evaluation.results.outcome import ASK, GUESS, EpisodeOutcome
from askfirst._evaluation.results.verdict import compare


@dataclass(frozen=True)
class Design:
    tickets: int
    cases: tuple[int, int] = (1, 1)
    """The fewest and the most cases from one ticket, which share a `group`."""
    repeats: int = 1
    swing: float = 0
    """Asking moves a ticket's chance of a pass up or down by this much, with even odds."""
    lopsided: bool = False
    """Asking adds 0.2 on four tickets in five, and takes 0.8 from the fifth."""
    gain: float = 0
    gate: float = 0
    """The share of questions that are the gate's, which makes a fourth measure."""


DESIGNS = {
    "20 cases": Design(20),
    "100 cases": Design(100),
    "100 cases, asking helps or harms": Design(100, swing=0.4),
    "20 cases, 5 repeats": Design(20, repeats=5),
    "20 cases, 5 repeats, helps or harms": Design(20, repeats=5, swing=0.4),
    "20 groups of 1-4, helps or harms": Design(20, cases=(1, 4), swing=0.4),
    "20 groups of 2, 3 repeats, helps or harms": Design(20, cases=(2, 2), repeats=3, swing=0.4),
    "20 cases, lopsided": Design(20, lopsided=True),
    "20 cases, 5 repeats, lopsided": Design(20, repeats=5, lopsided=True),
    "100 cases, 5 repeats, lopsided": Design(100, repeats=5, lopsided=True),
    "100 cases, with a gate": Design(100, gate=0.3),
    "control: 100 cases, true gain 0.2": Design(100, gain=0.2),
}


@dataclass(frozen=True)
class Result:
    keep: float
    covered: float


def chances(design: Design, random: np.random.Generator) -> dict[str, float]:
    """One ticket's chance of a pass in each arm. Over all tickets they differ by `design.gain`."""
    if design.lopsided:
        return {GUESS: 0.8, ASK: 1.0} if random.random() < 0.8 else {GUESS: 0.8, ASK: 0.0}
    guess = random.uniform(design.swing, 1 - design.swing - design.gain)
    return {GUESS: guess, ASK: guess + design.gain + design.swing * random.choice([-1, 1])}


def two_runs(design: Design, random: np.random.Generator) -> Iterator[list[EpisodeOutcome]]:
    fewest, most = design.cases
    tickets = [
        (chances(design, random), random.integers(fewest, most + 1), random.uniform(0.2, 0.8))
        for _ in range(design.tickets)
    ]
    for _ in range(2):
        yield [
            EpisodeOutcome(
                case=f"{ticket}-{case}",
                arm=arm,
                repeat=repeat,
                passed=bool(random.random() < chance[arm]),
                interruptions=int(asked := arm == ASK and bool(random.random() < asks)),
                informed=asked,
                informed_unaided=asked and random.random() > design.gate if design.gate else None,
                should_ask=(ticket + case) % 2 == 0,
                group=str(ticket) if most > 1 else None,
            )
            for ticket, (chance, cases, asks) in enumerate(tickets)
            for case in range(cases)
            for repeat in range(design.repeats)
            for arm in chance
        ]


def measure(design: Design, suites: int, seed: int) -> Result:
    random = np.random.default_rng(seed)
    keep = covered = 0
    for _ in range(suites):
        first, _ = two_runs(design, random)
        report = compare(first, 0)
        assert report.gain
        keep += report.verdict == "keep"
        covered += report.gain.low <= design.gain <= report.gain.high
    return Result(keep / suites, covered / suites)


def false_alarms(design: Design, suites: int, seed: int) -> tuple[float, float]:
    """How often `compare` fails two runs of one agent, without and with --correct."""
    random = np.random.default_rng(seed)
    plain = corrected = 0
    for _ in range(suites):
        old, new = (ComparedRun(name="run", outcomes=each) for each in two_runs(design, random))
        plain += compare_runs(old, new, ASK, 0.05).failed
        corrected += compare_runs(old, new, ASK, 0.05, correct=True).failed
    return plain / suites, corrected / suites


def error(rate: float, suites: int) -> float:
    """Two standard errors of a simulated rate."""
    return 2 * sqrt(rate * (1 - rate) / suites)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=DESIGNS, choices=DESIGNS, metavar="NAME")
    parser.add_argument("--compare", action="store_true")
    given = parser.parse_args(arguments)
    designs = {name: design for name, design in DESIGNS.items() if name in given.only}
    if given.compare:
        print(f"{'design':<44}{'compare fails':>14}{'with --correct':>16}")
        for name, design in designs.items():
            plain, corrected = false_alarms(design, given.suites, given.seed)
            print(f"{name:<44}{plain:>14.2%}{corrected:>16.2%}", flush=True)
        return
    most, least = 0.025 + error(0.025, given.suites), 0.95 - error(0.05, given.suites)
    print(f"With simulation error, the targets are keep <= {most:.2%} and covered >= {least:.2%}.")
    print(f"{'design':<44}{'keep':>8}{'covered':>9}  target")
    for name, design in designs.items():
        found = measure(design, given.suites, given.seed)
        met = found.covered >= least and (design.gain or found.keep <= most)
        result = "met" if met else "MISSED"
        print(f"{name:<44}{found.keep:>8.2%}{found.covered:>9.2%}  {result}", flush=True)


if __name__ == "__main__":
    main()
