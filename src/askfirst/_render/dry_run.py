"""A dry run's result."""

from json import dumps

from rich.console import Console

from askfirst._evaluation.results.cost import cost_in_words
from askfirst._evaluation.run.dry_run import DryRun
from askfirst._render.console import say
from askfirst._text import counted


def show_dry_run(console: Console, result: DryRun, *, as_json: bool) -> None:
    if as_json:
        print(dumps(result.to_dict(), indent=2))
        return
    repeats = f", {result.repeats:,} times" if result.repeats > 1 else ""
    arms = f"{counted(len(result.arms), 'arm')} ({', '.join(result.arms)})"
    total = counted(result.episodes + result.stored, "episode")
    say(console, f"{total}: {counted(result.cases, 'case')} in {arms}{repeats}.")
    if result.stored:
        say(console, f"It would resume: {result.stored:,} stored, {result.episodes:,} to go.")
    say(console, f"Estimated cost: {cost_in_words(result.cost)}.", "bold")
    if result.basis:
        say(console, f"That is from {result.basis}.")
    for warning in result.warnings:
        say(console, f"Warning: {warning}", "yellow")
    say(console, "This was a dry run: no model was called, and nothing was stored.")
