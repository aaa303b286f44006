"""A session whose host, such as a framework, runs the loop and keeps the history.

The host shows the session a `response`, and asks for each call's `slot` before it runs. Questions
that are left after `put` go to `hold`. Once `ending` is true, `last_words` stand in for the model.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from askfirst._gate import Gate
from askfirst._inbox import Inbox
from askfirst._messages import Call, Message
from askfirst._session.memory import NoAnswer
from askfirst._session.notices import NOTICE, call_again, in_words, introduction
from askfirst._session.session import Session
from askfirst._session.stops import Stop
from askfirst._session.telemetry import harmless
from askfirst._session.turn import Slot, Turn

_LEAK = "leaked_candidate"
_NO_ANSWER = {
    "asked": "The agent has a question, and its output cannot hold one. Let the framework pause, "
    "or give the adapter an `ask=`. The question is in this error's `outcome`.",
    "deferred": "The agent's question waits in the inbox. The entry is in this error's `outcome`.",
    "handed_over": "The agent has handed over. The summary is in this error's `outcome`.",
}


class HostedSession(Session):
    @property
    def briefing(self) -> str:
        """The instructions and what is known of the user, for a host that takes no other text."""
        known = introduction(self.gate.context) if self.setup.by_default else ""
        return f"{self.instructions}\n\n{known}".strip()

    @property
    def withheld(self) -> str:
        """What stands in the history for a message that the user may not see."""
        return self.gate.voice.say("withheld")

    def catch_up(self, messages: Iterable[Message]) -> Turn | None:
        """Take in what was said since the last save. Returns the turn that this cut short."""
        left = None
        for each in messages:
            if each.role == "user" and NOTICE not in each.text:
                turn = self.memory.turn if self.memory.state != "paused" else None
                for slot in turn.slots if turn else ():
                    if slot.stage == "allowed":  # The host may have started it, or be waiting.
                        slot.end(
                            f"{slot.call.name} was interrupted, and has no result.", error=True
                        )
                left = self.user(each.text) or left
            elif each.role == "assistant" and each.text.strip() and not each.calls:
                with harmless("Reading an earlier message"):
                    Gate.say(self.gate, each.text)  # It was sent, so this is no decision to record.
        return left

    def response(
        self, text: str, calls: Sequence[Call], stop: Stop = "whole", output: str | None = None
    ) -> str:
        """Decide a whole turn. `output` is its structured answer as JSON, if it has one.

        Returns the text that is to stand in the history. The answer stands if the turn is `final`,
        and its fields must leave the history too if the text is `withheld`.
        """
        if not self.enforce:
            turn = self.model_turn(text if output is None else _as_code(output), calls)
            if output is not None:
                turn.text, turn.final = None, True
            return text
        turn = self.model_turn(text, calls, "paused" if output and stop == "whole" else stop)
        if self.ending:
            return ""
        leaks = turn.remark.strip() and self.gate.copy().say(text, final=False).rule == _LEAK
        if leaks or turn.stopped_by == _LEAK or (turn.lost and text.strip()):
            text, turn.remark = self.withheld, ""
        stopped = turn.questions or turn.follow_up or turn.handoff is not None
        if output is not None and not stopped and all(s.allowed == s.call for s in turn.slots):
            turn.remark = ""
            turn.review_text(self.gate, _as_code(output), final=True, wrote=True)
            turn.text, text = None, self.withheld if turn.stopped_by == _LEAK else text
        return turn.text if turn.final and turn.text is not None else text

    def hold(self, *, can_pause: bool) -> bool:
        """Whether the host must pause for questions that are left. Else they end the run."""
        memory = self.memory
        if not ((turn := memory.turn) and turn.questions):
            return False
        memory.waiting, memory.text = turn.questions, in_words(turn.questions, self.gate.voice)
        if can_pause and self.setup.ask is None:
            memory.state = "paused"
            return True
        memory.state, left = "asked", [slot for slot in turn.slots if slot.stage != "done"]
        turn.cut_short()
        for slot in left:
            asked = f'The user is being asked: "{memory.text}"'
            later = f"{slot.call.name} did not run. {asked} Then call it again, if they want it."
            is_ask = self.effect(slot.call) == "ask"
            slot.end(asked if is_ask else later, error=not is_ask)
        return False

    def slot(self, call: Call, *, has_picks: bool = False) -> Slot:
        """What was decided about a call that the host is about to run. If `done`, it must not.

        One that is not as it was reviewed, since other code made or changed it, is reviewed now.
        If the call `has_picks` written in, the model's own guess is such a change.
        """
        turn = self.memory.turn
        twins = [slot for slot in turn.slots if slot.call.id == call.id] if turn else []
        guesses = [] if has_picks else [each for each in twins if each.call == call]
        reviewed = [each for each in twins if (each.allowed or each.call) == call]
        slot = next(iter(guesses + reviewed), None)
        if slot is None:
            slot = self._review_alone(call)
            if turn:
                turn.slots = [*(each for each in turn.slots if each.call.id != call.id), slot]
        if slot.stage in ("allowed", "running", "done"):
            return slot
        return Slot(call, "done", result=call_again(call), error=True)

    def slot_that_ran(self, call: Call) -> Slot:
        """For a result that comes from the host, which may have made the call by itself."""
        slots = self.memory.turn.slots if self.memory.turn else ()
        waiting = (each for each in slots if each.stage == "allowed" and each.call.id == call.id)
        return next(waiting, None) or Slot(call, "allowed", allowed=call)

    def last_words(self, payload: Callable[[], Any], *, can_speak: bool = True) -> str:
        """The text that ends the run. An inbox stores what `payload` gives."""
        memory = self.memory
        if memory.state == "asked" and isinstance(self.setup.ask, Inbox):
            self.defer(payload())
        memory.text = memory.text or self.gate.voice.say("handed_over")
        self.deliver()
        if not can_speak:
            raise NoAnswer(_NO_ANSWER[memory.state], memory.outcome)
        return memory.text

    def _review_alone(self, call: Call) -> Slot:
        refusal = f"{call.name} did not run, because the gate has not seen this turn."
        if not self.enforce:
            return self.review("", [call]).slots[0]
        if self.memory.turn and not self.ending:
            [trial] = self.gate.copy().review([call])  # No question could be put from here.
            if trial.call == call:
                return self.review("", [call]).slots[0]
            again = f"{call.name} did not run as written. Call it again, directly and by itself."
            refusal = trial.message if trial.kind == "deny" else again
        return Slot(call, "done", result=refusal, error=True)


def _as_code(output: str) -> str:
    """The gate reads no question into code, and still finds private values in it."""
    return f"```\n{' '.join(output.splitlines())}\n```"
