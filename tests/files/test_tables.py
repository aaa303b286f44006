from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from openpyxl import Workbook

from askfirst._errors import InputError
from askfirst._files.columns import Layout, parse_columns
from askfirst._files.tables import read_table
from askfirst._files.values import as_label

LAYOUT = Layout(rows="cases", required=("prompt", "should_ask"), optional=("intent",))
CELLS = [{"prompt": "Café, please", "should_ask": "no"}]
PLAIN = 'prompt,should_ask\n"Café, please",no\n'
OBJECT = '{"prompt": "Café, please", "should_ask": "no"}'


@pytest.fixture
def read(tmp_path):
    def read(name, content, *columns):
        path = tmp_path / name
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, replace(LAYOUT, renames=parse_columns(columns))).rows

    return read


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.CSV", PLAIN, "row 2"),
        ("a.csv", PLAIN.replace("\n", "\r\n").encode("utf-8-sig"), "row 2"),
        ("a.csv", PLAIN.replace("\n", "\r"), "row 2"),
        ("a.txt", "prompt\tshould_ask\nCafé, please\tno".encode("utf-16"), "row 2"),
        ("a.csv", " PROMPT ;Should Ask\nCafé, please;no", "row 2"),
        ("a.csv", "prompt|should-ask\nCafé, please|no", "row 2"),
        ("a.csv", "sep=;\nprompt;should_ask\nCafé, please;no", "row 2 (line 3)"),
        ("a.csv", 'should_ask, prompt\nno, "Café, please",', "row 2"),
        ("a.csv", '"May" cases, v2\n\n;prompt;;should_ask;\n;;\n;Café, please;;no;', "row 5"),
        ("a.csv", '"Two\nlines"\n' + PLAIN + "prompt,should_ask\n", "row 3 (line 4)"),
        ("a.json", f"[\n{OBJECT}\n]", "line 2"),
        ("a.json", f'{{"tags": [{{}}],\n"cases": [\n{OBJECT}]}}', "line 3"),
        ("a.json", f'{{"version": 1, "data": [{OBJECT}]}}', "line 1"),
        ("a.jsonl", f"\n{OBJECT}\n\n", "line 2"),
        ("a.yml", "cases:\n- Prompt: Café, please\n  Should Ask: no\n  intent:", "line 2"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, name, content, place):
    [row] = read(name, content)
    assert [row.cells] == CELLS
    assert row.place.endswith(f"{name}, {place}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv has no cases"),
        ("a.xlsx", "", "a.xlsx has no cases"),
        ("a.json", "[]", "a.json has no cases"),
        ("a.csv", "prompt,should_ask\n,\n", "a.csv has no cases"),
        ("a.pdf", PLAIN, "the extension '.pdf' is unknown"),
        ("a.xls", PLAIN, "It may be CSV or HTML under a workbook's name"),
        ("a.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook ("),
        ("a.csv", workbook(a=[]), "Rename it"),
        ("a.csv", PLAIN.encode("cp1252"), "line 2: this is not UTF-8"),
        ("a.csv", "promt;should_ask\na;no", "'prompt' is missing (the nearest is 'promt')"),
        ("a.csv", "May, v2\nText;Label\na;no", "The columns found are 'Text', 'Label'."),
        ("a.csv", "prompt,should_ask,Prompt\na,no,b", "row 1: the column 'prompt' is doubled"),
        ("a.csv", "should_ask,prompt\nno,a,b", "row 2: 'b' lies beyond"),
        ("a.csv", "should_ask,prompt,intent\nno,Hi, there,", "row 2: there are more cells"),
        ("a.csv", 'should_ask,prompt\nno,"a\nno,b\n', "row 2: a cell's opening quote"),
        ("a.csv", 'should_ask,prompt\nno,"a\nno,"b"\n', "row 2: a cell's opening quote"),
        ("a.jsonl", f"{OBJECT}\n{OBJECT[:-1]}\n{OBJECT}", "line 2: this is not valid JSON"),
        ("a.json", '[\n{"prompt": 1, "prompt": 2}]', "line 2: the key 'prompt' is given twice"),
        ("a.json", '[{"prompt": 1, "Prompt": 2, "should_ask": 0}]', "is doubled"),
        ("a.json", f'[{OBJECT}, "b"]', "item 2: expected keys and values"),
        ("a.json", '[{"prompt": "\\ud83d"}]', "half of a character"),
        ("a.yaml", "just text", "expected a list of cases"),
        pytest.param("a.json", "[" * 5000, "nested over 50 levels", id="deep"),
        pytest.param("a.csv", PLAIN + "x" * 1_000_001, "row 3: 'prompt' is over", id="long"),
    ],
)
def test_a_doubtful_table_is_refused(read, name, content, message):
    with pytest.raises(InputError) as caught:
        read(name, content)
    assert message in str(caught.value)


def test_a_cell_can_hold_a_pasted_log(read):
    assert len(read("a.csv", PLAIN + "x" * 200_000)[1].cells["prompt"]) == 200_000


def test_workbook_cells_become_the_text_that_they_show(read):
    values = [1.0, 0.1 + 0.2, True, date(2024, 6, 13), datetime(2024, 6, 13, 9, 30)]
    values.append(timedelta(hours=30))
    table = [[], [None, "Title"], [None, "Prompt", "Should Ask"], *([None, v, 0] for v in values)]
    rows = read("a.xlsx", workbook(Notes=[["Read me"]], Blank=[], May=table))
    texts = [row.cells["prompt"] for row in rows]
    assert texts == ["1", "0.3", "true", "2024-06-13", "2024-06-13 09:30:00", "30:00:00"]
    assert rows[0].cells["should_ask"] == "0"
    assert rows[0].place.endswith("a.xlsx, sheet 'May', row 4")


@pytest.mark.parametrize("name", ["libreoffice.xls", "libreoffice.ods"])
def test_other_workbook_formats_read_as_xlsx_does(name):
    first, second = (row.cells for row in read_table(Path(__file__).with_name(name), LAYOUT).rows)
    assert not as_label(first.pop("should_ask"))
    assert list(first.values()) == [
        *("Café\ntwo  lines", "1234.5", "2024-06-13", "3", "0.15", "09:30:00", "g")
    ]
    assert list(second.values())[:5] == ["B", "0", "007", "2024-06-13 09:30:00", "ab"]


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    book = workbook(a=[["prompt", "should_ask"], ["a", "no"], ["b"]])
    book["a"].merge_cells("B2:B3")
    assert read("a.xlsx", book)[1].cells == {"prompt": "b", "should_ask": "no"}


def test_a_second_sheet_of_cases_is_never_dropped_unless_hidden(read):
    header = ["prompt", "should_ask"]
    book = workbook(New=[header, ["a", 0]], Old=[header, ["b", 0]], Template=[header])
    with pytest.raises(InputError, match="the sheets 'New', 'Old' all hold cases"):
        read("a.xlsx", book)
    book["Old"].sheet_state = "hidden"
    assert [row.cells["prompt"] for row in read("a.xlsx", book)] == ["a"]


def test_a_huge_workbook_is_refused(read, monkeypatch):
    book = workbook(a=[["prompt", "should_ask"]])
    book["a"]["AZ400"] = "stray"
    monkeypatch.setattr("askfirst._files.limits.MAX_SHEET_CELLS", 20_000)
    with pytest.raises(InputError, match="reaches to row 400, column 52"):
        read("a.xlsx", book)
    monkeypatch.setattr("askfirst._files.limits.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than"):
        read("a.xlsx", book)


@pytest.mark.parametrize(
    "columns",
    [
        ["prompt=Text, raw,should_ask=Ambiguous?"],
        ["prompt = text, raw", "Should Ask=ambiguous"],
        ["Text, raw=prompt", "Ambiguous?=should_ask"],
    ],
)
def test_columns_maps_headers_in_either_direction(read, columns):
    [row] = read("a.csv", "Text, raw;Ambiguous?;prompt\nCafé, please;no;old", *columns)
    assert row.cells == CELLS[0] | {"metadata.prompt": "old"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("intent=Goal", "--columns names 'Goal', but there is no such column"),
        ("promt=Text", "Did you mean 'prompt'"),
        ("prompt", "is not KEY=HEADER"),
        ("prompt=a,prompt=b", "given twice"),
        ("prompt=prompt,intent=prompt", "to two keys"),
    ],
)
def test_a_wrong_mapping_is_refused(read, columns, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", PLAIN, columns)
