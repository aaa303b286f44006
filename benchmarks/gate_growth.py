"""Whether the gate's time grows faster than the text, on text that is made to be awkward.

Usage: python benchmarks/gate_growth.py [--worst N]

Each text is given to the gate in each role, at 8,000 and at 32,000 characters. Those that grow
fastest are tried again at 250,000 and at a million. A ratio of CPU times near 4 is linear, and one
near 16 is quadratic.
"""

import argparse
import gc
import time
from collections.abc import Callable
from itertools import count

from askfirst import Call, Gate, Policy

POLICY = Policy.load(
    {
        "entities": {
            "customer": {
                "ask_for": ["email", "phone", "birth_date"],
                "private": ["email", "phone"],
            },
            "order": {"ask_for": "order_id", "match_on": ["item", "colour"]},
        },
        "tools": {
            "find": {"effect": "read", "finds": {"entity": "customer", "id": "id"}},
            "orders": {"effect": "read", "finds": {"entity": "order", "id": "id"}},
            "refund": {
                "args": {
                    "order_id": {"entity": "order"},
                    "basis": {"choices": ["gross", "net"]},
                    "urgent": {"choices": ["yes", "no"]},
                    "amount": {"stated": True},
                }
            },
        },
    }
)
CUSTOMERS = [
    {"id": f"C-{n}", "email": f"sam{n}@example.com", "phone": f"555-010{n}"} for n in (1, 2)
]
ORDERS = [{"id": id, "item": "lamp", "colour": c} for id, c in (("A-1", "blue"), ("22", "white"))]
UNITS = (
    *("a", "1", " ", "\n", ".", "?", "(", '"', "*", "-", "@", "\u0301", "\u4e00"),
    *("a ", "1 ", "a-", "1,", "1, ", "1.", "1:", "a@", "a.", "'s", "(1) ", "a? ", "- a?\n"),
    *("not ", "no, ", "or ", "the or ", "net or ", "net, ", "gross net ", "yes ", "urgent no "),
    *(
        "lamp ",
        "the lamp. ",
        "blue lamp, ",
        "not the lamp, ",
        "keep the lamp and ",
        "all ",
        "both ",
    ),
    *(
        "all my lamps from ",
        "the other ",
        "the other lamp, ",
        "sorry, I meant A-1. ",
        "A-1 or ",
        "22 ",
    ),
    *(
        "instead ",
        "that instead. ",
        "change to ",
        "maybe ",
        "which ",
        "is it A-1? ",
        "please confirm. ",
    ),
    *(
        "may 1 ",
        "monday ",
        "ten ",
        "9 am ",
        "555-0101 ",
        "01/02/03 ",
        "amount 5 ",
        "real ",
        'said "',
    ),
    *("talk to a ", "up to you, ", "I'm sorry, ", "order {} ", "order A-{}, ", "u{}@example.com "),
    *("please confirm {}. ", "what is {}? ", "is it {}? "),
)


def opened() -> Gate:
    gate = Gate(POLICY, context={"today": "2026-03-01", "amount": 7})
    gate.hear("Sam here.")
    gate.observe(Call("find", {"name": "Sam"}), CUSTOMERS)
    gate.observe(Call("orders", {}), ORDERS)
    return gate


def as_user(text: str) -> None:
    gate = opened()
    gate.say("Which order is it, gross or net, and what is your birth date?")
    gate.hear(text)
    gate.observe(Call("find", {"phone": "555-0101", "birth_date": "2003-02-01"}), CUSTOMERS)
    for id in ("A-1", "22"):
        gate.review([Call("refund", {"order_id": id, "basis": "net", "amount": 5})])


def as_agent(text: str) -> None:
    opened().say(text)


def as_argument(text: str) -> None:
    gate = opened()
    gate.review([Call("refund", dict.fromkeys(("order_id", "basis", "amount"), text))])
    opened().review([Call("ask_user", {"questions": [{"question": text}]})])


def as_result(text: str) -> None:
    gate = opened()
    gate.observe(Call("find", {"name": text}), text, error=True)
    gate.observe(Call("find", {}), [{"id": "C-3", "email": text}, {"id": "C-4"}])
    gate.observe(Call("orders", {}), [*ORDERS, {"id": "A-3", "item": text}])
    gate.say("Is it the lamp?")


def seconds(role: Callable[[str], None], unit: str, size: int) -> float:
    numbers = count(100)
    text = "".join(unit.format(next(numbers)) for _ in range(size // len(unit.format(10000))))
    gc.collect()
    start = time.process_time()
    role(text)
    return time.process_time() - start


def growth(role: Callable[[str], None], unit: str, size: int) -> tuple[float, float]:
    quarter, whole = seconds(role, unit, size // 4), seconds(role, unit, size)
    return whole / max(quarter, 0.005), whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worst", type=int, default=10)
    worst = parser.parse_args().worst
    gc.freeze()
    gc.disable()  # Its passes over all live objects are the interpreter's, and blur the ratio.
    trials = [
        (role, unit) for role in (as_user, as_agent, as_argument, as_result) for unit in UNITS
    ]
    trials.sort(key=lambda trial: growth(*trial, 32_000), reverse=True)
    print(f"Of {len(trials)} texts and roles, those that grew fastest, at a megabyte:")
    for role, unit in trials[:worst]:
        ratio, whole = growth(role, unit, 1_000_000)
        print(f"  {ratio:.1f} times, {whole:.1f} s: {role.__name__} {unit!r}", flush=True)


if __name__ == "__main__":
    main()
