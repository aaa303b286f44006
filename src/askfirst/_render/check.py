"""The result of `askfirst check`, in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from askfirst._evaluation.check.scorecard import (
    LABELS,
    Mistake,
    MistakeRate,
    Scorecard,
)
from askfirst._messages import as_text
from askfirst._render.console import say
from askfirst._render.reader import show_use
from askfirst._text import counted, one_line

_WIDTH = 160


def show_scorecard(console: Console, card: Scorecard) -> None:
    for label, heading in LABELS.items():
        if mistakes := [each for each in card.final.mistakes if each.label == label]:
            say(console, f"{heading}{', with the reader' if card.reader else ''}:", "bold")
            for mistake in mistakes:
                _show_mistake(console, mistake)
            console.print()
    source = " of the bundled set, which is model-written and model-labelled" * card.bundled
    say(console, f"{counted(card.conversations, 'conversation')}{source}.", "dim")
    scores = {"rules alone": card.rules}
    scores |= {"with the reader": card.with_reader} if card.with_reader else {}
    table = Table("(95% interval)", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in scores:
        table.add_column(name, justify="right")
    for label, heading in LABELS.items():
        cells = (_in_words(score.of(label)) for score in scores.values())
        table.add_row(heading, *cells, style="red" if label in card.over_limit else None)
    console.print(table)
    if card.reader:
        show_use(console, card.reader)
    say(console, card.conclusion, "bold")


def _show_mistake(console: Console, mistake: Mistake) -> None:
    decision = " ".join(filter(None, [mistake.decision, mistake.rule]))
    where = f" at step {mistake.step}" if mistake.step else ""
    say(console, "  " + one_line(f'{mistake.file}, {mistake.case}: "{mistake.said}"', _WIDTH))
    call = one_line(f"{mistake.tool} {as_text(mistake.args)}", _WIDTH)
    why = one_line(f"{decision}{where}: {mistake.evidence}", _WIDTH)
    say(console, f"      {call}\n      {why}", "dim")


def _in_words(rate: MistakeRate) -> str:
    if not rate.interval:
        return "none to decide"
    low, high = rate.interval
    return f"{rate.mistakes}/{rate.writes}, {rate.rate:.0%} ({low:.0%} to {high:.0%})"
