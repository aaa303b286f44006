import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askfirst._results import read_result

RECORDS = [{"id": "C1"}, {"id": "C2"}]
SCALARS = st.none() | st.booleans() | st.integers() | st.text(max_size=8)
KEYS = st.sampled_from(["type", "text", "content", "resource", "result", "isError", "uri", "id"])
WORDS = st.sampled_from(["text", "resource", "image", '{"type": "resource"}'])
DATA = st.recursive(SCALARS | WORDS, lambda each: st.lists(each) | st.dictionaries(KEYS, each))


def text(value):
    return {"type": "text", "text": value, "annotations": None, "_meta": None}


@pytest.mark.parametrize(
    "result",
    [
        [text(json.dumps(each)) for each in RECORDS],
        {"content": [text("Two.")], "structured_content": {"result": RECORDS}, "is_error": False},
        {"content": [], "structuredContent": {"result": RECORDS}},
    ],
)
def test_a_list_is_read_out_of_its_wrapping(result):
    assert read_result(result) == (RECORDS, False, False)


@pytest.mark.parametrize(
    "result",
    [[], {"content": "A page."}, [{"type": "text", "text": "Hi", "sender": "C1"}], {"result": 3}],
)
def test_data_that_only_looks_like_wrapping_stays_as_it_is(result):
    assert read_result(result).data == result


def test_a_policy_that_reads_the_servers_own_key_gets_it():
    for result in (RECORDS, {"content": [], "structuredContent": {"result": RECORDS}}):
        assert read_result(result, lambda data: "result" in data).data == {"result": RECORDS}


@given(DATA)
def test_any_data_can_be_read_and_a_flagged_error_has_failed(data):
    json.dumps(read_result(data).data)
    assert read_result(
        {"content": [text("No.")], "structuredContent": data, "isError": True}
    ).failed
