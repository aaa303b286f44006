"""Each limit is lowered where a file past the real one would be slow to make."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from askfirst import InputError, Policy
from askfirst._drafting.definitions import read_definitions
from askfirst._drafting.draft import draft_policy
from askfirst._evaluation.suite.case_files import inline_cases, read_cases
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._files import limits
from askfirst._files.documents import Document
from askfirst._files.json_text import JsonText
from askfirst._messages import FullSpec

CSV = "prompt,should_ask,intent\na,no,x\nb,no,y\nc,no,z\n"
LISTED = json.dumps([{"prompt": name, "should_ask": "no", "intent": "x"} for name in "abc"])
TOOLS = json.dumps([{"name": n, "parameters": {"properties": {"a": {}}}} for n in "abc"])
RECURSIVE = {"properties": {f"p{n}": {"$ref": "#"} for n in range(100)}}


@pytest.mark.parametrize(
    ("limit", "enough", "name", "text", "message"),
    [
        ("_files.limits.MAX_ROWS", 3, "a.csv", CSV, "row 4: this is over the limit of 2 rows"),
        ("_files.limits.MAX_ROWS", 3, "a.json", LISTED, "limit of 2 rows"),
        ("_files.limits.MAX_COLUMNS", 3, "a.csv", CSV, "row 1: this is over the limit of 2 col"),
        ("_files.limits.MAX_COLUMNS", 3, "a.yaml", LISTED, "limit of 2 columns"),
        ("_files.delimited.MAX_CSV_LINES", 4, "a.csv", CSV, "limit of 3 lines"),
        ("_files.json_text.MAX_JSON_BRACKETS", 4, "a.json", LISTED, "3 opening brackets"),
        ("_files.yaml_tree.MAX_YAML_VALUES", 12, "a.yaml", LISTED, "limit of 11 values"),
        ("_drafting.definitions.MAX_TOOLS", 3, "tools.json", TOOLS, "limit of 2 tools"),
        ("_drafting.definitions.MAX_FIELDS_IN_ALL", 3, "tools.json", TOOLS, "limit of 2 fields"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_file_is_read_at_a_limit_and_refused_past_it(
    tmp_path, monkeypatch, limit, enough, name, text, message
):
    path, read = tmp_path / name, read_definitions if name == "tools.json" else read_cases
    path.write_text(text)
    monkeypatch.setattr(f"askfirst.{limit}", enough)
    assert read(path)
    monkeypatch.setattr(f"askfirst.{limit}", enough - 1)
    with pytest.raises(InputError, match=message):
        read(path)


def test_the_limit_on_a_cell_holds_inside_an_inline_case():
    case = {"prompt": "a", "should_ask": "no", "context": {"log": ["x" * 1_000_001]}}
    with pytest.raises(InputError, match="'context' is over the limit of 1,000,000"):
        inline_cases(Document({"cases": [case]}, "the suite"))


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("(" * 499 + "a" + ")" * 499, "nested over 50 levels"),
        ("!" * 60 + "a", "nested over 50 levels"),
        ("a||" * 1000 + "a", "limit of 1,000 characters"),
    ],
    ids=["brackets", "negations", "long"],
)
def test_a_deep_or_long_path_is_refused(path, message):
    with pytest.raises(InputError, match=message):
        Policy.load({"tools": {"t": {"failed": path}}})


@pytest.mark.parametrize(("key", "value"), [("timeout", "inf"), ("concurrency", 10**50)])
def test_a_number_that_no_run_could_use_is_refused(key, value):
    with pytest.raises(InputError, match=f"{key}: should be less than or equal"):
        Document({"cases": [], key: value}, "the suite").validate(SuiteFile)


def test_a_schema_of_endless_references_is_refused_in_a_file_and_unread_in_code(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"name": "edit", "parameters": RECURSIVE}))
    with pytest.raises(InputError, match="'edit' takes over the limit of 5,000 fields"):
        read_definitions(tmp_path / "a.json")
    policy = draft_policy([FullSpec("edit", "", RECURSIVE, RECURSIVE, None)]).policy
    assert (policy.tools["edit"].effect, policy.tools["edit"].args) == ("write", {})


@pytest.fixture
def repeated_text(tmp_path):
    """A few kilobytes, which hold one long string for 300 MB of cells."""
    with Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x" * 30_000] * 10_000)
    return tmp_path / "a.xlsx"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the reader's memory")
def test_a_workbook_that_exhausts_its_reader_is_refused(repeated_text, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_MEMORY", 100_000_000)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_CHARS", 10**12)
    with pytest.raises(InputError, match="is over the limit of"):
        read_cases(repeated_text)


def test_a_workbook_that_takes_too_long_is_refused(repeated_text, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_SECONDS", 0)
    with pytest.raises(InputError, match="not read within the limit of 0 seconds"):
        read_cases(repeated_text)


def test_the_page_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/reference/file-limits.md").read_text("utf-8")
    values = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    stated = {
        name: f"{value // 10**6:,} MB" if name.endswith(("BYTES", "MEMORY")) else f"{value:,}"
        for name, value in values.items()
    }
    assert [name for name, text in stated.items() if f" {text}" not in page] == []


TEXTS = st.text('{}[]"\\\n a', max_size=6)
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=5
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.dictionaries(TEXTS, VALUES, max_size=3), max_size=3))
def test_brackets_and_quotes_in_text_never_shift_an_objects_line(objects):
    parts = [json.dumps(each, indent=1) + "\n" for each in objects]
    parsed = JsonText("".join(parts))
    starts = ["".join(parts[:place]).count("\n") + 1 for place in range(len(parts))]
    assert (parsed.values, [parsed.line(each) for each in parsed.values]) == (objects, starts)
