"""One request of a client's on its way through the session, and the reply that it gets."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from askfirst._messages import Call, Message, plain_data
from askfirst._proxy.apis.api import OURS, without_notes
from askfirst._proxy.errors import Refused, shape_checked
from askfirst._proxy.history import Edits, Entry
from askfirst._proxy.incoming import Caller, Incoming
from askfirst._session import HostedSession, Turn
from askfirst.adapters._wire import Json, Response, description_of, schema_of

Complete = Callable[[Json], Awaitable[Json]]
"""From a request's body to the model's whole reply."""

UNREADABLE = "The upstream's reply is not one of this API's. Check its URL."
_MOST_TURNS = 12
"""For one request. The session hands over sooner in every way that it knows of."""
_LONG = 20_000
_SLOW_LANE = ThreadPoolExecutor(4)
T = TypeVar("T")


class Conversations(Protocol):
    """Where a proxy keeps its conversations."""

    enforce: bool

    def governs(self, request: Incoming) -> bool:
        """If not, it is an aside of the agent's, such as a request for a title."""

    async def recall(self, caller: Caller, ids: Sequence[str]) -> dict[str, Json]:
        """Those of these items that earlier replies held."""

    async def remember(self, caller: Caller, items: Json) -> None:
        """Keep an aside's items."""

    def open(self, request: Incoming) -> AbstractAsyncContextManager["Exchange"]:
        """What the exchange did is kept if it gave a reply."""


@dataclass
class Exchange:
    request: Incoming
    session: HostedSession
    edits: Edits
    checks_text: bool = True
    """If not, the model's text passes unread, and whoever shows it to the user reviews it."""
    replied: bool = False

    def take_in(self, fresh: Sequence[Entry]) -> None:
        """The entries that the session has not seen. Replies among them are replayed."""
        session, calls = self.session, dict[str, Call]()
        unseen = {entry.anchor for entry in fresh}
        for entry in self.request.history.entries:
            calls |= {call.id: call for call in entry.calls}
            if entry.anchor not in unseen or entry.role == "system":
                continue
            if entry.role == "tool":
                self._take_result(entry, calls.get(entry.call_id))
                continue
            if entry.role == "assistant":
                session.end_turn()
            elif self.request.caller.hands_back and entry is self.request.history.entries[-1]:
                session.hand_back()
            session.catch_up([Message(entry.role, entry.text, tuple(entry.calls))])

    async def run_gate(self, work: Callable[..., T], *args: object) -> T:
        """The gate's time grows with the user's words, and other users must not wait for it."""
        if self.request.said < _LONG:
            return work(*args)
        return await asyncio.get_running_loop().run_in_executor(_SLOW_LANE, work, *args)

    def upstream_body(self, hidden: Sequence[Json] = ()) -> Json:
        """The request as the model gets it. `hidden` is what has passed since the client's end."""
        api, body, session = self.request.api, self.request.body, self.session
        if tools := body.get("tools"):
            kept = [t for t in tools if all(session.keeps(name) for name, _ in api.named(t))]
            body = body | {"tools": [*kept, *[api.ask_tool] * session.has_ask_tool]}
        return api.request(body, [*self._pieces(), *hidden], session.briefing if tools else "")

    async def reply(self, complete: Complete) -> Json:
        """Give the model turns until one has something for the client."""
        session, api = self.session, self.request.api
        hidden: list[Json] = []
        usage: Json = {}
        for _ in range(_MOST_TURNS):
            self._offer()
            if session.ending:
                break
            made = await complete(self.upstream_body(hidden))
            with shape_checked(502, UNREADABLE):
                read = api.read(made, len(self.request.history.entries) + len(hidden))
                usage = _sum(usage, made.get("usage") or {})
            if not (self.checks_text or read.calls):
                return self._give(made, read, read.text, [], hidden, usage)
            turn, text = await self._decide(read)
            if calls := self._to_run(turn):
                return self._hand_out(made, read, turn, text, calls, hidden, usage)
            session.end_turn()
            if not (turn.slots or turn.follow_up or turn.handoff is not None):
                text = self._answer(read, turn, text)
                return self._give(made, read, text, [], hidden, usage)
            hidden += [*read.messages, *api.results(read, turn.slots, turn.follow_up)]
        else:
            session.hand_over(f"The agent is stuck: {_MOST_TURNS} turns in a row were stopped.")
        blank = api.blank(self.request.body.get("model", ""))
        transfer = session.transfer()
        text, calls = ("", [transfer.call]) if transfer else (session.last_words(dict), [])
        return self._give(blank, api.read(blank, 0), text, calls, hidden, usage)

    async def watch(self, made: Json) -> None:
        """In place of `reply`, for a reply that the client gets as it came."""
        read = self.request.api.read(made, 0)
        self._offer()
        turn, _ = await self._decide(read)
        if not turn.slots:
            self.session.end_turn()
        self._note(dict(made), read.text, read.calls)

    def _take_result(self, entry: Entry, call: Call | None) -> None:
        session, turn = self.session, self.session.memory.turn
        if call is None:
            raise Refused(400, f"The result for {entry.call_id} follows no call with that id.")
        slot = session.slot_that_ran(call)
        self.edits.told.pop(entry.anchor, None)
        result = without_notes(entry.content)
        if not session.start(slot) or session.tool_result(slot, result, error=entry.failed):
            self.edits.told[entry.anchor] = slot.told
        if turn and turn.over and session.end_turn() and turn.follow_up:
            nothing = Response([], "", [], "whole")
            self.edits.after[entry.anchor] = self.request.api.results(nothing, [], turn.follow_up)

    def _pieces(self) -> Iterator[Json]:
        api, edits = self.request.api, self.edits
        for entry in self.request.history.entries:
            yield from edits.before.get(entry.anchor, ())
            if entry.anchor in edits.told:
                yield api.with_result(entry, edits.told[entry.anchor])
            elif entry.anchor in edits.instead:
                yield from api.with_marks(entry, edits.instead[entry.anchor])
            else:
                yield from entry.pieces
            yield from edits.after.get(entry.anchor, ())

    def _offer(self) -> None:
        tools = self.request.tools
        kept = {name: tool for name, tool in tools.items() if self.session.keeps(name)}
        self.session.offer(kept, schema_of, description_of)

    async def _decide(self, read: Response) -> tuple[Turn, str]:
        session = self.session
        output = read.text if self.request.is_structured and read.text and not read.calls else None
        said = read.text if self.checks_text and not output else ""
        await session.aread(said, read.calls)
        text = await self.run_gate(session.response, said, read.calls, read.stop, output)
        turn = session.memory.turn
        assert turn
        session.hold(can_pause=False)
        return turn, text if self.checks_text else read.text

    def _to_run(self, turn: Turn) -> list[Call]:
        """A call of an ask tool is never the client's to run. The session answers it."""
        for slot in turn.slots:
            if self.session.effect(slot.call) == "ask":
                self.session.start(slot)
        allowed = ((slot.allowed, slot.call.id) for slot in turn.slots if slot.stage == "allowed")
        return [replace(call, args=plain_data(call.args), id=id) for call, id in allowed if call]

    def _answer(self, read: Response, turn: Turn, text: str) -> str:
        """The text of a turn with no calls, which the gate has let through."""
        if self.session.ending:
            return self.session.last_words(dict)
        if turn.final:
            return read.text if turn.text is None else turn.text
        return text

    def _hand_out(
        self,
        made: Json,
        read: Response,
        turn: Turn,
        text: str,
        calls: list[Call],
        hidden: list[Json],
        usage: Json,
    ) -> Json:
        """Text such as "Refunding to your card" stands only beside the calls that it is about."""
        as_planned = calls == read.calls and not (turn.stopped_by or turn.follow_up)
        text = text if as_planned and text != self.session.withheld else ""
        reply = self._give(made, read, text, calls, hidden, usage)
        if (text, calls) != (read.text, read.calls):
            left_out = [slot for slot in turn.slots if slot.stage == "done"]
            pieces = [*read.messages, *self.request.api.results(read, left_out, "")]
            self.edits.instead[self.request.history.entries[-1].anchor] = pieces
        return reply

    def _give(
        self,
        made: Json,
        read: Response,
        text: str,
        calls: list[Call],
        hidden: list[Json],
        usage: Json,
    ) -> Json:
        reply = self.request.api.rewritten(made, read, text, calls)
        anchor = self._note(reply, text, calls).anchor
        self.edits.instead.pop(anchor, None)
        if hidden or anchor in self.edits.before:
            self.edits.before[anchor] = hidden
        outcome = self.session.memory.outcome
        if outcome.questions or outcome.handoff or outcome.assumptions:
            keys = ("state", "questions", "handoff", "assumptions")
            reply[OURS] = {key: plain_data(getattr(outcome, key)) for key in keys}
        return reply | ({"usage": usage} if usage else {})

    def _note(self, reply: Json, text: str, calls: list[Call]) -> Entry:
        """Add the reply to the history, as the client will."""
        request, self.replied = self.request, True
        request.items |= request.api.finish(reply, request.body)
        request.history.add(entry := Entry("assistant", [], text, calls))
        return entry


def _sum(total: Any, more: Any) -> Any:
    """The client pays for the turns that it is not shown, too."""
    if isinstance(total, dict) and isinstance(more, dict):
        return total | {key: _sum(total.get(key), value) for key, value in more.items()}
    if isinstance(total, int | float) and not isinstance(more, bool):
        return total + more if isinstance(more, int | float) else total
    return more
