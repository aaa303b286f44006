"""What a run would do and cost, found without calling a model or writing to the store."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from json import dumps
from operator import attrgetter
from statistics import fmean
from typing import Any

from askfirst._errors import InputError
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.cost import ROLES, Cost, money
from askfirst._evaluation.results.outcome import ASK, PROMPTED
from askfirst._evaluation.run.arms import Plan, request
from askfirst._evaluation.run.budget import Budget, is_priced, price
from askfirst._evaluation.run.executor import Job, check_tools
from askfirst._evaluation.run.rescore import Criteria, fingerprint_of, match
from askfirst._evaluation.run.runner import describe_run, in_order, jobs_left
from askfirst._evaluation.run.stored import about_of, load_episodes
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.load import Suite, no_keys_needed
from askfirst._gate import ASK_TOOL_SPEC, standing_prompt
from askfirst._models import Model
from askfirst._models.endpoint import PROVIDERS
from askfirst._store import NoRuns, Store

_CHARACTERS_A_TOKEN, _REPLY, _RESULT, _INSTRUCTIONS = 4, 150, 200, 250
_TURNS, _RERUNS, _STEP = 3, 3, _REPLY + _RESULT
_RUNS_SEARCHED = 20
_ASSUMED = (
    f"list prices, with {_TURNS} model turns an episode (one more where it can ask), "
    f"{_REPLY} tokens a reply and {_RESULT} a tool's result"
)

_READING = 1_300
"""The tokens of a usual request to a reader."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DryRun:
    """The result of a dry run. Its fields are the keys of `--json`."""

    dry_run: bool = True
    cases: int
    arms: list[str]
    repeats: int
    episodes: int
    """Still to be played."""
    stored: int
    """Already stored by the run that this would resume."""
    cost: Cost
    """An estimate, for the episodes still to be played."""
    basis: str | None
    """What the estimate rests on."""
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


Parts = dict[str, float | None]
"""US dollars, by role."""


def dry_suite(
    load: Callable[[], Suite], plan: Plan, location: str | None, limit: float | None
) -> DryRun:
    with no_keys_needed() as keyless:
        suite = load()
    Budget(limit).metered(suite)
    tools, warnings = asyncio.run(_check(suite))
    jobs, past = in_order(suite, plan), None
    total = len(jobs)
    with suppress(NoRuns), Store(location, create=False) as store:
        jobs = jobs_left(suite, plan, store, store.unfinished_run(suite.fingerprint(plan.marks)))
        past = _from_past_run(suite, plan, jobs, store)
    parts, basis = past or _from_sizes(suite, plan, jobs, tools)
    cost, models = _cost(parts), {"agent": suite.model, "user": suite.user, "judge": suite.judge}
    models["reader"] = suite.reader.model if suite.reader else None
    return DryRun(
        cases=len(suite.cases),
        arms=plan.arms,
        repeats=plan.repeats,
        episodes=len(jobs),
        stored=total - len(jobs),
        cost=cost,
        basis=basis if cost.known else None,
        warnings=[*suite.warnings, *warnings, *_cautions(cost, models, keyless, limit)],
    )


def dry_rescore(
    read: Callable[[], Criteria], source: int | None, location: str | None, limit: float | None
) -> DryRun:
    with no_keys_needed() as keyless:
        criteria = read()
    Budget(limit).meter(criteria.judge, "judge")
    with Store(location, create=False) as store:
        old, cases = match(criteria, source, store)
        run = store.unfinished_run(fingerprint_of(criteria, old))
        done = store.episode_keys(run, cases) if run else set()
        left = [cases[key[0]] for key in store.episode_keys(old.id, cases) - done]
    cost = _cost({"judge": _sum([_judging(criteria.judge, case) for case in left])})
    return DryRun(
        cases=len(cases),
        arms=old.about.arms,
        repeats=old.about.repeats,
        episodes=len(left),
        stored=len(done),
        cost=cost,
        basis="list prices, and one call to the judge an episode" if cost.known else None,
        warnings=list(_cautions(cost, {"judge": criteria.judge}, keyless, limit)),
    )


async def _check(suite: Suite) -> tuple[int, list[str]]:
    """The tokens of the tools' definitions, and the warnings that a run would start with."""
    toolbox = Toolbox(suite.tools, suite.cases[0].context)
    try:
        warnings = await check_tools(suite, toolbox)
        return _tokens([asdict(spec) for spec in toolbox.specs()]) if suite.model else 0, warnings
    finally:
        await toolbox.close(hung=True)


def _cost(parts: Parts) -> Cost:
    unknown = [role for role, dollars in parts.items() if dollars is None]
    known = round(sum(dollars or 0.0 for dollars in parts.values()), 8)
    return Cost(total=None if unknown else known, known=known, unknown=unknown)


def _cautions(
    cost: Cost, models: Mapping[str, Model | None], keyless: list[str], limit: float | None
) -> Iterator[str]:
    for name in dict.fromkeys(model and model.name for model in map(models.get, cost.unknown)):
        yield (
            f"The price of {name} is unknown."
            if name
            else "Your agent's cost is unknown until it has reported one in a run."
        )
    for provider in keyless:
        if any(f" at {PROVIDERS[provider]} " in m.identity for m in models.values() if m):
            yield f"{provider.upper()}_API_KEY is not set, and the real run needs it."
    if limit is not None and cost.known > limit:
        yield f"The estimate is over the cost limit of {money(limit)}, which would stop the run."


def _sum(dollars: Sequence[float | None]) -> float | None:
    return None if None in dollars else sum(each or 0.0 for each in dollars)


def _tokens(*parts: object) -> int:
    return len(dumps(parts, ensure_ascii=False, default=str)) // _CHARACTERS_A_TOKEN


def _calls(model: Model | None, *prompts: int) -> float | None:
    return _sum([price(model, tokens, _REPLY) for tokens in prompts]) if model else 0.0


def _briefing(case: Case) -> int:
    return _INSTRUCTIONS + _tokens(case.prompt, case.intent, case.facts)


def _judging(judge: Model | None, case: Case) -> float | None:
    return 0.0 if case.expect else _calls(judge, _briefing(case) + _TURNS * _STEP)


def _from_sizes(suite: Suite, plan: Plan, jobs: Sequence[Job], tools: int) -> tuple[Parts, str]:
    asking = _tokens(standing_prompt(suite.policy), asdict(ASK_TOOL_SPEC))

    reader = suite.reader.model if suite.reader else None
    own = 0.0 if suite.gateway.local else None

    def episode(case: Case, arm: str) -> Parts:
        start = tools + _tokens(suite.keys.agent.system, request(case, arm), case.context)
        start += asking if arm == ASK else 0
        asks = arm in (ASK, PROMPTED)
        turns = [start + turn * _STEP for turn in range(min(_TURNS + asks, suite.max_steps))]
        reruns = _RERUNS if plan.questions and arm == ASK and case.should_ask else 0
        return {
            "agent": _calls(suite.model, *turns, *turns[1:] * reruns) if suite.model else own,
            "user": _calls(suite.user, _briefing(case)) if asks else 0.0,
            "judge": _judging(suite.judge, case),
            "reader": _calls(reader, *[_READING] * (1 + case.should_ask)) if arm == ASK else 0.0,
        }

    each = [episode(case, arm) for case, arm, _ in jobs]
    reruns = f", and {_RERUNS} reruns of an ambiguous case" if plan.questions else ""
    return {role: _sum([parts[role] for parts in each]) for role in ROLES}, _ASSUMED + reruns


def _from_past_run(
    suite: Suite, plan: Plan, jobs: Sequence[Job], store: Store
) -> tuple[Parts, str] | None:
    """By the latest run of this suite with these models that paid for an episode in each arm."""
    if not jobs or not all(map(is_priced, suite.models)):
        return None
    set_up = attrgetter("suite", "agent", "user", "judge", "reader", "questions", "rescored_from")
    with suppress(InputError):  # The store holds no episodes.
        latest = store.run().id
        for number in range(latest, max(0, latest - _RUNS_SEARCHED), -1):
            if set_up(about_of(store.run(number))) != set_up(describe_run(suite, plan)):
                continue
            costs: dict[str, list[Parts]] = {arm: [] for _, arm, _ in jobs}
            for episode in filter(_paid_in_full, load_episodes(store, number)):
                costs.get(episode.arm, []).append(episode.cost or {})
            if all(costs.values()):
                means = {
                    (arm, role): fmean(each.get(role) or 0.0 for each in paid)
                    for arm, paid in costs.items()
                    for role in ROLES
                }
                parts = {role: _sum([means[arm, role] for _, arm, _ in jobs]) for role in ROLES}
                return parts, f"the mean cost of an episode in run {number}"
    return None


def _paid_in_full(episode: Episode) -> bool:
    if episode.cost is None or None in episode.cost.values():
        return False
    return episode.ending != "error" and not episode.usage.reused_calls
