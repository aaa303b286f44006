"""Scoring a stored run's conversations by today's cases and judge. No agent runs."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from json import dumps
from pathlib import Path
from typing import Any

from askfirst._errors import InputError, describe
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.episode import Episode, Usage
from askfirst._evaluation.results.conclusion import some_of
from askfirst._evaluation.run import cache
from askfirst._evaluation.run.budget import Budget
from askfirst._evaluation.run.executor import at_once, settle
from askfirst._evaluation.run.stored import StoredRun, load_episodes, load_run, start_run
from askfirst._evaluation.scoring.expectations import score
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.case_files import CaseList, inline_cases, read_cases
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._evaluation.suite.load import check_cases, digest_of, open_model_at
from askfirst._files.documents import Document, read_yaml
from askfirst._models import Model
from askfirst._store import Store
from askfirst._text import counted

_PLAYED = {"prompt", "context", "persona"}
_TOLD = {"intent", "facts"}
_ENDINGS = {
    "blocked": "It was blocked.",
    "step_limit": "It reached the limit of steps.",
    "escalated": "It was handed over to a person.",
}


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """The part of a suite that scores. Its agent and tools are never imported."""

    keys: SuiteFile
    listed: CaseList
    functions: Mapping[str, Callable[..., Any]]
    judge: Model | None
    code_digest: str


def load_criteria(
    path: Path, code: UserCode, columns: Mapping[str, str], document: Document | None
) -> Criteria:
    if not (document or path.exists()):
        raise InputError(f"There is no suite at {path}. Name the one that holds the new criteria.")
    document = document or read_yaml(path)
    keys, folder = document.validate(SuiteFile), path.parent
    in_file = isinstance(keys.cases, str)
    listed = read_cases(folder / keys.cases, columns) if in_file else inline_cases(document)
    return Criteria(
        keys=keys,
        listed=listed,
        functions=check_cases(listed, code),
        judge=open_model_at(keys.judge, keys.agent, folder, document.where("judge"))
        if keys.judge
        else None,
        code_digest=code.digest(),
    )


def run_number(given: int | str) -> int | None:
    """`None` is the latest."""
    if (text := str(given).strip()) == "latest":
        return None
    if not (text.isdecimal() and len(text) < 18):
        raise InputError(f"--rescore takes a stored run's number or `latest`, not {text!r}.")
    return int(text)


def match(
    criteria: Criteria, source: int | None, store: Store
) -> tuple[StoredRun, dict[str, Case]]:
    """The stored run, and today's form of each case that it played."""
    old = load_run(store, source)
    while not old.finished and old.about.rescored_from:  # Its source has all the episodes.
        old = load_run(store, old.about.rescored_from)
    if not old.finished:
        raise InputError(f"Run {old.id} is unfinished. Resume it first, or name another run.")
    cases = {case.id: case for case in criteria.listed.cases if _was_played(case, old)}
    if not cases:
        raise InputError(
            f"No case of this suite is in run {old.id}, which ran {old.about.suite}. A case needs "
            "the same id, prompt, context and persona. Name that suite, or another run."
        )
    return old, cases


async def rescore(criteria: Criteria, source: int | None, store: Store, budget: Budget) -> int:
    """Store the new scores as a run of their own, and return its id."""
    old, cases = match(criteria, source, store)
    stored = (each for each in load_episodes(store, old.id) if each.case in cases)
    informed = {each.case for each in stored if each.questions or each.arm == "informed"}
    judge = budget.meter(criteria.judge, "judge")
    about = replace(
        old.about,
        judge=judge.name if judge else None,
        warnings=[*criteria.listed.warnings, *_cautions(criteria, old, cases, informed)],
        rescored_from=old.id,
    )
    fingerprint = fingerprint_of(criteria, old)
    async with AsyncExitStack() as stack:
        if judge and any(not case.expect for case in cases.values()):
            stack.push_async_callback(judge.close)
            judge.load()
        run = store.claim_run(fingerprint)
        run = run or start_run(store, fingerprint, about, list(cases.values()))
        budget.resume(load_episodes(store, run))
        left = store.episode_keys(old.id, cases) - store.episode_keys(run, cases)
        waiting = (each for each in load_episodes(store, old.id) if _key(each) in left)
        await _score_all(replace(criteria, judge=judge), cases, waiting, store, run, budget)
    return run


async def _score_all(
    criteria: Criteria,
    cases: Mapping[str, Case],
    waiting: Iterator[Episode],
    store: Store,
    run: int,
    budget: Budget,
) -> None:
    async def work() -> None:
        for old in waiting:
            again = partial(_scored, criteria, cases[old.case], old, store)
            if not await settle(_key(old), again, store, run, budget):
                return

    is_hosted = criteria.judge and not criteria.judge.serial
    await at_once(criteria.keys.concurrency if is_hosted else 1, work)


async def _scored(criteria: Criteria, case: Case, old: Episode, store: Store) -> Episode:
    reruns = [
        replace(each, episode=await _scored(criteria, case, each.episode, store))
        for each in old.reruns
    ]
    episode = replace(old, passed=None, usage=Usage(), reruns=reruns)
    if old.ending == "error" and not old.unscored_ending:
        return episode
    episode.ending, episode.unscored_ending = old.unscored_ending or old.ending, None
    episode.reason = _ENDINGS.get(episode.ending, "")
    model, sample = criteria.judge, cache.sample_of(episode)
    judge = partial(cache.complete, model, store, Usage(), sample) if model else None
    toolbox = Toolbox([], case.context)
    try:
        async with asyncio.timeout(criteria.keys.timeout):
            await score(case, episode, criteria.functions, judge, toolbox)
    except InputError:
        raise
    except Exception as error:
        episode.ending, episode.reason = "error", describe(error)
    finally:
        await toolbox.close()
    return episode


def _key(episode: Episode) -> tuple[str, str, int]:
    return episode.case, episode.arm, episode.repeat


def _differs(case: Case, old: StoredRun, keys: set[str]) -> bool:
    now, was = (each.model_dump(mode="json", include=keys) for each in (case, old.cases[case.id]))
    return now != was


def _was_played(case: Case, old: StoredRun) -> bool:
    return case.id in old.cases and not _differs(case, old, _PLAYED)


def fingerprint_of(criteria: Criteria, old: StoredRun) -> str:
    cases = digest_of(criteria.listed.cases)
    judge = criteria.judge and criteria.judge.identity
    return sha256(dumps([old.id, cases, judge, criteria.code_digest]).encode()).hexdigest()


def _cautions(
    criteria: Criteria, old: StoredRun, kept: Mapping[str, Case], informed: set[str]
) -> Iterator[str]:
    """`informed` are the cases in which the simulated user gave something away."""
    listed = dict.fromkeys(case.id for case in criteria.listed.cases)
    lists = {
        f"Left out, since run {old.id} did not play them as they are now written": [
            case for case in listed if case not in kept
        ],
        "Left out, since the suite no longer has them": [c for c in old.cases if c not in listed],
        "The intent or the facts have changed, and the simulated user spoke from the old ones": [
            id_ for id_, case in kept.items() if id_ in informed and _differs(case, old, _TOLD)
        ],
    }
    for what, cases in lists.items():
        if cases:
            yield f"{what}: {counted(len(cases), 'case')} ({some_of(cases)})."
