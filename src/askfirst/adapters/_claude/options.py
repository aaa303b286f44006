"""An application's options with the gate in place."""

import warnings
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from claude_agent_sdk import (
    CanUseToolShadowedWarning,
    ClaudeAgentOptions,
    HookMatcher,
    PermissionResultDeny,
    ResultMessage,
)

from askfirst._drafting.claude_code import ASK, SUBAGENT
from askfirst._errors import InputError
from askfirst._inbox import Inbox
from askfirst._policy import ASK_TOOL
from askfirst._session import Outcome, Session, Setup
from askfirst.adapters._claude import outputs
from askfirst.adapters._claude.events import BeforeAsking, Events
from askfirst.adapters._claude.hooks import Sessions

NO_FILES = "no-session-persistence"
_APPEND = "append-system-prompt"
_PLAN_TOOLS = ["EnterPlanMode", "ExitPlanMode"]
# The CLI ends a turn after 8 replies to questions in prose, and drops the ninth.
_ENV = {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "50"}

_IN_PROSE = "Ask in plain text, and end your turn, when a question has no options."
_FOR_MAIN = "A subagent cannot reach the user. If its report holds a question, you ask it."
_FOR_SUBAGENT = (
    "You cannot reach the user. If your task leaves out a detail that changes the result, and you "
    "cannot look it up, do not guess. Stop, and put the question and its options in your report."
)


@dataclass(frozen=True, slots=True)
class _Installed:
    sessions: Sessions
    original: ClaudeAgentOptions
    changes: dict[str, Any]


@dataclass
class GatedOptions(ClaudeAgentOptions):
    """What `guard` returns."""

    _installed: _Installed = field(kw_only=True, repr=False, compare=False)

    def outcome(self, result: ResultMessage) -> Outcome:
        """How the run that gave `result` ended. Raises what went wrong in a hook, if anything."""
        sessions = self._installed.sessions
        if not isinstance(result, ResultMessage):
            raise InputError(f"`outcome` takes a ResultMessage, not {type(result).__name__}.")
        if not (events := sessions.find(result.session_id)):
            return Outcome(
                "unfinished", conversation_id=sessions.setup.id_in() or result.session_id
            )
        if events.fault:
            raise events.fault
        known, inbox = events.session.memory, sessions.setup.ask
        if known.state != "deferred":
            return replace(known.outcome, questions=[])
        entry = inbox.get(str(events.entry)) if isinstance(inbox, Inbox) else None
        return replace(known.outcome, entry=entry)

    def hand_back(self, session_id: str) -> None:
        """After a hand-off, let the agent have that session's next prompt with these options."""
        self._installed.sessions.handed_back.add(session_id)


def forked(options: GatedOptions, transcript: Path, session: Session, opening: str) -> GatedOptions:
    """Options that go on from a transcript in a conversation of their own, held by `session`."""
    session.memory.own_id = session.memory.conversation_id
    id = session.memory.id = str(uuid4())
    options._installed.sessions.resumed[id] = Events(session, opening)
    return replace(
        options,
        resume=str(transcript),
        fork_session=True,
        session_id=id,
        continue_conversation=False,
        resume_session_at=None,
        resume_drops_turn=None,
        verbatim_prompts=True,  # Or a reply of "@secrets.txt" would attach that file.
    )


def checked(options: object) -> ClaudeAgentOptions:
    if not isinstance(options, ClaudeAgentOptions):
        raise InputError(
            f"The options are of type {type(options).__name__}. Give a ClaudeAgentOptions."
        )
    return options


def install(
    options: ClaudeAgentOptions, setup: Setup, before_asking: BeforeAsking | None = None
) -> GatedOptions:
    options, persist = without_gate(options), NO_FILES not in options.extra_args
    if isinstance(setup.ask, Inbox) and setup.enforce and not persist:
        raise InputError(f"A deferral needs the CLI's transcript. Remove `{NO_FILES}`.")
    sessions = Sessions(setup, before_asking, persist=persist)
    hooks = sessions.hooks(options.hooks or {})
    if not setup.by_default:  # The model is told nothing, and gets no tool.
        installed = _Installed(sessions, options, {"hooks": hooks})
        return GatedOptions(**_values(options) | installed.changes, _installed=installed)
    hooks["SubagentStart"] = [HookMatcher(hooks=[_brief]), *hooks.get("SubagentStart", [])]
    changes = {"hooks": hooks, "env": _ENV | options.env, **(asking := _ask_tool(options))}
    instructions = setup.prompt
    if asking:
        instructions = f"{instructions.replace(ASK_TOOL, ASK)} {_IN_PROSE}"
    else:
        instructions = instructions.replace(f"call {ASK_TOOL}", "ask the user")
    if not isinstance(options.tools, list) or set(options.tools) & set(SUBAGENT):
        instructions += f" {_FOR_MAIN}"
    changes |= with_instructions(options, instructions)
    installed = _Installed(sessions, options, changes)
    return GatedOptions(**_values(options) | changes, _installed=installed)


def without_gate(options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    """The options as they were before `guard`, with what has been replaced in them since."""
    if not isinstance(options, GatedOptions):
        return options
    values, original = _values(options), _values(options._installed.original)
    ours = [key for key, value in options._installed.changes.items() if values[key] is value]
    return ClaudeAgentOptions(**values | {key: original[key] for key in ["hooks", *ours]})


def _values(options: ClaudeAgentOptions) -> dict[str, Any]:
    return {each.name: getattr(options, each.name) for each in fields(ClaudeAgentOptions)}


def _ask_tool(options: ClaudeAgentOptions) -> dict[str, Any]:
    """The changes that add the ask tool and no other. Without any, the model asks in prose."""
    if ASK in options.disallowed_tools:
        return {}
    tools = options.tools
    changes: dict[str, Any] = {"tools": [*tools, ASK] if isinstance(tools, list) else tools}
    if options.can_use_tool or options.permission_prompt_tool_name:
        return changes
    if (options.hooks or {}).get("PermissionRequest"):  # A callback would answer before they do.
        return {}
    # The CLI has the ask tool only beside a callback. That one refuses, so none is shadowed.
    warnings.filterwarnings("ignore", category=CanUseToolShadowedWarning)
    withheld = [*options.disallowed_tools, *_PLAN_TOOLS]
    return changes | {"can_use_tool": _refuse, "disallowed_tools": withheld}


async def _refuse(tool: str, *_: object) -> PermissionResultDeny:
    return PermissionResultDeny(message=f"Permission to use {tool} has not been granted.")


async def _brief(*_: object) -> Any:
    return outputs.context("SubagentStart", _FOR_SUBAGENT)


def with_instructions(options: ClaudeAgentOptions, instructions: str) -> dict[str, Any]:
    prompt: Any = options.system_prompt or ""
    if isinstance(prompt, str):
        return {"system_prompt": outputs.joined(prompt, instructions)}
    if key := {"preset": "append", "custom": "prompt"}.get(prompt["type"]):
        return {"system_prompt": {**prompt, key: outputs.joined(prompt.get(key), instructions)}}
    appended = outputs.joined(options.extra_args.get(_APPEND) or "", instructions)
    return {"extra_args": options.extra_args | {_APPEND: appended}}
