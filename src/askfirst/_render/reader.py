"""What a reader's calls took, in words."""

from collections.abc import Iterator

from rich.console import Console

from askfirst._evaluation.results.cost import money
from askfirst._reader import ReaderUse
from askfirst._render.console import say
from askfirst._text import counted


def use_in_words(use: ReaderUse) -> Iterator[str]:
    cost = "unknown" if use.cost is None else money(use.cost)
    reused = f", and {use.reused:,} answered from earlier ones" if use.reused else ""
    yield f"Reader: {use.model}. {counted(use.calls, 'call')}{reused}. Cost: {cost}."
    if use.calls_per_write is not None:
        lookups = f"{use.calls_for_lookups:,} in all for lookups"
        yield f"Readings: {use.calls_per_write:.2f} for each governed write, and {lookups}."
    if use.median_seconds is not None:
        tokens = use.median_prompt_tokens
        size = f" Median prompt: {tokens:,.0f} tokens." if tokens else ""
        delay = f"{use.median_seconds:.1f} s at the median, and {use.slowest_seconds:.1f} s at most"
        yield f"Delay: {delay}.{size}"


def show_use(console: Console, use: ReaderUse) -> None:
    for line in use_in_words(use):
        say(console, line)
    if use.failed:
        failed = f"{counted(use.failed, 'call')} failed, and the gate asked instead"
        say(console, f"Warning: {failed}. The first: {use.first_failure}", "yellow")
