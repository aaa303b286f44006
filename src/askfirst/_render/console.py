"""Printing text that nobody has vetted."""

from rich.console import Console
from rich.text import Text

from askfirst._text import printable


def say(console: Console, text: str | None, style: str = "") -> None:
    if text is not None:
        console.print(Text(printable(text), style), soft_wrap=True)
