"""The keys of an agent that runs outside askfirst, checked and turned into a way to reach it."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from askfirst._errors import InputError
from askfirst._evaluation.agents.external import Command, Service
from askfirst._evaluation.agents.gateway import Gateway
from askfirst._evaluation.suite.keys import AgentKeys
from askfirst._files.documents import Document
from askfirst._models import Endpoint, open_model
from askfirst._models.endpoint import checked_url, is_http, is_local


@dataclass(frozen=True)
class External:
    remote: Command | Service
    name: str
    """For the report. An argument or a query may hold a key, and is left out."""
    files: list[Path]
    """Those that the command names."""


def open_gateway(agent: AgentKeys, document: Document, folder: Path) -> Gateway:
    upstream, where = agent.upstream, document.where("agent", "upstream")
    if upstream is None or not is_local(upstream):
        url = None if upstream is None else checked_url(upstream, f"{where}: `upstream`")
        return Gateway(url, agent.allow, agent.proxy_host)
    try:
        return Gateway(open_model(upstream, folder=folder), agent.allow, agent.proxy_host)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def open_external(
    agent: AgentKeys, gateway: Gateway, document: Document, folder: Path
) -> External | None:
    if agent.command is None and agent.url is None:
        return None
    if document.data.get("tools"):
        raise InputError(f"{document.where('tools')}: this agent has its own. Remove `tools`.")
    if agent.url is not None:
        if not is_http(url := agent.url.strip()):  # It is not quoted, since it may hold a key.
            where = document.where("agent", "url")
            raise InputError(f"{where}: give a whole URL, such as http://localhost:3000/chat.")
        where = document.where("agent", "headers")
        headers = {name: _filled(value, where) for name, value in agent.headers.items()}
        return External(Service(url, headers), Endpoint("", url, "").public_url, [])
    words = _words(agent.command or "", folder, document.where("agent", "command"))
    named = [word for word in words if os.path.isfile(folder / word)]  # noqa: PTH113 - It never raises.
    return External(
        Command(words, folder, keyless=bool(gateway.local)),
        " ".join(dict.fromkeys([words[0], *named])),
        [folder / word for word in named if not Path(word).is_absolute()],
    )


def seen_from(folder: Path, command: str) -> list[str]:
    """A command that was typed in the working directory, as a suite in `folder` must give it."""

    def moved(word: str) -> str:
        if Path(word).is_absolute() or not os.path.isfile(word):  # noqa: PTH113 - It never raises.
            return word
        path = Path(os.path.relpath(Path(word).absolute(), folder.resolve())).as_posix()
        return f"./{path}" if "/" in word and "/" not in path else path

    program, *rest = shlex.split(command)
    return [moved(program) if "/" in program else program, *map(moved, rest)]


def _words(command: str | Sequence[str], folder: Path, where: str) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else [*command]
    except ValueError as error:
        raise InputError(f"{where}: {error}. Give the command as a list of words.") from None
    if not words:
        raise InputError(f"{where}: it is empty. Give a program, as in [node, agent.js].")
    if not shutil.which((folder / words[0]).absolute() if "/" in words[0] else words[0]):
        raise InputError(
            f"{where}: there is no program named {words[0].partition('=')[0]}. The command runs "
            "in the suite's folder with no shell, as in [node, agent.js] or [./agent]."
        )
    return words


def _filled(value: str, where: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if not (given := os.environ.get(found[1], "").strip()):
            raise InputError(f"{where}: {found[1]} is not set. Set it in the environment.")
        return given

    filled = re.sub(r"\$\{(\w+)\}", variable, value).strip()
    if not (filled.isascii() and filled.isprintable()):
        raise InputError(f"{where}: a value holds a character that no header can. Copy it again.")
    return filled
