"""Reading a tool's result, and what the model is shown of it."""

import json
from typing import Any

from askfirst._language import name_words, reports_failure
from askfirst._messages import as_data, search
from askfirst._policy import ToolRules

_ENVELOPE = {"error", "errors", "message", "detail", "details", "code", "status", "ok", "success"}
_ENVELOPE |= {"reason", "type", "title", "status code", "error code", "error message", "request id"}


def has_failed(rules: ToolRules, result: object) -> bool:
    if isinstance(result, BaseException):
        return True
    data = as_data(result)
    if rules.failed and (failed := search(rules.failed, data)) is not None:
        return bool(failed)
    if isinstance(data, dict):
        return _is_failure({name_words(key): value for key, value in data.items()})
    return isinstance(data, str) and reports_failure(data)


def _is_failure(data: dict[str, Any]) -> bool:
    """A record may have failed, as a payment does, and still have been read."""
    if data.get("is error") is True:
        return True
    if not {key for key, value in data.items() if value is not None} <= _ENVELOPE:
        return False
    status = data.get("status", data.get("status code"))
    return (
        bool(data.get("error") or data.get("errors"))
        or any(data.get(key) is False for key in ("ok", "success"))
        or (isinstance(status, int) and 400 <= status < 600)
        or (isinstance(status, str) and status.lower() in ("error", "failed", "failure", "fail"))
    )


def in_kind(result: object, data: dict[str, Any]) -> object:
    """`data` in place of `result`, as text if that was text."""
    return json.dumps(data, ensure_ascii=False) if isinstance(result, str) else data


def is_only_noted(result: object, shown: object) -> bool:
    """Whether `shown` is the whole of `result` with a note, and not a redaction of it."""
    picks = shown.get("user_chose") if isinstance(shown, dict) else None
    return picks is not None and shown == with_note(result, picks)


def with_note(result: object, picks: dict[str, Any]) -> object:
    """`result`, saying which arguments really ran. Text stays text, and a mapping a mapping."""
    data = as_data(result)
    if isinstance(result, str) and not isinstance(data, dict | list):
        ran = " and ".join(f"{path} = {value}" for path, value in picks.items())
        return f"This ran with {ran}, as the user chose.\n{result}"
    noted = {**(data if isinstance(data, dict) else {"result": data}), "user_chose": picks}
    return in_kind(result, noted)
