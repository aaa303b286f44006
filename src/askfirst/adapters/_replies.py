"""The user's replies to a round of questions, and how a model is told of them."""

from collections.abc import Sequence

from askfirst._gate import Question, Replies
from askfirst._language import ParsedMessage, pointed_at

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


def replied(questions: Sequence[Question], replies: Replies, done: str = "") -> str:
    """The message with which a deferred conversation goes on. `done` lists the writes since."""
    parts = [
        recount(questions, replies),
        f"{NOTICE}Go on. Make any call that did not run again, if the user still wants it.",
        done and f"These have run since, and must not be repeated: {done}.",
    ]
    return "\n\n".join(filter(None, parts))
