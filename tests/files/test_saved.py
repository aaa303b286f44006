import json

import pytest

from askfirst._errors import InputError
from askfirst._files.versions import load_saved

READERS = {1: lambda data: int(data["text"]), 2: lambda data: data["number"]}


def load(saved):
    return load_saved(saved, "note", READERS, what="This note", damaged="Not a note.")


@pytest.mark.parametrize("form", [dict, json.dumps, lambda data: json.dumps(data).encode()])
def test_each_version_is_read_by_its_own_function(form):
    assert load(form({"format": "note", "version": 1, "text": "7"})) == 7
    assert load(form({"format": "note", "version": 2, "number": 8})) == 8


def test_a_newer_version_is_refused_as_such():
    with pytest.raises(InputError, match=r"This note is in format 3.*format 2\. Upgrade"):
        load({"format": "note", "version": 3})


@pytest.mark.parametrize(
    "saved",
    [
        None,
        "[]",
        b"\xff",
        pytest.param("[" * 100_000, id="deep"),
        {"format": "other", "version": 9},
        {"format": "note", "version": 0},
        {"format": "note", "version": "1", "text": "7"},
        {"format": "note", "version": 1, "text": "private words"},
    ],
)
def test_any_other_fault_gets_the_callers_message_and_quotes_nothing(saved):
    with pytest.raises(InputError, match=r"^Not a note\.$") as caught:
        load(saved)
    assert caught.value.__suppress_context__
