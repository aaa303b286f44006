"""Signs that a log lacks some of what happened, so that a lack of findings would mean nothing."""

from collections.abc import Sequence
from itertools import dropwhile

from askfirst._audit.transcript import Garbled, LogEntry
from askfirst._audit.turns import LoggedResult, steps_of
from askfirst._gate import has_failed
from askfirst._policy import Policy, rules_for

NO_CALL = "a tool's result stands without its call. Log the agent's tool calls too"
_CUT_ARGUMENTS = "a call's arguments are cut short or are no JSON object. Log them whole"
_REDACTED = "every message has the same text. Turn off the redaction of message content"


def gap_in(entries: Sequence[LogEntry], policy: Policy) -> str:
    """It follows the words `in which`."""
    if _is_redacted(entries):
        return _REDACTED
    if lacks_a_call(entries):
        return NO_CALL
    return _CUT_ARGUMENTS if _lacks_arguments(entries, policy) else ""


def _is_redacted(entries: Sequence[LogEntry]) -> bool:
    said = {(e.role, e.text) for e in entries if e.role in ("user", "assistant") and e.text}
    return len(said) == 2 and len({text for _, text in said}) == 1


def lacks_a_call(entries: Sequence[LogEntry]) -> bool:
    """A history that was trimmed may open with results, and a log may repeat one."""
    ids = {call.id for each in entries for call in each.calls if call.id}
    since_request = dropwhile(lambda each: each.role != "user", entries)
    unknown = {id(e) for e in since_request if e.role == "tool" and e.call_id not in ids}
    steps = steps_of(entries) if unknown else []
    return bool(unknown - {id(each.entry) for each in steps if isinstance(each, LoggedResult)})


def _lacks_arguments(entries: Sequence[LogEntry], policy: Policy) -> bool:
    """If the call failed, it was the model that garbled them, and nothing ran."""
    garbled = {id(c) for each in entries for c in each.calls if isinstance(c.args, Garbled)}
    for step in steps_of(entries) if garbled else ():
        if isinstance(step, LoggedResult) and (
            step.entry.error or has_failed(rules_for(policy, step.call.name), step.entry.result)
        ):
            garbled.discard(id(step.call))
    return bool(garbled)
