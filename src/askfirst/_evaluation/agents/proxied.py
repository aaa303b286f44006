"""An episode's address on the proxy. It applies the arm, and records the calls and their cost."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from typing import NamedTuple

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from askfirst._errors import InputError
from askfirst._evaluation.agents.conversation import AgentFailed, Conversation, Ended
from askfirst._evaluation.agents.gateway import OVER, Gateway
from askfirst._evaluation.agents.spending import charge
from askfirst._evaluation.episode import Usage
from askfirst._language import turn_kind
from askfirst._messages import Call
from askfirst._models import Model
from askfirst._models.prices import price
from askfirst._proxy import (
    CHAT,
    MESSAGES,
    Caller,
    Edits,
    Entry,
    Exchange,
    HttpCall,
    Incoming,
    LocalUpstream,
    Proxy,
    Refused,
    Ungoverned,
    UpstreamFailed,
    refusal,
)
from askfirst.adapters._wire import Json

_NEVER_MENDED = {401: "refused the agent's key", 402: "wants payment"}


class _Hosted(NamedTuple):
    """As much of a model as its price depends on."""

    name: str
    identity: str


class _Handed(NamedTuple):
    call: Call
    request: str
    """The history that it was the reply to."""


class EpisodeProxy(Proxy):
    """It keeps one conversation, whatever histories the agent's requests hold."""

    enforce = True

    def __init__(
        self,
        gateway: Gateway,
        conversation: Conversation,
        usage: Usage,
        local: Model | None,
        context: Context,
    ) -> None:
        """`local` counts its own calls. `context` is the episode's, which collects its costs."""
        upstream = LocalUpstream(local) if local else gateway.upstream
        super().__init__(upstream, self, gateway.allowed)
        self._gateway, self._conversation, self._usage = gateway, conversation, usage
        self._context, self._requests = context, set[asyncio.Task[None]]()
        self._floor = asyncio.Lock()  # An agent may call its model at once, but has one gate.
        self._edits, self._items = Edits(), dict[str, Json]()
        self._waiting: dict[str, _Handed] = {}
        """The calls that the agent was given and has sent no result for, by id."""
        self._reported: dict[str, tuple[object, bool]] = {}
        self._unreported: list[Call] = []
        """Those given in this turn that the agent has not itself reported."""
        self._anchors: dict[str, str] = {}
        """For each call with a result, where the history last held that result."""
        self._ended: BaseException | None = None
        self._failure: Exception | None = None
        self.has_governed = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = super().__call__(scope, receive, send)
        self._requests.add(task := asyncio.create_task(request, context=self._context.copy()))
        task.add_done_callback(self._requests.discard)
        await asyncio.wait([task])
        if task.cancelled():
            with suppress(RuntimeError):  # A part of the response has been sent.
                await refusal(Refused(400, OVER))(scope, receive, send)

    async def respond(self, call: HttpCall) -> Response:
        if self._ended:
            raise Refused(400, OVER)
        try:
            return await super().respond(call)
        except Ungoverned as error:
            cure = f"To let it through unchecked, give the suite's agent `allow: [{error.name}]`."
            self._ended = InputError(f"{error.problem} {cure}")
        except (Ended, InputError) as error:
            self._ended = error
        except (Refused, UpstreamFailed) as error:
            if call.path == call.api.path:
                self._failure = _as_fault(error)
            raise
        raise Refused(400, OVER)

    async def complete(self, call: HttpCall, body: Json) -> Json:
        if call.api is CHAT and body.get("stream"):  # Or it would count no tokens.
            body = body | {"stream_options": {"include_usage": True}}
        reply = await super().complete(call, body)
        self._failure = None
        if self._gateway.local:
            charge("agent", 0.0)
            return reply
        prompt, output, cached, written = call.api.tokens(reply.get("usage") or {})
        usage, provider = self._usage, "anthropic" if call.api is MESSAGES else "openai"
        usage.calls += 1
        usage.prompt_tokens += prompt
        usage.cached_tokens += cached
        usage.output_tokens += output
        name = f"{provider}:{reply.get('model') or body.get('model')}"
        model = _Hosted(name, f"{name} at {self._gateway.upstream.url_for(call.path, [])}")
        charge("agent", price(model, prompt, output, cached, written))
        return reply

    def governs(self, request: Incoming) -> bool:
        if not request.can_act:
            self._conversation.step()
        return request.can_act

    async def recall(self, caller: Caller, ids: Sequence[str]) -> dict[str, Json]:
        return {id: self._items[id] for id in ids if id in self._items}

    async def remember(self, caller: Caller, items: Json) -> None:
        self._items |= items

    @asynccontextmanager
    async def open(self, request: Incoming) -> AsyncIterator[Exchange]:
        conversation, entries = self._conversation, request.history.entries
        history = " ".join(entry.digest for entry in entries)
        async with self._floor:
            # A request that comes again never got its first reply.
            self._waiting = {
                i: each for i, each in self._waiting.items() if each.request != history
            }
            exchange = Exchange(
                request, conversation, self._edits, checks_text=conversation.can_ask
            )
            exchange.take_in([*self._new_results(entries)])
            yield exchange
            if exchange.replied:
                self.has_governed, self._items = True, self._items | request.items
                self._waiting |= {call.id: _Handed(call, history) for call in entries[-1].calls}
                self._unreported += entries[-1].calls

    def knows(self, call: Call, result: object, *, error: bool) -> bool:
        """Whether a call that the agent reports is one that it was given here."""
        if call not in self._unreported:
            return False
        given = self._unreported.pop(self._unreported.index(call))
        self._reported[given.id] = result, error
        return True

    def check(self) -> None:
        """Raise what has ended the episode. An apology for a provider's fault is no answer."""
        if error := self._ended or self._failure:
            raise error from None

    def end_turn(self, text: str) -> None:
        """The agent has replied. It may have run calls and never shown its model their results."""
        for call, _ in self._waiting.values():
            result, error = self._reported.get(call.id, (None, False))
            self._conversation.record(call, result, error=error, was_allowed=True)
        self._waiting, self._reported, self._unreported = {}, {}, []
        memory = self._conversation.memory
        if memory.state == "answered" and text != memory.text and turn_kind(text) == "question":
            memory.state = "working"  # The agent wrote it after the gate's last turn.

    def close(self) -> None:
        self._ended = Ended(OVER)
        for task in self._requests:
            task.cancel()

    def _new_results(self, entries: Sequence[Entry]) -> list[Entry]:
        """Calls before the user's request are examples in the prompt, which never ran."""
        prompt = self._conversation.prompt.strip()
        start = next((n for n, e in enumerate(entries) if e.role == "user" and prompt in e.text), 0)
        latest = {entry.call_id: entry for entry in entries[start:] if entry.role == "tool"}
        new = []
        for id, entry in latest.items():
            if self._waiting.pop(id, None) or id not in self._anchors:
                new.append(entry)
            elif self._anchors[id] in self._edits.told:  # The agent may have shortened it since.
                self._edits.told[entry.anchor] = self._edits.told[self._anchors[id]]
            self._anchors[id] = entry.anchor
        return new


def _as_fault(error: Refused | UpstreamFailed) -> Exception:
    """The provider's words are left out, since they may quote the key."""
    if isinstance(error, Refused):
        return AgentFailed(str(error))
    status = error.response.status_code
    if status in _NEVER_MENDED:
        return InputError(
            f"The upstream {_NEVER_MENDED[status]} (HTTP {status}). Give the agent a key that "
            "works, or set `upstream: local`, which needs none."
        )
    return AgentFailed(f"The upstream answered the agent's last request with HTTP {status}.")
