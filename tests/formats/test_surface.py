"""The public surface, pinned in surface.txt. A released line there may only gain an option.

After adding to the surface, run this file's tests with PIN_SURFACE=1.
"""

import inspect
import json
import os
import pkgutil
import re
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from loops import deferred
from pydantic import BaseModel, TypeAdapter
from test_docs import write_files
from typer.main import get_command

import askfirst
import askfirst.adapters
from askfirst._cli import app
from askfirst._evaluation.compare.check import Comparison
from askfirst._evaluation.run.dry_run import DryRun

PINNED = Path(__file__).with_name("surface.txt")
ONLY_RETURNED = {"Entry", "Episode", "GatedOptions", "NoAnswer", "Outcome", "Report", "Task"}
TALLIES = {"by_rule", "by_tool", "columns", "formats", "replies", "rounds"}


def is_ours(kind):
    return kind.__module__.startswith("askfirst")


def signature(function):
    """Without annotations, which may be respelled."""
    parameters = inspect.signature(function).parameters.values()
    kept = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(kept))


def members(kind):
    """A framework's own attributes and hooks are left out."""
    ours = [base for base in kind.__mro__ if is_ours(base)]
    theirs = [base for base in kind.__mro__ if not is_ours(base)]
    names = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
    names |= {key for base in ours for key in re.findall(r"self\.(\w+)", inspect.getsource(base))}
    names -= {key for base in theirs for key in (*dir(base), *inspect.get_annotations(base))}
    for name in sorted(each for each in names if not each.startswith("_")):
        value = getattr(kind, name, None)
        yield name + (signature(value) if inspect.isroutine(value) else "")


def python_names():
    found = [
        each.name
        for package in (askfirst, askfirst.adapters)
        for each in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    ]
    for module in map(import_module, ["askfirst", *(name for name in found if "._" not in name)]):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            # A model's signature depends on whether it has been built yet. Its fields are pinned.
            by_fields = inspect.isclass(value) and issubclass(value, (Exception, BaseModel))
            called = callable(value) and not by_fields and name not in ONLY_RETURNED
            yield full + (signature(value) if called else "")
            if inspect.isclass(value):
                yield from (f"{full}.{member}" for member in members(value))


def flags():
    yield from (f"askfirst {each.opts[0]}" for each in get_command(app).params)
    for name, command in get_command(app).commands.items():
        for each in command.params:
            words = each.opts if each.opts[0].startswith("-") else [each.name.upper()]
            yield from (f"askfirst {name} {word}" for word in words)


def keys_of_schema(schema, path, known=None):
    known = known or schema.get("$defs") or schema.get("definitions")
    if "$ref" in schema:
        schema = known[schema["$ref"].rpartition("/")[2]]
    for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")):
        if isinstance(each, dict):
            yield from keys_of_schema(each, path, known)
    if isinstance(any_key := schema.get("additionalProperties"), dict):
        yield from keys_of_schema(any_key, f"{path}.*", known)
    for key, each in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        if path + key != "suitepolicy":
            yield from keys_of_schema(each, f"{path}.{key}", known)


def keys_of_value(value, path):
    for each in value if isinstance(value, list) else ():
        yield from keys_of_value(each, path)
    for key, each in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        if key not in TALLIES:
            yield from keys_of_value(each, f"{path}.{key}")


def keys(project):
    for name in ("policy", "suite"):
        schema = files("askfirst").joinpath("schemas", f"{name}.schema.json").read_bytes()
        yield from keys_of_schema(json.loads(schema), name)
    for name, kind in {"report": askfirst.Report, "dry-run": DryRun, "compare": Comparison}.items():
        yield from keys_of_schema(TypeAdapter(kind).json_schema(), f"json {name}")
    for page in ("docs/guides/audit-logs.md", "docs/guides/draft-cases-from-tickets.md"):
        write_files(page, Path())
    chat = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hello."}]
    project.write("more.jsonl", json.dumps(chat) + "\n{broken\n")
    deferred(askfirst.Inbox())
    for command in (
        ["audit", "logs.jsonl", "more.jsonl"],
        ["draft", "tickets.csv", "--model", "openai:scripted"],
        ["inbox"],
        ["inbox", "--purge", "1d"],
    ):
        yield from keys_of_value(project.cli(*command, "--json").json, f"json {command[0]}")


def test_the_public_surface_is_the_pinned_one(project, server):
    server.script = lambda body: "Reason: It is clear.\nAsk: no"
    found = list(dict.fromkeys([*python_names(), *flags(), *keys(project)]))
    if os.environ.get("PIN_SURFACE"):
        PINNED.write_text("".join(f"{line}\n" for line in found), "utf-8")
    pinned = PINNED.read_text("utf-8").splitlines()
    assert sorted({*pinned} - {*found}) == [], "These are promised to users."
    assert sorted({*found} - {*pinned}) == [], "Make these private, or pin them."
