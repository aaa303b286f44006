"""A tool's result in the form that the gate reads."""

from typing import Any, NamedTuple

from askfirst._messages import as_data, plain_data

_MEDIA = ("image", "audio", "file", "video", "image_url")
_MEDIA_KEYS = {"base64", "url", "image_url", "file_id", "file_data", "file_url", "source", "data"}


class Readable(NamedTuple):
    data: Any
    has_media: bool = False
    """Whether the result holds more than `data`, and so cannot be rebuilt from it."""


def readable(result: object) -> Readable:
    """Content blocks, in which an MCP tool's result comes, are read as what their text says."""
    data = plain_data(result)
    blocks = data if isinstance(data, list) else [data]
    if not blocks or not all(_is_text(each) or _is_media(each) for each in blocks):
        return Readable(data)
    texts = [each["text"] for each in blocks if _is_text(each)]
    said = texts[0] if len(texts) == 1 else [*map(as_data, texts)]
    return Readable(said, has_media=len(texts) < len(blocks))


def _is_text(block: object) -> bool:
    return (
        isinstance(block, dict)
        and block.get("type") == "text"
        and isinstance(block.get("text"), str)
        and block.keys() <= {"type", "text", "id", "annotations", "extras"}
    )


def _is_media(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") in _MEDIA and bool(_MEDIA_KEYS & {*block})
