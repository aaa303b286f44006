"""What the gate decides."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from askfirst._messages import Call

PROSE = "prose"
"""The fact of a question that the model asks in its text."""
CONFIRM = "confirm"
"""The fact of the gate's own request for a yes. A second one in its round is `confirm_2`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A question for the user. Free text is always a valid reply, whatever the options."""

    fact: str
    """The key of its reply in `Gate.answer`."""
    text: str
    options: list[str] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)
    """What an option means, where the model said."""
    round: int = 0
    """Which of this request's rounds it belongs to, from 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """What the gate decided about one call, or about one text for the user."""

    kind: Literal["allow", "deny", "ask", "escalate"]
    """`allow` lets it through, `deny` sends `message` back to the model, `ask` puts `questions` to
    the user, and `escalate` hands the conversation to a person.
    """
    rule: str | None = None
    """The name of the rule that decided it, such as `unstated_choice`."""
    message: str = ""
    """For the model. It ends with what to do next."""
    call: Call | None = None
    """The call to run, with the user's picks written in."""
    text: str | None = None
    """The text to send, with any assumptions added."""
    questions: list[Question] = field(default_factory=list)
    fact: str | None = None
    """The argument, entity or tool that decided it."""
    evidence: str = ""
    """For the engineer: the ground for each fact, or what is missing. It quotes no user."""
    summary: str = ""
    """For the person who takes over, on an escalation or a call to a `handoff` tool."""
    reading: str = ""
    """For the engineer: what the reader took the user to want of this tool, if it had a say."""


def deny(rule: str, message: str, fact: str | None = None, evidence: str = "") -> Decision:
    return Decision(kind="deny", rule=rule, message=message, fact=fact, evidence=evidence)


def fail_closed(decide: Callable[[], Decision]) -> Decision:
    try:
        return decide()
    except Exception as error:
        kind = type(error).__name__
        message = f"This could not be checked ({kind}), so it was stopped. "
        return deny("gate_error", message + "Check its form, and try again.", None, kind)


def escalate(rule: str, reason: str, fact: str | None = None, evidence: str = "") -> Decision:
    return Decision(kind="escalate", rule=rule, message=reason, fact=fact, evidence=evidence)
