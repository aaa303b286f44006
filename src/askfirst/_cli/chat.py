"""A person at the terminal in place of the simulated user."""

import asyncio
from contextlib import suppress
from pathlib import Path

from rich.console import Console

from askfirst._evaluation.agents.events import Asked, Event, Spoke
from askfirst._evaluation.chat import chat
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.load import load_suite
from askfirst._gate import Question
from askfirst._render.console import say
from askfirst._render.terminal import show_event
from askfirst.adapters._terminal import reply_in_terminal


class Terminal:
    def __init__(self, example: str) -> None:
        self._console, self._example = Console(), example

    def request(self) -> str:
        hint = f'Type a request, such as "{self._example}"' if self._example else "Next request?"
        say(self._console, f"\n{hint} An empty line ends the chat.", "dim")
        self._example = ""
        return _read()

    def reply(self, question: Question) -> str:
        return reply_in_terminal(question)

    def watch(self, event: Event) -> None:
        if not (isinstance(event, Asked) or (isinstance(event, Spoke) and event.by == "user")):
            show_event(self._console, event)


def _read() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        return ""


def talk(path: Path, model: str, reader: str | None) -> None:
    with UserCode(path.parent) as code, suppress(KeyboardInterrupt):
        suite = load_suite(path, code, columns={}, model=model, reader=reader)
        asyncio.run(chat(suite, Terminal(suite.cases[0].prompt)))
