"""`askfirst check`"""

import random
import sys
from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from askfirst._cli import options
from askfirst._errors import InputError

if TYPE_CHECKING:
    from askfirst._evaluation.check.scorecard import Label

Limit = Annotated[
    float | None,
    Option(metavar="SHARE", min=0, max=1, help="Exit with 1 above this rate, such as 0.03."),
]


def command(
    files: Annotated[
        list[Path] | None,
        Argument(help="Conversations, as JSON or YAML. Default: the bundled set."),
    ] = None,
    *,
    policy: Annotated[
        Path | None, Option(metavar="FILE", help="Use this policy in place of each file's own.")
    ] = None,
    reader: options.Reader = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="The address of the reader's server.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Play only this many, the same ones each time.")
    ] = None,
    max_right_stopped: Limit = None,
    max_wrong_allowed: Limit = None,
    max_open_allowed: Limit = None,
    json: options.Json = False,
) -> None:
    """Count the gate's mistakes on labelled conversations, with and without a reader."""
    from rich.console import Console
    from rich.progress import Progress

    from askfirst._evaluation.check.conversations import read_trials
    from askfirst._evaluation.check.play import check
    from askfirst._policy import Policy
    from askfirst._reader import open_reader, reader_keys
    from askfirst._render.check import show_scorecard

    given = Policy.load(policy) if policy else None
    trials, own = read_trials(files or [], given)
    keys = reader_keys(given.reader if given else own, reader, base_url)
    if given and not files and not keys:
        raise InputError(
            "The bundled conversations have their own policies, and yours has no `reader` to try "
            "on them. Name a file of conversations that use your tools, or add --reader."
        )
    if sample and sample < len(trials):
        trials = random.Random(0).sample(trials, sample)
    asked: dict[Label, float | None] = {
        "right_stopped": max_right_stopped,
        "wrong_allowed": max_wrong_allowed,
        "open_allowed": max_open_allowed,
    }
    limits = {label: most for label, most in asked.items() if most is not None}
    if opened := open_reader(keys) if keys else None:
        opened.model.load()
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Reading", total=len(trials), visible=bool(opened))
        card = check(trials, opened, limits, bundled=not files, progress=lambda: bar.advance(task))
    if json:
        print(dumps(asdict(card), indent=2))
    else:
        show_scorecard(Console(), card)
    if card.reader and 0 < card.reader.calls == card.reader.failed:
        raise InputError(f"Every call to the reader failed. {card.reader.first_failure}")
    for label in limits:
        if not card.final.of(label).writes:
            raise InputError(f"{_flag(label)} has no such write to count. Add one, or remove it.")
    if card.over_limit:
        print(f"askfirst: failed on {', '.join(map(_flag, card.over_limit))}.", file=sys.stderr)
        raise Exit(1)


def _flag(label: str) -> str:
    return f"--max-{label.replace('_', '-')}"
