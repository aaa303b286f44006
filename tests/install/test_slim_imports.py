"""What askfirst-slim must do with its few packages, checked without installing it.

The modules come from the source tree and the packages from slim's own file, so new ones count.
"""

import ast
import json
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import askfirst

ROOT, PACKAGE = Path(__file__).parents[2], Path(askfirst.__file__).parent
MAIN, SLIM = (tomllib.loads((ROOT / f / "pyproject.toml").read_text("utf-8")) for f in ("", "slim"))
GROUPS = SLIM["tool"]["hatch"]["metadata"]["hooks"]["custom"]
PROVIDERS = metadata.packages_distributions()
IMPORTS = """
import importlib, json, sys
wanted, absent = json.load(sys.stdin)
sys.modules.update({name: None for name in absent if name not in sys.modules})
for name in wanted:
    importlib.import_module(name)
for name, module in sys.modules.items():
    if name.startswith("askfirst"):
        print(module.__file__)
"""


def installed_with(names):
    """These distributions, and all that they require."""
    found, waiting = set(), list(names)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            requirements = map(Requirement, metadata.requires(name) or [])
            waiting += [r.name for r in requirements if not r.marker or r.marker.evaluate()]
    return found


def absent_from(packages):
    have = installed_with(packages) | {"askfirst"}
    return {top for top, names in PROVIDERS.items() if not have & {*map(canonicalize_name, names)}}


def load(modules, packages):
    """The files of askfirst's that load with only these packages there."""
    given = json.dumps([modules, sorted(absent_from(packages))])
    done = subprocess.run(
        [sys.executable, "-c", IMPORTS], input=given, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr[-1500:]
    return [Path(line) for line in done.stdout.splitlines()]


def core_modules():
    """Each layer from the adapters down, each public name that they define, and the own loops."""
    layers = " | ".join(MAIN["tool"]["importlinter"]["contracts"][0]["layers"]).split(" | ")
    low = {*layers[layers.index("adapters") :]} - {"_store"}
    public = [module for module in askfirst._ON_DEMAND.values() if module.split(".")[1] in low]
    extras = MAIN["project"]["optional-dependencies"]
    loops = [
        f"adapters.{file.stem}"
        for file in (PACKAGE / "adapters").glob("[!_]*.py")
        if file.stem.replace("_", "-") not in extras
    ]
    return [*public, *(f"askfirst.{name}" for name in (*low, *loops, "__main__"))]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_the_gate_and_the_adapters_load_with_at_most_ten_packages():
    assert len(installed_with(GROUPS["core"])) + 1 <= 10
    assert PACKAGE / "adapters" / "openai.py" in load(core_modules(), GROUPS["core"])


def test_what_they_import_later_is_in_an_extra_of_its_own():
    named = [*GROUPS["core"], *(name for each in GROUPS["extras"].values() for name in each)]
    # Telemetry is used only where the user has it, and a local model asks for `all` first.
    absent = absent_from(named) - {"opentelemetry", "platformdirs"}
    files = load(core_modules(), GROUPS["core"])
    assert {
        (file.name, top) for file in files for top in imported_by(file) if top in absent
    } == set()


def test_the_inbox_loads_with_its_extra_and_not_without():
    modules = [f"askfirst._store.{file.stem}" for file in (PACKAGE / "_store").glob("[!_]*.py")]
    load(modules, [*GROUPS["core"], *GROUPS["extras"]["inbox"]])
    with pytest.raises(AssertionError, match="sqlalchemy"):
        load(modules, GROUPS["core"])


def test_the_proxy_and_its_command_load_with_their_extra():
    modules = ["askfirst._cli", "askfirst._proxy", "askfirst._store.sqlite"]
    assert load(modules, [*GROUPS["core"], *GROUPS["extras"]["proxy"]])
