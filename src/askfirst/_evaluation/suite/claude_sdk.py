"""A suite whose agent is on the Claude Agent SDK: loading it, and checking its tools."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKError

from askfirst._drafting import claude_code
from askfirst._drafting.check import check_policy, slip_for, warnings_of
from askfirst._errors import InputError, describe
from askfirst._evaluation.agents.claude_sdk import SdkAgent
from askfirst._evaluation.suite.case_files import CaseList
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._files.documents import Document
from askfirst._messages import ToolSpec
from askfirst._policy import Policy, effect_of
from askfirst.adapters._claude.options import GatedOptions, checked

_ANY_ARGUMENTS = {"type": "object", "additionalProperties": True}


def load_agent(
    given: object,
    path: Path,
    document: Document,
    keys: SuiteFile,
    policy: Document,
    listed: CaseList,
) -> tuple[SdkAgent, Document]:
    """The agent and its policy. Without one in the suite, that is the one it was guarded with."""
    where, reference = document.where("agent", "claude_sdk"), keys.agent.claude_sdk
    if keys.tools:
        raise InputError(
            f"{document.where('tools')}: this agent has its own tools. Remove `tools`."
        )

    def make() -> ClaudeAgentOptions:
        return checked(given() if callable(given) else given)

    try:
        first = make()
    except Exception as error:
        raise InputError(
            f"{where}: {reference} must be a ClaudeAgentOptions, or a plain function of no "
            f"arguments that returns one. {describe(error)}"
        ) from None
    if isinstance(first, GatedOptions) and keys.policy is None:
        own = first._installed.sessions.setup.policy
        policy = Document(own.model_dump(exclude_defaults=True), source=f"{reference}'s policy")
    rules = claude_code.with_built_ins(policy.validate(Policy))

    def check_writes(names: Iterable[str]) -> None:
        writes = [
            name for name in names if effect_of(rules, claude_code.name_in(rules, name)) == "write"
        ]
        if writes and not keys.run_writes:
            raise InputError(
                f"{where}: these tools count as writes: {', '.join(writes)}. Tools really run, and "
                "the guessing arm really guesses. Only the working directory is a copy. Point them "
                "at test data and add `run_writes: true` to the suite, leave them out of the "
                "options' `tools`, or give those that only read `effect: read` in the policy."
            )

    secrets = [path, *([path.parent / keys.cases] if isinstance(keys.cases, str) else [])]
    agent = SdkAgent(
        make=make,
        folder=path.parent,
        unseen=[each.resolve() for each in secrets],
        expected=_expected(listed),
        check_writes=check_writes,
    )
    return agent, policy


async def check_agent(
    agent: SdkAgent, policy: Document, listed: CaseList, where: str, timeout: float
) -> list[str]:
    """The warnings. A slip in a tool's name would switch a rule off, or fail every episode."""
    try:
        names = await asyncio.wait_for(agent.tool_names(), timeout)
    except (ClaudeSDKError, OSError, ValueError) as error:
        raise InputError(f"{where}: the agent does not start. {describe(error)}") from None
    rules = policy.validate(Policy)
    for name, place in _expected(listed).items():
        known = {*names, *map(claude_code.bare, names)}
        if name not in known and (close := slip_for(name, known)):
            raise InputError(f"{place}: there is no tool named {name}. Did you mean {close}?")
    named = claude_code.named_in(rules)
    specs = [
        ToolSpec(name if name in named else claude_code.bare(name), "", _ANY_ARGUMENTS)
        for name in names
    ]
    problems = check_policy(rules, specs, others=claude_code.BUILT_IN, complete=False)
    warnings = warnings_of(problems, policy)
    agent.check_writes(names)
    return warnings


def _expected(listed: CaseList) -> dict[str, str]:
    """Each tool that a case names, with the place of the first such case."""
    return {
        name: listed.places[case.id]
        for case in reversed(listed.cases)
        if case.expect
        for name in (
            *case.expect.never_call,
            *([case.expect.call.tool] if case.expect.call else []),
        )
    }
