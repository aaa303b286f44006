"""The result shape that lets a model and the gate tell none, one, several and failed apart."""

from collections.abc import Iterable
from typing import Any

from askfirst._messages import plain_data


def lookup_result(
    records: Iterable[Any], *, id: str = "id", total: int | None = None
) -> dict[str, Any]:
    """Wrap every match of a search. `id` names the field that tells records apart.

    Records may be mappings, dataclasses or pydantic models. Give `total` when they are one page
    of the matches. The policy for it is `finds: {records: matches, total: match_count, id: ...}`.
    """
    matches = [plain_data(dict(each) if _is_row(each) else each) for each in records]
    if not all(isinstance(each, dict) and each.get(id) not in (None, "") for each in matches):
        raise ValueError(f"Every record needs a value for {id!r}. Pass its id field's name as id=.")
    if len({str(each[id]) for each in matches}) < len(matches):
        raise ValueError(f"Two records have the same {id!r}. Pass a field that is unique as id=.")
    if total is not None and total < len(matches):
        raise ValueError(f"total is {total}, but there are {len(matches)} records.")
    count = len(matches) if total is None else total
    status = ("none", "one", "several")[min(count, 2)]
    return {"status": status, "match_count": count, "matches": matches}


def lookup_failed(reason: str) -> dict[str, Any]:
    """The result of a search that could not be made. It has no count: nothing was counted."""
    return {"status": "failed", "error": reason or "The lookup failed."}


def _is_row(record: Any) -> bool:
    return hasattr(record, "keys") and callable(record.keys)
