"""The options that several commands share."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]
Markdown = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also write the result as Markdown. With -, print it instead."),
]
Html = Annotated[
    Path | None, Option(metavar="FILE", help="Also write one page, with every conversation.")
]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write a row for each episode.")]
Store = Annotated[
    str | None,
    Option(metavar="URL", help="A SQLite file or a postgresql:// URL. Default: .askfirst/runs.db"),
]
Arms = Annotated[
    str, Option(metavar="ARM,...", help="The arms to run, of guess, prompted, ask and informed.")
]
Repeats = Annotated[int, Option(metavar="N", help="Run each case this many times in each arm.")]
Questions = Annotated[
    bool, Option("--questions", help="Rerun each question with each option, to see if it matters.")
]
Cost = Annotated[float, Option(metavar="PASSES", help="The price of one interruption.")]
MaxCost = Annotated[
    float | None, Option(metavar="DOLLARS", help="Stop before the run costs more than this.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Count the episodes and estimate the cost. Calls no model.")
]
Rescore = Annotated[
    str | None,
    Option(metavar="RUN", help="Score this stored run by the suite as it is now. Runs no agent."),
]
Reader = Annotated[
    str | None,
    Option(metavar="MODEL", help="The model that reads each request. Default: the policy's."),
]
Tools = Annotated[
    str | None,
    Option(
        metavar="SOURCE",
        help="The agent's tools. FILE.py:NAME names an agent, a toolset, a FastMCP server or a "
        "list of tools. Or give FILE.json, or an MCP server's command or URL.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="KEY=HEADER,...", help="Read a key from a column of another name."),
]


def store_again(store: str | None) -> str:
    """`--store` for a command that is suggested to the user, less any password."""
    from askfirst._store.location import locate

    if not store:
        return ""
    location = locate(store)
    return f" --store {shlex.quote(store if location.file else str(location))}"
