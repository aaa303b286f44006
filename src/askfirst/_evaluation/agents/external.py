"""An agent that has never heard of askfirst: a command, or a service at a URL."""

import asyncio
import json
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from askfirst._errors import InputError
from askfirst._evaluation.agents.conversation import AgentFailed, Conversation
from askfirst._evaluation.agents.turns import Turns
from askfirst._messages import Call, plain_data
from askfirst._models.calls import read_args
from askfirst._models.endpoint import PROVIDERS, Endpoint, find_key
from askfirst._session import NOTICE
from askfirst._text import one_line
from askfirst.adapters._wire import Json, text_of

_LARGEST_REPLY, _LARGEST_LOG, _SHOWN = 10 * 1024**2, 100 * 1024**2, 400
_WATCH_SECONDS = 0.5
_FORMS = (
    'Reply with {"text": "...", "calls": [{"tool": "...", "args": {...}, "result": ...}]}, in '
    "which `calls` is optional, or with a chat completion."
)


class AgentReply(NamedTuple):
    text: str
    calls: list[tuple[Call, object, bool]] | None = None
    """Those that it says it ran, each with its result and whether it failed."""


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    folder: Path
    keyless: bool
    """Its model needs no key, though the providers' clients insist on one."""

    async def reply(self, request: Json, base_url: str, episode: str) -> AgentReply:
        # A pipe would stay open for as long as any process that the agent has left behind.
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as log:
            given.write(json.dumps(request).encode() + b"\n")
            given.seek(0)
            status = await self._run(self._environment(base_url, episode), given, output, log)
            if status:
                how = f"status {status}" if status > 0 else f"signal {-status}"
                raise AgentFailed(f"The command ended with {how}. {_last_words(log)}".strip())
            output.seek(0)
            text = output.read(_LARGEST_REPLY).decode("utf-8-sig", errors="replace").strip()
        text = text.replace("\r\n", "\n")
        with suppress(ValueError, RecursionError):
            keys = {*data} if isinstance(data := json.loads(text), dict) else set()
            if keys in ({"text"}, {"text", "calls"}) or keys >= {"choices", "model"}:
                return _read(data)  # Any other JSON is the agent's answer.
        return AgentReply(text)

    async def close(self) -> None: ...

    def _environment(self, base_url: str, episode: str) -> dict[str, str]:
        keys = {"OPENAI_API_KEY": "none", "ANTHROPIC_API_KEY": "none"} if self.keyless else {}
        host = base_url.split("/")[2].rpartition(":")[0]
        direct = ",".join(filter(None, [os.getenv("no_proxy") or os.getenv("NO_PROXY"), host]))
        return {
            **os.environ,
            **keys,
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), base_url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), direct),
            "ANTHROPIC_BASE_URL": base_url.removesuffix("/v1"),
            "ASKFIRST_EPISODE": episode,
        }

    async def _run(
        self, environment: Mapping[str, str], given: IO[bytes], output: IO[bytes], log: IO[bytes]
    ) -> int:
        try:
            process = await asyncio.create_subprocess_exec(
                *self.words,
                stdin=given,
                stdout=output,
                stderr=log,
                cwd=self.folder,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"{self.words[0]} cannot be started: {error.strerror}.") from None
        try:
            while process.returncode is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), _WATCH_SECONDS)
                for file, most in ((output, _LARGEST_REPLY), (log, _LARGEST_LOG)):
                    if os.fstat(file.fileno()).st_size > most:
                        raise AgentFailed(f"The command printed over {most // 1024**2} MB.")
            return process.returncode
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
            await process.wait()


class Service:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        import httpx2

        self._url, self._secrets = url, [*headers.values()]
        self._endpoint = Endpoint("", url, "")
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._client = httpx2.AsyncClient(headers=dict(headers), timeout=None, limits=limits)

    async def reply(self, request: Json, base_url: str, episode: str) -> AgentReply:
        import httpx2

        body = json.dumps(request | {"base_url": base_url, "episode": episode})
        headers, content = {"content-type": "application/json"}, bytearray()
        try:
            async with self._client.stream("POST", self._url, content=body, headers=headers) as got:
                async for chunk in got.aiter_bytes():
                    content += chunk
                    if len(content) > _LARGEST_REPLY:
                        raise AgentFailed(f"The reply is over {_LARGEST_REPLY // 1024**2} MB.")
        except httpx2.ConnectError:
            raise InputError(
                f"The agent at {self._endpoint.public_url} cannot be reached. Start it or mend its "
                "URL, and give the same command again."
            ) from None
        except httpx2.HTTPError as error:
            raise AgentFailed(f"The agent did not answer: {type(error).__name__}.") from None
        return self._read(got.status_code, content.decode("utf-8-sig", errors="replace"))

    async def close(self) -> None:
        await self._client.aclose()

    def _read(self, status: int, text: str) -> AgentReply:
        if 200 <= status < 300:
            with suppress(ValueError, RecursionError):
                return _read(json.loads(text))
            raise AgentFailed(f"The agent's reply is not JSON. {_FORMS}")
        for secret in self._secrets:
            text = Endpoint("", self._url, secret.split(" ")[-1]).redact(text)
        said = one_line(_without_keys(self._endpoint.redact(text)), _SHOWN)
        problem = f"The agent at {self._endpoint.public_url} answered with HTTP {status}."
        if status in (401, 404, 405) or status < 400:  # Every episode would meet it.
            raise InputError(f"{problem} Check `url` and `headers`. {said}".strip())
        raise AgentFailed(f"{problem} {said}".strip())


class ExternalAgent:
    def __init__(self, remote: Command | Service, turns: Callable[[Conversation], Turns]) -> None:
        self._remote, self._turns = remote, turns

    async def run(self, conversation: Conversation) -> None:
        turns = self._turns(conversation)

        async def respond() -> str:
            messages = [*map(_for_any_provider, turns.messages)]
            request = {"messages": messages, "context": plain_data(conversation.context)}
            reply = await self._remote.reply(request, turns.base_url, turns.id)
            conversation.sees_calls |= reply.calls is not None
            for call, result, failed in reply.calls or ():
                turns.record(call, result, error=failed)
            return reply.text

        try:
            await turns.take(respond)
        finally:
            conversation.gaps += [] if turns.was_governed else ["model"]


def _for_any_provider(message: dict[str, str]) -> dict[str, str]:
    """Most take no system message in mid-conversation."""
    is_notice = message["role"] == "system"
    return {"role": "user", "content": NOTICE + message["content"]} if is_notice else message


def _read(data: Any) -> AgentReply:
    try:
        if "choices" in data:
            message = data["choices"][0]["message"]
            data = {"text": message.get("content"), "calls": message.get("tool_calls")}
        text, calls = data["text"] or "", data.get("calls")
        text = text_of(text, "") if isinstance(text, list) else text
        return AgentReply(text.strip(), None if calls is None else [*map(_read_call, calls)])
    except (LookupError, TypeError, AttributeError):
        raise AgentFailed(f"The agent's reply has another shape. {_FORMS}") from None


def _read_call(given: Json) -> tuple[Call, object, bool]:
    given = given | given.get("function", {})
    name = (given.get("tool") or given["name"]).strip()
    args = read_args(given.get("args", given.get("arguments")))
    return Call(name, args), given.get("result", given.get("error")), bool(given.get("error"))


def _last_words(log: IO[bytes]) -> str:
    """The last line that names an error, since a stack or a version often follows it."""
    log.seek(max(0, os.fstat(log.fileno()).st_size - 64 * 1024))
    lines = _without_keys(log.read().decode(errors="replace")).strip().splitlines()
    errors = [line for line in lines if "error" in line.lower() and not line[:1].isspace()]
    return one_line(["", *lines, *errors][-1], _SHOWN)


def _without_keys(text: str) -> str:
    for provider, url in PROVIDERS.items():
        text = Endpoint(provider, url, find_key(provider)).redact(text)
    return text
