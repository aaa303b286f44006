"""The proxy's routes. Each request is governed, passed on because it is harmless, or refused."""

import json
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass

import httpx2
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from askfirst._errors import InputError
from askfirst._proxy.apis import BY_PATH, CHAT, MESSAGES, Api
from askfirst._proxy.errors import Refused, UpstreamFailed, shape_checked
from askfirst._proxy.exchange import UNREADABLE, Conversations
from askfirst._proxy.incoming import Caller, Incoming, can_govern, well_formed
from askfirst._proxy.local import LocalUpstream
from askfirst._proxy.upstream import Upstream, is_stream, passed_on, reachable, reply_in
from askfirst._session import harmless
from askfirst.adapters._wire import Json

LARGEST_BODY = 32 * 1024**2
# Some clients add /v1 to their base URL and some do not, and one URL serves both.
_VERSION = re.compile(r"^(/v1(?=/))+")
_HARMLESS = re.compile(r"GET /models(/.+)?|POST /(embeddings|moderations)")
_PLAIN_PATH = re.compile(r"(/(?!\.)[\w.:@-]+)+", re.ASCII)
_log = logging.getLogger("askfirst")


@dataclass
class Proxy:
    """An ASGI application. `allowed` names the keys, tools and paths that may pass the gate."""

    upstream: Upstream | LocalUpstream
    conversations: Conversations
    allowed: Collection[str] = ()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        path = _VERSION.sub("", scope["path"].removeprefix(scope.get("root_path", "")))
        api = BY_PATH.get(path) or (MESSAGES if "anthropic-version" in request.headers else CHAT)
        try:
            response = await self.respond(HttpCall(self, request, path, api))
        except ClientDisconnect:
            return
        except UpstreamFailed as failed:
            response = _like(failed.response, failed.response.content)
        except Exception as error:
            response = refusal(_explained(error), api)
        await response(scope, receive, send)

    async def respond(self, call: "HttpCall") -> Response:
        method, path = call.request.method, call.path
        if path == "/health" and method in ("GET", "HEAD"):
            return _json({"status": "ok"})
        if path in BY_PATH and method == "POST":
            await call.read()
            return await (call.govern() if self.conversations.enforce else call.watch())
        prefixes = (f"{each.removeprefix('/v1').rstrip('/')}/" for each in self.allowed)
        is_allowed = not self.conversations.enforce or f"{path}/".startswith(tuple(prefixes))
        if _PLAIN_PATH.fullmatch(path) and (is_allowed or _HARMLESS.fullmatch(f"{method} {path}")):
            await call.read()
            return await call.relay()
        raise Refused(
            404,
            "askfirst governs POST /v1/chat/completions, /v1/responses and /v1/messages, and does "
            f"not pass on {method} /v1{path}. The proxy's operator can let a path through "
            "unchecked, with --allow PATH.",
        )

    async def complete(self, call: "HttpCall", body: Json) -> Json:
        """One turn of the model's."""
        response = await call.send(json.dumps(body).encode())
        with reachable():
            await response.aread()
        if not response.is_success:
            raise UpstreamFailed(response)
        return reply_in(call.api, response, response.content)


@dataclass
class HttpCall:
    """One HTTP request."""

    proxy: Proxy
    request: Request
    path: str
    api: Api
    content: bytes = b""
    latest: httpx2.Response | None = None

    async def read(self) -> None:
        too_large = Refused(413, f"The request is larger than {LARGEST_BODY // 1024**2} MB.")
        if int(self.request.headers.get("content-length", 0)) > LARGEST_BODY:
            raise too_large
        if self.request.headers.get("content-encoding", "identity") != "identity":
            raise Refused(415, "The request is compressed. Turn that off in the client.")
        content = bytearray()
        async for chunk in self.request.stream():
            content += chunk
            if len(content) > LARGEST_BODY:
                raise too_large
        self.content = bytes(content)

    async def govern(self) -> Response:
        api, conversations, body = self.api, self.proxy.conversations, self._body()
        if not can_govern(api, body, self.proxy.allowed):
            return await self.relay()
        incoming = await self._incoming(body)
        if self.path == api.counting_path:
            async with conversations.open(incoming) as exchange:
                self.content = json.dumps(exchange.upstream_body()).encode()
            return await self.relay()
        if conversations.governs(incoming):
            async with conversations.open(incoming) as exchange:
                reply = await exchange.reply(self._complete)
        else:
            reply = await self._aside(incoming)
        if not body.get("stream"):
            return _like(self.latest, json.dumps(reply).encode(), "application/json")
        return _like(self.latest, "".join(api.streamed(reply, body)).encode(), "text/event-stream")

    async def watch(self) -> Response:
        return await self.relay(self._observe if self.path == self.api.path else None)

    async def send(self, content: bytes) -> httpx2.Response:
        method, headers, upstream = (
            self.request.method,
            self.request.headers.raw,
            self.proxy.upstream,
        )
        self.latest = await upstream.send(method, self.path, self._query, headers, content)
        return self.latest

    async def relay(
        self, then: Callable[[httpx2.Response, bytes], Awaitable[None]] | None = None
    ) -> Response:
        """Pass the request and its response on as they are. `then` gets a whole, good one."""
        response = await self.send(self.content)
        then = then if response.is_success else None
        if not is_stream(response):
            with reachable():
                await response.aread()
            if then:
                await then(response, response.content)
            return _like(response, response.content)
        chunks: list[bytes] = []

        async def passing() -> AsyncIterator[bytes]:
            async for chunk in response.aiter_bytes():
                chunks.extend([chunk] if then else [])
                yield chunk

        async def afterwards() -> None:
            await response.aclose()
            if then:
                await then(response, b"".join(chunks))

        last = BackgroundTask(afterwards)
        relayed = StreamingResponse(passing(), response.status_code, background=last)
        relayed.raw_headers += passed_on(response.headers.raw)
        return relayed

    async def _aside(self, incoming: Incoming) -> Json:
        api, body = self.api, incoming.body
        pieces = [piece for entry in incoming.history.entries for piece in entry.pieces]
        reply = await self._complete(api.request(body, pieces, ""))
        with shape_checked(502, UNREADABLE):
            calls, items = api.read(reply, 0).calls, api.finish(reply, body)
        if calls:
            raise Refused(502, "The model made a call, though the request offers no tools.")
        if items:
            await self.proxy.conversations.remember(incoming.caller, items)
        return reply

    async def _observe(self, response: httpx2.Response, content: bytes) -> None:
        with harmless("Watching a request"):
            body = self._body()
            if keys := [key for key, _ in self.api.ungoverned(body)]:
                _log.warning("A request with `%s` cannot be watched.", keys[0])
                return
            incoming = await self._incoming(body)
            if self.proxy.conversations.governs(incoming):
                async with self.proxy.conversations.open(incoming) as exchange:
                    await exchange.watch(reply_in(self.api, response, content))

    def _body(self) -> Json:
        with shape_checked(400, "The request's body is not a JSON object."):
            return {**json.loads(self.content)}

    async def _incoming(self, body: Json) -> Incoming:
        caller = Caller.of(self.request.headers, self._query)
        with well_formed(self.api):
            ids = self.api.references(body)
        items = await self.proxy.conversations.recall(caller, ids) if ids else {}
        return Incoming(self.api, caller, body, items)

    async def _complete(self, body: Json) -> Json:
        if self.latest and await self.request.is_disconnected():  # Nobody would get another turn.
            raise ClientDisconnect
        return await self.proxy.complete(self, body)

    @property
    def _query(self) -> str:
        return str(self.request.scope["query_string"].decode("latin-1"))


def refusal(refused: Refused, api: Api = CHAT) -> Response:
    return _json(api.error(refused.status, str(refused)), refused.status)


def _explained(error: Exception) -> Refused:
    if isinstance(error, Refused):
        if error.status >= 500:
            _log.error("%s %s", error, error.__cause__ or "")
        return error
    if isinstance(error, InputError):
        return Refused(400, f"askfirst: {error}")
    _log.error("A request failed with %s.", type(error).__name__)  # Its message may quote the user.
    return Refused(500, f"askfirst failed with {type(error).__name__}, and let nothing through.")


def _json(data: Json, status: int = 200) -> Response:
    return Response(json.dumps(data), status, media_type="application/json")


def _like(upstream: httpx2.Response | None, content: bytes, kind: str | None = None) -> Response:
    """With the upstream's status and headers, which hold its request id and rate limits."""
    response = Response(content, upstream.status_code if upstream else 200, media_type=kind)
    given = passed_on(upstream.headers.raw) if upstream else []
    response.raw_headers += [each for each in given if not (kind and each[0] == b"content-type")]
    return response
