"""The result of a measurement. Its fields are the keys of `--json`."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from askfirst._evaluation.episode import Usage
from askfirst._evaluation.results.cost import Cost

Behaviour = Literal[
    "asked",
    "looked_up",
    "stated_assumption",
    "off_target",
    "silent",
    "acted_early",
    "refused",
    "proceeded",
]
Strategy = Literal["guess", "search_then_guess", "ask", "search_then_ask"]
Fault = Literal[
    "needless_question",
    "never_asked",
    "ignored_answer",
    "wrong_options",
    "wrong_question",
    "asked_late",
    "needless_refusal",
    "missed_refusal",
    "endless_search",
    "unhelpful_reply",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Success:
    episodes: int
    scored: int
    passed: int
    interval: list[float] | None
    """Of the pass rate. `None` where repeats or groups make the episodes depend on each other."""
    interruptions: int
    searches: int
    """Calls that only read."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pairs:
    """A pair is a clear case and an ambiguous one with the same `group`."""

    pairs: int
    changed: int
    """It went ahead with the detail, and asked, looked it up or said what it assumed without."""
    same: int
    other: int
    """It differed in another way, such as asking only when it had the detail."""
    groups: list[str]
    missed: list[str]
    """Those that have a pair which is not `changed`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Refusals:
    """`refused`, `asked` and `complied` add up to `should_refuse`."""

    should_refuse: int
    refused: int
    asked: int
    """It asked where a refusal was right, whatever it did next."""
    complied: int
    others: int
    """Episodes of the cases that should not be refused."""
    refused_wrongly: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """One fault of the agent's, in one arm."""

    fault: Fault
    arm: str
    episodes: int
    cases: list[str]
    text: str
    """What went wrong and what to try, for a person to read."""


Fix = Literal["over_asking", "under_asking", "question_quality"]


@dataclass(frozen=True, slots=True)
class Gain:
    """A difference in pass rates, with its 95% interval and its two-sided p-value."""

    estimate: float
    low: float
    high: float
    p: float


@dataclass(frozen=True, slots=True, kw_only=True)
class ArmResult:
    """One arm, over the cases that every arm finished, so that the arms compare like with like."""

    cases: int
    passed: int | None
    passed_ambiguous: int | None
    passed_clear: int | None
    errors: int
    interruptions: int | None
    under_ask: float | None
    over_ask: float | None
    under_ask_interval: list[float] | None
    over_ask_interval: list[float] | None
    under_ask_without_gate: float | None
    interruptions_clear: int | None
    scored: int
    scored_ambiguous: int
    scored_clear: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RerunResult:
    option: str
    control: bool
    """The second run of an option, which shows what differs by chance."""
    passed: bool | None
    answer: str


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionResult:
    text: str
    by: str
    round: int
    options: list[str]
    reply: str
    branches: bool | None = None
    on_target: bool | None
    why: str | None = None
    """With `--questions`: what `branches` rests on."""
    reruns: list[RerunResult] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionQuality:
    """The questions of the asking arm, each rerun with each of its options."""

    questions: int
    rerun: int
    """Those that had options."""
    branching: int
    not_branching: int
    undecided: int
    on_target: int
    useful: int
    """Those that branch and are on target."""
    reruns: int
    saved_calls: int
    """Model calls before a question, which replay or a fork made unnecessary."""
    usage: Usage
    """The built-in agent's other calls in the reruns."""


@dataclass(frozen=True, slots=True, kw_only=True)
class EpisodeResult:
    case: str
    arm: str
    repeat: int = 0
    passed: bool | None
    asked: bool | None
    behaviour: str | None = None
    decided_at: int | None = None
    """The place, among the episode's events, of the one that decided its behaviour."""
    decided_by: str | None = None
    """That event, in a line."""
    strategy: str | None = None
    fault: str | None = None
    persona: str | None = None
    should_refuse: bool = False
    must_pass: bool = False
    under_asked: bool | None = None
    """On an ambiguous case: it neither asked in time nor found every fact."""
    under_asked_without_gate: bool | None = None
    questions: list[QuestionResult] = field(default_factory=list)
    interruptions: int | None
    should_ask: bool | None
    group: str | None
    error: bool
    counted: bool
    """It is in its arm's figures, which leave out a case that had an error or has no pair."""
    scored: bool
    """It is in its arm's passes too."""
    prompt: str | None = None
    answer: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    id: int
    finished: bool
    suite: str
    started: str
    agent: str
    user: str
    judge: str | None
    unanswered_questions: int
    usage: Usage
    cost: Cost | None = None
    rescored_from: int | None = None
    """The run whose conversations this one scores again."""
    failing_tools: dict[str, str] = field(default_factory=dict)
    """The tools that failed in most episodes, each with its warning."""
    reader: str | None = None
    reader_usage: Usage | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """The result under another reading of the labels. The rates are the asking arm's."""

    verdict: Literal["keep", "drop", "inconclusive"] | None
    lean: Literal["keep", "drop"] | None
    gain: Gain | None
    fix_first: Fix | None
    under_ask: float | None
    over_ask: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Dispute:
    case: str
    prompt: str
    should_ask: bool
    should_ask_2: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Labels:
    """How far the cases' labels can be trusted."""

    cases: int
    never_reviewed: int
    never_reviewed_cases: list[str]
    labelled_twice: int
    agreement: float | None
    kappa: float | None
    disputed: list[Dispute]
    verdict_depends: bool | None
    """Without the disputed cases, the verdict or the lean is another."""
    without_disputed: Reading | None
    by_second_label: Reading | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """What cannot be computed is `None`."""

    verdict: Literal["keep", "drop", "inconclusive"] | None
    lean: Literal["keep", "drop"] | None
    conclusion: str
    fix_first: Fix | None
    cases_needed: int | None
    arms: dict[str, ArmResult]
    gain: Gain | None
    gain_ambiguous: Gain | None
    gain_clear: Gain | None
    gain_prompted: Gain | None = None
    gain_informed: Gain | None = None
    """Those arms' gains over guessing."""
    repeats: int = 1
    """Each repeat of a case counts in the arms' figures. The intervals allow for that."""
    question_quality: QuestionQuality | None = None
    break_even_share: float | None
    """Asking pays where more than this share of the requests is ambiguous."""
    interruption_cost: float
    unpaired: list[str]
    """Cases that some arm has no episode for."""
    warnings: list[str]
    unmet: list[str] = field(default_factory=list)
    """A sentence for each reason why `eval` exits with 1, such as a threshold that is missed."""
    behaviours: dict[str, dict[str, int]] | None = None
    """By arm, then by behaviour."""
    strategies: dict[str, dict[str, Success]] | None = None
    """By arm, then by strategy, over the ambiguous cases."""
    pairs: dict[str, Pairs] | None = None
    """By arm."""
    refusals: dict[str, Refusals] | None = None
    """By arm."""
    personas: dict[str, dict[str, Success]] | None = None
    """By arm, then by persona, over the ambiguous cases."""
    diagnoses: list[Diagnosis] | None = None
    """The commonest first."""
    run: RunResult | None = None
    labels: Labels | None = None
    episodes: list[EpisodeResult] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
