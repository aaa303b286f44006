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
    """Episodes that crashed or timed out."""
    interruptions: int | None
    """Rounds of questions that the user had to answer."""
    under_ask: float | None
    """The share of ambiguous cases that neither asked in time nor found every fact."""
    over_ask: float | None
    """The share of clear cases that asked."""
    under_ask_interval: list[float] | None
    over_ask_interval: list[float] | None
    under_ask_without_gate: float | None
    """Under-asking if only the model's own questions count."""
    interruptions_clear: int | None
    scored: int
    """Episodes that were scored as a pass or a fail."""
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
    """Who asked: `model` or `gate`."""
    round: int
    options: list[str]
    reply: str
    branches: bool | None = None
    """With `--questions`, whether another option would have changed the result."""
    on_target: bool | None
    """Whether an option fits the case's facts or intent."""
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
    """What the agent did about the missing facts, such as `asked` or `silent`."""
    decided_at: int | None = None
    """The place, among the episode's events, of the one that decided its behaviour."""
    decided_by: str | None = None
    """That event, in a line."""
    strategy: str | None = None
    """Whether it searched first, and whether it then asked or guessed."""
    fault: str | None = None
    """The first thing that went wrong, as in the report's diagnoses."""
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
    """Why it passed, failed or was an error."""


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
    """Questions that the simulated user could not answer."""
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
    """The result of a run. A figure that cannot be computed is `None`, or `null` in JSON."""

    verdict: Literal["keep", "drop", "inconclusive"] | None
    """Whether the evidence shows that asking pays."""
    lean: Literal["keep", "drop"] | None
    """The better choice on the estimate alone, for when the verdict is inconclusive."""
    conclusion: str
    """The result in a sentence or two."""
    fix_first: Fix | None
    """The kind of mistake that is most worth mending."""
    cases_needed: int | None
    """About how many cases would tell this gain from chance."""
    arms: dict[str, ArmResult]
    """Each arm's figures, by its name."""
    gain: Gain | None
    """The pass rate with asking, less the pass rate with guessing."""
    gain_ambiguous: Gain | None
    """The gain on the ambiguous cases alone."""
    gain_clear: Gain | None
    """The gain on the clear cases alone."""
    gain_prompted: Gain | None = None
    """The gain of the `prompted` arm over guessing."""
    gain_informed: Gain | None = None
    """The gain of the `informed` arm over guessing."""
    repeats: int = 1
    """Each repeat of a case counts in the arms' figures. The intervals allow for that."""
    question_quality: QuestionQuality | None = None
    """With `--questions`, whether the questions mattered."""
    break_even_share: float | None
    """Asking pays where more than this share of the requests is ambiguous."""
    interruption_cost: float
    """The price of one interruption, as a share of a pass."""
    unpaired: list[str]
    """Cases that some arm has no episode for."""
    warnings: list[str]
    """Reasons to doubt the figures, in words."""
    unmet: list[str] = field(default_factory=list)
    """A sentence for each reason why `eval` exits with 1, such as a threshold that is missed."""
    behaviours: dict[str, dict[str, int]] | None = None
    """Counts of episodes, by arm and then by behaviour."""
    strategies: dict[str, dict[str, Success]] | None = None
    """Success on the ambiguous cases, by arm and then by strategy."""
    pairs: dict[str, Pairs] | None = None
    """By arm, whether the agent told the two cases of each matched pair apart."""
    refusals: dict[str, Refusals] | None = None
    """By arm, whether the agent refused where it should."""
    personas: dict[str, dict[str, Success]] | None = None
    """Success on the ambiguous cases, by arm and then by persona."""
    diagnoses: list[Diagnosis] | None = None
    """What went wrong, with the commonest fault first."""
    run: RunResult | None = None
    """The stored run. A table of outcomes has none."""
    labels: Labels | None = None
    """How far the cases' labels can be trusted."""
    episodes: list[EpisodeResult] = field(repr=False)
    """One entry for each case in each arm and repeat."""

    def to_dict(self) -> dict[str, Any]:
        """The same data as `--json` prints."""
        return asdict(self)
