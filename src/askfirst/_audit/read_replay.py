"""An audit's reader: what it has spent, and replaying several conversations while it reads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, TypeVar

from askfirst._drafting.definitions import spec_of
from askfirst._errors import InputError
from askfirst._gate import Reading, ShadowGate
from askfirst._messages import Call, ToolSpec
from askfirst._models.prices import price
from askfirst._policy import Policy, is_governed_write
from askfirst._reader import ModelReader, ReaderCall, ReaderUse, read_blocking, use_of

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_AT_ONCE = 8


class _Unusable(Exception):
    """A fault of the reader's, which must not pass for one of a log's."""


class AuditReader:
    """Where there is no reading, the rules decide alone, since nobody is there to confirm."""

    def __init__(self, reader: ModelReader, limit: float | None) -> None:
        if limit is not None and not 0 <= limit < inf:
            raise InputError(f"The cost limit is {limit}. Give US dollars from 0 up, such as 2.50.")
        if limit is not None and price(reader.model, 1, 1) is None:
            raise InputError(
                f"The price of {reader.model.name} is unknown, so a cost limit cannot be held. "
                "Upgrade the genai-prices package if the model is new, or leave out --max-cost."
            )
        self._reader, self._limit = replace(reader, measuring=True), limit
        self._made: list[ReaderCall] = []
        self._writes, self._spent, self._dearest = 0, 0.0, 0.0
        self._counting = threading.Lock()
        self.stopped = False
        """The cost limit has ended the reading."""

    @property
    def use(self) -> ReaderUse:
        return use_of(self._reader.model.name, self._made, self._writes)

    def read(
        self, gate: ShadowGate, policy: Policy, calls: Sequence[Call], tools: Sequence[ToolSpec]
    ) -> None:
        if self._limit is not None:
            needed = self._dearest * len({each.name for each in calls})
            self.stopped |= self._spent + needed > self._limit or not self._limit
        try:
            made = [] if self.stopped else read_blocking(self._reader.take, gate, calls, tools)
        except InputError as error:
            raise _Unusable(str(error)) from None
        if self.stopped or gate.lacks_reading(calls):
            gate.go_by_rules()
        with self._counting:
            self._made += [replace(each, reading=Reading()) for each in made]
            self._writes += sum(is_governed_write(policy, each.name) for each in calls)
            for each in made:
                self._spent += each.cost or 0.0
                self._dearest = max(self._dearest, each.cost or 0.0)
                self.stopped |= each.cost is None and self._limit is not None

    def map(self, work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        """In order. Under a cost limit they go one at a time, so that none can overshoot it."""
        width = 1 if self._reader.model.serial or self._limit is not None else _AT_ONCE
        pool, waiting = ThreadPoolExecutor(width), deque[Future[_Out]]()
        try:
            for item in items:
                waiting.append(pool.submit(work, item))
                if len(waiting) > 2 * width:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BaseException as error:
            self.stopped = True
            raise InputError(str(error)) if isinstance(error, _Unusable) else error from None
        finally:
            pool.shutdown(cancel_futures=True)


def specs_in(definitions: Iterable[Any]) -> Iterator[ToolSpec]:
    for each in definitions:
        with suppress(InputError):
            yield from filter(None, [spec_of(each, "")])
