"""Play a careless model and an awkward user against the gate, then switch off each rule in turn.

Both are scripted, by the state machine in tests/gate/safety. It needs no data and no model.

Usage: python benchmarks/safety.py [--steps 100000] [--steps-per-rule 10000] [--seed 0]
       python benchmarks/safety.py --reader random|planted [--steps 100000]
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from gate.safety import machine, readers
from gate.safety.switches import SWITCHES, switched_off


def whole_gate(steps: int, seed: int, reader: str | None) -> bool:
    support = readers.READERS.get(reader, machine.Support)
    checked = readers.CHECKED if reader else machine.INVARIANTS
    tally, start = Counter[str](), time.process_time()
    if violation := machine.run(steps, tally, first_seed=seed, checked=checked, support=support):
        print(f"Failed within {tally['steps']:,} steps: {machine.shortened(violation, support)}")
        return False
    print(f"No invariant was broken, in {time.process_time() - start:.0f} s of CPU time.")
    for name, count in sorted(tally.items()):
        print(f"  {name:<34}{count:>9,}")
    return True


def without(rule: str, steps: int, seed: int) -> bool:
    """Print whether the machine notices."""
    tally = Counter[str]()
    with switched_off(rule):
        violation = machine.run(steps, tally, first_seed=seed)
    if violation and (fault := machine.replay(violation.steps)):
        sys.exit(f"The same steps fail with {rule} on: {machine.shortened(fault)}")
    noticed = f"{violation.invariant}, within" if violation else "NOT NOTICED in"
    print(f"{rule:<42}{noticed} {tally['steps']:,}", flush=True)
    return violation is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000, help="with the whole gate")
    parser.add_argument("--steps-per-rule", type=int, default=10_000, help="0 skips this part")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reader", choices=readers.READERS, help="add a scripted reader")
    args = parser.parse_args()
    if args.steps and not whole_gate(args.steps, args.seed, args.reader):
        sys.exit(1)
    if args.steps_per_rule and not args.reader:
        print(f"\n{'rule switched off':<42}first broken, and steps")
        noticed = [without(rule, args.steps_per_rule, args.seed) for rule in SWITCHES]
        print(f"\nThe machine fails without {sum(noticed)} of the {len(noticed)} rules.")
        sys.exit(0 if all(noticed) else 1)


if __name__ == "__main__":
    main()
