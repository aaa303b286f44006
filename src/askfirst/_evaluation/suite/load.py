"""A suite, loaded and checked, so that bad input is found before any model is called."""

import hashlib
import inspect
import json
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askfirst._drafting.check import check_policy, slip_for, warnings_of
from askfirst._errors import InputError, nearest
from askfirst._evaluation.agents.gateway import Gateway
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.case_files import CaseList, inline_cases, read_cases
from askfirst._evaluation.suite.external import External, open_external, open_gateway
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.keys import OWN_AGENTS, AgentKeys, ModelKeys, SuiteFile
from askfirst._files.documents import Document, read_yaml
from askfirst._gate import Gate
from askfirst._models import Model, open_model
from askfirst._models.endpoint import PROVIDERS, find_key
from askfirst._policy import Policy, ReaderKeys, effect_of
from askfirst._reader import ModelReader, open_reader, reader_keys

if TYPE_CHECKING:
    from askfirst._evaluation.agents.claude_sdk import SdkAgent

# A small model repeats a fruitless call until the limit, at several seconds each.
_LOCAL_STEPS, _SERVED_STEPS, _HOSTED_STEPS, _OWN_STEPS = 6, 15, 20, 100
_REAL_WRITES = (
    "Tools really run, and the guessing arm really guesses. Point them at test data and add "
    "`run_writes: true` to the suite, or give those that only read `effect: read` in the policy."
)
_log = logging.getLogger("askfirst")
_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl")


@dataclass(frozen=True, kw_only=True)
class Suite:
    document: Document
    keys: SuiteFile
    listed: CaseList
    policy: Policy
    policy_document: Document
    tools: object
    function: Callable[..., Any] | None
    """The user's own agent. Without it, `sdk` or `external`, the built-in loop runs `model`."""
    sdk: "SdkAgent | None"
    external: External | None
    gateway: Gateway
    model: Model | None
    user: Model | None
    judge: Model | None
    reader: ModelReader | None
    criteria: Mapping[str, Callable[..., Any]]
    """Each `expect.python` function, by its reference."""
    code_files: list[Path]
    code_digest: str
    code_names: frozenset[str]
    warnings: list[str]

    @property
    def cases(self) -> list[Case]:
        return self.listed.cases

    @property
    def agent_model(self) -> Model | None:
        """The built-in loop's, or the one that the proxy serves to the user's own agent."""
        return self.model or self.gateway.local

    @property
    def models(self) -> list[Model]:
        every = self.agent_model, self.user, self.judge, self.reader and self.reader.model
        return [model for model in every if model]

    @property
    def serial(self) -> bool:
        return any(model.serial for model in self.models)

    @property
    def max_steps(self) -> int:
        built_in = self.model and (_LOCAL_STEPS if self.model.serial else _HOSTED_STEPS)
        served = self.gateway.local and _SERVED_STEPS
        return self.keys.max_steps or built_in or served or _OWN_STEPS

    def fingerprint(self, arms: list[str]) -> str:
        """Changes with all that could change an episode, so a resume never mixes two set-ups."""
        unset = {"command", "url", *OWN_AGENTS["url"]} - self.keys.agent.model_fields_set
        left_out: Any = {"cases": True, "concurrency": True, "agent": unset}
        parts = [
            self.keys.model_dump(mode="json", exclude=left_out),
            digest_of(self.cases),
            self.policy.model_dump_json(),
            [model.identity for model in self.models],
            self.code_digest,
            sorted(arms),
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def check_tools(self, toolbox: Toolbox) -> None:
        writes = [name for name in toolbox.tools if effect_of(self.policy, name) == "write"]
        if writes and not self.keys.run_writes:
            raise InputError(
                f"{self.document.where('tools')}: these tools count as writes: "
                f"{', '.join(writes)}. {_REAL_WRITES}"
            )
        if self.model:
            toolbox.specs()

    def check_own_tools(self, tools: Collection[str], adapters: Policy | None) -> None:
        """Those of a framework's agent are known only once it runs, before its first model call."""
        source = self.document.source
        if adapters and adapters.tools and not self.policy.tools:
            self._warn(
                f"{source}: the agent's adapter has a policy, and the suite has none. Only the "
                "suite's is measured, so name the same one under `policy`."
            )
        writes = ", ".join(name for name in tools if effect_of(self.policy, name) == "write")
        if not writes or self.keys.run_writes:
            return
        problem = f"{source}: these tools of the agent count as writes: {writes}. {_REAL_WRITES}"
        if self.external or "run_writes" in self.keys.model_fields_set:
            raise InputError(problem)
        self._warn(f"{problem} With `run_writes: false` the run stops before any of them.")

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            _log.warning("Warning: %s", warning)

    def check_names(self, toolbox: Toolbox) -> None:
        """A slip in a tool or an argument that a case expects would fail every episode."""
        named: dict[tuple[str, str | None], str] = {}
        for case in reversed(self.cases):
            if expect := case.expect:
                keys: list[tuple[str, str | None]] = [(tool, None) for tool in expect.never_call]
                if expect.call:
                    keys += [(expect.call.tool, name) for name in (None, *expect.call.args)]
                named |= dict.fromkeys(keys, self.listed.places[case.id])
        for (tool, argument), where in named.items():
            if problem := self._unknown_name(toolbox, tool, argument):
                raise InputError(f"{where}: {problem}")

    def _unknown_name(self, toolbox: Toolbox, tool: str, argument: str | None) -> str | None:
        if tool not in toolbox.tools:
            elsewhere = (self.function or callable(self.tools)) and tool in self.code_names
            close = not elsewhere and slip_for(tool, {*toolbox.tools, *self.policy.tools} - {tool})
            return f"there is no tool named {tool}. Did you mean {close}?" if close else None
        schema = toolbox.tools[tool].full_spec.parameters
        takes = schema.get("properties", {})
        if argument is None or argument in takes or schema.get("additionalProperties", True):
            return None
        close = nearest(argument, takes)
        cure = f"Did you mean {close}?" if close else f"It takes: {', '.join(takes) or 'none'}."
        return f"{tool} has no argument {argument}. {cure}"

    def check_policy(self, toolbox: Toolbox) -> list[str]:
        """The warnings. A slip in a name would switch a rule off unseen, so that is an error."""
        # A user's agent may call functions of its own, and another case may get other tools.
        may_have_more = self.function or callable(self.tools)
        problems = check_policy(
            self.policy,
            toolbox.full_specs(),
            others=self.code_names if may_have_more else (),
            complete=not self.function,
        )
        return warnings_of(problems, self.policy_document)


def digest_of(cases: Iterable[Case]) -> str:
    """Their order makes no difference."""
    each = sorted(hashlib.sha256(case.model_dump_json().encode()).digest() for case in cases)
    return hashlib.sha256(b"".join(each)).hexdigest()


def read_suite(path: Path) -> Document:
    if not path.exists():
        raise InputError(
            f"There is no suite at {path}. Name one, or write one with `askfirst init`."
        )
    if path.suffix.lower() in _TABLES:
        raise InputError(
            f"{path} looks like a table of cases. Name a suite that has `cases: {path.name}`. "
            "`askfirst init` writes one."
        )
    return read_yaml(path)


def load_suite(
    path: Path,
    code: UserCode,
    *,
    columns: Mapping[str, str],
    model: str | None = None,
    reader: str | None = None,
    document: Document | None = None,
) -> Suite:
    """`model` and `reader` replace the suite's own, and `document` stands in for its file."""
    document = document or read_suite(path)
    keys = document.validate(SuiteFile)
    if model:
        keys = keys.model_copy(update={"agent": AgentKeys(model=model, system=keys.agent.system)})
    folder, agent = path.parent, keys.agent
    if isinstance(keys.cases, str):
        listed = read_cases(folder / keys.cases, columns)
    else:
        listed = inline_cases(document)
    criteria = check_cases(listed, code)
    policy, sdk = _policy(document, keys.policy, folder), None
    if agent.claude_sdk:
        _need_sdk(where := document.where("agent", "claude_sdk"))
        from askfirst._evaluation.suite.claude_sdk import load_agent

        given = code.load(agent.claude_sdk, where)
        sdk, policy = load_agent(given, path, document, keys, policy, listed)

    gateway = open_gateway(agent, document, folder)
    if external := open_external(agent, gateway, document, folder):
        code.include(external.files)

    def model_at(key: str, given: ModelKeys | None) -> Model | None:
        return open_model_at(given, agent, folder, document.where(key)) if given else None

    rules = policy.validate(Policy)
    if reader:
        rules = rules.model_copy(update={"reader": reader_keys(rules.reader, reader)})
    return Suite(
        document=document,
        keys=keys,
        listed=listed,
        policy=rules,
        policy_document=policy,
        tools=code.load(keys.tools, document.where("tools")) if keys.tools else [],
        function=_function(code, agent.python, document.where("agent", "python"), "the task")
        if agent.python
        else None,
        sdk=sdk,
        external=external,
        gateway=gateway,
        model=model_at("agent", None if agent.python or sdk or external else agent),
        user=model_at("user", keys.user),
        judge=model_at("judge", keys.judge),
        reader=_reader(
            rules.reader, agent, folder, "--reader" if reader else policy.where("reader")
        )
        if rules.reader
        else None,
        criteria=criteria,
        code_files=code.files(),
        code_digest=code.digest(),
        code_names=code.names(),
        warnings=listed.warnings,
    )


def check_cases(listed: CaseList, code: UserCode) -> dict[str, Callable[..., Any]]:
    criteria = {}
    for case in listed.cases:
        where = listed.places[case.id]
        if "today" in case.context:
            try:
                Gate(context=case.context)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
        if (reference := case.expect and case.expect.python) and reference not in criteria:
            criteria[reference] = _function(code, reference, where, "the episode")
    return criteria


def _policy(document: Document, given: object, folder: Path) -> Document:
    if isinstance(given, str):
        return read_yaml(folder / given)
    tree = document.tree and document.tree.children.get("policy")
    return replace(document, data=given, tree=tree)


def _need_sdk(where: str) -> None:
    try:
        import_module("askfirst.adapters._claude")
    except ImportError as error:
        raise InputError(f"{where}: {error}") from None


def _function(code: UserCode, reference: str, where: str, argument: str) -> Callable[..., Any]:
    function: Any = code.load(reference, where)
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        raise InputError(
            f"{where}: {reference} must be a function of one argument, {argument}."
        ) from None
    return function  # type: ignore[no-any-return]


def open_model_at(keys: ModelKeys, agent: AgentKeys, folder: Path, where: str) -> Model:
    try:
        return open_model(
            keys.model,
            base_url=keys.base_url or (agent.base_url if keys.model == agent.model else None),
            temperature=keys.temperature,
            max_tokens=keys.max_tokens,
            timeout=keys.request_timeout,
            folder=folder,
        )
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _reader(keys: ReaderKeys, agent: AgentKeys, folder: Path, where: str) -> ModelReader:
    if not keys.base_url and keys.model == agent.model:
        keys = keys.model_copy(update={"base_url": agent.base_url})
    try:
        return replace(open_reader(keys, folder), measuring=True)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


@contextmanager
def no_keys_needed() -> Iterator[list[str]]:
    """Yields the providers that lack a key."""
    variables = {provider: f"{provider.upper()}_API_KEY" for provider in PROVIDERS}
    missing = [each for each in PROVIDERS if not find_key(each)]
    os.environ.update({variables[each]: "none" for each in missing})
    try:
        yield missing
    finally:
        for each in missing:
            os.environ.pop(variables[each], None)
