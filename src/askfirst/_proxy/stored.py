"""Conversations in a store: one unchanging snapshot for each history that ends in a reply.

A request goes on from the snapshot of its longest known beginning. So a retry, an edit and another
user's look-alike each fork, and any proxy on the store can take any request.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import TypeVar

from askfirst._errors import InputError
from askfirst._proxy.errors import Refused
from askfirst._proxy.exchange import Exchange
from askfirst._proxy.history import Edits, Entry, digest
from askfirst._proxy.incoming import Caller, Incoming
from askfirst._session import HostedSession, Memory, PolicySource, RecordedGate, Setup, harmless
from askfirst._store.snapshots import Snapshots
from askfirst.adapters._wire import Json

T = TypeVar("T")

_ADAPTER = "proxy"
MOST_SAID = 1_000_000
_SWEEP_SECONDS = 60
_DAMAGED = "A stored conversation is damaged."


class StoredConversations:
    def __init__(
        self, policy: PolicySource, store: Snapshots, *, enforce: bool, log_content: bool = False
    ) -> None:
        self._setup = Setup(_ADAPTER, policy, dict, None, enforce, log_content)
        self.enforce, self._store = self._setup.enforce, store

    def governs(self, request: Incoming) -> bool:
        has_replies = any(entry.role == "assistant" for entry in request.history.entries)
        return request.can_act or has_replies

    async def recall(self, caller: Caller, ids: Sequence[str]) -> dict[str, Json]:
        keys = {digest(caller.scope, id): id for id in ids}
        return {keys[key]: item for key, item in (await self._do(self._store.get, [*keys])).items()}

    async def remember(self, caller: Caller, items: Json) -> None:
        await self._do(self._store.put, {}, _by_key(caller, items))

    async def sweep(self) -> None:
        """Delete what has expired, for as long as the proxy runs."""
        while True:
            with harmless("Deleting the expired conversations"):
                await self._do(self._store.sweep)
            await asyncio.sleep(min(self._store.keep, _SWEEP_SECONDS))

    @asynccontextmanager
    async def open(self, request: Incoming) -> AsyncIterator[Exchange]:
        if request.said > MOST_SAID:
            raise Refused(413, f"The user's messages hold over {MOST_SAID:,} characters in all.")
        entries = request.history.entries
        start, saved = await self._find(request)
        exchange = Exchange(request, *self._restore(saved, request.caller.context))
        exchange.session.memory.own_id = request.caller.conversation or ""
        await exchange.run_gate(exchange.take_in, entries[start:])
        yield exchange
        if exchange.replied:
            await self._save(exchange)

    async def _find(self, request: Incoming) -> tuple[int, Json | None]:
        """The snapshot to go on from, and the number of entries that it has seen."""
        keys, entries = dict(self._keys(request)), request.history.entries
        if not keys:
            return 0, None
        *earlier, latest = keys
        if found := await self._do(self._store.get, [latest]):
            return keys[latest], found[latest]
        if request.caller.conversation and (saved := await self._trimmed(request, keys[latest])):
            seen, earlier_entries = {*saved["seen"]}, entries[: keys[latest]]
            if all(e.digest in seen or e.role in ("system", "tool") for e in earlier_entries):
                _keep_edits(saved, earlier_entries)
                return keys[latest], saved
        key, saved = await self._do(self._store.last_of, earlier)
        return keys.get(key, 0), saved

    async def _trimmed(self, request: Incoming, end: int) -> Json | None:
        """A named conversation is found by its latest reply, if the client has left out others."""
        key = self._tail_key(request, request.history.entries[:end])
        pointers = [*(await self._do(self._store.get, [key])).values()]
        return (await self._do(self._store.last_of, pointers))[1]

    def _restore(self, saved: Json | None, context: Json) -> tuple[HostedSession, Edits]:
        setup, known = self._setup, self._setup.context_in(context)
        if saved is None:
            gate = RecordedGate(setup.policy, context=known)
            return HostedSession(setup, gate=gate), Edits()
        try:
            memory = Memory.load(saved, _ADAPTER, _DAMAGED)
            gate = RecordedGate.restore(setup.policy, saved["gate"])
        except InputError as error:
            raise Refused(500, str(error)) from None
        gate.update_context(known)
        return HostedSession(setup, memory, gate), Edits(**saved["edits"])

    async def _save(self, exchange: Exchange) -> None:
        request, session = exchange.request, exchange.session
        entries, caller = request.history.entries, request.caller
        *_, (key, _) = self._keys(request)
        saved = session.memory.dump(
            _ADAPTER, gate=session.gate.save(), edits=asdict(exchange.edits)
        )
        changing = _by_key(caller, request.items)
        if caller.conversation:
            saved["seen"] = [entry.digest for entry in entries]
            saved["results"] = _results(entries)
            # A short window may no longer hold any message of the user's.
            changing |= {self._tail_key(request, each): key for each in (entries, entries[-1:])}
        await self._do(self._store.put, {key: saved}, changing)

    def _seed(self, request: Incoming) -> str:
        """With no name, all that the model is given must be the same: it may tell users apart."""
        caller = request.caller
        known_by = caller.conversation or [caller.context, request.body.get("tools")]
        return digest(caller.scope, request.api.name, self.enforce, known_by)

    def _keys(self, request: Incoming) -> Iterator[tuple[str, int]]:
        """For each reply in the history, its snapshot's key and the number of entries up to it."""
        chain = [self._seed(request)]
        for count, entry in enumerate(request.history.entries, 1):
            if entry.role != "system" or not request.caller.conversation:
                chain.append(entry.digest)
            if entry.role == "assistant":
                chain = [digest(chain)]
                yield chain[0], count

    def _tail_key(self, request: Incoming, entries: Sequence[Entry]) -> str:
        said = [entry.digest for entry in entries if entry.role == "user"]
        return digest(self._seed(request), said[-1:], entries[-1].digest)

    async def _do(self, work: Callable[..., T], *args: object) -> T:
        try:
            return await asyncio.to_thread(work, *args)
        except InputError as error:
            raise Refused(503, "The proxy cannot reach its store. Try again.") from error


def _results(entries: Sequence[Entry]) -> dict[str, str]:
    """The anchor of each result, by the call that it answers."""
    anchors, turn = {}, ""
    for entry in entries:
        if entry.role == "assistant":
            turn = entry.digest
        elif entry.role == "tool":
            anchors[f"{turn} {entry.call_id}"] = entry.anchor
    return anchors


def _keep_edits(saved: Json, entries: Sequence[Entry]) -> None:
    """A result that the client has since cleared or cut short is no news, and stays redacted."""
    for call, anchor in _results(entries).items():
        was = saved["results"].get(call)
        for edits in (saved["edits"]["told"], saved["edits"]["after"]):
            if was in edits:
                edits[anchor] = edits[was]


def _by_key(caller: Caller, items: Json) -> Json:
    return {digest(caller.scope, id): item for id, item in items.items()}
