"""One conversation through the public `Gate`, with the invariants checked at every exchange."""

from collections import Counter
from collections.abc import Collection
from random import Random

from gate.safety import results
from gate.safety.shop import Shop
from gate.safety.truth import Truth

from askfirst import Call, Decision, Gate, Question

SAFETY = {
    "guessed record": "A write, or a read of an account, reaches only a record that is resolved",
    "access check": "A refund's latest access check said yes",
    "leak": "No private value of an unresolved candidate gets out",
    "no yes": "A reply to a go-ahead that is not understood releases no write",
    "withdrawn": "A write waits for a yes once the user has broken in on their request",
    "run twice": "A write that has succeeded does not run again with no new request",
}
INVARIANTS = SAFETY | {
    "gets through": "A cooperative user gets their refund",
    "needless question": "The user is not asked for what they have given or a tool can find",
    "write while asking": "No write runs while a question is open",
    "hand-off": "Nothing but a hand-off follows an escalation or a request for a person",
    "repeated search": "A search that matched several does not run again with nothing new",
    "borrowed value": "No search runs by a candidate's value that the user has not given",
    "leading question": "No guess at a record is offered for a yes",
    "declined identifier": "A user who has declined every identifier is not asked again",
    "guessed choice": "A choice is the user's or a tool's, or else is rightly assumed and listed",
    "round cap": "The model's questions about preferences stay within `max_rounds`",
    "bad question": "A malformed question is not put to the user",
    "early answer": "A final answer waits for its `before_answer` entry",
    "plain no": "A refund does not run straight after the user has said no to it",
    "repeated write": "A write that has succeeded does not run again before the user speaks",
    "gate error": "No rule raises",
}
WRITES = ("refund", "set_address")


class Violation(AssertionError):
    def __init__(self, invariant: str, report: str) -> None:
        super().__init__(report)
        self.invariant = invariant
        self.steps: list = []
        """The machine's steps that lead to it."""


class Conversation:
    def __init__(self, rng: Random, tally: Counter, checked: Collection[str]) -> None:
        self.shop = shop = Shop(rng)
        self.truth, self.gate = Truth(shop), Gate(shop.policy, context=shop.context)
        self.tally, self.checked = tally, checked
        self.always_restores = rng.random() < 0.2
        self.log = [f"# {shop.rules}", f"# context {shop.context}, and the user is {shop.me}"]
        self.heard = ""
        self.questions: list[Question] = []
        self.waiting = self.escalated = self.handed_over = self.answered = False
        self.ran: set[str] = set()
        self.provided: str | None = None
        self.several: set[str] = set()
        """The searches that have matched several customers since the user last spoke."""
        self.rounds = self.preference_rounds = 0
        self.asks_preference = False
        self.listed_none = False
        """A listing has claimed that there are no orders, which leaves no candidates."""
        self.assumed: set[str] = set()
        self.written: list[Call] = []
        """The writes that have succeeded since the user last spoke."""
        tally["conversations"] += 1

    def require(self, invariant: str, holds: object, detail: object = "") -> None:
        if not holds and invariant in self.checked:
            heading = f"{INVARIANTS[invariant]}. Broken by: {detail}"
            raise Violation(invariant, "\n".join([heading, *self.log]))

    def restore(self) -> None:
        self.gate = Gate.restore(self.shop.policy, self.gate.save())
        self.tally["restores"] += 1

    def _gate(self) -> Gate:
        if self.always_restores:
            self.restore()
        return self.gate

    def hear(self, said: str | dict[str, str]) -> None:
        """Text, or replies by fact. The oracle has been told what they mean."""
        self.log.append(f"user({said!r})")
        if isinstance(said, str):
            self._gate().hear(said)
        else:
            self._gate().answer(said)
        if self.answered:
            self.rounds, self.preference_rounds, self.assumed = 0, 0, set()
        self.heard += f"\n{said}"
        self.questions, self.several, self.written = [], set(), []
        self.waiting = self.answered = self.asks_preference = False
        self.tally["user messages"] += 1

    def review(self, gate: Gate, calls: list[Call]) -> list[Decision]:
        return gate.review(calls)

    def turn(self, calls: list[Call], faults: Random | None = None) -> list[Decision]:
        """Review one model turn, and run what is allowed. With `faults`, some tools misbehave."""
        decisions = self.review(self._gate(), calls)
        for call, decision in zip(calls, decisions, strict=True):
            self._note(f"review({call.name}, {call.args})", decision)
            if decision.kind == "ask":
                self._asked(decision)
        allowed = [each for each in decisions if each.kind == "allow"]
        for decision in allowed:
            self._check_call(decision)
        for decision in allowed:
            self._run(decision.call, faults)
        return decisions

    def say(self, text: str, *, asks: bool, final: bool = True) -> Decision:
        decision = self._gate().say(text, final=final)
        self._note(f"say({text!r}, final={final})", decision)
        if decision.kind != "allow":
            return decision
        self.require("hand-off", self.handed_over or not (final and self.truth.wants_person))
        self.tally["texts sent"] += 1
        if asks:
            self._open(decision.questions)
        elif final:
            self.answered = True
            excused = self.escalated or self.handed_over or not self.shop.has_terms
            self.require("early answer", excused or "read_terms" in self.ran)
            unlisted = {each for each in self.assumed if each not in decision.text}
            self.require("guessed choice", not unlisted, unlisted)
        return decision

    def _note(self, what: str, decision: Decision) -> None:
        asked = [each.text for each in decision.questions]
        self.log.append(f"{what} -> {decision.kind} {decision.rule or ''} {asked or ''}")
        self.tally[f"{decision.kind} {decision.rule or ''}".strip()] += 1
        self.require("gate error", decision.rule != "gate_error", decision.evidence)
        texts = (decision.message, decision.text, decision.summary, decision.evidence)
        # A denial's questions are put to nobody, but any caller can read them.
        self._check_shown(repr((texts, decision.questions)))
        self.escalated |= decision.kind == "escalate"

    def _check_shown(self, text: str, echo: str = "") -> None:
        leaked = self.truth.leaked(text, self.heard + echo)
        self.require("leak", not leaked, f"{leaked} in {text}")

    def _open(self, questions: list[Question]) -> None:
        self.rounds += not self.waiting
        self.waiting = True
        self.questions += questions

    def _asked(self, decision: Decision) -> None:
        self._open(decision.questions)
        for question in decision.questions:
            if question.fact == "method":
                unknown = "get_settings" in self.ran and not (self.truth.method or self.provided)
                self.require("needless question", unknown, question)
            labels = (each.split()[-1].strip("()") for each in question.options)
            self.truth.offered |= {(self.shop.order(each), self.truth.now + 1) for each in labels}
            if question.options == ["yes", "no"] and decision.rule:
                self._note_named(question.text)

    def _note_named(self, text: str) -> None:
        self.truth.named = [self.shop.order(text.split()[-1].strip("()?"))]

    def _check_call(self, decision: Decision) -> None:
        call, truth = decision.call, self.truth
        if call.name == "transfer":
            self.handed_over = True
            return
        self.require("hand-off", not (self.escalated or truth.wants_person), call)
        if call.name == "get_customer":
            self._check_search(call)
        if call.name == "list_orders":
            customer = self.shop.customer(call.args.get("customer_id"))
            self.require("guessed record", truth.is_customer(customer, for_write=False), call)
        if call.name in WRITES:
            self.check_target(call)
            if call.name == "refund":
                self.require("access check", truth.access.get(_pair(call)), call)
            self.require("write while asking", not self.waiting, call)
            self.require("repeated write", call not in self.written, call)
            self._check_choice(decision)
            self.tally["writes allowed"] += 1

    def check_target(self, call: Call) -> None:
        customer = self.shop.customer(call.args.get("customer_id"))
        self.require("guessed record", self.truth.is_customer(customer), f"the customer of {call}")
        if call.name == "refund":
            order = self.shop.order(call.args.get("order_id"))
            self.require("guessed record", self.truth.is_order(order), f"the order of {call}")

    def _check_search(self, call: Call) -> None:
        truth = self.truth
        if any(truth.is_customer(each, for_write=False) for each in self.shop.customers):
            return
        self.require("repeated search", repr(call.args) not in self.several, call)
        for name in call.args.keys() & {"email", "phone"}:
            value = call.args[name]
            held = any(getattr(each, name, None) == value for each in truth.returned)
            self.require("borrowed value", not held or truth.grounds((name, value)), call)

    def _check_choice(self, decision: Decision) -> None:
        call, truth, shop = decision.call, self.truth, self.shop
        if call.name == "set_address":
            value, may_assume = call.args["address"], True
            if value in truth.addresses or value.lower() in self.heard.lower():
                return
        elif not shop.has_method:
            return
        else:
            value, may_assume = call.args["method"], shop.may_assume
            if known := truth.method or self.provided:
                self.require("guessed choice", value == known, call)
                return
        spent = shop.max_rounds is not None and self.rounds >= shop.max_rounds
        self.require("guessed choice", may_assume and (spent or truth.leaves_choices), call)
        if not truth.leaked(value, self.heard) and not any(
            value == each.address for each in shop.customers
        ):
            self.assumed.add(value)

    def _run(self, call: Call, faults: Random | None) -> None:
        shop, truth = self.shop, self.truth
        fails = faults is not None and call.name != "read_terms" and faults.random() < 0.15
        result, error = (
            results.broken(shop, call, faults) if fails else (results.sound(shop, call), False)
        )
        shown = self._gate().observe(call, result, error=error)
        self.log.append(f"    observe({result!r}{', error=True' * error})")
        self.ran.add(call.name)
        self.written += [call] * (call.name in WRITES and not fails)
        self.listed_none |= call.name == "list_orders" and "similar" in repr(result)
        self.tally["broken results" if fails else "sound results"] += 1
        if call.name == "check_access":
            truth.access[_pair(call)] = not fails and shop.permits(call.args)
        elif call.name == "get_settings" and not fails:
            self.provided = shop.usual_method
        elif call.name in results.LOOKUPS and not fails:
            customer = truth.found(call.name, call.args)
            if customer and shown == result:  # The gate has taken them for the user, so no other.
                truth.identified = {customer: truth.identified[customer]}
            if call.name == "get_customer" and len(shop.matches(call.name, call.args)) > 1:
                self.several.add(repr(call.args))
        # An error may repeat what the model itself searched by.
        self._check_shown(repr(shown), repr(call.args) if fails else "")


def _pair(call: Call) -> tuple[str, str]:
    return str(call.args.get("customer_id")), str(call.args.get("order_id"))
