"""The state machine, which draws the order of the moves and a seed for each.

One seed gives one run. Hypothesis would not, since it also draws on the constants of whichever
modules happen to be imported.
"""

from collections import Counter
from collections.abc import Callable, Collection
from random import Random

from gate.safety import cooperation, model, second_thoughts
from gate.safety.conversation import INVARIANTS, Conversation, Violation
from gate.safety.shop import METHODS
from gate.safety.user import User

Move = Callable[["Support", Random], None]

_MOVES: list[Move] = []
_LONGEST_ROUND = 40
_STEPS_AFTER_THE_END = 3


def _move(play: Move) -> Move:
    _MOVES.append(play)
    return play


class Support:
    Talk = Conversation

    def __init__(self, tally: Counter, checked: Collection[str]) -> None:
        self.tally, self.checked = tally, checked
        self.steps: list[tuple[Move, int]] = []

    def take(self, play: Move, seed: int) -> None:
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
    rng = Random(first_seed)
    try:
        while tally["steps"] < steps:
            machine = support(tally, checked)
            # Each round favours some moves, so that long runs of a few of them are played too.
            weights = [rng.expovariate(1) for _ in _MOVES]
            moves = rng.choices(_MOVES, weights, k=rng.randint(1, _LONGEST_ROUND))
            for play in (Support.begin, *moves):
                machine.take(play, rng.getrandbits(64))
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
