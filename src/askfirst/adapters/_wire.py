"""What the clients' wire formats have in common."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from askfirst._errors import InputError
from askfirst._messages import Call, plain_data
from askfirst._session import Stop

Json = dict[str, Any]
TEXTS = ("text", "input_text", "output_text")


class Response(NamedTuple):
    messages: list[Json]
    """For the history. An empty one is left out, since the provider would refuse it."""
    text: str
    calls: list[Call]
    stop: Stop


def as_json(response: Any, key: str, maker: str) -> Json:
    """A client's response, or the same as a mapping, as plain data that has `key`."""
    dump = getattr(response, "model_dump", None)
    data = dump(mode="json", by_alias=True, exclude_none=True) if dump else response
    if not (isinstance(data, Mapping) and isinstance(data.get(key), list)):
        raise InputError(
            f"`tool_use` was given a {type(response).__name__}. Give it the whole response of "
            f"`{maker}`: awaited if the client is async, and the final one if it streams."
        )
    return dict(plain_data(data))


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def text_of(blocks: Iterable[Mapping[str, Any]], joint: str) -> str:
    return joint.join(block["text"] for block in blocks if block.get("type") in TEXTS)


def users_text(content: object) -> str:
    if isinstance(content, str) and content.strip():
        return content
    blocks = content if isinstance(content, list | tuple) else ()
    if blocks and all(isinstance(each, Mapping) and "type" in each for each in blocks):
        return text_of(blocks, "\n")
    raise InputError(
        "`hear` takes what the user said: a text that is not blank, or a list of content blocks, "
        'such as [{"type": "text", "text": "Hello"}].'
    )


def description_of(tool: Mapping[str, Any]) -> Any:
    return tool.get("function", tool).get("description")


def schema_of(tool: Mapping[str, Any]) -> Any:
    return tool.get("input_schema") or tool.get("function", tool).get("parameters")
