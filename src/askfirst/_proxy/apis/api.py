"""What the proxy needs to know of an API, and the parts that the three have in common."""

import json
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from askfirst._messages import Call
from askfirst._proxy.errors import Refused
from askfirst._proxy.history import Entry
from askfirst._session import Slot
from askfirst.adapters._wire import TEXTS, Json, Response

OURS = "askfirst"
"""It stands in the id of all that the proxy has written."""
# Claude Code and Codex put their own notes under the user's role, and into results.
_NOTE = re.compile(
    r"^<(system-reminder|environment_context|user_instructions)>.*?(?:</\1>|\Z)", re.S | re.M
)


class Api(ABC):
    name: ClassVar[str]
    path: ClassVar[str]
    counting_path: ClassVar[str | None] = None
    ask_tool: ClassVar[Json]

    @abstractmethod
    def entries(self, body: Json) -> Iterator[Entry]:
        """A request's history. A system prompt that is no message has no pieces."""

    @abstractmethod
    def ungoverned(self, body: Json) -> Iterator[tuple[str, str]]:
        """The keys of a request with which none of it can be governed, each with the reason."""

    @abstractmethod
    def hidden_tools(self, body: Json) -> Iterator[str]:
        """The kinds of tool in a request whose calls the gate would not see."""

    def named(self, tool: Json) -> Iterator[tuple[str, Json]]:
        """The tools that an item of `tools` declares."""
        if "name" in tool:
            yield tool["name"], tool

    @abstractmethod
    def output_format(self, body: Json) -> Any:
        """The part of a request that asks for structured output, if it has one."""

    @abstractmethod
    def request(self, body: Json, pieces: list[Json], briefing: str) -> Json:
        """`body` with another history, and with `briefing` at the end of its system prompt."""

    @abstractmethod
    def read(self, reply: Json, position: int) -> Response: ...

    @abstractmethod
    def results(self, turn: Response, slots: Sequence[Slot], follow_up: str) -> list[Json]: ...

    @abstractmethod
    def with_result(self, entry: Entry, told: str) -> Json: ...

    def with_marks(self, entry: Entry, pieces: list[Json]) -> list[Json]:
        """`pieces`, with the cache marks of the entry whose place they take."""
        return pieces

    @abstractmethod
    def blank(self, model: str, prompt: int = 0, output: int = 0) -> Json:
        """A reply that holds nothing yet, with these counts of tokens."""

    @abstractmethod
    def rewritten(self, reply: Json, turn: Response, text: str, calls: Sequence[Call]) -> Json:
        """`reply`, which was read as `turn`, with its reasoning and only this text and calls."""

    @abstractmethod
    def gathered(self, events: Iterable[Json]) -> Json:
        """The reply that a stream's events add up to."""

    @abstractmethod
    def streamed(self, reply: Json, body: Json) -> Iterator[str]: ...

    def references(self, body: Json) -> list[str]:
        """The ids of earlier replies' items that a request names in place of holding them."""
        return []

    def resolved(self, body: Json, items: Mapping[str, Json]) -> Json:
        return body

    def finish(self, reply: Json, body: Json) -> dict[str, Json]:
        """Make a reply fit the client's request. Returns the items that it may refer to later."""
        return {}

    def error(self, status: int, message: str) -> Json:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def tokens(self, usage: Json) -> tuple[int, int, int, int]:
        """Of the prompt, the output, and the prompt's parts read from and written to the cache."""
        details = usage.get("input_tokens_details") or usage.get("prompt_tokens_details") or {}
        return (
            usage.get("input_tokens") or usage.get("prompt_tokens") or 0,
            usage.get("output_tokens") or usage.get("completion_tokens") or 0,
            details.get("cached_tokens") or 0,
            details.get("cache_write_tokens") or 0,
        )


def words(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if part["type"] in TEXTS)


def from_user(piece: Json) -> Entry:
    whole = words(content := piece["content"])
    said = _NOTE.sub("", whole).strip()
    is_note = whole.strip() and not said
    return Entry("system" if is_note else "user", [piece], said, content=content)


def without_notes(content: Any) -> Any:
    if isinstance(content, str):
        return _NOTE.sub("", content).rstrip() if "</system-reminder>" in content else content
    if not isinstance(content, list):
        return content
    parts = (
        {"type": "text", "text": without_notes(part["text"])} if part.get("type") in TEXTS else part
        for part in content
    )
    return [part for part in parts if part.get("text") != ""] or ""


def in_place_of(content: Any, text: str) -> Any:
    """`text` as a result's content, with any cache mark that `content` has."""
    marked = [part for part in content if "cache_control" in part] if type(content) is list else []
    mark = marked[-1]["cache_control"] if marked else None
    return [{"type": "text", "text": text, "cache_control": mark}] if mark else text


def with_briefing(content: Any, briefing: str) -> Any:
    """A block of its own comes after the client's cache marks."""
    if isinstance(content, list):
        return [*content, {"type": "text", "text": briefing}]
    return f"{content}\n\n{briefing}" if content else briefing


def new_id(prefix: str) -> str:
    return f"{prefix}{OURS}{secrets.token_hex(12)}"


def event(data: Json) -> str:
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def events_in(stream: bytes) -> Iterator[Json]:
    for block in re.split(rb"\r?\n\r?\n", stream):
        lines = [line[5:] for line in block.splitlines() if line.startswith(b"data:")]
        if (text := b"\n".join(lines).strip()) and text != b"[DONE]":
            data = json.loads(text)
            if error := data.get("error") or (data.get("type") == "error" and data):
                said = error.get("message") if isinstance(error, dict) else error
                raise Refused(502, f"The upstream's stream ended with an error: {said}")
            yield data


def cut_short() -> Refused:
    return Refused(502, "The upstream's stream ended before its reply did. Try again.")
