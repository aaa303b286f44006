"""What a conversation remembers beside its gate, and the files in which the CLI keeps the rest."""

import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from pydantic import TypeAdapter

from askfirst._errors import InputError
from askfirst._gate import Question
from askfirst._messages import plain_data
from askfirst.adapters._history import State

ADAPTER = "claude_sdk"
_FORMAT, _VERSION = f"askfirst.{ADAPTER}", 1
_FLUSH_SECONDS = 30

Row = dict[str, Any]


@dataclass(slots=True)
class Memory:
    state: State = "answered"
    text: str | None = None
    handoff: str | None = None
    entry: str | None = None
    """The id of the inbox's entry that it waits for, or whose resume has no answer yet."""
    waiting: list[Question] = field(default_factory=list)
    """The open round, while it has not been put to the user."""
    wrote: bool = False
    """Whether a write has run in this request."""
    introduced: bool = False
    """Whether the model has been told what is known about the user."""
    scheduled: list[str] = field(default_factory=list)
    """Prompts that the model has written to wake itself with."""


@cache
def _adapter() -> TypeAdapter[Memory]:
    return TypeAdapter(Memory)


def dump(memory: Memory, **more: str) -> dict[str, Any]:
    return {"format": _FORMAT, "version": _VERSION, "memory": plain_data(memory), **more}


def load(saved: Any, key: str, where: str) -> tuple[Memory, str]:
    """The memory, and the text that was dumped beside it as `key`."""
    try:
        saved = json.loads(saved) if isinstance(saved, bytes) else saved
        if saved["format"] != _FORMAT:
            raise ValueError(saved["format"])
        if saved["version"] <= _VERSION:
            return _adapter().validate_python(saved["memory"]), saved[key]
    except (ValueError, KeyError, TypeError):
        # The cause would quote the user's words.
        raise InputError(
            f"{where} is not as askfirst saved it. Restore it, or start a new conversation."
        ) from None
    raise InputError(
        f"{where} was saved in format {saved['version']}, and this release reads up to "
        f"{_VERSION}. Upgrade askfirst."
    )


def file_beside(transcript: str) -> Path:
    """In the conversation's own folder, which is deleted with it."""
    return Path(transcript).with_suffix("") / "askfirst.json"


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:  # Its owner's only.
        file.write(content)
    Path(file.name).replace(path)


async def transcript_at(hook: Row) -> str:
    """The CLI's transcript, once it holds the turn that a hook is about. The CLI writes it late."""
    path, is_whole = hook["transcript_path"], _reaches(hook)
    with suppress(TimeoutError):
        async with asyncio.timeout(_FLUSH_SECONDS):
            while True:
                with suppress(FileNotFoundError):
                    content = await asyncio.to_thread(Path(path).read_bytes)
                    text = content[: content.rfind(b"\n") + 1].decode()
                    if is_whole(list(_blocks(text))):
                        return text
                await asyncio.sleep(0.05)
    raise InputError(
        f"The question cannot be deferred, because the CLI has not written this turn to {path}. "
        "Leave its session persistence on, and let this process read that file."
    )


def _blocks(transcript: str) -> Iterator[Row]:
    for row in map(json.loads, filter(None, transcript.split("\n"))):
        if row.get("type") in ("user", "assistant"):
            content = row["message"]["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            yield from ({**block, "role": row["type"]} for block in blocks)


def _reaches(hook: Row) -> Callable[[list[Row]], bool]:
    if hook["hook_event_name"] == "PreToolUse":
        return lambda blocks: any(block.get("id") == hook["tool_use_id"] for block in blocks)
    if hook["hook_event_name"] == "PostToolBatch":
        return _has_results([each["tool_use_id"] for each in hook["tool_calls"]])
    return _ends_with(hook.get("last_assistant_message", ""))


def _has_results(ids: list[str]) -> Callable[[list[Row]], bool]:
    return lambda blocks: {block.get("tool_use_id") for block in blocks} >= set(ids)


def _ends_with(text: str) -> Callable[[list[Row]], bool]:
    return lambda blocks: any(
        last["role"] == "assistant" and "text" in last and last["text"].strip() in text
        for last in blocks[-1:]
    )
