"""Drafting and checking a policy from all that `init` is given: tools, logs and a model."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from askfirst._audit.audit import audit, logged_tools, open_logs
from askfirst._audit.io.reading import Logs
from askfirst._audit.summary import Summary
from askfirst._drafting.authoring import written_by
from askfirst._drafting.check import Problem, check_policy, misfits
from askfirst._drafting.guesses import Draft
from askfirst._drafting.logs import LoggedTools
from askfirst._drafting.revision import Revision
from askfirst._errors import InputError
from askfirst._evaluation.suite.tool_sources import read_tools
from askfirst._files.problems import listed
from askfirst._messages import FullSpec, Message
from askfirst._models import Model, ModelError, open_model
from askfirst._policy import Policy

_LOCAL_TOKENS, _SECONDS = 2000, 900


class ToolEvidence:
    def __init__(self, source: str | list[FullSpec], logs: Logs | None) -> None:
        specs, self.is_runnable = read_tools(source) if isinstance(source, str) else (source, False)
        self._logs, self._logged = logs, logged_tools(logs) if logs else LoggedTools(())
        if logs and not any(self._logged.was_called(spec.name) for spec in specs):
            raise InputError(
                f"--logs: {logs.name} shows no call to {listed(spec.name for spec in specs)}. "
                "Give this agent's logs. `askfirst audit` says what it can read of them."
            )
        self.specs = [self._logged.completed(spec) for spec in specs]

    def draft(self) -> Draft:
        return self._logged.draft(self.specs)

    def revised_by(self, name: str, draft: Draft) -> Revision:
        tokens = _LOCAL_TOKENS if name.startswith("local") else None
        model = open_model(name, max_tokens=tokens, timeout=_SECONDS)
        model.load()
        try:
            return asyncio.run(self._revised(model, draft))
        except ModelError as error:
            raise InputError(f"--model: nothing was written. {error}") from None

    async def _revised(self, model: Model, draft: Draft) -> Revision:
        async def complete(messages: Sequence[Message]) -> Message:
            return (await model.complete(messages, [])).message

        try:
            return await written_by(model.name, complete, draft, self.specs, self._logged.samples)
        finally:
            await model.close()

    def problems(self, policy: Policy) -> list[Problem]:
        return [*check_policy(policy, self.specs), *misfits(policy, self._logged.samples)]

    def replayed(self, policy: Policy) -> Summary | None:
        return audit(self._logs, policy, lambda _: None, drafted=False) if self._logs else None


@contextmanager
def open_evidence(source: str | list[FullSpec], logs: Sequence[Path]) -> Iterator[ToolEvidence]:
    with open_logs(logs, None, None) if logs else nullcontext() as opened:
        yield ToolEvidence(source, opened)
