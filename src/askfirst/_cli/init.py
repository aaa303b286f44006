"""`askfirst init`"""

import os
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from askfirst._errors import InputError
from askfirst._files.documents import read_yaml
from askfirst._files.writing import write_whole
from askfirst._policy import Policy
from askfirst._text import printable

if TYPE_CHECKING:
    from askfirst._messages import FullSpec

_STARTER = Path(__file__).parents[1] / "_demos" / "starter"
_SCHEMAS = Path(__file__).parents[1] / "schemas"
_SCHEMA_OF = {"askfirst.yaml": "suite.schema.json", "policy.yaml": "policy.schema.json"}


def command(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(),
    *,
    tools: Annotated[
        str | None,
        Option(
            metavar="SOURCE",
            help="Draft a policy for these tools. FILE.py:NAME names an agent, a toolset, a "
            "FastMCP server or a list of tools. Or give FILE.json, or an MCP server's command or "
            "URL.",
        ),
    ] = None,
    check: Annotated[
        Path | None,
        Option(metavar="POLICY", help="Write nothing, and check this policy against --tools."),
    ] = None,
) -> None:
    """Write a small suite that runs as it stands, or draft a policy from your tools."""
    if tools is None and check:
        raise InputError("--check needs the tools. Add --tools tools.py:TOOLS, or a JSON file.")
    if tools is None:
        files = sorted(file for file in _STARTER.iterdir() if file.is_file())
        _write(folder, {file.name: file.read_text("utf-8") for file in files})
        print(f"Run it with: {_eval(folder)}")
    elif check:
        count = _check(check, _specs(tools)[0])
        print(f"{check} fits the tools{', apart from the warnings' if count else ''}.")
    else:
        _draft(folder, tools)


def _specs(tools: str) -> "tuple[list[FullSpec], bool]":
    """With whether a suite can run them by itself."""
    from askfirst._drafting.definitions import read_definitions
    from askfirst._drafting.mcp_servers import is_server, read_server

    file = tools.rpartition(":")[0].strip()
    is_python = file.endswith(".py")
    if is_server(tools) and not (is_python and os.path.lexists(file)):
        return read_server(tools), False
    if is_python:
        from askfirst._evaluation.suite.imports import python_tools

        return python_tools(tools)
    if " " in tools and not (os.path.lexists(tools) or tools.endswith((".json", ".jsonl"))):
        raise InputError(
            f"--tools: there is no such file, and no program named {tools.split(' ')[0]}. "
            "Check the name and the folder."
        )
    if tools.endswith(".py"):
        raise InputError(
            f"--tools: name the agent, the server or the list of tools too, as in {tools}:TOOLS."
        )
    return read_definitions(Path(tools)), False


def _draft(folder: Path, tools: str) -> None:
    from askfirst._drafting.draft import draft_policy
    from askfirst._drafting.mcp_servers import is_server
    from askfirst._evaluation.suite.scaffold import first_suite

    path = folder / "policy.yaml"
    named = "SERVER" if is_server(tools) else tools  # Its command or URL may hold a key.
    checking = shlex.join(["askfirst", "init", "--tools", named, "--check", str(path)])
    if os.path.lexists(path):
        raise InputError(
            f"Nothing was written, since it would replace {path}. "
            f"Name a new folder, or check that policy with: {checking}"
        )
    specs, is_plain = _specs(tools)
    draft, suite = draft_policy(specs), {}
    if is_plain:
        file, _, name = tools.rpartition(":")
        relative = Path(os.path.relpath(Path(file).resolve(), folder.resolve())).as_posix()
        suite = first_suite(f"{relative}:{name}", draft.policy, specs)
    if taken := _taken(folder, suite):
        print(f"No suite is written, since it would replace {taken}.")
        suite = {}
    _write(folder, {path.name: draft.text, **suite})
    _check(path, specs)
    print(
        f"\nThe policy is a draft: read the comment at each guess in {path}.\n"
        "Resolved is neither authenticated nor authorised. Put whatever needs an access check "
        "behind an `after` entry.\n"
        f"After an edit, check it with: {checking}"
    )
    if suite:
        print(f"Put real requests in {folder / 'cases.yaml'}, and measure with: {_eval(folder)}")


def _check(path: Path, specs: "list[FullSpec]") -> int:
    from askfirst._drafting.check import check_policy, warnings_of

    document = read_yaml(path)
    warnings = warnings_of(check_policy(document.validate(Policy), specs), document)
    sys.stdout.flush()
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    return len(warnings)


def _taken(folder: Path, files: dict[str, str]) -> str:
    return ", ".join(str(folder / name) for name in files if os.path.lexists(folder / name))


def _with_schemas(folder: Path, files: dict[str, str]) -> dict[str, str]:
    """Each YAML file names its schema for editors, and the schema lies beside it."""
    files = dict(files)
    for name, schema in _SCHEMA_OF.items():
        if name in files:
            files[name] = f"# yaml-language-server: $schema=./{schema}\n{files[name]}"
            if not os.path.lexists(folder / schema):
                files[schema] = (_SCHEMAS / schema).read_text("utf-8")
    return files


def _write(folder: Path, files: dict[str, str]) -> None:
    if taken := _taken(folder, files):
        raise InputError(
            f"Nothing was written, since it would replace {taken}. "
            "Name a new folder: askfirst init FOLDER"
        )
    files = _with_schemas(folder, files)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as undo:  # Half a suite would not run, and would stop the next `init`.
            for name, text in files.items():
                write_whole(folder / name, text.encode(), replace=False)
                undo.callback((folder / name).unlink)
            undo.pop_all()
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written: {error.strerror}. Name another folder."
        ) from None
    print(f"Wrote {', '.join(str(folder / name) for name in files)}.")


def _eval(folder: Path) -> str:
    suite = [] if folder == Path() else [str(folder / "askfirst.yaml")]
    return shlex.join(["askfirst", "eval", *suite])
