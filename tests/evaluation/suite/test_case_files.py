import csv
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from askfirst._errors import InputError
from askfirst._evaluation.suite.case import Case, Expect, ExpectedCall
from askfirst._evaluation.suite.case_files import inline_cases, read_cases
from askfirst._files.columns import parse_columns
from askfirst._files.documents import Document, read_yaml

FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl", "yaml"]
CLEAR = {"prompt": "Revenue?", "should_ask": "no"}
seeded = settings(derandomize=True, deadline=None, database=None)


def save(path, records):
    headers = list(dict.fromkeys(key for record in records for key in record))
    rows = [headers, *([record.get(key) for key in headers] for record in records)]
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix in (".csv", ".tsv"):
            csv.writer(file, "excel" if path.suffix == ".csv" else "excel-tab").writerows(rows)
        elif path.suffix == ".json":
            json.dump(records, file)
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in records)
        elif path.suffix == ".yaml":
            yaml.safe_dump(records, file)
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    return path


@pytest.fixture
def read(tmp_path):
    return lambda *records, kind="csv": read_cases(save(tmp_path / f"cases.{kind}", records))


@pytest.mark.parametrize("kind", FORMATS)
def test_dotted_columns_build_the_whole_case(read, kind):
    record = {
        "ID": 7,
        "Prompt": "Refund it",
        "Should Ask": "Y",
        "Facts.orderId": "007",
        "context": '{"tier": 2}',
        "context.address": "1 High St\nLeeds",
        "context.tags": '["a", "b"]',
        "Expect Contains": "1,200\n\nrefunded",
        "expect.not_contains": "[draft]",
        "Expect.Never_Call": '["delete"]',
        "expect.escalates": "no",
        "expect.call": "refund",
        "Expect.Call.Args.itemIds": "1\n2",
        "should_refuse": "",
        "Owner v1.2": "Kim",
    }
    result = read(record, kind=kind)
    [case] = result.cases
    assert case == Case(
        id="7",
        prompt="Refund it",
        should_ask=True,
        intent="Refund it",
        facts={"orderId": "007"},
        context={"tier": 2, "address": "1 High St\nLeeds", "tags": ["a", "b"]},
        expect=Expect(
            contains=("1,200", "refunded"),
            not_contains=("[draft]",),
            never_call=("delete",),
            escalates=False,
            call=ExpectedCall(tool="refund", args={"itemIds": ["1", "2"]}),
        ),
        metadata={"Owner v1.2": "Kim"},
    )
    assert Case.model_validate_json(case.model_dump_json()) == case
    assert (result.warnings, list(result.places)) == ([], ["7"])


def test_an_empty_expect_is_none_and_a_number_is_a_list_of_one_text(read):
    assert read(CLEAR | {"expect": {"contains": None}}, kind="json").cases[0].expect is None
    [case] = read(CLEAR | {"expect": {"contains": 0}}, kind="json").cases
    assert case.expect.contains == ("0",)


def test_the_default_id_follows_only_what_the_agent_meets(read):
    def id_of(extra, kind="csv"):
        return read(CLEAR | extra, kind=kind).cases[0].id

    typed = id_of({"context": {"n": 5, "price": 2.5, "vip": True}}, "json")
    cells = {"context.vip": "TRUE", "context.n": "5", "context.price": "2.50"}
    assert typed == id_of(cells) == id_of(cells | {"should_ask": "yes", "intent": "Net"})
    assert len({typed, id_of({}), id_of({"persona": "terse"}), id_of({"prompt": "Cost?"})}) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"should_ask": "maybe"}, "row 3: should_ask: 'maybe' is not a label. Write yes or no"),
        ({"prompt": " "}, "row 3: prompt: this is empty"),
        ({"should_ask": "yes"}, "row 3: should_ask is yes, but there is no intent"),
        ({"should_ask": "yes", "intnet": "Net"}, "Did you mean 'intent'"),
        ({"id": "a"}, r"row 3: the id 'a' is a duplicate of .*cases.csv, row 2"),
        ({"Expect Contians": ""}, "Did you mean 'expect.contains'"),
        ({"expect": '{"contians": "x"}'}, "row 3: expect.contians: unknown key"),
        ({"expect.call.args.x": "1"}, "expect.call: the key 'tool' is missing"),
        ({"expect.contains": "['a', 'b']"}, "not valid JSON"),
        ({"context": "a regular"}, "'a regular' is not a JSON object"),
        ({"facts": '{"a": 1}', "facts.a": "2"}, "facts.a is also set by another column"),
    ],
)
def test_a_bad_case_is_named_with_its_cure(read, change, message):
    with pytest.raises(InputError, match=message):
        read({"id": "a", "prompt": "Cost?", "should_ask": "no"}, CLEAR | change)


def test_the_first_five_bad_rows_are_shown_and_the_rest_counted(read):
    with pytest.raises(InputError) as caught:
        read(*[CLEAR] * 9)
    lines = str(caught.value).splitlines()
    assert re.search(r"row 3: 'Revenue\?' is a duplicate of .*row 2", lines[0])
    assert lines[5:] == ["... and 3 more, 8 in all."]


@pytest.mark.parametrize(
    ("column", "advice"),
    [
        ("personna", "'persona'"),
        ("fact.basis", "'facts.basis'"),
        ("expected", "'expect'"),
        ("context.today", "YYYY-MM-DD"),
        ("comment", None),
        ("contact name", None),
    ],
)
def test_a_likely_slip_gets_one_warning(read, column, advice):
    warnings = read(CLEAR | {column: "1/2/24"}, CLEAR | {column: "x", "prompt": "Cost?"}).warnings
    assert [advice in warning for warning in warnings] == ([True] if advice else [])


def test_inline_cases_know_their_lines_and_share_nothing(tmp_path):
    path = tmp_path / "askfirst.yaml"
    path.write_text(
        "user: rules\ncases:\n"
        "  - {id: a, prompt: A, should_ask: no, context: &c {x: 1}, context.y: 2}\n"
        "  - {id: b, prompt: B, should_ask: no, context: *c}\n"
    )
    result = inline_cases(read_yaml(path))
    assert [case.context for case in result.cases] == [{"x": 1, "y": 2}, {"x": 1}]
    assert result.places == {"a": f"{path}, line 3", "b": f"{path}, line 4"}
    with pytest.raises(InputError, match="cases: expected a list"):
        inline_cases(Document({"cases": "rules"}, "the suite"))


def test_the_documented_examples_are_the_same_cases(tmp_path):
    page = (Path(__file__).parents[3] / "docs/guides/write-cases.md").read_text(encoding="utf-8")
    flags = [{}, {}, parse_columns(re.findall(r'--columns "(.*?)"', page))]
    results = []
    for (kind, text), columns in zip(
        re.findall(r"(?s)```(\w+)\n(.*?)```", page), flags, strict=True
    ):
        (tmp_path / f"cases.{kind}").write_text(text, encoding="utf-8")
        results.append(read_cases(tmp_path / f"cases.{kind}", columns).cases)
    table, nested, mapped = results
    assert table == nested
    assert mapped == [case.model_copy(update={"facts": {}, "expect": None}) for case in table]


texts = st.text("ab1 ,;|\t\n\"'#:é語", min_size=1, max_size=12).map(str.strip).filter(bool)
fields = {"prompt": texts, "should_ask": st.booleans(), "intent": texts}
records = st.fixed_dictionaries(fields, optional={"group": texts, "persona": texts})


@settings(seeded, max_examples=30)
@given(st.lists(records, min_size=1, max_size=4, unique_by=lambda r: tuple(r["prompt"].split())))
def test_every_format_gives_back_the_same_cases(tmp_path_factory, written):
    for kind in FORMATS:
        path = save(tmp_path_factory.getbasetemp() / f"same.{kind}", written)
        assert read_cases(path).cases == [Case(**record) for record in written]


STARTS = [b"", b"prompt,should_ask,facts,expect.call\na,no,", b"PK\x03\x04", b"\xff\xfe", b"sep="]
STARTS += [b'[{"prompt": "a", "should_ask": 0, "expect": ']
pieces = st.sampled_from([bytes([byte]) for byte in b'[]{}",:\n\r\\ 1a'] + [b"}]", b'"call"'])


@settings(seeded, max_examples=150)
@given(st.sampled_from(STARTS), st.binary() | st.lists(pieces).map(b"".join))
def test_any_bytes_give_cases_or_an_input_error(tmp_path_factory, start, rest):
    for kind in ("csv", "xlsx", "json", "yaml"):
        path = tmp_path_factory.getbasetemp() / f"any.{kind}"
        path.write_bytes(start + rest)
        with suppress(InputError):
            assert read_cases(path).cases


def test_today_is_found_under_a_header_in_capitals(tmp_path):
    (tmp_path / "a.csv").write_text("PROMPT,SHOULD_ASK,CONTEXT.TODAY\nHi,no,2030-01-15\n")
    listed = read_cases(tmp_path / "a.csv")
    assert (listed.cases[0].context, listed.warnings) == ({"today": "2030-01-15"}, [])
