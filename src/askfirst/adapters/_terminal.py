"""Putting questions to a person at the terminal."""

import sys
import threading
from collections.abc import Sequence

from askfirst._gate import Question
from askfirst._install import require
from askfirst._session import SPEAKING
from askfirst._text import printable

_FLOOR = threading.Lock()  # Conversations may run at once, but there is one keyboard.


def ask_in_terminal(questions: Sequence[Question]) -> dict[str, str]:
    """Put a round of questions to the user in the terminal. Pass it as an adapter's `ask=`.

    They pick with the arrow keys or a number, or type. Piped input gives a line for each question,
    and closed input an empty reply, after which a value may be assumed.
    """
    with _FLOOR:
        return {question.fact: reply_in_terminal(question) for question in questions}


def reply_in_terminal(question: Question) -> str:
    """The option that was picked or the text that was typed, and nothing once input has ended."""
    try:
        return (_menu if sys.stdin.isatty() and sys.stdout.isatty() else _numbered)(question)
    except EOFError:
        return ""


def option_lines(question: Question) -> list[str]:
    """Each option on one line, with what it means."""
    meanings = question.descriptions
    lines = (f"{each}: {meanings[each]}" if each in meanings else each for each in question.options)
    return [" ".join(printable(line).split()) for line in lines]


def _menu(question: Question) -> str:
    require("terminal", "Asking in the terminal")
    import questionary  # Slow to import, and a server never needs it.

    text, voice = printable(question.text), SPEAKING.get()
    if question.options:
        lines = enumerate([*option_lines(question), printable(voice.say("own_words"))])
        choices = [questionary.Choice(line, value=place) for place, line in lines]
        menu = questionary.select(
            text, choices, use_shortcuts=True, instruction=printable(voice.say("menu_help"))
        )
        if (place := menu.unsafe_ask()) < len(question.options):
            return question.options[int(place)]
        text = printable(voice.say("your_answer"))
    return str(questionary.text(text).unsafe_ask()).strip()


def _numbered(question: Question) -> str:
    print(printable(question.text))
    for number, line in enumerate(option_lines(question), 1):
        print(f"  {number}. {line}")
    typed = input("> ").strip()
    numbered = {str(number): option for number, option in enumerate(question.options, 1)}
    return typed if typed in question.options else numbered.get(typed, typed)
