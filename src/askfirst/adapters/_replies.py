"""The user's replies to a round of questions, and how a model is told of them."""

from collections.abc import Mapping, Sequence

from askfirst._errors import InputError
from askfirst._gate.decision import Question
from askfirst._gate.speech import Speech
from askfirst._gate.values import as_text, leaves
from askfirst._gate.wishes import pointed_at

Replies = dict[str, str] | str
"""By each question's `fact`, or one text for a round of several. `Gate.answer` takes either."""

# Providers take no system message in mid-conversation, so the gate's notice says whose it is.
NOTICE = "[Notice from the system. The user did not write this.] "


def checked(questions: Sequence[Question], given: object) -> Replies:
    """What an application gave as the replies. A question that it left out gets an empty one."""
    facts = [question.fact for question in questions]
    if isinstance(given, str):
        return _text(given) if len(facts) > 1 else dict.fromkeys(facts, _text(given))
    if not isinstance(given, Mapping):
        raise InputError(
            f"The replies are of type {type(given).__name__}. Give a string, or a mapping from "
            f"each question's `fact` to its reply. The facts are: {', '.join(facts)}."
        )
    for fact in given.keys() - facts:
        raise InputError(f"No question is about {fact!r}. The facts are: {', '.join(facts)}.")
    return {fact: _text(given.get(fact)) for fact in facts}


def _text(reply: object) -> str:
    text = "" if reply is None else " and ".join(map(as_text, leaves(reply)))
    return text.encode(errors="replace").decode()  # No client could send a stray byte to a model.


def reply_to(question: Question, replies: Replies) -> str:
    """One question's reply. One such as "2" is given as the option that the gate takes it for."""
    if isinstance(replies, str):
        return replies
    reply = replies.get(question.fact, "")
    return " and ".join(pointed_at(Speech(reply), question.options)) or reply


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
