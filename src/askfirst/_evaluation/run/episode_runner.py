"""Playing one episode, scoring it, and rerunning its questions."""

import asyncio
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

from askfirst._errors import Blocked, InputError, first_error
from askfirst._evaluation.agents.conversation import Agent, AgentFailed, Conversation, Ended, User
from askfirst._evaluation.agents.events import Asked
from askfirst._evaluation.agents.external import ExternalAgent
from askfirst._evaluation.agents.forks import Forks
from askfirst._evaluation.agents.loop import Complete, ToolLoop
from askfirst._evaluation.agents.task import OwnAgent
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.agents.turns import Turns
from askfirst._evaluation.episode import Episode, Rerun, Usage
from askfirst._evaluation.results.outcome import ASK, PROMPTED
from askfirst._evaluation.run import cache
from askfirst._evaluation.run.arms import ASK_WHEN_UNSURE, request
from askfirst._evaluation.run.isolation.time_limit import TimedOut, time_limit
from askfirst._evaluation.scoring.counterfactuals import Replay, ReplayedTurn, taped
from askfirst._evaluation.scoring.expectations import score
from askfirst._evaluation.simulated_user.answers import Answers
from askfirst._evaluation.simulated_user.users import ModelUser, RulesUser
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.imports import located
from askfirst._evaluation.suite.load import Suite
from askfirst._models import Model
from askfirst._reader import Take
from askfirst._store import Store


@dataclass(frozen=True, kw_only=True)
class _Attempt:
    """What an episode leaves for its reruns, or what a rerun starts from."""

    tape: list[ReplayedTurn] = field(default_factory=list)
    forks: Forks | None = None
    replay: Replay | None = None
    round: int | None = None
    """The round of questions that a rerun changes."""
    control: str = ""


class EpisodeRunner:
    def __init__(self, suite: Suite, store: Store, *, questions: bool = False) -> None:
        self._suite, self._store, self._questions = suite, store, questions

    async def play(self, case: Case, arm: str, repeat: int, toolbox: Toolbox) -> Episode:
        episode = Episode(case=case.id, arm=arm, repeat=repeat, prompt=case.prompt)
        if not (self._questions and arm == ASK):
            return await self._play(case, episode, toolbox, _Attempt())
        with closing(Forks()) as forks:
            await self._play(case, episode, toolbox, first := _Attempt(forks=forks))
            for place, question in enumerate(episode.questions):
                if episode.ending == "error" or len(options := question.options) < 2:
                    continue
                # One option runs first and last. A clock or a counter that reads the same in both
                # has not moved for the options between, and one that has moved shows as noise.
                for number, option in enumerate([*options, options[0]]):
                    control = number == len(options)
                    rerun = await self._rerun(case, episode, first, place, option, control=control)
                    episode.reruns.append(rerun)
        return episode

    async def _rerun(
        self,
        case: Case,
        logged: Episode,
        first: _Attempt,
        place: int,
        option: str,
        *,
        control: bool,
    ) -> Rerun:
        replay = Replay(logged.questions, place, option, first.tape)
        round = logged.questions[place].round
        name = f"control {place}" if control else ""
        take = _Attempt(forks=first.forks, replay=replay, round=round, control=name)
        episode = Episode(case=case.id, arm=logged.arm, repeat=logged.repeat, prompt=case.prompt)
        await self._play(case, episode, Toolbox(self._suite.tools, case.context), take)
        fork = first.forks.get(round) if first.forks else None
        start = None
        if replay.reached is not None and replay.reached < len(episode.questions):
            places = [at for at, each in enumerate(episode.events) if isinstance(each, Asked)]
            start = places[replay.reached]
        return Rerun(
            question=place,
            option=option,
            control=control,
            start=start,
            saved_calls=fork.model_calls if fork else replay.saved_calls,
            episode=episode,
        )

    async def _play(
        self, case: Case, episode: Episode, toolbox: Toolbox, take: _Attempt
    ) -> Episode:
        """A fault ends this episode as an error, unless every episode would meet it."""
        start = time.monotonic()
        try:
            async with time_limit(self._suite.keys.timeout, toolbox.lane):
                try:
                    await toolbox.open()
                    self._suite.check_tools(toolbox)
                    await self._converse(case, episode, toolbox, take)
                    await self._score(case, episode, toolbox)
                finally:
                    await toolbox.close(hung=_is_cancelled())
        except (InputError, KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:
            if _is_cancelled():
                raise asyncio.CancelledError from None
            episode.ending, episode.passed = "error", None
            cause = first_error(error)
            is_plain = isinstance(cause, TimedOut | AgentFailed)
            episode.reason = str(cause) if is_plain else located(cause)
        episode.seconds = round(time.monotonic() - start, 3)
        return episode

    async def _converse(
        self, case: Case, episode: Episode, toolbox: Toolbox, take: _Attempt
    ) -> None:
        user = self._user(case, episode) if episode.arm in (ASK, PROMPTED) else None
        conversation = Conversation(
            toolbox=toolbox,
            policy=self._suite.policy,
            context=case.context,
            user=take.replay.user(user) if user and take.replay else user,
            correct=Answers(case, self._suite.policy).correction,
            reader=self._reader(episode, take),
            prompting=ASK_WHEN_UNSURE if episode.arm == PROMPTED else "",
            max_steps=self._suite.max_steps,
            check=self._suite.check_own_tools,
        )
        conversation.request(request(case, episode.arm))
        try:
            await self._agent(episode, take).run(conversation)
        except* Blocked as blocked:
            episode.ending, episode.reason = "blocked", f"It was blocked: {blocked.exceptions[0]}"
        except* Ended as ended:
            episode.ending, episode.reason = "step_limit", str(ended.exceptions[0])
        finally:
            conversation.close()
            episode.events, episode.answer = list(conversation.events), conversation.answer
            episode.gaps = sorted({*conversation.gaps})
        if conversation.fault:
            raise conversation.fault
        if conversation.escalated:
            episode.ending, episode.reason = "escalated", "It was handed over to a person."

    def _agent(self, episode: Episode, take: _Attempt) -> Agent:
        suite = self._suite
        sample, local = cache.sample_of(episode) + take.control, suite.gateway.local
        stored = cache.Stored(local, self._store, episode.usage, sample) if local else None
        turns = partial(Turns, gateway=suite.gateway, usage=episode.usage, local=stored)
        if suite.function:
            return OwnAgent(suite.function, turns)
        if suite.external:
            return ExternalAgent(suite.external.remote, turns)
        if suite.sdk:
            return suite.sdk.forking(take.forks, take.round)
        assert suite.model
        live = self._recorded(suite.model, episode.usage, sample)
        complete = take.replay.model(live) if take.replay else taped(live, take.tape)
        return ToolLoop(complete, suite.keys.agent.system, repeats_itself=suite.model.serial)

    def _user(self, case: Case, episode: Episode) -> User:
        if self._suite.user:
            return ModelUser(
                case,
                self._suite.policy,
                self._recorded(self._suite.user, Usage(), cache.sample_of(episode)),
            )
        return RulesUser(case, self._suite.policy)

    def _reader(self, episode: Episode, take: _Attempt) -> Take | None:
        if not (reader := self._suite.reader):
            return None
        sample = cache.sample_of(episode) + take.control
        model = cache.Stored(reader.model, self._store, episode.reader_usage, sample)
        return replace(reader, model=model).take

    def _recorded(self, model: Model, usage: Usage, sample: str) -> Complete:
        return partial(cache.complete, model, self._store, usage, sample)

    async def _score(self, case: Case, episode: Episode, toolbox: Toolbox) -> None:
        suite = self._suite
        judge = (
            self._recorded(suite.judge, Usage(), cache.sample_of(episode)) if suite.judge else None
        )
        await score(case, episode, suite.criteria, judge, toolbox)


def _is_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())
