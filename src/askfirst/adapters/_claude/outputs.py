"""What a hook can tell the CLI."""

from typing import Any

Json = dict[str, Any]
HALT: Json = {"continue_": False, "stopReason": "askfirst ended this turn."}


def specific(event: str, **keys: object) -> Json:
    """An output with those of `keys` that say something."""
    given = {key: value for key, value in keys.items() if value is not None}
    return {"hookSpecificOutput": {"hookEventName": event, **given}} if given else {}


def deny(reason: str) -> Json:
    return specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def block(reason: str) -> Json:
    """Refuses a prompt, or sends the model back to work at the end of its turn."""
    return {"decision": "block", "reason": reason}


def context(event: str, *notes: str) -> Json:
    return specific(event, additionalContext=joined(*notes) or None)


def display(text: str) -> Json:
    return specific("MessageDisplay", displayContent=text)


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
