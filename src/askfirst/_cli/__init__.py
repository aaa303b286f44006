"""The command line: parse arguments, call, print. The heavy layers load inside each command."""

import sys
from typing import Annotated

import typer

from askfirst._cli import audit, check, compare, demo, draft, evaluate, inbox, init, proxy, report
from askfirst._cli.streams import checked_stdout, lenient_stderr
from askfirst._errors import InputError
from askfirst._install import version
from askfirst._text import printable

app = typer.Typer(
    help="Measure whether asking pays off for an LLM agent.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("demo")(demo.command)
app.command("init")(init.command)
app.command("draft")(draft.command)
app.command("eval")(evaluate.command)
app.command("report")(report.command)
app.command("compare")(compare.command)
app.command("audit")(audit.command)
app.command("check")(check.command)
app.command("proxy")(proxy.command)
app.command("inbox")(inbox.command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"askfirst {version()}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    with lenient_stderr():
        try:
            with checked_stdout():
                app(arguments, prog_name="askfirst")
        except InputError as error:
            print(f"askfirst: {printable(str(error))}", file=sys.stderr)
            sys.exit(2)
