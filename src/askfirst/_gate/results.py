"""Reading a tool's result, and what the model is shown of it."""

import json
import re
from typing import Any

from askfirst._messages import as_data, search
from askfirst._policy import ToolRules

_ERROR_TEXT = re.compile(r"\s*(?:Error|(?i:error) ?:)")
_ERROR = {"error", "message", "detail", "details", "code", "status", "ok", "success"}


def has_failed(rules: ToolRules, result: object) -> bool:
    if isinstance(result, BaseException):
        return True
    data = as_data(result)
    if rules.failed and (failed := search(rules.failed, data)) is not None:
        return bool(failed)
    if isinstance(data, dict):
        flagged = data.get("isError") is True or data.get("is_error") is True
        return flagged or (bool(data.get("error")) and data.keys() <= _ERROR)
    # A log that opens with "ERROR disk full" has been read all the same.
    return isinstance(data, str) and _ERROR_TEXT.match(data) is not None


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
