"""Telling a tool's report of a failure from its result."""

import re

_OPENS = re.compile(
    r"\s*(?:Error|(?i:error|fatal|failed|failure|exception) ?:|Traceback \(most recent"
    r"|(?:\w{1,40}\.){0,8}[A-Z]\w{1,60}(?:Error|Exception)(?::|\(|$)|\[Errno \d|E[A-Z]{4,12}: "
    r"|An error occurred while |MCP error -?\d)"
)
_IS_ALL = re.compile(
    r"(?i)\s*(?:(?:error|http(?:/[\d.]+)?(?: error)?) [45]\d\d\b|[45]\d\d (?:not found|forbidden"
    r"|unauthori|bad |internal|service|too many)|error$|(?:failed|unable) to |permission denied"
    r"|access denied|no such file).{0,300}\s*"
)
_RETRY = "Fix the errors and try again."
"""How pydantic-ai ends the message of a tool that raised, which is all that a proxy sees of it."""


def reports_failure(text: str) -> bool:
    """A log that opens with "ERROR disk full" has been read all the same."""
    if text.endswith(_RETRY):
        return True
    return bool(_OPENS.match(text) or (len(text) < 400 and _IS_ALL.fullmatch(text)))
