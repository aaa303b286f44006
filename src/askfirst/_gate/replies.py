"""The user's replies to a round of questions, as an application gives them."""

from collections.abc import Mapping, Sequence

from askfirst._errors import InputError
from askfirst._gate.decision import Question
from askfirst._messages import as_text, leaves

Replies = dict[str, str] | str
"""By each question's `fact`, or one text for a round of several. `Gate.answer` takes either."""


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
