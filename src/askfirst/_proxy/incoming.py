"""A client's request, read and checked."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from askfirst._proxy.apis import Api
from askfirst._proxy.errors import Ungoverned, shape_checked
from askfirst._proxy.history import History, digest
from askfirst.adapters._wire import Json

CONVERSATION, CONTEXT = "x-askfirst-conversation", "x-askfirst-context"
HAND_BACK = "x-askfirst-hand-back"
_CREDENTIALS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_ACCOUNT = ("openai-organization", "openai-project")


@dataclass(frozen=True, slots=True)
class Caller:
    scope: str
    """A digest of the client's key, beyond which nothing is shared."""
    conversation: str
    context: Json
    hands_back: bool = False

    @classmethod
    def of(cls, headers: Mapping[str, str], query: str) -> "Caller":
        """Some providers take the key in the query."""
        problem = "X-Askfirst-Context must be a JSON object of what is known about the user."
        with shape_checked(400, problem):
            context = {**json.loads(headers.get(CONTEXT, "{}").encode("latin-1"))}
        keys = [headers.get(name) for name in (*_CREDENTIALS, *_ACCOUNT)]
        in_query = [each for each in query.split("&") if "key" in each.partition("=")[0]]
        hands_back = headers.get(HAND_BACK, "").lower() == "true"
        return cls(digest(keys, in_query), headers.get(CONVERSATION, ""), context, hands_back)


class Incoming:
    def __init__(self, api: Api, caller: Caller, body: Json, items: Mapping[str, Json]) -> None:
        """`items` are those that the body refers to."""
        self.api, self.caller, self.items = api, caller, dict(items)
        with well_formed(api):
            self.body = api.resolved(body, items) if api.references(body) else body
            self.history = History(api.entries(self.body))
            self.tools: dict[str, Any] = {
                name: each for tool in body.get("tools") or () for name, each in api.named(tool)
            }
            self.is_structured = (api.output_format(body) or {}).get("type") not in (None, "text")
        self.said = sum(len(each.text) for each in self.history.entries if each.role == "user")
        """The characters in all of the user's messages."""

    @property
    def can_act(self) -> bool:
        """Whether it has tools, or a history in which they were used."""
        entries = self.history.entries
        return bool(self.body.get("tools")) or any(e.calls or e.role == "tool" for e in entries)


def well_formed(api: Api) -> Any:
    return shape_checked(
        400, f"This is not a well-formed request to /v1{api.path}, so the gate cannot read it."
    )


def can_govern(api: Api, body: Json, allowed: Collection[str]) -> bool:
    """Raises `Ungoverned` for what would get past the gate, unless the operator has allowed it."""
    with well_formed(api):
        keys, tools = dict(api.ungoverned(body)), list(api.hidden_tools(body))
    for name, reason in (keys | dict.fromkeys(tools, "its calls do not pass the gate")).items():
        if name not in allowed:
            raise Ungoverned(name, reason)
    return not keys
