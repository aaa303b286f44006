import json
import re
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from askfirst import InputError, Policy
from askfirst._evaluation.suite.case_files import inline_cases
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._files.documents import Document, read_yaml
from askfirst._files.yaml_tree import parse_yaml

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "src" / "askfirst" / "schemas"
VALIDATORS = {
    kind: Draft7Validator(json.loads((FOLDER / f"{kind}.schema.json").read_bytes()))
    for kind in ("policy", "suite")
}
CASE = "{prompt: Hi, should_ask: no"


def faults(kind, data):
    return [error.message for error in VALIDATORS[kind].iter_errors(data)]


def is_read(kind, data):
    document = Document(data, "a")
    try:
        if kind == "policy":
            return bool(document.validate(Policy))
        keys = document.validate(SuiteFile)
        if not isinstance(keys.policy, str):
            Document(keys.policy, "a").validate(Policy)
        return isinstance(keys.cases, str) or bool(inline_cases(document))
    except InputError:
        return False


def test_the_schemas_are_current_and_sound():
    written = runpy.run_path(str(ROOT / "scripts" / "schemas.py"))["files"]()
    shipped = {path.name: path.read_text("utf-8") for path in FOLDER.iterdir()}
    assert shipped == written, "Run: python scripts/schemas.py"
    for validator in VALIDATORS.values():
        Draft7Validator.check_schema(validator.schema)


def test_every_policy_suite_and_list_of_cases_in_the_repository_is_valid():
    folders = ("src", "tests", "examples", "benchmarks")
    found = {"policy": [], "suite": []}
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.yaml")):
        data = read_yaml(path).data
        if path.name == "cases.yaml":
            found["suite"].append((path, {"cases": data}))
        elif isinstance(data, dict) and "cases" in data:
            found["suite"].append((path, data))
        elif isinstance(data, dict) and data.keys() & {"tools", "entities"}:
            found["policy"].append((path, data))
    for kind, files in found.items():
        assert len(files) >= 10
        assert {path: said for path, data in files if (said := faults(kind, data))} == {}


@pytest.mark.parametrize(
    ("kind", "text", "valid"),
    [
        ("policy", "", True),
        ("policy", "{entities: {a: null}, tools: {t: {after: {tool: u, same: id}}}}", True),
        ("policy", "tools: {t: {args: {n: {choices: {1: null, 2: [two, 2.0]}}}}}", True),
        ("policy", "version: 2", False),
        ("policy", "max_round: 1", False),
        ("policy", "max_rounds: -1", False),
        ("policy", "tools: {t: {effect: reed}}", False),
        ("policy", "tools: {t: {finds: {id: a}}}", False),
        ("policy", "tools: {t: {args: {n: {}}}}", False),
        ("policy", "tools: {t: {args: {n: {stated: true, choices: [a, b]}}}}", False),
        ("suite", "{cases: a.csv, agent: local, user: 'openai:m', policy: null}", True),
        ("suite", "cases: [{prompt: 7, should_ask: N, intent: null, team: red}]", True),
        ("suite", f"cases: [{CASE}, expect: {{call: pay, contains: 5}}}}]", True),
        ("suite", "tools: a.py:T", False),
        ("suite", "{cases: a.csv, timeout: 0}", False),
        ("suite", "{cases: a.csv, agent: {python: a.py:run, model: local}}", False),
        ("suite", "{cases: a.csv, policy: {tool: {}}}", False),
        ("suite", "cases: [{prompt: Hi}]", False),
        ("suite", "cases: [{prompt: Hi, should_ask: maybe}]", False),
        ("suite", f"cases: [{CASE}, expect: {{contain: a}}}}]", False),
    ],
)
def test_a_schema_agrees_with_the_reader(kind, text, valid):
    data = parse_yaml(text, "a").value
    assert (not faults(kind, data), is_read(kind, data)) == (valid, valid)


@pytest.mark.parametrize("flags", [(), ("--tools", "tools.py:TOOLS")])
def test_init_writes_the_schema_that_each_file_names(project, flags):
    project.write("tools.py", "def pay(amount: float): ...\nTOOLS = [pay]\n")
    assert project.cli("init", "new", *flags).status == 0
    for path in (Path("new/askfirst.yaml"), Path("new/policy.yaml")):
        named = re.match(r"# yaml-language-server: \$schema=(.+)", path.read_text("utf-8"))
        schema = json.loads((path.parent / named[1]).read_bytes())
        assert Draft7Validator(schema).is_valid(read_yaml(path).data)


def test_init_keeps_a_schema_that_is_already_there(project):
    project.write("suite.schema.json", "{}")
    assert project.cli("init").status == 0
    assert Path("suite.schema.json").read_text() == "{}"
