"""A short, seeded run of the state machine that `benchmarks/safety.py` runs at length."""

from collections import Counter
from pkgutil import resolve_name

import pytest
from gate.safety import machine, readers
from gate.safety.switches import SWITCHES, switched_off


def test_a_careless_model_and_an_awkward_user_break_no_invariant():
    tally = Counter()
    if violation := machine.run(1200, tally):
        pytest.fail(str(machine.shortened(violation)))
    # A gate that stopped everything would be safe too.
    assert tally["writes allowed"] > 50
    assert tally["writes allowed on a copy"] > 20
    assert tally["cooperative users served"] > 30
    assert tally["restores"] > 100
    assert min(tally[f"tried: {each}"] for each in ("no yes", "withdrawn", "run twice")) > 5


def test_one_seed_gives_one_run():
    first, again, other = Counter(), Counter(), Counter()
    for tally, seed in (first, 1), (again, 1), (other, 2):
        machine.run(40, tally, first_seed=seed)
    assert first == again != other


@pytest.mark.parametrize("reader", readers.READERS)
def test_a_reader_that_cannot_be_trusted_breaks_none_of_the_guarantees(reader):
    tally, support = Counter(), readers.READERS[reader]
    if violation := machine.run(400, tally, checked=readers.CHECKED, support=support):
        pytest.fail(str(machine.shortened(violation, support)))
    assert min(tally["readings"], tally["writes allowed"], tally["plain noes"]) > 10
    assert tally["cooperative users served"] > 8


@pytest.mark.parametrize(
    ("rule", "invariant"),
    [
        ("unresolved_target", "guessed record"),
        ("unmet_precondition", "access check"),
        ("unconfirmed_write", "no yes"),
        ("repeated_write", "run twice"),
        ("redacting candidates", "leak"),
        ("leaked_candidate", "leak"),
    ],
)
def test_the_machine_fails_without_a_rule(rule, invariant):
    with switched_off(rule):
        violation = machine.run(3000, Counter(), checked=[invariant])
    assert violation
    assert not machine.replay(violation.steps)


@pytest.mark.parametrize("rule", SWITCHES)
def test_every_switch_still_finds_its_rule(rule):
    target, stand_in = SWITCHES[rule]
    assert resolve_name(f"askfirst._gate.{target}") is not stand_in
    with switched_off(rule):
        assert resolve_name(f"askfirst._gate.{target}") is stand_in
