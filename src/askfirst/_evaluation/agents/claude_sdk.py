"""An agent on the Claude Agent SDK. Its asking arm runs the adapter that production runs."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, ResultError, ResultMessage, query

from askfirst._drafting import claude_code
from askfirst._errors import InputError
from askfirst._evaluation.agents.conversation import Conversation, Ended
from askfirst._evaluation.agents.events import Ran
from askfirst._evaluation.agents.forks import Fork, Forks, with_results
from askfirst._evaluation.agents.spending import report_own
from askfirst._gate import Question, Replies, has_failed
from askfirst._policy import effect_of, rules_for
from askfirst._results import read_result
from askfirst._session import (
    Memory,
    RecordedGate,
    Session,
    Setup,
    Turn,
    put,
    recount,
    replied,
)
from askfirst.adapters._claude import files, outputs, tools
from askfirst.adapters._claude.hooks import PATIENCE
from askfirst.adapters._claude.options import (
    NO_FILES,
    GatedOptions,
    forked,
    install,
    with_instructions,
    without_gate,
)
from askfirst.adapters._claude.outputs import HALT, Json

Hook = Callable[[Json], Awaitable[Json]]


@dataclass(frozen=True, kw_only=True)
class SdkAgent:
    make: Callable[[], ClaudeAgentOptions]
    folder: Path
    """Where a relative working directory starts, and the default one."""
    unseen: Collection[Path]
    """The files that say what the cases expect."""
    expected: Collection[str]
    """The tools that the cases name."""
    check_writes: Callable[[Iterable[str]], None]

    forks: Forks | None = None
    round: int | None = None

    def forking(self, forks: Forks | None, round: int | None) -> "SdkAgent":
        """This agent, adding to `forks` at each round of questions, or starting from `round`."""
        return replace(self, forks=forks, round=round)

    @property
    def records_forks(self) -> bool:
        return self.forks is not None and self.round is None

    async def run(self, conversation: Conversation) -> None:
        async def play() -> None:
            async with self._options() as options:
                await _Episode(self, conversation, str(options.cwd)).play(options)

        await conversation.toolbox.run(play)  # Its hooks and tools are the user's own code.

    async def tool_names(self) -> list[str]:
        """The CLI lists them before it takes a prompt. That is refused, so no model is called."""

        async def refuse(_: Json) -> Json:
            return outputs.block("Only the list of tools is wanted.")

        async with self._options() as options:
            quiet = _with_hooks(replace(options, hooks={}), UserPromptSubmit=refuse)
            data = [getattr(each, "data", {}) async for each in query(prompt="?", options=quiet)]
        return [name for each in data if each.get("subtype") == "init" for name in each["tools"]]

    @asynccontextmanager
    async def _options(self) -> AsyncIterator[ClaudeAgentOptions]:
        """Fresh options, for a new conversation in a copy of the working directory."""
        options = without_gate(self.make())
        fork = self.forks.get(self.round) if self.forks else None
        source = fork.files if fork else (self.folder / (options.cwd or "")).resolve()
        if not source.is_dir():
            raise InputError(f"The agent's `cwd` is {source}, which is no folder. Name one.")
        with TemporaryDirectory(prefix="askfirst-", ignore_cleanup_errors=True) as folder:
            copy = Path(folder).resolve() / source.name
            await asyncio.to_thread(shutil.copytree, source, copy, True, self._left_out)
            extra = {key: value for key, value in options.extra_args.items() if key != NO_FILES}
            yield replace(
                options,
                cwd=copy,
                resume=None,
                session_id=None,
                session_store=None,
                continue_conversation=False,
                extra_args=extra if self.records_forks else extra | {NO_FILES: None},
            )

    def _left_out(self, folder: str, names: list[str]) -> list[str]:
        """Also the stored runs, and virtual environments, which do not work once moved."""
        return [
            name
            for name in names
            if name == ".askfirst"
            or (path := Path(folder, name)) in self.unseen
            or os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110 - It never raises.
        ]


class _Episode:
    def __init__(self, agent: SdkAgent, conversation: Conversation, cwd: str) -> None:
        self._agent, self._conversation, self._cwd = agent, conversation, cwd
        self._policy = claude_code.with_built_ins(conversation.policy)
        self._stopped: BaseException | None = None
        """What a hook raised, which the SDK would swallow."""

    async def play(self, options: ClaudeAgentOptions) -> None:
        conversation, gated, prompt = self._conversation, None, self._conversation.prompt
        hooks: dict[str, Hook] = {
            "PreToolUse": self._before,
            "PostToolUse": self._after,
            "PostToolUseFailure": self._after,
            "PostToolBatch": self._step,
            "Stop": self._stop,
        }
        if conversation.can_ask:
            keep = self._keep_fork if self._agent.records_forks else None
            known, listener = conversation.context, conversation.setup.listener
            reader = conversation.setup.reader
            setup = Setup(
                files.ADAPTER, self._policy, known, self._ask, listener=listener, reader=reader
            )
            options = gated = install(options, setup, keep)
            if (forks := self._agent.forks) and (fork := forks.get(self._agent.round)):
                prompt, options = await self._from_fork(fork, forks.new_folder(), gated, setup)
        else:
            options = replace(options, disallowed_tools=[*options.disallowed_tools, *self._asks()])
            if conversation.instructions:
                options = replace(options, **with_instructions(options, conversation.instructions))
            hooks["UserPromptSubmit"] = self._introduce
        watching = {event: self._caught(event, hook) for event, hook in hooks.items()}
        result = await self._last_result(prompt, _with_hooks(options, **watching))
        if gated:
            outcome = gated.outcome(result)
            if outcome.state == "handed_over":
                conversation.hand_over(summary=outcome.handoff)
            if outcome.text is not None:
                conversation.finish(outcome.text)
        if result.structured_output is not None:
            conversation.finish(outputs.joined(result.result or "", conversation.answer))

    async def _keep_fork(self, session: Session, known: Memory, data: Json) -> None:
        forks, conversation = self._agent.forks, self._conversation
        assert forks
        transcript = with_results(await files.transcript_at(data))
        copy = forks.new_folder() / Path(self._cwd).name
        await asyncio.to_thread(shutil.copytree, self._cwd, copy, True)
        saved = known.dump(files.ADAPTER, gate=session.gate.save(), transcript=transcript)
        fork = Fork(events=list(conversation.events), saved=saved, cwd=self._cwd, files=copy)
        forks.add(conversation.rounds + 1, fork)

    async def _from_fork(
        self, fork: Fork, folder: Path, options: GatedOptions, setup: Setup
    ) -> tuple[str, GatedOptions]:
        """As a deferred question is resumed: the replies come as the next prompt."""
        saved = fork.moved_to(self._cwd)
        (path := folder / "fork.jsonl").write_bytes(saved["transcript"].encode())
        await self._conversation.recall(fork.events, fork.model_calls)
        gate = RecordedGate.restore(setup.policy, saved["gate"])
        session = Session(setup, files.load(saved, "A fork"), gate)
        asked = session.memory.waiting
        session.replies(replies := await self._ask(asked), Turn(questions=asked))
        return (prompt := replied(asked, replies)), forked(options, path, session, prompt)

    async def _last_result(self, prompt: str, options: ClaudeAgentOptions) -> ResultMessage:
        result = None
        messages: Any = query(prompt=prompt, options=options)
        try:
            async with aclosing(messages):
                async for message in messages:
                    result = message if isinstance(message, ResultMessage) else result
        except ResultError:
            if not (result and result.subtype.startswith("error_max_")):
                raise
            raise Ended(f"It reached its own limit ({result.subtype}).") from None
        finally:
            report_own((result and result.total_cost_usd) or None)
        if self._stopped:
            raise self._stopped
        if not result or result.is_error:
            raise RuntimeError(result.result if result else "The CLI gave no result.")
        return result

    def _caught(self, event: str, hook: Hook) -> Hook:
        async def caught(data: Json) -> Json:
            if self._agent.forks and self._agent.records_forks:
                self._agent.forks.transcripts.add(Path(data["transcript_path"]))
            try:
                if not self._stopped:
                    return await hook(data)
            except (Exception, Ended) as error:
                self._stopped = error
            return HALT | (outputs.deny("The episode is over.") if event == "PreToolUse" else {})

        return caught

    def _asks(self) -> list[str]:
        own = [name for name, rules in self._policy.tools.items() if rules.effect == "ask"]
        return [claude_code.ASK, *(n if n.startswith("mcp__") else f"mcp__*__{n}" for n in own)]

    async def _introduce(self, _: Json) -> Json:
        return outputs.context("UserPromptSubmit", self._conversation.introduce())

    async def _before(self, data: Json) -> Json:
        self._agent.check_writes([data["tool_name"]])  # A server may list its tools late.
        if data["tool_name"] in claude_code.SUBAGENT and not self._conversation.can_ask:
            waited_for = tools.input_of(tools.call_of(self._policy, data))
            return outputs.specific("PreToolUse", updatedInput=waited_for)
        return {}

    async def _after(self, data: Json) -> Json:
        full, name = data["tool_name"], claude_code.name_in(self._policy, data["tool_name"])
        given = data["error"] if "error" in data else tools.result_of(full, data["tool_response"])
        result = read_result(given).data
        if (effect := effect_of(self._policy, name)) != "ask":
            event = Ran(
                name=full if full in self._agent.expected else claude_code.bare(full),
                args={key: self._relative(value) for key, value in data["tool_input"].items()},
                effect=effect,
                result=result,
                failed="error" in data or has_failed(rules_for(self._policy, name), result),
            )
            self._conversation.log(event)
            self._conversation.note_effect(effect, failed=event.failed)
        return {}

    def _relative(self, value: object) -> object:
        """The copy has another path in each episode."""
        return value.removeprefix(self._cwd + os.sep) if isinstance(value, str) else value

    async def _step(self, _: Json) -> Json:
        self._conversation.step()
        return {}

    async def _stop(self, data: Json) -> Json:
        self._conversation.step()
        if self._conversation.can_ask:
            return {}
        conversation = self._conversation
        turn = conversation.model_turn(data.get("last_assistant_message", ""), [])
        asked, rounds = turn.questions, conversation.rounds
        await conversation.put(turn)
        conversation.end_turn()
        if turn.final:
            conversation.finish(turn.text or "")
            return {}
        replied = conversation.rounds > rounds  # The CLI shows a reply as a hook's words.
        return outputs.block(recount(asked, turn.follow_up) if replied else turn.follow_up)

    async def _ask(self, questions: list[Question]) -> Replies:
        ask = self._conversation.setup.ask
        assert callable(ask)
        try:
            return await put(ask, questions)
        except Ended as error:  # The simulated user failed.
            self._stopped = error
            raise RuntimeError(str(error)) from None


def _with_hooks(options: ClaudeAgentOptions, **added: Hook) -> ClaudeAgentOptions:
    def matcher(hook: Hook) -> HookMatcher:
        async def called(data: Any, *_: object) -> Any:
            return await hook(data)

        return HookMatcher(hooks=[called], timeout=PATIENCE)

    hooks: dict[Any, list[HookMatcher]] = dict(options.hooks or {})
    hooks |= {event: [matcher(hook), *hooks.get(event, [])] for event, hook in added.items()}
    return replace(options, hooks=hooks)
