"""What the clients' wire formats have in common."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from askfirst._errors import InputError
from askfirst._messages import Call, as_text, plain_data
from askfirst.adapters._turn import Slot

Json = dict[str, Any]


class Response(NamedTuple):
    message: Json | None
    """For the history, unless it is empty, which the provider would refuse."""
    text: str
    calls: list[Call]
    cut_off: bool
    paused: bool = False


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
    return joint.join(block["text"] for block in blocks if block.get("type") == "text")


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


def without_blocks(result: object) -> object:
    """A result of nothing but text blocks as its text, in which the gate can find records."""
    blocks = result if isinstance(result, list) else ()
    if blocks and all(isinstance(b, dict) and b == text_block(str(b.get("text"))) for b in blocks):
        return text_of(blocks, "\n")
    return result


def told(slot: Slot) -> str:
    """A call's result as text."""
    return "\n\n".join(filter(None, [slot.note, as_text(slot.result)]))
