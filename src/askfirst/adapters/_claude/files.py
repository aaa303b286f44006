"""The files of a conversation: the CLI's transcript, and the saved session beside it."""

import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from askfirst._errors import InputError
from askfirst._session import Memory

ADAPTER = "claude_sdk"
_FLUSH_SECONDS = 30

Row = dict[str, Any]


def load(saved: object, where: str) -> Memory:
    damaged = f"{where} is not as askfirst saved it. Restore it, or start a new conversation."
    return Memory.load(saved, ADAPTER, damaged)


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
