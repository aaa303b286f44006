"""What follows from a reading. Like the other rules, these change nothing."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from askfirst._gate import preconditions, rules
from askfirst._gate.arguments import Argument
from askfirst._gate.decision import CONFIRM, Decision, Question, deny
from askfirst._gate.entities import privacy
from askfirst._gate.entities import rules as records
from askfirst._gate.ledger import Ledger, UngroundedArgument
from askfirst._gate.model_questions import WAIT, whole_text
from askfirst._gate.questions import MOST_OPTIONS, MOST_QUESTIONS
from askfirst._gate.readings import latest, questions
from askfirst._gate.readings.agreement import (
    AGREED,
    agrees,
    closest,
    differing,
    holder,
    key_of_rows,
    read_arguments,
    rows_of,
    without,
)
from askfirst._gate.readings.listings import digest, listing
from askfirst._gate.readings.stored import Asked, CallValues, Reading
from askfirst._messages import Call, as_text
from askfirst._policy import effect_of, rules_for

_CONFIRMED = "the user picked or confirmed it, on the gate's own question"
_OF_WORDS = (
    None,
    "repeated_write",
    "not_requested",
    "needs_lookup",
    "unresolved_target",
    "no_path_left",
    "look_first",
    "contradicts_user",
    "unstated_choice",
    "cannot_assume",
    "unconfirmed_write",
    "assumed",
)
"""The rules that rest on what the user's words mean. The others hold whatever a reader says."""
_LONGEST_OPTION = 80


def decide(ledger: Ledger, call: Call, running: Sequence[Call]) -> Decision:
    """The rules' decision, or the reading's where it has a say."""
    ruled = rules.decide(ledger, call, running)
    if not (ledger.policy.reader or ledger.state.reader.tried):
        return ruled
    if not _has_a_say(ledger, call, ruled):
        return ruled
    review = _Review.of(ledger, call, running, ruled)
    return review.settled() or replace(review.by_reading(), reading=review.in_words())


def needs_reading(ledger: Ledger, call: Call, running: Sequence[Call]) -> bool:
    if not read_arguments(ledger, call.name) and effect_of(ledger.policy, call.name) != "write":
        return False
    ruled = rules.decide(ledger, call, running)
    if not _has_a_say(ledger, call, ruled):
        return False
    review = _Review.of(ledger, call, running, ruled)
    return not (review.reading or review.settled())


def assumed_gaps(ledger: Ledger, call: Call) -> list[UngroundedArgument]:
    """The rules' gaps, less the values that the user picked or the reader found in their words."""
    kept, gaps = ledger.state.reader, ledger.gaps(call)
    reading = kept.readings.get(call.name)
    rows = [each.row for each in kept.settled if each.tool == call.name and each.wanted]
    rows += reading.calls if reading and reading.heard == len(ledger.state.said) else []
    base = closest(ledger, call.name, rows, rows_of(ledger, call)[0]) or {}
    return [g for g in gaps if not agrees(ledger, g.argument, base.get(g.argument.fact), g.value)]


def _has_a_say(ledger: Ledger, call: Call, ruled: Decision) -> bool:
    tool, effect = rules_for(ledger.policy, call.name), effect_of(ledger.policy, call.name)
    if not tool.args or ruled.rule not in _OF_WORDS:
        return False
    if effect == "write":
        return True
    if not read_arguments(ledger, call.name):
        return False
    is_stopped = ruled.kind != "allow" and ruled.rule not in ("needs_lookup", "look_first")
    finds_identity = any(ledger.books[each.entity].is_identity for each in tool.finds)
    return effect == "read" and is_stopped and not finds_identity


@dataclass(frozen=True, slots=True)
class _Review:
    """One call, beside what the rules, the user and the reader make of it."""

    ledger: Ledger
    call: Call
    running: Sequence[Call]
    ruled: Decision
    rows: list[CallValues]
    reading: Reading | None
    """Nothing, if the user has spoken or a lookup has brought more since it was taken."""

    @classmethod
    def of(cls, ledger: Ledger, call: Call, running: Sequence[Call], ruled: Decision) -> "_Review":
        reading = ledger.state.reader.readings.get(call.name)
        is_current = (
            reading and reading.heard == len(ledger.state.said) and reading.found == digest(ledger)
        )
        rows = rows_of(ledger, call)
        return cls(ledger, call, running, ruled, rows, reading if is_current else None)

    @property
    def writes(self) -> bool:
        return effect_of(self.ledger.policy, self.call.name) == "write"

    def settled(self) -> Decision | None:
        """The decision that no reading could change."""
        ledger, call, ruled = self.ledger, self.call, self.ruled
        if ruled.rule == "repeated_write":
            may_repeat = latest.follows_run(ledger, call) and not latest.turns_down(ledger, call)
            return None if may_repeat and not self._guarantee() else ruled
        if not (guarantee := self._guarantee()) and (picked := self._by_user()):
            return picked
        if self.writes and (latest.confirms if ruled.call else latest.turns_down)(ledger, call):
            return ruled
        return guarantee

    def _guarantee(self) -> Decision | None:
        """An identity, an id that no grounded lookup returned, and a precondition."""
        ledger, call = self.ledger, self.call
        missing = records.unresolved(ledger, call)
        listed = {book: listing(ledger, book).records for book in {each.book for each in missing}}
        if any(each.book.is_identity or each.id not in listed[each.book] for each in missing):
            return records.needs_lookup(ledger, call) or records.unresolved_target(ledger, call)
        return preconditions.unmet_before_call(ledger, call, running=self.running)

    def _by_user(self) -> Decision | None:
        own = [each for each in self.ledger.state.reader.settled if each.tool == self.call.name]
        refused = [each.row for each in own if not each.wanted]
        if refused and all(self._is_among(refused, row) for row in self.rows):
            return self._deny("the user said no to it, on the gate's own question")
        left, unmet = self._compare([each.row for each in own if each.wanted])
        if not unmet:
            return Decision(kind="allow", call=self.call, evidence=_CONFIRMED)
        if self.reading and not self.reading.failure:
            left, unmet = self._compare(self._wanted())
        elif not self.reading:
            return None
        base = closest(self.ledger, self.call.name, left, unmet[0]) if unmet else None
        for settled in (each for each in own if each.wanted and each.row == base):
            differ = differing(self.ledger, self.call.name, settled.row, unmet[0])
            if picked := [each for each in differ if each.fact in settled.picked]:
                return self._point_to(picked, settled.row)
        return None

    def by_reading(self) -> Decision:
        is_repeat = self.ruled.rule == "repeated_write"
        if not self.reading or self.reading.failure:
            return self.ruled if is_repeat else self._without_reading()
        if self.reading.asks_for_person:
            question = questions.about_person(self.ledger, self.call.name)
            return self._ask("handoff_requested", [question], "the reader found a request for one")
        left, unmet = self._compare(self._wanted())
        if not unmet and self.writes and latest.rules_out(self.ledger, self.call):
            return self._confirm("unconfirmed_write", "the user's latest words seem to rule it out")
        if not unmet:
            return Decision(kind="allow", call=self.call, evidence=AGREED)
        if not self.writes or is_repeat:
            return self.ruled
        if (base := closest(self.ledger, self.call.name, left, unmet[0])) is None:
            return self._not_requested()
        return self._settle(base, unmet)

    def in_words(self) -> str:
        if not self.reading or self.reading.failure:
            return ""
        calls = (
            ", ".join(f"{fact}={'?' if value is None else value}" for fact, value in row.items())
            for row in self.reading.calls
        )
        return "; ".join(f"{self.call.name}({each})" for each in calls) or f"no {self.call.name}"

    def _wanted(self) -> list[CallValues]:
        settled = self.ledger.state.reader.settled
        own = [each.row for each in settled if each.tool == self.call.name and each.wanted]
        return own + (self.reading.calls if self.reading else [])

    def _is_among(self, read: list[CallValues], row: CallValues) -> bool:
        return row in read or holder(self.ledger, self.call.name, read, row) is not None

    def _compare(self, read: list[CallValues]) -> tuple[list[CallValues], list[CallValues]]:
        """The rows of `read` that the turn leaves over, and the call's that `read` lacks."""
        ledger, tool = self.ledger, self.call.name
        before = (each for each in self.running if each.name == tool and self.writes)
        left = without(ledger, tool, read, (r for each in before for r in rows_of(ledger, each)))
        confirmed = [s.row for s in ledger.state.reader.settled if s.tool == tool and not s.picked]
        unmet = []
        for row in self.rows:
            is_confirmed = row in confirmed and row in left
            if (match := row if is_confirmed else holder(ledger, tool, left, row)) is None:
                unmet.append(row)
            else:
                left.remove(match)
        return left, unmet

    def _without_reading(self) -> Decision:
        """A record that the rules have not resolved is no more offered for a yes than without."""
        missing = records.unresolved(self.ledger, self.call)
        why = self.reading.failure if self.reading else "The reader was not called for this turn."
        if not self.writes or any(not each.book.entity.confirm for each in missing):
            return replace(self.ruled, evidence=f"{self.ruled.evidence}. {why}")
        return self._confirm("no_reading", why)

    def _not_requested(self) -> Decision:
        """A reader can be wrong, so an agent that has checked, or insists, gets the user's word."""
        state, why = self.ledger.state, "the reader found no such call among those asked for"
        denied = state.reader.denied.get(key_of_rows(self.call.name, self.rows), [])
        if len(denied) > 1 or any(heard < len(state.said) for heard in denied):
            return self._confirm("not_requested", why)
        return self._deny(why)

    def _settle(self, base: CallValues, unmet: list[CallValues]) -> Decision:
        """Ask about each value that the reading leaves open, or holds otherwise."""
        ledger, row = self.ledger, unmet[0]
        differ = differing(ledger, self.call.name, base, row)
        others = [each for each in differ if base.get(each.fact) is not None]
        rule, why = "readings_differ", f"the reader read another {_names(others)}"
        if not others:
            rule = "unresolved_target" if differ[0].rule.entity else "unstated_choice"
            why = f"the reader found that the user's words leave open: {_names(differ)}"
            if decision := self._by_rules(differ, row, is_last=len(unmet) == 1):
                return decision
        asked = Asked(kind="value", tool=self.call.name, base=base)
        due = {each.fact: self._question(each, asked, row) for each in differ}
        missing = (each.fact for each in records.unresolved(ledger, self.call))
        if any(fact in due and not due[fact] for fact in missing):
            return self.ruled
        if put := list(filter(None, due.values())):
            return self._ask(rule, put, why, (others or differ)[0].fact)
        return self._confirm(rule, why, base)

    def _by_rules(self, open: list[Argument], row: CallValues, *, is_last: bool) -> Decision | None:
        """Finding out beats asking, and past the cap an open value is assumed."""
        ledger, call = self.ledger, self.call
        own = {gap.argument: gap for gap in ledger.gaps(call)}
        gaps = [
            own.get(each) or UngroundedArgument(each, row[each.fact], (), refused=False)
            for each in open
            if not each.rule.entity
        ]
        view = copy(ledger)
        view.gaps = lambda call: gaps  # type: ignore[method-assign]
        if found := rules.look_first(view, call):
            return found
        if any(ledger.is_given(gap.argument, each) for gap in gaps for each in gap.instead):
            return rules.contradicts_user(view, call)
        if len(gaps) < len(open) or any(self._may_ask(each) for each in open) or not is_last:
            return None
        if any(each not in own for each in open):
            return None  # The rules found the user's word for it, so the user is asked to confirm.
        decide = (rules.contradicts_user, rules.cannot_assume, rules.assumed)
        return next(filter(None, (rule(view, call) for rule in decide)), None)

    def _may_ask(self, argument: Argument) -> bool:
        return self.ledger.may_ask and argument.fact not in self.ledger.state.request.left_to_agent

    def _question(self, argument: Argument, asked: Asked, row: CallValues) -> Question | None:
        """Nothing, where only a yes to the whole call could settle it."""
        ledger, read, value = self.ledger, (asked.base or {}).get(argument.fact), row[argument.fact]
        if argument.rule.entity:
            listed = listing(ledger, ledger.books[argument.rule.entity])
            ids = [value, read] if read else list(listed.records) * listed.complete
            fits = 2 <= len(ids) <= MOST_OPTIONS
            return questions.about_value(ledger, argument, asked, ids) if fits else None
        replies = len(ledger.replies_about(argument.fact))
        is_said = all(gap.argument is not argument for gap in ledger.gaps(self.call))
        if not self._may_ask(argument) or replies >= (1 if is_said else 2):
            return None
        both = [value, read] if read is not None and value is not None else []
        if any(len(as_text(each)) > _LONGEST_OPTION for each in both):
            return None
        return questions.about_value(ledger, argument, asked, both)

    def _confirm(self, rule: str, evidence: str, base: CallValues | None = None) -> Decision:
        asked = Asked(kind="call", tool=self.call.name, rows=self.rows, base=base)
        fact = f"{CONFIRM}_{len(self.running) + 1}" if self.running else CONFIRM
        return self._ask(rule, [questions.about_call(self.ledger, fact, asked)], evidence)

    def _ask(self, rule: str, due: list[Question], evidence: str, fact: str = "") -> Decision:
        """Its message names no value, so that the agent is never steered to the reader's."""
        return privacy.leaked_candidate(self.ledger, "\n".join(map(whole_text, due))) or Decision(
            kind="ask",
            rule=rule,
            message=f"{self.call.name} did not run, because it is not certain that this is what "
            f"the user wants. {WAIT}",
            questions=due[:MOST_QUESTIONS],
            fact=fact or self.call.name,
            evidence=evidence,
        )

    def _deny(self, evidence: str) -> Decision:
        tool = self.call.name
        message = f"{tool} did not run, because the user has not asked for this. "
        return deny("not_requested", message + "Check with the user first.", tool, evidence)

    def _point_to(self, picked: list[Argument], row: CallValues) -> Decision:
        cure = " and ".join(f"{each.path} set to {row[each.fact]}" for each in picked)
        return deny(
            "contradicts_user",
            f"{self.call.name} did not run, because it differs from what the user wants. "
            f"Call {self.call.name} again with {cure}.",
            picked[0].fact,
            "the user picked another value, on the gate's own question",
        )


def _names(arguments: list[Argument]) -> str:
    return ", ".join(each.fact for each in arguments)
