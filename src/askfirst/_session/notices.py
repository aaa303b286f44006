"""What a session tells the model, and the person who takes over, in its own words."""

from collections.abc import Mapping, Sequence
from typing import Any

from askfirst._gate import Question, Replies
from askfirst._inbox import Write
from askfirst._language import ParsedMessage, pointed_at
from askfirst._messages import Call, as_text
from askfirst._sentences import PLAIN, Voice

# Providers take no system message in mid-conversation, so the gate's notice says whose it is.
NOTICE = "[Notice from the system. The user did not write this.] "


def reply_to(question: Question, replies: Replies) -> str:
    """One question's reply. One such as "2" is given as the option that the gate takes it for."""
    if isinstance(replies, str):
        return replies
    reply = replies.get(question.fact, "")
    return " and ".join(pointed_at(ParsedMessage(reply), question.options)) or reply


def recount(questions: Sequence[Question], replies: Replies) -> str:
    """Questions and their replies, for the model."""
    return " ".join(
        f'Asked "{question.text}", the user said: "{reply}".'
        if (reply := reply_to(question, replies)).strip()
        else f'Asked "{question.text}", the user gave no reply.'
        for question in questions
    )


def replied(questions: Sequence[Question], replies: Replies, since: Sequence[Write] = ()) -> str:
    """The message with which a deferred conversation goes on."""
    parts = [
        recount(questions, replies),
        f"{NOTICE}Go on. Make any call that did not run again, if the user still wants it.",
        (done := _listed(since)) and f"These have run since, and must not be repeated: {done}.",
    ]
    return "\n\n".join(filter(None, parts))


def unknown_outcome(unknown: Sequence[Call], finished: Sequence[Write] = ()) -> str:
    calls, done = " and ".join(written(c.name, c.args) for c in unknown), _listed(finished)
    return (
        f"The agent stopped while {calls} was running, so its outcome is unknown. It was not run "
        f"again. Check whether it took effect.{done and f' These had finished: {done}.'}"
    )


def call_again(call: Call) -> str:
    return f"{call.name} did not run. If the user still wants it, call {call.name} again now."


def introduction(context: Mapping[str, Any]) -> str:
    facts = ", ".join(f"{key}: {as_text(value)}" for key, value in context.items())
    return facts and f"Known about this user: {facts}"


def in_words(questions: Sequence[Question], voice: Voice = PLAIN) -> str:
    """A round as one message, for a user who is shown no buttons."""
    return "\n".join(
        voice.say("with_options", question=each.text, options=voice.either(each.options))
        if each.options
        else each.text
        for each in questions
    )


def written(name: str, args: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={as_text(value)}' for key, value in args.items())})"


def _listed(writes: Sequence[Write]) -> str:
    return ", ".join(written(each.call.name, each.call.args) for each in writes if not each.error)
