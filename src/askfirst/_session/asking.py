"""Reaching the user through the application's function."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from copy import deepcopy

from askfirst._gate import Question, Replies, checked
from askfirst._inbox import Inbox
from askfirst._sentences import PLAIN, Voice
from askfirst._session.notices import reply_to

_Given = str | Mapping[str, object]
AskFunction = Callable[[list[Question]], _Given | Awaitable[_Given]]
Ask = AskFunction | Inbox | None
"""The type of every adapter's `ask=`."""

_log = logging.getLogger("askfirst")

SPEAKING = ContextVar[Voice]("askfirst.voice", default=PLAIN)
"""The language of the round that is being put, for an asker that has words of its own."""


@contextmanager
def speaking(voice: Voice) -> Iterator[None]:
    token = SPEAKING.set(voice)
    try:
        yield
    finally:
        SPEAKING.reset(token)


async def put(ask: AskFunction, questions: Sequence[Question]) -> Replies:
    """Put one round to the user. A plain function gets a thread, since it waits for a person."""
    own = deepcopy(list(questions))
    given = ask(own) if inspect.iscoroutinefunction(ask) else await asyncio.to_thread(ask, own)
    return _taken(questions, await given if inspect.isawaitable(given) else given)


def put_blocking(ask: AskFunction, questions: Sequence[Question]) -> Replies:
    given = ask(deepcopy(list(questions)))
    if inspect.isawaitable(given):
        # This thread may already run an event loop, as a notebook's does.
        with ThreadPoolExecutor(1) as pool:
            given = pool.submit(copy_context().run, asyncio.run, _awaited(given)).result()
    return _taken(questions, given)


async def _awaited(given: Awaitable[_Given]) -> _Given:
    return await given


def _taken(questions: Sequence[Question], given: object) -> Replies:
    replies = checked(questions, given)
    for each in questions:
        outcome = "answered" if reply_to(each, replies).strip() else "not answered"
        _log.info("Round %d: the question about %s was %s.", each.round, each.fact, outcome)
    return replies
