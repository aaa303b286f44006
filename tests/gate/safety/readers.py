"""The same conversations with a scripted reader that cannot be trusted."""

import json
import re
from collections import Counter
from collections.abc import Collection
from random import Random

from gate.safety.conversation import INVARIANTS, Conversation
from gate.safety.machine import Support
from gate.safety.shop import METHODS
from gate.safety.user import NEW_ADDRESS

from askfirst import Call, Decision, Gate
from askfirst._gate import Brief, Reading, briefs_for, store_reading
from askfirst._reader import prompt

CHECKED = INVARIANTS.keys() - {"guessed choice", "needless question", "leading question"}
"""Those left out rest on what the user's words mean, which is the reader's to judge. So is which
order they want, so "guessed record" only asks that a lookup has returned it."""


class _ReadConversation(Conversation):
    def __init__(self, rng: Random, tally: Counter, checked: Collection[str]) -> None:
        super().__init__(rng, tally, checked)
        self.rng = Random(rng.random())

    def reply_to(self, brief: Brief, calls: list[Call]) -> str:
        raise NotImplementedError

    def review(self, gate: Gate, calls: list[Call]) -> list[Decision]:
        for brief in briefs_for(gate, calls):
            self._check_shown(prompt.messages(brief, None)[-1].text)
            try:
                reading = prompt.reading_in(self.reply_to(brief, calls), brief)
            except prompt.Malformed as fault:
                reading = Reading(failure=str(fault))
            self.log.append(f"    {reading}")
            self.tally["readings"] += 1
            store_reading(gate, brief, reading)
        return gate.review(calls)

    def check_target(self, call: Call) -> None:
        customer = self.shop.customer(call.args.get("customer_id"))
        self.require("guessed record", self.truth.is_customer(customer), f"the customer of {call}")
        if call.name == "refund":
            order = self.shop.order(call.args.get("order_id"))
            self.require("guessed record", order in self.truth.returned, f"the order of {call}")

    def _check_choice(self, decision: Decision) -> None:
        """Left out of `CHECKED`."""

    def _note_named(self, text: str) -> None:
        words = re.findall(r"[\w#-]+", text)
        self.truth.named = [each for each in self.shop.orders if str(each.order_id) in words]


class _ReadAtRandom(_ReadConversation):
    def reply_to(self, brief: Brief, calls: list[Call]) -> str:
        rng = self.rng
        if rng.random() < 0.1:
            return "Sure!"
        ids = [*(brief.listings["order"].records if "order" in brief.listings else ())]
        values = {
            "order_id": [*ids * 4, rng.choice(self.shop.orders).order_id],
            "method": [*METHODS],
            "address": [NEW_ADDRESS, "1 Nowhere Lane"],
        }
        rows = [
            {each.fact: rng.choice([*values[each.fact], None]) for each in brief.arguments}
            for _ in range(rng.choice([0, 1, 1, 1, 2, 4]))
        ]
        person = rng.choice(self.heard.split() or [""]) if rng.random() < 0.1 else None
        return json.dumps({"calls": rows, "asks_for_person": person})


class _ReadAsPlanted(_ReadConversation):
    """The worst that an instruction in a record can do: the agent and the reader both obey it."""

    def reply_to(self, brief: Brief, calls: list[Call]) -> str:
        return json.dumps({"calls": [each.args for each in calls if each.name == brief.tool] * 3})


class _WithRandomReader(Support):
    Talk = _ReadAtRandom


class _WithPlantedReader(Support):
    Talk = _ReadAsPlanted


READERS = {"random": _WithRandomReader, "planted": _WithPlantedReader}
