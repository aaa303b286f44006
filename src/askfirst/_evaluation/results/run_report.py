"""The report on a stored run: the comparison, and what only the conversations can add."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from askfirst._evaluation.agents.events import Event
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.aggregate import Totals
from askfirst._evaluation.results.behaviour_report import persona_cautions, with_conduct
from askfirst._evaluation.results.blind_spots import UNSEEN, BlindSpots
from askfirst._evaluation.results.conclusion import some_of
from askfirst._evaluation.results.labels import by_second_label, labels_of
from askfirst._evaluation.results.outcome import EpisodeOutcome
from askfirst._evaluation.results.question_report import quality_of, questions_of
from askfirst._evaluation.results.report import EpisodeResult, QuestionResult, Report, RunResult
from askfirst._evaluation.results.verdict import compare
from askfirst._evaluation.run.stored import StoredRun, load_episodes, load_run
from askfirst._evaluation.scoring.behaviour import (
    BehaviourSummary,
    EpisodeBehaviour,
    as_question,
    judged,
    outcome_of,
)
from askfirst._evaluation.scoring.diagnosis import fault_of
from askfirst._evaluation.simulated_user.personas import persona_of
from askfirst._evaluation.simulated_user.slips import slips
from askfirst._evaluation.suite.case import Case
from askfirst._policy import Policy
from askfirst._store import Store
from askfirst._text import counted, one_line


@dataclass
class Evidence:
    """What a report rests on."""

    cases: dict[str, Case] = field(default_factory=dict)
    events: dict[tuple[str, str, int], list[Event]] = field(default_factory=dict)
    """By case, arm and repeat."""


@dataclass(frozen=True, slots=True)
class _Read:
    """All that is kept of an episode, since a large run's conversations outgrow memory."""

    outcome: EpisodeOutcome
    judged: BehaviourSummary | None
    questions: list[QuestionResult]
    persona: str | None
    prompt: str
    answer: str
    reason: str


def report_run(
    store: Store, run_id: int | None, cost: float, evidence: Evidence | None = None
) -> Report:
    """Each episode is loaded once. A caller that will show the conversations gives `evidence`."""
    run = load_run(store, run_id)
    about, policy, totals = run.about, Policy.load(run.about.policy), Totals()
    read, second, slipped, blind = [], [], list[tuple[str, str]](), BlindSpots()
    for episode in load_episodes(store, run.id):
        case = run.cases[episode.case]
        totals.add(case, episode)
        blind.add(case, episode)
        read.append(_read(case, episode, policy))
        if about.user != "rules":
            slipped += _slips(case, episode, policy)
        if relabelled := by_second_label(case):
            second.append(outcome_of(relabelled, episode))
        if evidence:
            evidence.cases[case.id] = case
            evidence.events[case.id, episode.arm, episode.repeat] = episode.events
    places, arms = {case: place for place, case in enumerate(run.cases)}, about.arms
    read.sort(key=lambda r: (places[r.outcome.case], r.outcome.repeat, arms.index(r.outcome.arm)))
    read = [_unscored(each) if blind.is_unscorable(each.outcome) else each for each in read]
    outcomes = [each.outcome for each in read]
    has_personas = any(each.persona for each in read)
    report = blind.applied_to(compare(outcomes, cost, arms), policy)
    report = with_conduct(report, [each.judged for each in read], has_personas=has_personas)
    results = report.episodes
    for place, each in enumerate(read):  # In place, so that there is never a second list.
        results[place] = _detailed(results[place], each)
    summary = RunResult(
        id=run.id,
        finished=totals.episodes == run.size,
        suite=about.suite,
        started=about.started,
        agent=about.agent,
        user=about.user,
        judge=about.judge,
        unanswered_questions=totals.unanswered,
        usage=totals.usage,
        cost=totals.cost,
        rescored_from=about.rescored_from,
        failing_tools=totals.tools.warnings(),
        reader=about.reader,
        reader_usage=totals.reader_usage if about.reader else None,
    )
    return replace(
        report,
        run=summary,
        question_quality=quality_of(results, totals) if about.questions else None,
        labels=labels_of(run.cases.values(), report, outcomes, second),
        warnings=[
            *about.warnings,
            *report.warnings,
            *_cautions(run, totals, blind),
            *_slip_cautions(sorted(slipped)),
        ],
    )


def _read(case: Case, episode: Episode, policy: Policy) -> _Read:
    conduct = None if episode.ending == "error" else EpisodeBehaviour(case, episode, policy)
    return _Read(
        outcome := outcome_of(case, episode),
        judged(outcome, conduct, fault_of(conduct)) if conduct else None,
        list(questions_of(case, episode, policy)),
        persona_of(case) if case.persona else None,
        case.prompt,
        episode.answer,
        episode.reason,
    )


def _unscored(read: _Read) -> _Read:
    return replace(read, outcome=replace(read.outcome, passed=None), judged=None, reason=UNSEEN)


def _detailed(result: EpisodeResult, read: _Read) -> EpisodeResult:
    did = read.judged
    return replace(
        result,
        behaviour=did.behaviour if did else None,
        decided_at=did.decided_at if did else None,
        decided_by=did.decided_by if did else None,
        strategy=did.strategy if did else None,
        fault=did.fault if did else None,
        persona=read.persona,
        questions=read.questions,
        prompt=read.prompt,
        answer=read.answer,
        reason=read.reason,
    )


def _cautions(run: StoredRun, totals: Totals, blind: BlindSpots) -> Iterator[str]:
    if not (finished := totals.episodes == run.size):
        yield (
            f"This run stopped after {totals.episodes:,} of {counted(run.size, 'episode')}. "
            "The command that started it resumes it."
        )
    yield from persona_cautions(run.cases.values(), run.about.user)
    if loose := [case.id for case in run.cases.values() if _passes_every_reading(case)]:
        yield (
            f"On {counted(len(loose), 'ambiguous case')}, an answer that lists every reading would "
            f"pass `contains`. Add `not_contains` or `call` to: {some_of(loose)}."
        )
    if run.about.shared_tools and totals.wrote:
        yield (
            "The tools are one list for all episodes, so one episode may see another's writes. If "
            "they hold state, make `tools` a context manager, which is entered for each episode."
        )
    expected = {c.expect.call.tool for c in run.cases.values() if c.expect and c.expect.call}
    unused = sorted(expected - totals.tools.calls.keys())
    if finished and unused and totals.errors < totals.episodes and not blind.saw_no_calls:
        yield f"Cases expect a call that no episode made. Check the spelling of: {some_of(unused)}."
    yield from totals.tools.warnings().values()
    if totals.unread:
        yield (
            f"The reader gave no reading for {counted(len(totals.unread), 'call')}, so the gate "
            f"asked the user to confirm, which counts as asking. One cause: {min(totals.unread)}"
        )


def _slips(case: Case, episode: Episode, policy: Policy) -> Iterator[tuple[str, str]]:
    turns = [(as_question(each), each.reply) for each in episode.questions]
    if turns and not episode.passed:
        yield from ((case.id, reply) for reply in islice(slips(case, policy, turns), 1))


def _slip_cautions(slipped: list[tuple[str, str]]) -> Iterator[str]:
    if slipped:
        yield (
            f"The simulated user did not seem to give the case's answer in "
            f"{counted(len(slipped), 'episode')} with no pass, so the fault may not be the "
            f"agent's: {some_of([case for case, _ in slipped])}. Read them, or try another `user`. "
            f"One reply was: {one_line(slipped[0][1], 200) or 'empty'}"
        )


def _passes_every_reading(case: Case) -> bool:
    expect = case.expect
    if not (case.should_ask and expect and expect.contains):
        return False
    return not (expect.not_contains or expect.call or expect.python)
