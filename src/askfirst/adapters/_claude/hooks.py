"""The hooks. Each finds its conversation, fails closed, and goes before the application's."""

import asyncio
import json
import logging
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from claude_agent_sdk import HookMatcher

from askfirst._messages import as_data
from askfirst._session import Memory, RecordedGate, Session, Setup
from askfirst.adapters._claude import files, outputs, tools
from askfirst.adapters._claude.events import BeforeAsking, Events
from askfirst.adapters._claude.outputs import HALT, Json
from askfirst.adapters._claude.watching import Watching

Hooks = dict[Any, list[HookMatcher]]
PATIENCE = 20 * 24 * 3600
"""The seconds that a hook may wait for a person. The CLI's timers overflow at 24 days."""
_MOST_KEPT = 1024
_SECONDS = 600
"""The CLI's limit for a hook that sets none."""

_METHODS = {
    "UserPromptSubmit": "prompt",
    "MessageDisplay": "display",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "PostToolBatch": "batch",
    "Stop": "stop",
}
_SAVING = ("UserPromptSubmit", "PostToolBatch", "Stop")
_REWRITES = {
    "MessageDisplay": ("delta", "displayContent"),
    "PreToolUse": ("tool_input", "updatedInput"),
    "PostToolUse": ("tool_response", "updatedToolOutput"),
}
"""By event, the key of an input and the key of the output that replaces it."""
_UNCHECKED = "This could not be checked, so it was stopped."

_log = logging.getLogger("askfirst")
_T = TypeVar("_T")


class Sessions:
    """The conversations of one `guard`, by the SDK's session id."""

    def __init__(self, setup: Setup, before_asking: BeforeAsking | None, *, persist: bool) -> None:
        self.setup, self._before_asking, self._persist = setup, before_asking, persist
        self.resumed: dict[str, Events] = {}
        """Those that hold an inbox's entry, and so cannot be read back from a file."""
        self.handed_back: set[str] = set()
        """Those whose next prompt is the agent's again. Their state may still be on disk."""
        self._recent: OrderedDict[str, Events] = OrderedDict()
        self._outputs: OrderedDict[tuple[object, ...], asyncio.Future[Json]] = OrderedDict()

    def find(self, id: str) -> Events | None:
        return self.resumed.get(id) or self._recent.get(id)

    def release(self, id: str) -> None:
        """End a resume. If it is unfinished, the right to go on passes to the entry's next one."""
        events = self.resumed.pop(id)
        _keep(self._recent, id, events)
        events.session.resume = None

    def hooks(self, theirs: Mapping[Any, list[HookMatcher]]) -> Hooks:
        merged = {event: list(matchers) for event, matchers in theirs.items()}
        for event in _METHODS:
            if not self.setup.enforce:
                merged[event] = [HookMatcher(hooks=[self._hook]), *merged.get(event, [])]
                continue
            blocks = event in ("UserPromptSubmit", "PreToolUse")
            ours = HookMatcher(None, [self._hook], PATIENCE, "block" if blocks else None)
            others = merged.get(event, [])
            merged[event] = [ours, *(map(self._behind, others) if event in _REWRITES else others)]
        return merged

    async def _hook(self, data: Any, *_: object) -> Any:
        event = data["hook_event_name"]
        if event not in _REWRITES:
            return await self._decide(event, data)
        key = (event, *map(data.get, ("session_id", "tool_use_id", "message_id", "index")))
        if key not in self._outputs:
            _keep(self._outputs, key, asyncio.ensure_future(self._decide(event, data)))
        return await self._outputs[key]

    def _behind(self, matcher: HookMatcher) -> HookMatcher:
        """The CLI runs hooks at once and takes the last rewrite, which could undo a redaction."""

        def waiting(hook: Any) -> Any:
            async def after_ours(data: Any, *rest: object) -> Any:
                event = data["hook_event_name"]
                given, rewritten = _REWRITES[event]
                ours = (await self._hook(data)).get("hookSpecificOutput", {})
                seen = {**data, given: ours[rewritten]} if rewritten in ours else data
                try:  # Its time starts here, and so leaves out the user's.
                    return await asyncio.wait_for(hook(seen, *rest), matcher.timeout or _SECONDS)
                except TimeoutError:
                    if event != "PreToolUse":
                        raise
                    return outputs.deny("A hook timed out.")  # As the CLI would.

            return after_ours

        return replace(matcher, hooks=[*map(waiting, matcher.hooks)], timeout=PATIENCE)

    async def _decide(self, event: str, data: Json) -> Json:
        events = None
        try:
            id, known = data["session_id"], self.find(data["session_id"])
            kind = Events if self.setup.enforce else Watching
            events = known or kind(Session(self.setup, Memory(id)), "", self._before_asking)
            _keep(self._recent, id, events)
            if not known or event == "UserPromptSubmit":
                self._read(events, data)
            if event == "UserPromptSubmit" and id in self.handed_back:
                self.handed_back.remove(id)
                events.session.hand_back()
            try:
                output: Json = await getattr(events, _METHODS[event])(data)
                return output
            finally:
                _keep(self._recent, id, events)  # Others may have come while the user thought.
                if event in _SAVING:
                    self._write(events, data)
        except Exception as error:
            _log.error("The %s hook failed with %s.", event, type(error).__name__)
            return _closed(event, data, events, error) if self.setup.enforce else {}

    def _read(self, events: Events, data: Json) -> None:
        """Another process may have held this conversation's last turn."""
        path = files.file_beside(data["transcript_path"])
        if self._persist and path.exists() and (content := path.read_bytes()) != events.on_disk:
            memory = files.load(saved := as_data(content.decode(errors="replace")), str(path))
            memory.id = data["session_id"]
            gate = RecordedGate.restore(self.setup.policy, saved.get("gate"))
            events.session = Session(self.setup, memory, gate, events.session.resume)
            events.on_disk = content

    def _write(self, events: Events, data: Json) -> None:
        if self._persist:
            saved = events.session.memory.dump(files.ADAPTER, gate=events.session.gate.save())
            content = json.dumps(saved).encode()
            files.write_private(files.file_beside(data["transcript_path"]), content)
            events.on_disk = content


def _keep(recent: OrderedDict[Any, _T], key: object, value: _T) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > _MOST_KEPT:
        recent.popitem(last=False)


def _closed(event: str, data: Json, events: Events | None, error: Exception) -> Json:
    if events:
        events.fault = events.fault or error
        if event.startswith("PostToolUse"):
            events.expose(str(data.get("tool_name")))
    if event == "PostToolUse":
        withheld = tools.in_shape(data.get("tool_response"), _UNCHECKED)
        return outputs.specific(event, updatedToolOutput=withheld)
    closed = {
        "UserPromptSubmit": outputs.block(_UNCHECKED),
        "MessageDisplay": outputs.display(""),
        "PreToolUse": outputs.deny(_UNCHECKED),
    }
    return closed.get(event, HALT)
