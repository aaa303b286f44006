"""What ten times the input costs the gate, and what awkward text costs beside plain prose.

Usage: python benchmarks/gate_cost.py [--size 1000000] [--worst 3]

Each figure is a ratio of CPU times in one run. The texts of gate_growth.py are ranked at a small
size, and the dearest are then measured at the full one.
"""

import argparse
import gc
import time
from collections.abc import Callable
from random import Random

import gate_growth

from askfirst import Call, Gate, Policy

ORDER = {"order_id": {"entity": "order"}}
FINDS = {"effect": "read", "finds": {"entity": "order", "id": "order_id"}}
POLICY = Policy.load(
    {
        "entities": {"order": {"ask_for": ["order_id"], "match_on": ["item", "colour"]}},
        "tools": {
            "list_orders": FINDS,
            "get_order": FINDS | {"args": ORDER},
            "refund": {"args": ORDER | {"method": {"choices": ["card", "voucher"]}}},
        },
    }
)
PROSE = "The parcel came on time, but its box was torn and the driver left it out in the rain. "


def pasted_lines_and_records(count: int) -> None:
    pick, items, colours = Random(1).choice, ["lamp", "chair", "desk"], ["red", "blue"]
    lines = (f"{pick(items)},{pick(colours)},{n}" for n in range(count))
    gate = Gate(POLICY)
    gate.hear("Refund the blue lamp to my card. My notes:\n" + "\n".join(lines))
    ids = (f"A-{10000 + n}" for n in range(count))
    orders = [{"order_id": id, "item": pick(items), "colour": pick(colours)} for id in ids]
    gate.observe(Call("list_orders"), orders)
    gate.review([Call("refund", {"order_id": "A-10007", "method": "card"})])


def turns_restored_each_time(count: int) -> None:
    gate = Gate(POLICY)
    for id in (f"A-{10000 + n}" for n in range(count)):
        gate.hear(f"Thanks. Now please refund order {id} to my card, it arrived broken.")
        gate.observe(Call("get_order", {"order_id": id}), {"order_id": id, "item": "lamp"})
        [decision] = gate.review([Call("refund", {"order_id": id, "method": "card"})])
        assert decision.call
        gate.observe(decision.call, "ok")
        gate.say(f"I have refunded {id}.")
        gate = Gate.restore(POLICY, gate.save())


def seconds(play: Callable[[int], None], count: int) -> float:
    start = time.process_time()
    play(count)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="in characters. 0 skips this")
    parser.add_argument("--worst", type=int, default=3, help="for each role")
    args = parser.parse_args()
    gc.freeze()
    for play, count in ((pasted_lines_and_records, 100), (turns_restored_each_time, 50)):
        play(10)  # Patterns are compiled on first use.
        small, large = min(seconds(play, count) for _ in range(3)), seconds(play, 10 * count)
        print(f"{play.__name__}: {10 * count} cost {large / small:.1f} times {count}", flush=True)
    gc.disable()
    roles = gate_growth.as_user, gate_growth.as_agent, gate_growth.as_result
    for role in roles if args.size else ():
        prose = gate_growth.seconds(role, PROSE, args.size)
        ranked = sorted(gate_growth.UNITS, key=lambda u: -gate_growth.seconds(role, u, 4000))
        for unit in ranked[: args.worst]:
            ratio = gate_growth.seconds(role, unit, args.size) / prose
            print(f"{role.__name__} {unit!r}: {ratio:.1f} times prose's {prose:.1f} s", flush=True)


if __name__ == "__main__":
    main()
