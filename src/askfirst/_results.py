"""What a tool returned, out of the wrapping that MCP, a provider or a framework puts around it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from askfirst._messages import as_data, plain_data

_TEXTS = ("text", "input_text", "output_text")
_BESIDE_TEXT = {"type", "text", "id", "annotations", "extras", "_meta", "meta", "cache_control"}
_MEDIA = {"image", "audio", "video", "file", "document", "resource", "resource_link", "image_url"}
_MEDIA |= {"input_image", "input_file", "search_result", "tool_reference"}
_MEDIA_KEYS = {"base64", "url", "uri", "image_url", "source", "data", "resource", "tool_name"}
_MEDIA_KEYS |= {"file_id", "file_data", "file_url"}
_STRUCTURED, _ERROR = ("structuredContent", "structured_content"), ("isError", "is_error")
_ENVELOPE = {"content", "_meta", "meta", "resultType", "result_type", *_STRUCTURED, *_ERROR}


class ToolResult(NamedTuple):
    data: Any
    failed: bool = False
    """Whether the wrapping says so."""
    has_media: bool = False
    """Whether the result holds more than `data`, and so cannot be rebuilt from it."""


def read_result(result: object, fits: Callable[[Any], bool] | None = None) -> ToolResult:
    """A result may say the same in several forms. The first that `fits` is taken, or the first."""
    if isinstance(result, ToolResult):
        read = read_result(result.data, fits)
        return read._replace(has_media=read.has_media or result.has_media)
    whole = plain_data(result)
    enveloped = _is_envelope(whole)
    blocks = _blocks(whole["content"] if enveloped else whole)
    structured = [whole[key] for key in _STRUCTURED if enveloped and whole.get(key) is not None]
    texts = [text for block in blocks or () if (text := _text(block)) is not None]
    forms = [*_structured(structured), *(_said(texts) if blocks or enveloped else [whole])]
    return ToolResult(
        next(filter(fits, [*forms, {"result": as_data(forms[0])}]), forms[0]) if fits else forms[0],
        failed=enveloped and any(whole.get(key) is True for key in _ERROR),
        has_media=len(texts) < len(blocks or ()),
    )


def enveloped(content: object, structured: object, *, failed: bool = False) -> object:
    """MCP's own form, for a framework that hands over the parts of a result separately."""
    if structured is None and not failed:
        return content
    blocks = _blocks(plain_data(content)) or [{"type": "text", "text": str(content)}]
    return {"content": blocks, "structuredContent": structured, "isError": failed}


def _is_envelope(data: Any) -> bool:
    if not (isinstance(data, dict) and data.keys() <= _ENVELOPE and "content" in data):
        return False
    return bool(_blocks(data["content"])) or (data["content"] == [] and len(data) > 1)


def _blocks(data: object) -> list[dict[str, Any]] | None:
    """A list of records may have a `type` too, but nothing else of a block's."""
    blocks: Any = data if isinstance(data, list) else [data]
    return blocks if all(map(_is_block, blocks)) else None


def _is_block(item: object) -> bool:
    if not (isinstance(item, dict) and isinstance(kind := item.get("type"), str)):
        return False
    if kind in _TEXTS:
        return isinstance(item.get("text"), str) and item.keys() <= _BESIDE_TEXT
    return kind in _MEDIA and not _MEDIA_KEYS.isdisjoint(item)


def _text(block: dict[str, Any]) -> str | None:
    if block["type"] not in _TEXTS:
        resource = block.get("resource")
        return resource.get("text") if isinstance(resource, dict) else None
    text: str = block["text"]
    # The OpenAI Agents SDK passes on a block of a kind that it does not know as JSON text.
    if text.startswith("{") and '"resource' in text and _is_block(inner := as_data(text)):
        return _text(inner)
    return text


def _structured(given: list[Any]) -> Iterator[Any]:
    """MCP takes only an object, so a server puts a list or a single value under `result`."""
    for data in given[:1]:
        if isinstance(data, dict) and data.keys() == {"result"}:
            yield data["result"]
        yield data


def _said(texts: list[str]) -> Iterator[Any]:
    """A server gives each item of a list a block of its own, and may put prose beside them."""
    if len(texts) == 1:
        yield texts[0]
        return
    parts = [*map(as_data, texts)]
    yield parts
    if data := [each for each in parts if isinstance(each, dict | list)]:
        yield data[0] if len(data) == 1 else data
