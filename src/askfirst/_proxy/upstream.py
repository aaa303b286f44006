"""The provider behind the proxy. Only the operator chooses it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2

from askfirst._models.endpoint import checked_url
from askfirst._proxy.apis import Api
from askfirst._proxy.apis.api import events_in
from askfirst._proxy.errors import Refused, shape_checked
from askfirst._proxy.exchange import UNREADABLE
from askfirst.adapters._wire import Json

Headers = list[tuple[bytes, bytes]]

_TIMEOUT = httpx2.Timeout(600, connect=60)  # A burst of requests counts against the second.
# Each connection and each body has its own. An idempotency key would cover several requests.
_NOT_PASSED_ON = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade", b"expect"),
    *(b"proxy-authorization", b"proxy-authenticate", b"host", b"date", b"server", b"alt-svc"),
    *(b"content-length", b"content-encoding", b"accept-encoding", b"idempotency-key"),
}


class Upstream:
    def __init__(self, url: str, of_messages: str | None = None) -> None:
        """`url` is the base URL that the agent had. It may have had another for Anthropic's API."""
        self._url = checked_url(url, "The upstream")
        self._of_messages = checked_url(of_messages or url, "The upstream")
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        self._client = httpx2.AsyncClient(limits=limits)

    def url_for(self, path: str, headers: Headers) -> str:
        """`path` is what follows /v1. Anthropic's base URL leaves that out, and OpenAI's has it."""
        is_messages = path.startswith("/messages") or b"anthropic-version" in dict(headers)
        url = self._of_messages if is_messages else self._url
        is_bare = is_messages or not urlsplit(url).path
        return f"{url.removesuffix('/v1')}/v1{path}" if is_bare else f"{url}{path}"

    async def send(
        self, method: str, path: str, query: str, headers: Headers, content: bytes
    ) -> httpx2.Response:
        """The caller reads the response, or closes it."""
        request = httpx2.Request(
            method,
            f"{self.url_for(path, headers)}{query and '?'}{query}",
            headers=passed_on(headers),
            content=content,
            extensions={"timeout": _TIMEOUT.as_dict()},
        )
        with reachable():
            response = await self._client.send(request, stream=True)
        if 300 <= response.status_code < 400:  # The client would follow it, and so leave the gate.
            await response.aclose()
            raise Refused(502, "The upstream answered with a redirect. Check its URL.")
        return response

    async def close(self) -> None:
        await self._client.aclose()


def passed_on(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    lower = ((name.lower(), value) for name, value in headers)
    return [(n, v) for n, v in lower if n not in _NOT_PASSED_ON and not n.startswith(b"x-askfirst")]


def is_stream(response: httpx2.Response) -> bool:
    return "event-stream" in response.headers.get("content-type", "")


def reply_in(api: Api, response: httpx2.Response, content: bytes) -> Json:
    with shape_checked(502, UNREADABLE):
        reply = api.gathered(events_in(content)) if is_stream(response) else {**json.loads(content)}
        if error := reply.get("error"):  # Some providers give one under a status of 200.
            raise Refused(502, f"The upstream failed: {error.get('message')}")
        return reply


@contextmanager
def reachable() -> Iterator[None]:
    try:
        yield
    except httpx2.TimeoutException:
        raise Refused(504, "The upstream did not answer in time.") from None
    except httpx2.HTTPError as error:  # Its message may quote a header, and so a key.
        raise Refused(502, f"The upstream did not answer: {type(error).__name__}.") from None
