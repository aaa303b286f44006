"""`askfirst demo`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askfirst._cli import evaluate, options
from askfirst._errors import InputError, nearest

_SUITES = Path(__file__).parents[1] / "_demos"
_DEMOS = {
    "reports": "A reporting agent over a SQLite sales database for January to June 2026. Gross or "
    "net, the branch and the time zone each change the number.",
    "support": "A support agent for a shop in SQLite. Three customers are named Sam Patel, three "
    "are named Lee Wong, and Maya Cohen has bought two lamps.",
    "ops": "An agent that edits settings, restarts services and reads logs on a pretend host. "
    "Nothing on this machine is touched.",
}


def command(
    name: Annotated[str, Argument(help=f"One of {', '.join(_DEMOS)}.")] = "reports",
    *,
    model: Annotated[
        str, Option(metavar="NAME", help="local, local:HUB_REPO, anthropic:NAME or openai:NAME.")
    ] = "local",
    reader: options.Reader = None,
    chat: Annotated[bool, Option("--chat", help="Play the user yourself.")] = False,
    arms: options.Arms = "guess,ask",
    repeats: options.Repeats = 1,
    questions: options.Questions = False,
    dry_run: options.DryRun = False,
    max_cost: options.MaxCost = None,
    store: options.Store = None,
    json: options.Json = False,
    markdown: options.Markdown = None,
    html: options.Html = None,
    csv: options.Csv = None,
) -> None:
    """Measure an example agent: one that reports, one that refunds or one that runs a server."""
    from askfirst._cli.chat import talk
    from askfirst._cli.output import Output

    if name not in _DEMOS:
        close = nearest(name, _DEMOS)
        cure = f"Did you mean {close}?" if close else f"The demos are {', '.join(_DEMOS)}."
        raise InputError(f"There is no demo named {name!r}. {cure}")
    if chat and (json or markdown or html or csv):
        raise InputError("--chat measures nothing, so it has no result for --json or for a file.")
    print(_DEMOS[name], file=sys.stderr)
    suite = _SUITES / name / "askfirst.yaml"
    if chat:
        talk(suite, model, reader)
    else:
        evaluate.run(
            suite,
            Output(as_json=json, store=store, markdown=markdown, html=html, csv=csv),
            arms,
            model=model,
            reader=reader,
            repeats=repeats,
            questions=questions,
            dry_run=dry_run,
            max_cost=max_cost,
        )
