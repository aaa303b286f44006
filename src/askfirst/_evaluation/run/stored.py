"""A run in the store, and its versioned form there."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter

from askfirst._errors import InputError, nearest
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.suite.case import Case
from askfirst._files.versions import refuse_newer
from askfirst._store import RunRow, Store
from askfirst._store.encoding import encode

_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class RunMetadata:
    """How a run was set up."""

    version: int = _VERSION
    suite: str
    started: str
    arms: list[str]
    agent: str
    user: str
    judge: str | None
    policy: dict[str, Any]
    warnings: list[str]
    shared_tools: bool
    """Its episodes may write through the same functions, so one may see what another left."""
    repeats: int = 1
    questions: bool = False
    rescored_from: int | None = None
    reader: str | None = None


class _Cases(Mapping[str, Case]):
    """By id. They are held as text, which takes a sixth of the memory."""

    def __init__(self, stored: Iterable[dict[str, Any]]) -> None:
        self._texts = {case["id"]: encode(case) for case in stored}
        self._last: Case | None = None  # A case's episodes come together.

    def __getitem__(self, id: str) -> Case:
        if not (self._last and self._last.id == id):
            self._last = Case.model_validate(json.loads(self._texts[id]))
        return self._last

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)


@dataclass(frozen=True)
class StoredRun:
    id: int
    finished: bool
    about: RunMetadata
    cases: Mapping[str, Case]

    @property
    def size(self) -> int:
        """Its episodes, once it is finished."""
        return len(self.cases) * len(self.about.arms) * self.about.repeats


_EPISODE = TypeAdapter(Episode)


def start_run(store: Store, fingerprint: str, about: RunMetadata, cases: list[Case]) -> int:
    texts = (encode(case.model_dump(mode="json", exclude_defaults=True)) for case in cases)
    return store.start_run(fingerprint, asdict(about), texts)


async def save_episode(store: Store, run: int, episode: Episode) -> None:
    await store.add_episode(run, episode.case, episode.arm, episode.repeat, episode)


def load_run(store: Store, run: int | None) -> StoredRun:
    stored = store.run(run)
    return StoredRun(stored.id, stored.finished, about_of(stored), _Cases(store.cases(stored.id)))


def about_of(run: RunRow) -> RunMetadata:
    refuse_newer(f"Run {run.id}", run.about["version"], _VERSION)
    return RunMetadata(**run.about)


def episode_of(data: object) -> Episode:
    return _EPISODE.validate_python(data)


def load_episodes(store: Store, run: int, case: str | None = None) -> Iterator[Episode]:
    return map(episode_of, store.episodes(run, case))


def load_case(store: Store, run: StoredRun, case: str) -> tuple[Case, list[Episode]]:
    """A case, with its episode in each arm."""
    if case not in run.cases:
        close = nearest(case, run.cases)
        cure = f"Did you mean {close}?" if close else "`askfirst report --json` lists them."
        raise InputError(f"Run {run.id} has no case {case!r}. {cure}")
    episodes = load_episodes(store, run.id, case)
    arms = run.about.arms
    return run.cases[case], sorted(episodes, key=lambda each: (each.repeat, arms.index(each.arm)))
