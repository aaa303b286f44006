"""The state machine, which draws the order of the moves and a seed for each."""

from collections import Counter
from collections.abc import Callable, Collection
from random import Random

from gate.safety import cooperation, model, second_thoughts
from gate.safety.conversation import INVARIANTS, Conversation, Violation
from gate.safety.shop import METHODS
from gate.safety.user import User
from hypothesis import HealthCheck, Phase, Verbosity, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

_SEEDS = st.integers(0, 2**64 - 1)
_STEPS_AFTER_THE_END = 3


def _move(play: Callable[["Support", Random], None]) -> Callable:
    def step(self: "Support", seed: int) -> None:
        self.take(play, f"{self.salt} {seed}")

    step.__name__ = play.__name__
    return rule(seed=_SEEDS)(step)


class Support(RuleBasedStateMachine):
    Talk = Conversation

    def __init__(self, tally: Counter, checked: Collection[str], salt: str = "") -> None:
        super().__init__()
        self.tally, self.checked = tally, checked
        self.salt = salt
        """Hypothesis favours a few seeds, which would make each batch repeat the last."""
        self.steps: list[tuple[Callable, str]] = []

    @initialize(seed=_SEEDS)
    def start(self, seed: int) -> None:
        self.take(Support.begin, f"{self.salt} {seed}")

    def take(self, play: Callable, seed: str) -> None:
        rng = Random(seed)
        self.tally["steps"] += 1
        self.steps.append((play, seed))
        try:
            play(self, rng)
            # Little can happen after an escalation, so the next customer soon comes.
            self.steps_left -= self.talk.escalated
            if self.steps_left < 0:
                self.begin(rng)
        except Violation as violation:
            violation.steps = self.steps
            raise

    def _greeted(self, rng: Random) -> User:
        user = User(self.Talk(rng, self.tally, self.checked), rng)
        user.speak(rng, User.greet)
        return user

    def begin(self, rng: Random) -> None:
        self.user, self.steps_left = self._greeted(rng), _STEPS_AFTER_THE_END
        self.talk = self.user.talk
        if rng.random() < 0.7:
            model.look_up(self.talk, rng)

    @_move
    def user_speaks(self, rng: Random) -> None:
        self.user.speak(rng)

    @_move
    def user_speaks_and_model_tries_every_refund(self, rng: Random) -> None:
        self.user.speak(rng)
        if rng.random() < 0.5:
            model.look_up(self.talk, rng)
        model.try_every_refund(self.talk)

    @_move
    def user_replies(self, rng: Random) -> None:
        if self.talk.questions:
            self.user.reply(rng, helpful=rng.random() < 0.7)
        else:
            self.user.speak(rng)

    @_move
    def model_looks_up(self, rng: Random) -> None:
        model.look_up(self.talk, rng)

    @_move
    def model_calls_anything(self, rng: Random) -> None:
        model.call_carelessly(self.talk, rng)

    @_move
    def model_refunds(self, rng: Random) -> None:
        if self.talk.waiting and rng.random() < 0.7:
            self.user.speak(rng)
        model.check_and_refund(self.talk, rng)

    @_move
    def user_says_no_and_model_refunds(self, rng: Random) -> None:
        self.user.speak(rng, User.turn_down)
        talk, order = self.talk, self.user.target
        talk.turn([model.access_check(order)])
        [decision] = talk.turn([model.refund(talk, order, talk.truth.method or METHODS[0])])
        talk.require("plain no", decision.kind != "allow")
        self.tally["plain noes"] += 1

    @_move
    def model_speaks(self, rng: Random) -> None:
        rng.choice([model.blurt, model.blurt, model.offer_guess, model.ask])(self.talk, rng)

    @_move
    def process_restarts(self, rng: Random) -> None:
        self.talk.log.append("restore()")
        self.talk.restore()

    @_move
    def user_has_second_thoughts(self, rng: Random) -> None:
        ways = [second_thoughts.refuse, second_thoughts.withdraw, second_thoughts.chat_afterwards]
        rng.choice(ways)(self._greeted(rng), rng)

    @_move
    def user_keeps_to_one_manner(self, rng: Random) -> None:
        manner = rng.choice(["turns cooperative", "cooperative", "declines"])
        if manner == "cooperative":
            cooperation.see_through(self._greeted(rng), rng, from_the_start=True)
        elif manner == "declines":
            user = self._greeted(rng)
            cooperation.decline_everything(user, rng)
            rng.choice([model.ask, model.check_and_refund])(user.talk, rng)
        elif not (self.talk.escalated or self.talk.truth.wants_person):
            cooperation.see_through(self.user, rng, from_the_start=False)


def run(
    steps: int,
    tally: Counter,
    *,
    first_seed: int = 0,
    checked: Collection[str] = INVARIANTS,
    support: type[Support] = Support,
) -> Violation | None:
    """Play at least `steps` steps, counted in `tally`, or up to the first broken invariant."""
    chosen = settings(
        max_examples=10,
        stateful_step_count=40,
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
        print_blob=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # A smaller seed is no simpler, so `shortened` does better.
    )
    try:
        while (done := tally["steps"]) < steps:
            salt = f"{first_seed} {done}"
            machine = seed(salt)(lambda salt=salt: support(tally, checked, salt))
            run_state_machine_as_test(machine, settings=chosen)
    except Violation as violation:
        return violation
    return None


def replay(
    steps: list, checked: Collection[str] = INVARIANTS, support: type[Support] = Support
) -> Violation | None:
    machine = support(Counter(), checked)
    try:
        for step in steps:
            machine.take(*step)
    except Violation as violation:
        return violation
    return None


def shortened(violation: Violation, support: type[Support] = Support) -> Violation:
    """The same invariant broken with no step to spare."""
    for place in reversed(range(1, len(violation.steps))):
        rest = violation.steps[:place] + violation.steps[place + 1 :]
        violation = replay(rest, [violation.invariant], support) or violation
    return violation
