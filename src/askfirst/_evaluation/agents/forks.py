"""The points at which a conversation on the Claude Agent SDK can be taken up again."""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from uuid import uuid4

from askfirst._evaluation.agents.events import Event

_WAITING = "This did not run, because a question to the user is open."


@dataclass(frozen=True, kw_only=True)
class Fork:
    """A conversation as it stood while a round of questions was open."""

    events: list[Event]
    saved: dict[str, Any]
    """The adapter's memory, with the `gate` and the CLI's `transcript`."""
    cwd: str
    files: Path
    """A copy of `cwd`."""

    @property
    def model_calls(self) -> int:
        rows = _rows(self.saved["transcript"])
        return len({row["message"]["id"] for row in rows if row["type"] == "assistant"})

    def moved_to(self, cwd: str) -> dict[str, Any]:
        """What was saved, with its paths leading into another copy of the working directory."""
        old, new = Path(self.cwd).parent.name, Path(cwd).parent.name
        moved: dict[str, Any] = json.loads(json.dumps(self.saved).replace(old, new))
        return moved


class Forks:
    """One episode's forks, by round."""

    def __init__(self) -> None:
        self._forks: dict[int, Fork] = {}
        self._folder: TemporaryDirectory[str] | None = None
        self.transcripts: set[Path] = set()
        """The CLI's own files, which it writes only because the episode is to be forked."""

    def get(self, round: int | None) -> Fork | None:
        return None if round is None else self._forks.get(round)

    def add(self, round: int, fork: Fork) -> None:
        self._forks[round] = fork

    def new_folder(self) -> Path:
        """It lasts until `close`."""
        if not self._folder:
            self._folder = TemporaryDirectory(prefix="askfirst-", ignore_cleanup_errors=True)
        return Path(mkdtemp(dir=self._folder.name))

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
        for path in self.transcripts:
            shutil.rmtree(path.with_suffix(""), ignore_errors=True)
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()


def with_results(transcript: str) -> str:
    """With a result for each call that has none. On resuming, the CLI would drop such a turn."""
    rows = _rows(transcript)
    blocks = [b for row in rows for b in row["message"]["content"] if isinstance(b, dict)]
    answered = {block.get("tool_use_id") for block in blocks}
    last = rows[-1]
    for block in blocks:
        if block["type"] == "tool_use" and block["id"] not in answered:
            result = {"type": "tool_result", "tool_use_id": block["id"], "content": _WAITING}
            message = {"role": "user", "content": [result]}
            last = {key: last[key] for key in ("sessionId", "timestamp", "cwd") if key in last} | {
                "type": "user",
                "uuid": str(uuid4()),
                "parentUuid": last["uuid"],
                "isSidechain": False,
                "message": message,
            }
            transcript += json.dumps(last) + "\n"
    return transcript


def _rows(transcript: str) -> list[dict[str, Any]]:
    rows = map(json.loads, filter(None, transcript.split("\n")))
    return [row for row in rows if row.get("type") in ("user", "assistant")]
