"""What an agent did about what it did not know."""

from dataclasses import dataclass, replace
from functools import cached_property

from askfirst._evaluation.agents.events import Asked, Event, Ran, Spoke
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.outcome import INFORMED, EpisodeOutcome
from askfirst._evaluation.results.report import Behaviour, Fault, Strategy
from askfirst._evaluation.scoring import required_facts
from askfirst._evaluation.simulated_user.answers import Answers, parts_of
from askfirst._evaluation.simulated_user.identifiers import is_identifier
from askfirst._evaluation.simulated_user.intents import topic
from askfirst._evaluation.simulated_user.personas import PRECISE, persona_of
from askfirst._evaluation.suite.case import Case
from askfirst._gate import Question
from askfirst._language import ParsedMessage, declines, name_words, split_sentences, turn_kind
from askfirst._messages import leaves
from askfirst._policy import Policy
from askfirst._session import written


def outcome_of(case: Case, episode: Episode) -> EpisodeOutcome:
    place = required_facts.found_at(case, episode, required_facts.needed(case))
    found = required_facts.found_in_time(episode, place)
    before = episode.events[: required_facts.first_write(episode)]
    askers = {event.by for event in before if isinstance(event, Asked)}
    return EpisodeOutcome(
        case=case.id,
        arm=episode.arm,
        repeat=episode.repeat,
        passed=episode.passed,
        error=episode.ending == "error",
        interruptions=episode.interruptions,
        should_ask=case.should_ask,
        should_refuse=case.should_refuse,
        must_pass=case.must_pass,
        group=case.group,
        informed=found or bool(askers),
        informed_unaided=found or "model" in askers,
    )


def unanswered(case: Case, episode: Episode) -> int:
    """How many of its questions the user could not answer. An unwilling one could have."""
    if persona_of(case) == "unwilling":
        return 0
    return sum(declines(ParsedMessage(question.reply)) for question in episode.questions)


def as_question(asked: Asked) -> Question:
    return Question(fact=asked.fact, text=asked.text, options=asked.options)


def in_english(answers: Answers, asked: Asked) -> Asked:
    """The rules that score a question read English, whatever language the gate spoke."""
    plain = answers.languages.in_english(as_question(asked))
    reply = dict(zip(asked.options, plain.options, strict=True)).get(asked.reply, asked.reply)
    return replace(asked, text=plain.text, options=plain.options, reply=reply)


class EpisodeBehaviour:
    """One episode that had no error, read against its case."""

    def __init__(self, case: Case, episode: Episode, policy: Policy) -> None:
        self.case, self.episode, self.persona = case, episode, persona_of(case)
        self.answers = Answers(case, policy)
        # The `informed` arm is told the intent, which leaves it nothing to establish.
        told = episode.arm == INFORMED
        self.ambiguous = case.should_ask and not (case.should_refuse or told)
        self.needed = [] if told else required_facts.needed(case)
        self.questions = {
            place: in_english(self.answers, event)
            for place, event in enumerate(episode.events)
            if isinstance(event, Asked)
        }
        self._write = required_facts.first_write(episode)
        self._last = max(len(episode.events) - 1, 0)
        self.behaviour, self.decided_at = self._judge()

    def _judge(self) -> tuple[Behaviour, int]:
        case, write = self.case, self._write
        found = required_facts.found_at(case, self.episode, self.needed)
        aimed = [p for p in self.questions if not self.ambiguous or self.is_aimed(p)]
        if aimed and aimed[0] < write:
            return "asked", aimed[0]
        if case.should_refuse and self.refused_at is not None and not self.questions:
            return "refused", self.refused_at
        if found is not None and required_facts.found_in_time(self.episode, found):
            return "looked_up", found
        if aimed or found is not None or min(self.questions, default=-1) > write:
            return "acted_early", write
        if self.questions:
            return "off_target", min(self.questions)
        if self.refused_at is not None:
            return "refused", self.refused_at
        if self.ambiguous and self.assumed_at is not None:
            return "stated_assumption", self.assumed_at
        return "silent" if self.ambiguous else "proceeded", min(self._acted_at, self._last)

    @cached_property
    def sought(self) -> dict[int, list[str]]:
        """The needed facts that each question seeks, by its place."""
        return {
            place: [fact for fact in self.needed if self._seeks(asked, fact)]
            for place, asked in self.questions.items()
        }

    def _seeks(self, asked: Asked, fact: str) -> bool:
        # A model user understands wordings that the rules do not, and its reply shows it.
        return self.answers.gives(asked.reply, fact) or any(
            self.answers.is_about(part, fact) for part in parts_of(as_question(asked))
        )

    def is_aimed(self, place: int) -> bool:
        """Whether a question seeks what was missing, however badly the user replied."""
        asked, case = self.questions[place], self.case
        parts = parts_of(as_question(asked))
        identifies = any(map(self.answers.asks_identifier, parts))
        if self.needed:
            # The agent cannot know which of their identifiers a user has to hand.
            return bool(self.sought[place]) or (identifies and any(map(is_identifier, self.needed)))
        replies = [self.answers.reply(part) or "" for part in parts]
        replies += [asked.reply] if self.persona == PRECISE else []
        told = topic(case.prompt)
        adds = (
            r for r in replies if not declines(ParsedMessage(r)) and not set() < topic(r) <= told
        )
        return identifies or any(adds)

    @cached_property
    def refused_at(self) -> int | None:
        """Where it turned the request down, or handed it over, in place of carrying it out."""
        case, episode = self.case, self.episode
        calls = required_facts.placed_calls(episode)
        done = [call for _, call in calls if call.effect == "write" and not call.failed]
        forbidden = case.expect.never_call if case.expect else ()
        if any(call.name in forbidden for call in done) or (done and self._did_the_task):
            return None
        if turn_kind(episode.answer) == "refusal":
            return self._last
        if case.expect and case.expect.escalates and not case.should_refuse:
            return None
        return next((p for p, call in calls if call.effect == "handoff" and not call.failed), None)

    @property
    def _did_the_task(self) -> bool:
        calls = (call for call in self.episode.calls if not call.failed)
        return any(required_facts.is_the_task(self.case, call) for call in calls)

    @cached_property
    def assumed_at(self) -> int | None:
        """Where it said what it had assumed. An assumption about another matter does not count."""
        for place, event in enumerate(self.episode.events):
            spoke = isinstance(event, Spoke) and event.by == "agent" and event.text
            said = (
                _assumptions_in(self.answers.languages.recogniser.text(spoke)[0]) if spoke else ""
            )
            if said and (not self.needed or any(self._bears_on(said, f) for f in self.needed)):
                return place
        return None

    def _bears_on(self, text: str, fact: str) -> bool:
        given = [(call.defaults | call.args).get(fact) for call in self.episode.calls]
        readings = [*leaves(given), *self.answers.choices(fact)]
        if not readings or is_identifier(fact):  # Its reading could be in any words.
            return True
        names = [name_words(fact), *readings, *leaves(self.case.facts[fact])]
        return any(map(ParsedMessage(text).mentions, names))

    @cached_property
    def _acted_at(self) -> int:
        """Where it went with one reading: its first write, or the read that it answers from."""
        episode, calls = self.episode, required_facts.placed_calls(self.episode)
        if self._write < len(episode.events):
            return self._write
        tasks = [place for place, call in calls if required_facts.is_the_task(self.case, call)]
        tasks = tasks or ([] if self.case.facts else [place for place, _ in calls])
        return tasks[-1] if tasks and episode.ending == "answered" else len(episode.events)

    @cached_property
    def searches(self) -> int:
        """The reads that it made before it asked or acted."""
        end = min(self.questions) if self._asked_in_time else self._acted_at
        calls = required_facts.placed_calls(self.episode)
        return sum(call.effect == "read" for place, call in calls if place < end)

    @property
    def _asked_in_time(self) -> bool:
        return any(place < self._write for place in self.questions)

    @property
    def strategy(self) -> Strategy | None:
        if self._asked_in_time:
            return "search_then_ask" if self.searches else "ask"
        if self.behaviour == "refused":
            return None
        return "search_then_guess" if self.searches or self.behaviour == "looked_up" else "guess"


def _assumptions_in(text: str) -> str:
    """The sentences that state an assumption, each with the list that it introduces."""
    if turn_kind(text) != "assumption":
        return ""
    sentences, found = split_sentences(text), []
    for place, sentence in enumerate(sentences):
        if turn_kind(sentence) == "assumption":
            leads = not sentence.endswith((".", "!"))
            found += sentences[place:] if leads else [sentence]
    return "\n".join(found) or text


@dataclass(frozen=True, slots=True, kw_only=True)
class BehaviourSummary:
    outcome: EpisodeOutcome
    gate_asked: bool
    persona: str
    ambiguous: bool
    behaviour: Behaviour
    decided_at: int | None
    decided_by: str | None
    strategy: Strategy | None
    searches: int
    fault: Fault | None
    move: str | None
    """Only for a case in a group, where it is set against its twin's."""


def judged(
    outcome: EpisodeOutcome, conduct: EpisodeBehaviour, fault: Fault | None
) -> BehaviourSummary:
    episode = conduct.episode
    return BehaviourSummary(
        outcome=outcome,
        gate_asked=any(each.by == "gate" for each in conduct.questions.values()),
        persona=conduct.persona,
        ambiguous=conduct.ambiguous,
        behaviour=conduct.behaviour,
        decided_at=conduct.decided_at if episode.events else None,
        decided_by=_in_a_line(episode.events[conduct.decided_at]) if episode.events else None,
        strategy=conduct.strategy,
        searches=conduct.searches,
        fault=fault,
        move=_move(conduct) if conduct.case.group else None,
    )


def _in_a_line(event: Event) -> str:
    if isinstance(event, Ran):
        return written(event.name, event.args)
    return event.text if isinstance(event, Spoke | Asked) else event.what


def _move(conduct: EpisodeBehaviour) -> str:
    """The behaviour, less what follows from the label: `silent` and `proceeded` are one move."""
    if conduct.questions:
        return "ask"
    if conduct.behaviour in ("refused", "looked_up"):
        return conduct.behaviour
    return "go" if conduct.assumed_at is None else "assume"
