"""Files of tool definitions, as the providers and MCP servers write them."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askfirst import InputError, Policy
from askfirst._drafting.check import check_policy
from askfirst._drafting.definitions import read_definitions
from askfirst._drafting.draft import draft_policy
from askfirst._drafting.shapes import Shape
from askfirst._files.documents import read_yaml

SCHEMA = {"type": "object", "properties": {"order_id": {}}, "required": ["order_id"]}
FORMATS = {
    "chat": lambda name, schema: {
        "type": "function",
        "function": {"name": name, "parameters": schema},
    },
    "responses": lambda name, schema: {"type": "function", "name": name, "parameters": schema},
    "anthropic": lambda name, schema: {"name": name, "input_schema": schema},
    "mcp": lambda name, schema: {"name": name, "inputSchema": schema},
}
WRAPPINGS = {
    "list": json.dumps,
    "request": lambda tools: json.dumps({"model": "m", "tools": tools}, indent=2),
    "json-rpc": lambda tools: json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools}}),
    "lines": lambda tools: "\n".join(map(json.dumps, tools)),
}
seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def read(folder, text):
    (folder / "tools.json").write_text(text, "utf-8")
    return read_definitions(folder / "tools.json")


def test_a_providers_own_tool_is_passed_over(tmp_path):
    tools = [{"type": "web_search"}, FORMATS["responses"]("refund", SCHEMA)]
    assert [spec.name for spec in read(tmp_path, json.dumps(tools))] == ["refund"]


def test_mcp_annotations_outrank_the_name(tmp_path):
    tools = [
        {"name": "get_token", "annotations": {"destructiveHint": True}},
        {"name": "sync_status", "annotations": {"readOnlyHint": True}},
    ]
    rules = draft_policy(read(tmp_path, json.dumps(tools))).policy.tools
    assert [each.effect for each in rules.values()] == ["write", "read"]


@pytest.mark.parametrize(
    ("description", "entity"),
    [
        ("The ID of the order. It starts with #.", "order"),
        ("The order's unique ID", "order"),
        ("The order's ID or its title", None),
        ("The order to sort by", None),
    ],
)
def test_a_description_may_show_that_an_argument_is_an_id(tmp_path, description, entity):
    schema = {"properties": {"order": {"description": description}}, "required": ["order"]}
    specs = read(tmp_path, json.dumps([FORMATS["mcp"]("refund", schema)]))
    policy = draft_policy(specs).policy
    assert policy.tools["refund"].args["order"].entity == entity
    assert [each.ask_for for each in policy.entities.values()] == [("order_id",)] * bool(entity)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", ["defines no tools"]),
        ('{"tools": []}', ["defines no tools"]),
        ('[\n{"name": "a"},\n{"name": "b",}]', ["line 3", "not valid JSON"]),
        ('[\n{"name": "a"},\n{"name": "a"}]', ["line 3", "two tools are named 'a'"]),
        ('[\n{"input_schema": {}}]', ["line 2", "no `name`"]),
        ('[{"name": "a", "parameters": "x"}]', ["line 1", "`parameters`", "JSON Schema"]),
        ('["refund"]', ["tool 1", "'refund' is not a tool", "OpenAI, Anthropic or MCP"]),
    ],
)
def test_a_bad_file_is_refused_with_its_line(project, text, parts):
    project.write("tools.json", text)
    done = project.cli("init", "--tools", "tools.json")
    assert done.status == 2
    assert [part for part in ["tools.json", *parts] if part not in done.err] == []
    assert not Path("policy.yaml").exists()


WORDS = "get find list edit delete check_access customer order file id ids name email items"
names = st.one_of(
    st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map("_".join),
    st.sampled_from(["yes", "~", "1e3", "<<", "a.b", "a[]", "a: b", "#x", "a\nb", "x" * 2000]),
    st.text(min_size=1, max_size=8),
)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | names
kinds = st.sampled_from(["string", "number", "boolean", "array", "object", "dict", ["null"]])
schemas = st.recursive(
    st.fixed_dictionaries(
        {},
        optional={
            "type": kinds,
            "enum": st.lists(scalars, max_size=4),
            "description": st.text(max_size=20),
            "$ref": st.sampled_from(["#", "#/properties", "#/$defs/absent", 3]),
        },
    ),
    lambda inner: st.one_of(
        st.dictionaries(names, inner, max_size=4).map(
            lambda fields: {"properties": fields, "required": list(fields)}
        ),
        inner.map(lambda item: {"type": "array", "items": item}),
        st.lists(inner, max_size=2).map(lambda members: {"anyOf": members}),
    ),
    max_leaves=8,
)
KEYS = "tools function name type parameters inputSchema properties required items enum annotations"
anything = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("wrapping", WRAPPINGS)
@settings(seeded, max_examples=8)
@given(tools=st.dictionaries(names, schemas, min_size=1, max_size=3))
def test_every_format_gives_the_same_tools(tmp_path, form, wrapping, tools):
    text = WRAPPINGS[wrapping]([FORMATS[form](name, schema) for name, schema in tools.items()])
    specs = read(tmp_path, text)
    assert [spec.name for spec in specs] == list(tools)
    assert json.dumps([spec.parameters for spec in specs]).replace('"', "") == json.dumps(
        list(tools.values())
    ).replace('"', "")


@settings(seeded, max_examples=150)
@given(tools=st.dictionaries(names, st.tuples(schemas, schemas), min_size=1, max_size=4))
def test_a_draft_loads_as_written_and_fits_its_own_tools(tmp_path, tools):
    entries = [{"name": n, "inputSchema": i, "outputSchema": o} for n, (i, o) in tools.items()]
    specs = read(tmp_path, json.dumps(entries))
    draft = draft_policy(specs)
    (tmp_path / "policy.yaml").write_text(draft.text, "utf-8")
    policy = read_yaml(tmp_path / "policy.yaml").validate(Policy)
    assert policy == draft.policy
    assert [each for each in check_policy(policy, specs) if each.certain] == []
    assert not any(entity.confirm for entity in policy.entities.values())


@settings(seeded, max_examples=200)
@given(value=anything)
def test_any_json_is_drafted_from_or_refused(tmp_path, value):
    try:
        specs = read(tmp_path, json.dumps(value))
    except InputError as error:
        refusal = str(error)
    else:
        refusal = None
        assert yaml.safe_load(draft_policy(specs).text)["version"] == 1
    assert refusal is None or "tools.json" in refusal


def test_a_reference_is_read_as_a_json_pointer():
    schema = {
        "$defs": {"a/b c": {"anyOf": [{"enum": ["card", "voucher"]}]}},
        "properties": {"method": {"$ref": "#/$defs/a~1b%20c/anyOf/0"}},
    }
    assert Shape.of(schema).fields["method"].values == ["card", "voucher"]
