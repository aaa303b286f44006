"""MkDocs hooks: the reference pages, which are generated, and links that leave docs/.

The build fails if a public name, a flag or a key of a policy or a suite has no description.
"""

import json
import pkgutil
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from html import escape
from importlib import import_module
from os.path import relpath
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import griffe
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File
from typer.main import get_command

import askfirst.adapters
from askfirst._cli import app
from askfirst._evaluation.compare.check import Comparison
from askfirst._evaluation.run.dry_run import DryRun

ROOT = Path(__file__).parents[1]
LINK = re.compile(r"(\]\(|^\[\w+\]: )(\.\./[^)#\s]+)", re.M)
TYPES = {"string": "text", "integer": "whole number", "boolean": "true or false"}
TYPES |= {"str": "text", "int": "whole number", "bool": "true or false", "float": "number"}
TYPES |= {"object": "mapping", "dict": "mapping", "array": "list", "NoneType": "null"}
SECTIONS = {"ArgRule": "Argument", "ToolRules": "Tool", "ExpectedCall": "Call"}
SECTIONS |= {f"{name}Keys": name for name in ("Reader", "Agent", "Model")}


@cache
def source() -> Any:
    return griffe.load("askfirst", search_paths=[ROOT / "src"])


def described(text: str | None, what: str) -> str:
    if not text:
        raise PluginError(f"{what} has no description. Write one in the code.")
    return text


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([escape(" ".join(cell.split()), quote=False) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def link(title: str) -> str:
    return f"[{title}](#{re.sub(r'[^a-z -]', '', title.lower()).replace(' ', '-')})"


def python_page() -> Iterator[str]:
    yield "# Python API"
    yield "These names are the whole public interface. Everything else is private."
    adapters = pkgutil.iter_modules(askfirst.adapters.__path__, "askfirst.adapters.")
    public = [each.name for each in adapters if "._" not in each.name]
    for module in map(import_module, ["askfirst", "askfirst.adapters", *public]):
        yield f"## {module.__name__}"
        for name in module.__all__:
            found = source().modules_collection[path := f"{module.__name__}.{name}"]
            if not found.is_attribute:
                described(found.docstring and found.docstring.value, path)
            yield f"::: {path}"


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield "`askfirst COMMAND --help` prints the same, and `askfirst --version` gives the version."
    for name, command in get_command(app).commands.items():
        yield f"## askfirst {name}"
        yield described(command.help, f"askfirst {name}")
        rows = []
        for each in command.params:
            flag = each.opts[0].startswith("-")
            words = [each.opts[0], each.metavar] if flag else [each.metavar or each.name.upper()]
            default = f"`{each.default}`" if each.default not in (None, False, "") else ""
            about = described(each.help, f"askfirst {name} {words[0]}")
            rows.append([f"`{' '.join(filter(None, words))}`", about, default])
        yield table(["argument", "meaning", "default"], rows)


def forms(schema: dict[str, Any]) -> Iterator[str]:
    """The forms that a key's value may take, in words."""
    inner = schema.get("items") or schema.get("additionalProperties")
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        yield "[Policy](policy.md)" if name == "Policy" else link(SECTIONS.get(name, name))
    elif "anyOf" in schema:
        yield from (form for each in schema["anyOf"] for form in forms(each))
    elif "enum" in schema or "const" in schema:
        yield from (f"`{json.dumps(each)}`" for each in schema.get("enum", [schema.get("const")]))
    elif isinstance(kind := schema.get("type", []), list):
        yield "text"
    elif isinstance(inner, dict) and inner:
        yield f"{TYPES[kind]} of {next(forms(inner))}"
    elif kind != "null":
        yield TYPES.get(kind, kind)


def keys_page(name: str, guide: str, elsewhere: set[str]) -> Iterator[str]:
    schema = schema_of(name)
    yield f"# {name.title()} keys"
    yield f"[The guide](../guides/{guide}.md) shows how to write a {name}."
    sections = {"": schema, **schema["definitions"]}
    for title, section in sections.items():
        if title in elsewhere:
            continue
        yield f"## {SECTIONS.get(title, title or 'The file')}"
        rows = [
            [
                f"`{key}`" + " (required)" * (key in section.get("required", ())),
                " or ".join(dict.fromkeys(forms(value))),
                described(value.get("description"), f"The key {key}"),
                f"`{json.dumps(value['default'])}`" if "default" in value else "",
            ]
            for key, value in section["properties"].items()
        ]
        yield table(["key", "value", "meaning", "default"], rows)


def schema_of(name: str) -> Any:
    return json.loads((ROOT / f"src/askfirst/schemas/{name}.schema.json").read_text("utf-8"))


def type_in_words(kind: Any, found: list[type]) -> str:
    """Also adds to `found` each dataclass that it meets."""
    origin, parts = get_origin(kind), get_args(kind)
    if is_dataclass(kind):
        found += [kind] * (kind not in found)
        return link(kind.__name__)
    if origin is Literal:
        return ", ".join(f"`{each}`" for each in parts)
    if origin in (list, dict):
        return f"{'list' if origin is list else 'mapping'} of {type_in_words(parts[-1], found)}"
    if parts:
        return " or ".join(type_in_words(each, found) for each in parts)
    return TYPES.get(kind.__name__, kind.__name__)


def json_page() -> Iterator[str]:
    yield "# JSON output"
    yield (
        "With `--json`, `eval`, `demo` and `report` print a [Report](#report), `compare` prints a "
        "[Comparison](#comparison), and `--dry-run` prints a [DryRun](#dryrun). The objects that "
        "Python returns have the same attributes. A figure that cannot be computed is `null`, and "
        "later releases may add keys. [Statistics](statistics.md) defines the figures."
    )
    found: list[type] = [askfirst.Report, Comparison, DryRun]
    for kind in found:  # It grows on the way.
        written = source().modules_collection[f"{kind.__module__}.{kind.__name__}"]
        notes = {key: each.docstring for key, each in written.all_members.items()}
        hints, rows = get_type_hints(kind), []
        for key in (each.name for each in fields(kind)):
            note = notes[key].value if notes[key] else ""
            rows.append([f"`{key}`", type_in_words(hints[key], found), note])
        yield f"## {kind.__name__}"
        yield written.docstring.value if written.docstring else ""
        yield table(["key", "value", "meaning"], rows)


def on_files(files: Any, config: Any) -> None:
    for page in files.documentation_pages():
        page.content_string = with_linked_files(page, files, config)
    in_policy = {"Policy", *schema_of("policy")["definitions"]}
    pages = {
        "python": python_page(),
        "commands": commands_page(),
        "policy": keys_page("policy", "write-a-policy", set()),
        "suite": keys_page("suite", "write-a-suite", in_policy),
        "json": json_page(),
    }
    for name, parts in pages.items():
        files.append(File.generated(config, f"reference/{name}.md", content="\n\n".join(parts)))


def with_linked_files(page: Any, files: Any, config: Any) -> str:
    """An example or a test that a page links to goes into the site, as plain text."""
    folder, docs = Path(page.abs_src_path).parent, Path(config.docs_dir).resolve()

    def relink(match: re.Match[str]) -> str:
        target = (folder / match[2]).resolve()
        if target.is_relative_to(docs) or not target.is_file():
            return match[0]  # MkDocs checks it.
        copy = f"source/{target.relative_to(ROOT).as_posix()}.txt"
        if copy not in files.src_uris:
            files.append(File.generated(config, copy, abs_src_path=str(target)))
        return match[1] + Path(relpath(docs / copy, folder)).as_posix()

    return LINK.sub(relink, page.content_string)
