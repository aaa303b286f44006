"""`askfirst init`"""

import os
import shlex
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from askfirst._cli import options
from askfirst._errors import InputError
from askfirst._files.documents import read_yaml
from askfirst._files.writing import write_whole
from askfirst._messages import FullSpec
from askfirst._policy import Policy
from askfirst._text import counted, printable

if TYPE_CHECKING:
    from askfirst._drafting.guesses import Draft
    from askfirst._evaluation.suite.policy_draft import ToolEvidence

_STARTER = Path(__file__).parents[1] / "_demos" / "starter"
_SCHEMAS = Path(__file__).parents[1] / "schemas"
_SCHEMA_OF = {"askfirst.yaml": "suite.schema.json", "policy.yaml": "policy.schema.json"}


def command(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(),
    *,
    tools: options.Tools = None,
    check: Annotated[
        Path | None,
        Option(metavar="POLICY", help="Write nothing, and check this policy against --tools."),
    ] = None,
    logs: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="Learn what the tools return from these logs, and try the policy on them.",
        ),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Have this model write the draft.")
    ] = None,
    program: Annotated[
        str | None,
        Option(
            "--command",
            metavar="COMMAND",
            help="Write a suite for this agent, which is run once to learn its tools.",
        ),
    ] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The same for an agent behind HTTP.")
    ] = None,
    upstream: Annotated[
        str | None,
        Option(metavar="URL", help="The base URL of that agent's model, or local."),
    ] = None,
) -> None:
    """Write a small suite that runs as it stands, or draft a policy from your tools."""
    keys = {"command": program, "url": url, "upstream": upstream}
    agent = {key: value for key, value in keys.items() if value is not None}
    if check and model:
        raise InputError("With --check nothing is drafted. Leave out --model.")
    if agent:
        if (program is None) == (url is None) or check:
            raise InputError("Give your agent with one of --command and --url, and no --check.")
        _for_agent(folder, agent, tools, logs or [], model)
    elif tools is None:
        if flag := "--check" if check else "--logs" if logs else "--model" if model else "":
            raise InputError(f"{flag} needs the tools. Add --tools tools.py:TOOLS, or a JSON file.")
        files = sorted(file for file in _STARTER.iterdir() if file.is_file())
        _write(folder, {file.name: file.read_text("utf-8") for file in files})
        print(f"Run it with: {_eval(folder)}")
    elif check:
        from askfirst._evaluation.suite.policy_draft import open_evidence

        with open_evidence(tools, logs or []) as evidence:
            count = _check(check, evidence)
        print(f"{check} fits the tools{', apart from the warnings' if count else ''}.")
    else:
        _draft(folder, tools, logs or [], model)


def _for_agent(
    folder: Path, agent: dict[str, Any], tools: str | None, logs: list[Path], model: str | None
) -> None:
    from askfirst._evaluation.suite.external import seen_from
    from askfirst._evaluation.suite.probe import tools_of
    from askfirst._evaluation.suite.scaffold import first_suite

    _refuse_taken(folder, dict.fromkeys(["askfirst.yaml", "cases.yaml", "policy.yaml"], ""))
    specs, problem = tools_of(agent, "--url" if "url" in agent else "--command")
    if "command" in agent:
        agent = agent | {"command": seen_from(folder, agent["command"])}
    if problem:
        _warn([f"The agent showed no tools. {problem}"])
    if source := tools or specs:
        _draft(folder, source, logs, model, agent)
        return
    _write(folder, {"policy.yaml": "tools: {}\n", **first_suite(agent, Policy(), [])})
    print(f"Add rules to the policy and real requests to the cases, and run: {_eval(folder)}")


def _draft(
    folder: Path,
    tools: str | list[FullSpec],
    logs: list[Path],
    model: str | None,
    agent: dict[str, Any] | None = None,
) -> None:
    from askfirst._drafting.mcp_servers import is_server
    from askfirst._evaluation.suite.policy_draft import open_evidence
    from askfirst._evaluation.suite.scaffold import first_suite

    path = folder / "policy.yaml"
    source = tools if isinstance(tools, str) else ""
    named = "SERVER" if is_server(source) else source  # Its command or URL may hold a key.
    flags = [word for each in logs for word in ("--logs", str(each))]
    checking = shlex.join(["askfirst", "init", "--tools", named, *flags, "--check", str(path)])
    if os.path.lexists(path):
        raise InputError(
            f"Nothing was written, since it would replace {path}. "
            f"Name a new folder, or check that policy with: {checking}"
        )
    with open_evidence(tools, logs) as evidence:
        draft, suite = evidence.draft(), {}
        if model:
            draft = _revised(draft, model, evidence)
        if agent:
            suite = first_suite(agent, draft.policy, evidence.specs)
        elif evidence.is_runnable:
            file, _, name = source.rpartition(":")
            relative = Path(os.path.relpath(Path(file).resolve(), folder.resolve())).as_posix()
            suite = first_suite(f"{relative}:{name}", draft.policy, evidence.specs)
        if taken := _taken(folder, suite):
            print(f"No suite is written, since it would replace {taken}.")
            suite = {}
        _write(folder, {path.name: draft.text, **suite})
        _check(path, evidence)
    print(
        f"\nThe policy is a draft: read the comment at each guess in {path}.\n"
        "The gate checks what the user meant, and not who they are or what they may do. If a tool "
        "needs an access check, name that check under the tool's `after`."
    )
    if source:
        print(f"After an edit, check it with: {checking}")
    if suite:
        print(f"Put real requests in {folder / 'cases.yaml'}, and measure with: {_eval(folder)}")


def _revised(draft: "Draft", model: str, evidence: "ToolEvidence") -> "Draft":
    print(f"Asking {printable(model)} to write the draft.", file=sys.stderr)
    revision = evidence.revised_by(model, draft)
    _warn([f"The model's rule was not taken. {each}" for each in revision.refused])
    before = [replace(each, reason="") for each in draft.guesses]
    changed = sum(replace(each, reason="") not in before for each in revision.draft.guesses)
    print(f"The model wrote or changed {counted(changed, 'rule')}. Their comments name it.")
    return revision.draft


def _check(path: Path, evidence: "ToolEvidence") -> int:
    from askfirst._drafting.check import warnings_of

    document = read_yaml(path)
    policy = document.validate(Policy)
    warnings = warnings_of(evidence.problems(policy), document)
    if summary := evidence.replayed(policy):
        warnings += summary.warnings
        print(f"On the logs: {summary.conclusion}")
        for tool, count in summary.by_tool.most_common():
            calls = counted(summary.calls[tool], "call")
            print(f"  {printable(tool)}: {counted(count, 'finding')} in {calls}")
        if summary.findings:
            reading = shlex.join(["askfirst", "audit", "LOGS", "--policy", str(path)])
            print(f"Each is a guess or a needless rule. Read them with: {reading}")
    _warn(warnings)
    return len(warnings)


def _warn(warnings: list[str]) -> None:
    sys.stdout.flush()
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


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


def _refuse_taken(folder: Path, files: dict[str, str]) -> None:
    if taken := _taken(folder, files):
        raise InputError(
            f"Nothing was written, since it would replace {taken}. "
            "Name a new folder: askfirst init FOLDER"
        )


def _write(folder: Path, files: dict[str, str]) -> None:
    _refuse_taken(folder, files)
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
