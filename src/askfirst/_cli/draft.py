"""`askfirst draft`"""

import sys
from dataclasses import asdict
from functools import partial
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from askfirst._cli import options

_INTERRUPTED = 130


def command(
    tickets: Annotated[Path, Argument(help="A help-desk export, or an agent's logs.")],
    *,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A new .xlsx, .csv or .tsv file. Default: NAME-cases.xlsx"),
    ] = None,
    model: Annotated[str, Option(metavar="NAME", help="The model that labels.")] = "local",
    about: Annotated[
        str, Option(metavar="TEXT", help="What the agent does, and what it can look up.")
    ] = "",
    pairs: Annotated[
        bool, Option("--pairs", help="Give each clear ticket a twin without its deciding detail.")
    ] = False,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Draft this many tickets, chosen at random.")
    ] = None,
    tools: options.Tools = None,
    columns: options.Columns = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """Turn tickets or logs into a spreadsheet of model-labelled cases, for a person to review."""
    from rich.console import Console

    from askfirst._evaluation.suite.tool_sources import read_tools
    from askfirst._evaluation.tickets.drafting import draft
    from askfirst._files.columns import parse_columns
    from askfirst._models import open_model
    from askfirst._render.drafts import show_columns, show_draft, show_step

    name = "logs" if str(tickets) == "-" else Path(tickets.absolute().name.removesuffix(".gz")).stem
    try:
        result = draft(
            tickets,
            out or Path(f"{name}-cases.xlsx"),
            open_model(model),
            columns=parse_columns(columns or []),
            about=about,
            pairs=pairs,
            sample=sample,
            tools=read_tools(tools)[0] if tools else [],
            location=store,
            begin=partial(show_columns, Console(stderr=json)),
            watch=partial(show_step, Console(stderr=True)),
        )
    except KeyboardInterrupt:
        print("\nStopped. The replies are stored, and the same command resumes.", file=sys.stderr)
        raise Exit(_INTERRUPTED) from None
    if json:
        print(dumps(asdict(result), indent=2))
    else:
        show_draft(Console(), result)
